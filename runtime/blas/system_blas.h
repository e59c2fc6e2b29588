/* The BLAS that the program would have used without this library. */
#ifndef GT_BLAS_SYSTEM_BLAS_H
#define GT_BLAS_SYSTEM_BLAS_H

#include "call.h"

#include <stdbool.h>

/* Its functions are NULL where it lacks them, and are never ours. */
typedef struct {
    void *function;                /* the one that the program called */
    gt_fortran_gemm *fortran_gemm; /* of the same type */
    bool has_64_bit_integers;      /* as the caller passes them */
} gt_system_blas;

/* For a call of the function `name`, a string literal, from the code at `caller`. */
gt_system_blas gt_find_system_blas(const char *name, gt_dtype dtype, void *caller);

/* The address of any other function there, or NULL. */
void *gt_system_symbol(const char *name);

/* The file that holds a function. */
const char *gt_file_of(void *function);

#endif
