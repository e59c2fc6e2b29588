/* The break-even between the system's BLAS and the device, measured on the program's own calls. */
#ifndef GT_BLAS_RACE_H
#define GT_BLAS_RACE_H

#include "call.h"

/* The times of all calls of one routine and type, and of about the same flops and smallest
 * dimension. */
typedef struct gt_race gt_race;

/* NULL for a call too small for any device to win. */
gt_race *gt_race_of(const gt_gemm *call);

/* A call divides into smaller ones of its kind: a GEMM by C's columns, a SYRK by its sums' terms.
 */
static inline int64_t gt_race_slices(const gt_gemm *call) {
    return call->is_syrk ? call->k : call->n;
}

/* How many of those to time on the host before choosing where the rest runs, or 0. */
int64_t gt_race_sample_slices(const gt_race *race, const gt_gemm *call);

bool gt_race_picks_device(const gt_race *race, const gt_gemm *call);

void gt_race_note_host(gt_race *race, const gt_gemm *call, double seconds);
void gt_race_note_device(gt_race *race, const gt_gemm *call, double seconds);
void gt_race_note_failure(gt_race *race);

#endif
