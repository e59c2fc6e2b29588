#include "factor_filter.h"

#include <math.h>

/* A column that is whole multiples of one value has at most this many in any weight. */
enum { MOST_MULTIPLES = 1 << 24 };

static double common_divisor(double a, double b) {
    while (b != 0) {
        double rest = fmod(a, b);
        a = b;
        b = rest;
    }
    return fabs(a);
}

/* What the pivot's column is divided by to give the vertical filter. A common divisor leaves both
 * factors of an exactly separable filter exact, so that whole numbers give the sums that they did.
 * A power of two then keeps the vertical sums within the range of the samples. */
static double column_unit(const gt_array *filter, int64_t pivot) {
    int64_t columns = filter->shape[1];
    double largest = fabs(gt_array_get(filter, pivot)), unit = largest, total = 0;
    for (int64_t i = pivot % columns; i < gt_array_count(filter); i += columns) {
        unit = common_divisor(unit, gt_array_get(filter, i));
        total += fabs(gt_array_get(filter, i)) / largest;
    }
    unit = largest / unit > MOST_MULTIPLES ? largest : unit;
    return ldexp(unit, 1 + ilogb(total * (largest / unit)));
}

bool gt_factor_filter(const gt_array *filter, gt_dtype dtype, void *factors) {
    int64_t rows = filter->shape[0], columns = filter->shape[1], pivot = 0;
    double total = 0, error = 0;
    for (int64_t i = 0; i < rows * columns; i++) {
        total += fabs(gt_array_get(filter, i));
        pivot = fabs(gt_array_get(filter, i)) > fabs(gt_array_get(filter, pivot)) ? i : pivot;
    }
    if (total == 0 || !isfinite(total))
        return false;
    double unit = column_unit(filter, pivot), middle = gt_array_get(filter, pivot) / unit;
    for (int64_t r = 0; r < rows; r++)
        gt_store(dtype, factors, r, gt_array_get(filter, r * columns + pivot % columns) / unit);
    for (int64_t c = 0; c < columns; c++)
        gt_store(dtype, factors, rows + c,
                 gt_array_get(filter, pivot - pivot % columns + c) / middle);
    for (int64_t i = 0; i < rows * columns; i++)
        error += fabs(gt_array_get(filter, i) - gt_load(dtype, factors, i / columns) *
                                                    gt_load(dtype, factors, rows + i % columns));
    return error <= 4 * gt_dtype_epsilon(dtype) * total;
}
