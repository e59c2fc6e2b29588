#include "compute_type.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Whole numbers below these are exact. */
#define F32_EXACT 0x1p24
#define F64_EXACT 0x1p53

/* Of the finite magnitudes in an array. */
typedef struct {
    double least, largest, total; /* the least that is not 0 */
    bool are_whole;
} magnitudes;

static void take_in(magnitudes *found, double size) {
    if (size == 0 || !isfinite(size))
        return;
    found->least = size < found->least ? size : found->least;
    found->largest = size > found->largest ? size : found->largest;
    found->total += size;
    found->are_whole = found->are_whole && size == floor(size);
}

GT_WIDEST_VECTORS static magnitudes survey(const gt_array *array) {
    magnitudes found = {.least = INFINITY, .are_whole = true};
    double values[GT_RUN_LENGTH];
    for (int64_t first = 0, count; array && (count = gt_array_get_run(array, first, values));
         first += count)
        for (int i = 0; i < count; i++)
            take_in(&found, fabs(values[i]));
    return found;
}

double gt_largest_magnitude(const gt_array *array) {
    return survey(array).largest;
}

static bool is_integer(const gt_array *array) {
    char kind = gt_sample_kind(array->element);
    return kind != 'f' && kind != 'c';
}

/* The array's own type, or for integers the one that NumPy gives them beside f32. */
static gt_dtype float_type(const gt_array *array) {
    if (!is_integer(array))
        return (gt_dtype)array->element;
    return gt_sample_bytes(array->element) <= 2 ? GT_F32 : GT_F64;
}

static bool is_double(gt_dtype dtype) {
    return dtype == GT_F64 || dtype == GT_C128;
}

/* numpy.promote_types. */
static gt_dtype promote(gt_dtype a, gt_dtype b) {
    if (a == b)
        return a;
    if (gt_dtype_is_complex(a) || gt_dtype_is_complex(b))
        return is_double(a) || is_double(b) ? GT_C128 : GT_C64;
    return is_double(a) || is_double(b) ? GT_F64 : GT_F32;
}

/* Whether f32 has room for values some 2^40 times larger or smaller. */
static bool is_moderate(double size) {
    return size == 0 || (size >= 0x1p-80 && size <= 0x1p80);
}

static gt_dtype transform_type(const gt_computation *work) {
    if (is_double(float_type(work->a)))
        return GT_F64;
    return !work->needs_headroom || is_integer(work->a) ||
                   is_moderate(gt_largest_magnitude(work->a))
               ? GT_F32
               : GT_F64;
}

/* A filter or a bias in a text file is f64 only because text has no type. Its values decide. */
static bool is_untyped(const gt_computation *work, const gt_array *array) {
    return array->is_text && (array == work->bias || (array == work->b && work->b_is_filter));
}

/* No operand, partial sum or result is larger than this. */
static double bound_of(const gt_computation *work) {
    double a = gt_largest_magnitude(work->a), c = gt_largest_magnitude(work->c);
    magnitudes b = survey(work->b);
    double sums = a * fmin(b.total, (double)work->terms * b.largest);
    double result = fmax(fabs(work->alpha), 1) * sums + fmax(fabs(work->beta), 1) * c +
                    gt_largest_magnitude(work->bias) + gt_largest_magnitude(work->residual);
    return fmax(result, fmax(a, b.largest));
}

/* Integers of up to 16 bits start from f32, wider ones from i32, and both go on to f64. */
static gt_status choose_for_integers(const gt_computation *work, const gt_array *const *arrays,
                                     int count, gt_dtype *dtype) {
    bool are_narrow = true, are_wide = !work->a->is_picture, are_i32 = are_wide;
    for (int i = 0; i < count; i++) {
        are_i32 = are_i32 && arrays[i]->element == GT_ELEMENT_I32;
        if (i > 0 && (work->b_is_filter || arrays[i] == work->bias))
            continue;
        are_narrow = are_narrow && float_type(arrays[i]) == GT_F32;
        are_wide = are_wide && float_type(arrays[i]) == GT_F64;
    }
    bool stays_whole = work->alpha == floor(work->alpha) && work->beta == floor(work->beta) &&
                       !work->makes_fractions && !work->is_gated;
    double bound = are_i32 ? 0 : bound_of(work); /* i32 files wrap, as in NumPy */
    if (are_wide && stays_whole && bound <= INT32_MAX)
        *dtype = GT_I32;
    else
        *dtype =
            are_narrow && (work->is_gated ? bound * bound : bound) < F32_EXACT ? GT_F32 : GT_F64;
    if (stays_whole && bound >= F64_EXACT)
        return gt_fail(GT_INVALID,
                       "these integers or their sums may reach %.3g, and no type is exact past "
                       "2^53; add --dtype f64 for a rounded result",
                       bound);
    return GT_OK;
}

