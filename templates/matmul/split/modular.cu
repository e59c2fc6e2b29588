/* f64 and c128 products from exact products of bytes (the second scheme of Ozaki, Uchino and
 * Imamura), in the frame of state.cu. The scaled lines are rounded to integers. Their product is
 * taken modulo several coprime numbers on the int8 tensor cores, a plane for each, and rebuilt by
 * the Chinese remainder theorem.
 *
 * A complex product is not taken as a real one, which would be four times the work, but as two: see
 * moduli.cu. Its parts are the half sum of those, and their half difference over r.
 *
 * Rounding the lines is the only error before the result's own. modular_guard.cu bounds it. */

#include "combine.cu"
#include "magnitudes.cu"
#include "modular_guard.cu"

/* A number under 2^11 moduli, with the residue of the integer times the folding's factor. */
INLINE uint fold(ulong positive, const folding &by) {
    return __dp4a((uint)positive, by.places[0], __dp4a((uint)(positive >> 32), by.places[1], by.start));
}

/* Residues run from -128, so each is found with 128 added, and has its top bit flipped. */
KERNEL(ITEMS, 2) split_cut(CUT_PARAMETERS) {
    const int count = decided->count;
    if (count == 0)
        return;
    const line_run<PARTS> run(LINE_ARGUMENTS);
    if (!run.is_wanted)
        return;
    const double scale = power_of_two(scaling_exponent(facts[run.real_line], decided->bits[is_b]));
    ulong positives[PARTS][RUN];
    UNROLL
    for (int i = 0; i < PARTS * RUN; i++)
        positives[i / RUN][i % RUN] = (long)rint(run.values[i / RUN][i % RUN] * scale) + OFFSET;
    NO_UNROLL
    for (int t = 0; t < count; t++) {
        const folding *foldings = ((const modular_decision *)decided)->foldings[t];
        const folding of_real = foldings[0], of_imaginary = foldings[PARTS - 1];
        const uint modulus = moduli[t];
        uint real[RUN], imaginary[RUN];
        UNROLL
        for (int i = 0; i < RUN; i++) {
            real[i] = fold(positives[0][i], of_real);
            imaginary[i] = PARTS == 1 ? 0 : fold(positives[PARTS - 1][i], of_imaginary);
        }
        UNROLL
        for (int plane = 0; plane < PARTS; plane++, planes += plane_bytes)
            run.store_bytes(planes, 128, [&](int i) {
                const uint sum = real[i] + (plane ? (modulus << 11) - imaginary[i] : imaginary[i]);
                return sum - __umulhi(sum, of_real.inverse) * modulus;
            });
    }
}

/* Takes away the nearest whole number of ranges, and carries so that no limb cancels another. */
INLINE double integer_product(double (&limbs)[LIMBS], const modular_decision *decided) {
    UNROLL
    for (double &limb : limbs)
        limb *= power_of_two(SUBNORMAL_BITS - WEIGHT_BITS);
    const double ranges = rint(value_of(limbs) * decided->per_range);
    UNROLL
    for (int i = 0; i < LIMBS; i++)
        limbs[i] = fma(-ranges, decided->range[i], limbs[i]);
    UNROLL
    for (int i = 0; i < LIMBS - 1; i++) {
        const double carry = rint(limbs[i] * power_of_two(-LIMB_BITS));
        limbs[i] = fma(-carry, power_of_two(LIMB_BITS), limbs[i]);
        limbs[i + 1] += carry;
    }
    return value_of(limbs);
}

/* Of the planes of modulus `t`, what one part of the sum in `column` needs. */
INLINE uint residue_of(const uint (&words)[PARTS], int column, int part, int t) {
    const uint first = __byte_perm(words[0], 0, 0x4440 + column);
    const uint second = __byte_perm(words[PARTS - 1], 0, 0x4440 + column);
    return PARTS == 1 ? first : first + (part == 0 ? second : byte_multiple(moduli[t]) - second);
}

/* The sum of the residues times their weights is the integer product, plus a whole number of
 * ranges. All is exact until the limbs become one f64. */
INLINE void find_sums(double (&sums)[SUMS], const char *planes, long place, long plane_size,
                      const decision *common) {
    const auto *decided = (const modular_decision *)common;
    const int count = decided->count;
    uint words[MODULI][PARTS];
    planes += place;
    UNROLL
    for (int i = 0; i < MODULI * PARTS; i++, planes += plane_size)
        words[i / PARTS][i % PARTS] = i / PARTS < count ? *(const uint *)planes : 0;
    UNROLL
    for (int part = 0; part < PARTS; part++) {
        double limbs[4][LIMBS] = {};
        UNROLL
        for (int t = 0; t < MODULI && t < count; t++) {
            UNROLL
            for (int i = 0; i < 4 * LIMBS; i++) {
                double &limb = limbs[i / LIMBS][i % LIMBS];
                const double subnormal = __longlong_as_double(residue_of(words[t], i / LIMBS, part, t));
                limb = fma(subnormal, decided->weights[t][part][i % LIMBS], limb);
            }
        }
        UNROLL
        for (int column = 0; column < 4; column++)
            sums[column * PARTS + part] = integer_product(limbs[column], decided);
    }
}
