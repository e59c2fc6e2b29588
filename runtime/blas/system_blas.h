/* The BLAS that the program would have used without this library. */
#ifndef GT_BLAS_SYSTEM_BLAS_H
#define GT_BLAS_SYSTEM_BLAS_H

#include "call.h"

#include <stdbool.h>

/* A function's name in parts: scipy_dgemm_64_ and scipy_cblas_dgemm64_ are "scipy_", "dgemm" and
 * "64_". A BLAS is built with these affixes so that it can share a process with others. */
typedef struct {
    const char *prefix, *routine, *suffix;
    bool is_cblas;
} gt_blas_symbol;

/* Its functions are NULL where it lacks them, and are never ours. */
typedef struct {
    void *function;             /* the one that the program called */
    void *fortran_routine;      /* its Fortran form */
    bool has_64_bit_integers;   /* as the caller passes them */
    bool takes_64_bit_integers; /* as `fortran_routine` reads them */
} gt_system_blas;

/* For a call of `symbol`, which is static, from the code at `caller`. */
gt_system_blas gt_find_system_blas(const gt_blas_symbol *symbol, void *caller);

/* The address of any other function there, or NULL. */
void *gt_system_symbol(const char *name);

/* The file that holds a function. */
const char *gt_file_of(void *function);

#endif