/* f32 will do for untyped numbers within its range, but for 16-bit samples it has too few digits
 * to spare. */
static gt_dtype untyped_type(const gt_computation *work, const gt_array *array) {
    magnitudes sizes = survey(array);
    double scale = array == work->b ? gt_largest_magnitude(work->a) : 1;
    bool is_in_range =
        sizes.least >= FLT_MIN && is_moderate(sizes.total) && is_moderate(scale * sizes.total);
    bool is_deep = is_integer(work->a) && gt_sample_bytes(work->a->element) > 1;
    return is_in_range && !is_deep ? GT_F32 : GT_F64;
}

static gt_status choose_for_products(const gt_computation *work, gt_dtype *dtype) {
    const gt_array *arrays[] = {work->a, work->b, work->c, work->bias, work->residual};
    int count = 0;
    bool are_whole = true;
    for (int i = 0; i < GT_COUNT(arrays); i++) {
        const gt_array *array = arrays[i];
        if (!array)
            continue;
        arrays[count++] = array;
        are_whole =
            are_whole && (is_untyped(work, array) ? survey(array).are_whole : is_integer(array));
    }
    if (are_whole)
        return choose_for_integers(work, arrays, count, dtype);
    *dtype = work->a->is_picture ? GT_F32 : float_type(work->a);
    for (int i = 0; i < count; i++)
        *dtype = promote(*dtype, is_untyped(work, arrays[i]) ? untyped_type(work, arrays[i])
                                                             : float_type(arrays[i]));
    return GT_OK;
}

/* Such products have only f32, f16, bf16 and i32 to choose from. */
static gt_status choose_for_quantized(const gt_computation *work, gt_dtype *dtype) {
    const gt_array *arrays[] = {work->a, work->c, work->bias, work->residual, work->group_scales};
    bool are_f16 = !work->a_is_quantized;
    for (int i = 0; i < GT_COUNT(arrays); i++)
        are_f16 = are_f16 && (!arrays[i] || arrays[i]->element == GT_ELEMENT_F16);
    *dtype = work->is_exact ? GT_I32 : are_f16 ? GT_F16 : GT_F32;
    if (work->is_exact && bound_of(work) > INT32_MAX)
        return gt_fail(GT_INVALID,
                       "these sums may reach %.3g, which is past i32; give scales for a rounded "
                       "result, or --dtype i32 to let them wrap",
                       bound_of(work));
    return GT_OK;
}

/* A --math other than strict is only for f32, so it asks for that type where the factors allow. */
static bool math_asks_for_f32(const gt_arguments *arguments, const gt_computation *work) {
    const char *math = gt_flag_value(arguments, "math");
    return math && strcmp(math, "strict") != 0 && float_type(work->a) == GT_F32 &&
           (work->b_is_filter || float_type(work->b) == GT_F32);
}

gt_status gt_choose_dtype(const gt_arguments *arguments, const gt_computation *work,
                          gt_problem *problem) {
    const char *asked = gt_flag_value(arguments, "dtype");
    if (asked)
        return gt_problem_set_text(problem, "dtype", asked);
    gt_dtype dtype = GT_F32;
    if (!work->b)
        dtype = transform_type(work);
    else if (work->b_is_quantized)
        GT_TRY(choose_for_quantized(work, &dtype));
    else if (!math_asks_for_f32(arguments, work))
        GT_TRY(choose_for_products(work, &dtype));
    if (gt_problem_set(problem, GT_FIELD_DTYPE, dtype) != GT_OK)
        return gt_fail(GT_INVALID, "the files hold complex numbers, and %s needs real ones",
                       problem->op->name);
    return GT_OK;
}
