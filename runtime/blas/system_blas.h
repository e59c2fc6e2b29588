/* The BLAS that the program would have used without this library. */
#ifndef GT_BLAS_SYSTEM_BLAS_H
#define GT_BLAS_SYSTEM_BLAS_H

#include "call.h"

/* The address of a function there, or NULL. It is never one of ours. */
void *gt_system_symbol(const char *name);

/* Runs the call there, and returns the function that did, or NULL if there is none. */
void *gt_system_gemm(const gt_gemm *call);

/* The file that holds a function. */
const char *gt_file_of(void *function);

#endif
