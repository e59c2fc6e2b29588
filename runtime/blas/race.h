/* The break-even between the system's BLAS and the device, measured on the program's own calls. */
#ifndef GT_BLAS_RACE_H
#define GT_BLAS_RACE_H

#include "call.h"

/* The times of all calls of one type, and of about the same flops and smallest dimension. */
typedef struct gt_race gt_race;

/* NULL for a call too small for any device to win. */
gt_race *gt_race_of(const gt_gemm *call);

/* How many of C's columns to time on the host before choosing where the rest runs, or 0. */
int64_t gt_race_sample_columns(const gt_race *race, const gt_gemm *call);

bool gt_race_picks_device(const gt_race *race, const gt_gemm *call);

void gt_race_note_host(gt_race *race, const gt_gemm *call, double seconds);
void gt_race_note_device(gt_race *race, const gt_gemm *call, double seconds);
void gt_race_note_failure(gt_race *race);

#endif
