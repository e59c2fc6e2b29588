/* Instructions that touch only a thread's own registers. */
#include "numbers.h"
#include "ptx.h"

static void widen(thread *self) {
    put(self, 0, float_bits((float)input_value(detail(self), get(self, 1))));
}

static uint32_t to_half(input_type type, float value) {
    return type == F16 ? narrow_f16(value)
                       : round_bits(float_bits(value), BF16_SPARE_BITS) >> BF16_SPARE_BITS;
}

/* With two sources, the first goes to the upper half. */
static void narrow(thread *self) {
    uint32_t halves = 0;
    for (int i = 1; i < self->statement->count; i++)
        halves = halves << 16 | to_half(detail(self), as_float(get(self, i)));
    put(self, 0, halves);
}

static void widen_e4m3_pair(thread *self) {
    uint64_t both = get(self, 1);
    put(self, 0,
        to_half(F16, (float)widen_e4m3(both)) | to_half(F16, (float)widen_e4m3(both >> 8)) << 16);
}

static void combine_pairs(thread *self, bool multiplies) {
    uint32_t halves = 0;
    for (int shift = 0; shift < 32; shift += 16) {
        double a = input_value(detail(self), get(self, 1) >> shift);
        double b = input_value(detail(self), get(self, 2) >> shift);
        double result = multiplies ? a * b : a - b;
        if (self->statement->count > 3)
            result += input_value(detail(self), get(self, 3) >> shift);
        halves |= to_half(detail(self), (float)result) << shift;
    }
    put(self, 0, halves);
}

static void subtract_pairs(thread *self) {
    combine_pairs(self, false);
}

static void multiply_pairs(thread *self) {
    combine_pairs(self, true);
}

/* Bit `row` of the last operand is the result where the three inputs' bits spell `row`. */
static void look_up_bits(thread *self) {
    uint32_t bits = 0;
    for (int row = 0; row < 8; row++) {
        uint32_t matches = get(self, 4) >> row & 1 ? UINT32_MAX : 0;
        for (int input = 0; input < 3; input++)
            matches &= row >> (2 - input) & 1 ? get(self, 1 + input) : ~get(self, 1 + input);
        bits |= matches;
    }
    put(self, 0, bits);
}

static void round_to_even_tf32(thread *self) {
    put(self, 0, round_bits(get(self, 1), TF32_SPARE_BITS));
}

static void round_away_tf32(thread *self) {
    uint32_t bits = get(self, 1);
    uint32_t half = isfinite(as_float(bits)) ? 1U << (TF32_SPARE_BITS - 1) : 0;
    put(self, 0, cut_bits(bits + half, TF32_SPARE_BITS));
}

static float flushed(float x) {
    return fpclassify(x) == FP_SUBNORMAL ? copysignf(0, x) : x;
}

static void power_of_two(thread *self) {
    put(self, 0, float_bits(flushed(exp2f(as_float(get(self, 1))))));
}

static void reciprocal(thread *self) {
    put(self, 0, float_bits(flushed(1 / flushed(as_float(get(self, 1))))));
}

static void larger_or_nan(thread *self) {
    float a = as_float(get(self, 1));
    float b = as_float(get(self, 2));
    put(self, 0, float_bits(isunordered(a, b) ? NAN : fmaxf(a, b)));
}

static void add_integers(thread *self) {
    put(self, 0, get(self, 1) + get(self, 2));
}

static void move(thread *self) {
    put(self, 0, get(self, 1));
}

/* Between a word and its two halves, which are in braces. */
static void move_word(thread *self) {
    if (self->statement->count == 2) {
        move(self);
    } else if (self->statement->operands[0].is_in_braces) {
        uint32_t word = get(self, 2);
        put(self, 0, (uint16_t)word);
        put(self, 1, word >> 16);
    } else {
        put(self, 0, get(self, 1) | get(self, 2) << 16);
    }
}

static void compare(thread *self) {
    put(self, 0, ((uint32_t)get(self, 1) == (uint32_t)get(self, 2)) == detail(self));
}

static void choose(thread *self) {
    put(self, 0, get(self, get(self, 3) ? 1 : 2));
}

static void map_address(thread *self) {
    put(self, 0, in_block(get(self, 1), (int)get(self, 2)));
}

static void trap(thread *self) {
    (void)self;
    fault(LAUNCH_FAILED, "a trap");
}

static void grid_dependency_wait(thread *self) {
    self->passed_dependency_wait = true;
}

const ptx_instruction scalar_instructions[] = {
    {"cvt.f32.f16", SM_ANY, 2, 2, widen, F16},
    {"cvt.f32.bf16", SM_80, 2, 2, widen, BF16},
    {"cvt.rn.f16.f32", SM_ANY, 2, 2, narrow, F16},
    {"cvt.rn.bf16.f32", SM_80, 2, 2, narrow, BF16},
    {"cvt.rn.f16x2.f32", SM_80, 3, 3, narrow, F16},
    {"cvt.rn.bf16x2.f32", SM_80, 3, 3, narrow, BF16},
    {"cvt.rn.f16x2.e4m3x2", SM_90, 2, 2, widen_e4m3_pair, 0},
    {"sub.rn.f16x2", SM_ANY, 3, 3, subtract_pairs, F16},
    {"sub.rn.bf16x2", SM_90, 3, 3, subtract_pairs, BF16},
    {"mul.rn.f16x2", SM_ANY, 3, 3, multiply_pairs, F16},
    {"mul.rn.bf16x2", SM_90, 3, 3, multiply_pairs, BF16},
    {"fma.rn.f16x2", SM_ANY, 4, 4, multiply_pairs, F16},
    {"fma.rn.bf16x2", SM_80, 4, 4, multiply_pairs, BF16},
    {"lop3.b32", SM_ANY, 5, 5, look_up_bits, 0},
    {"cvt.rn.tf32.f32", SM_90, 2, 2, round_to_even_tf32, 0},
    {"cvt.rna.tf32.f32", SM_80, 2, 2, round_away_tf32, 0},
    {"ex2.approx.ftz.f32", SM_ANY, 2, 2, power_of_two, 0},
    {"rcp.approx.ftz.f32", SM_ANY, 2, 2, reciprocal, 0},
    {"max.NaN.f32", SM_80, 3, 3, larger_or_nan, 0},
    {"add.[us]@(32|64)", SM_ANY, 3, 3, add_integers, 0},
    {"mov.b32", SM_ANY, 2, 3, move_word, 0},
    {"mov.[bus]@(16|32|64)", SM_ANY, 2, 2, move, 0},
    {"setp.eq.[bus]32", SM_ANY, 3, 3, compare, true},
    {"setp.ne.[bus]32", SM_ANY, 3, 3, compare, false},
    {"selp.[busf]32", SM_ANY, 4, 4, choose, 0},
    {"mapa.shared::cluster.u32", SM_90, 3, 3, map_address, 0},
    {"trap", SM_ANY, 0, 0, trap, 0},
    {"fence.proxy.async?(.global|.shared::cta|.shared::cluster)", SM_90, 0, 0, do_nothing, 0},
    {"fence.mbarrier_init.release.cluster", SM_90, 0, 0, do_nothing, 0},
    {"griddepcontrol.wait", SM_90, 0, 0, grid_dependency_wait, 0},
    {"griddepcontrol.launch_dependents", SM_90, 0, 0, do_nothing, 0},
    {"prefetch.global.L2", SM_ANY, 1, 1, do_nothing, 0},
    {0},
};
