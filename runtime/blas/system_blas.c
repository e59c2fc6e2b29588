#include "system_blas.h"

#include "os.h"
#include "util.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const gemm_names[GT_DTYPE_COUNT] = {
    [GT_F32] = "sgemm_", [GT_F64] = "dgemm_", [GT_C64] = "cgemm_", [GT_C128] = "zgemm_"};

const char *gt_file_of(void *function) {
    Dl_info object;
    return dladdr(function, &object) ? object.dli_fname : "";
}

static void *unless_ours(void *symbol) {
    return !symbol || !strcmp(gt_file_of(symbol), gt_file_of((void *)gemm_names)) ? NULL : symbol;
}

/* A library that has the symbol stays open for good. */
static void *symbol_in(const char *file, int flags, const char *name) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL | flags);
    void *symbol = library ? unless_ours(dlsym(library, name)) : NULL;
    if (library && !symbol)
        dlclose(library);
    return symbol;
}

typedef struct {
    int to_skip;
    char file[GT_PATH_SIZE];
} loaded_object;

static int name_object(struct dl_phdr_info *info, size_t size, void *closure) {
    (void)size;
    loaded_object *object = closure;
    if (object->to_skip-- > 0)
        return 0;
    snprintf(object->file, sizeof object->file, "%s", info->dlpi_name);
    return 1;
}

/* Python and its like load their modules' BLAS privately, where RTLD_NEXT does not look. Each
 * object is opened after the walk that named it, since the walk holds a lock of the loader's. */
static void *symbol_in_loaded_objects(const char *name) {
    void *symbol = NULL;
    for (int i = 0; !symbol; i++) {
        loaded_object object = {.to_skip = i};
        if (!dl_iterate_phdr(name_object, &object))
            break;
        if (*object.file)
            symbol = symbol_in(object.file, RTLD_NOLOAD, name);
    }
    return symbol;
}

/* In the order in which the dynamic linker would have bound it: the global scope, and then the
 * caller's own dependencies. One process may hold several BLAS libraries, of both integer widths.
 */
static void *symbol_of_caller(const char *name, void *caller) {
    void *symbol = unless_ours(dlsym(RTLD_NEXT, name));
    if (!symbol && *gt_file_of(caller))
        symbol = symbol_in(gt_file_of(caller), RTLD_NOLOAD, name);
    return symbol;
}

static void *symbol_to_forward_to(const char *name, void *caller) {
    static const char *const usual_files[] = {"libblas.so.3", "libopenblas.so.0"};
    const char *chosen = gt_getenv("GPUTUNE_BLAS_LIBRARY");
    if (chosen)
        return !strcmp(chosen, "none") ? NULL : symbol_in(chosen, 0, name);
    void *symbol = symbol_of_caller(name, caller);
    if (!symbol)
        symbol = symbol_in_loaded_objects(name);
    for (int i = 0; !symbol && i < GT_COUNT(usual_files); i++)
        symbol = symbol_in(usual_files[i], 0, name);
    return symbol;
}

void *gt_system_symbol(const char *name) {
    return symbol_to_forward_to(name, NULL);
}

typedef void fortran_copy(const int64_t *n, const float *x, const int64_t *x_step, float *y,
                          const int64_t *y_step);
typedef void cblas_copy(long n, const float *x, long x_step, float *y, long y_step);

/* No BLAS tells the width of its integers. So the library that holds `gemm` is asked to copy a
 * number of elements that is 1 in 32 bits, and in 64 bits is negative, which copies nothing. */
static bool has_64_bit_integers(void *gemm, bool is_cblas) {
    void *copy = symbol_in(gt_file_of(gemm), RTLD_NOLOAD, is_cblas ? "cblas_scopy" : "scopy_");
    if (!copy)
        return false;
    const int64_t count = 1 - (INT64_C(1) << 32);
    const int64_t step = 1;
    float from = 1;
    float to = 0;
    if (is_cblas)
        ((cblas_copy *)copy)((long)count, &from, 1, &to, 1);
    else
        ((fortran_copy *)copy)(&count, &from, &step, &to, &step);
    return to == 0;
}

static gt_system_blas search(const char *name, gt_dtype dtype, void *caller) {
    gt_system_blas blas = {.function = symbol_to_forward_to(name, caller),
                           .fortran_gemm =
                               (gt_fortran_gemm *)symbol_to_forward_to(gemm_names[dtype], caller)};
    /* The caller's integers are those of its own BLAS, wherever the call is forwarded to. With none
     * of its own, 32 bits are read, which are also the low half of 64. */
    void *own = symbol_of_caller(name, caller);
    blas.has_64_bit_integers = own && has_64_bit_integers(own, strstr(name, "cblas_") == name);
    return blas;
}

typedef struct call_site {
    struct call_site *next;
    const char *name;
    void *caller;
    gt_system_blas blas;
} call_site;

/* No lock, which a fork could leave held. Threads that race here add equal entries. */
gt_system_blas gt_find_system_blas(const char *name, gt_dtype dtype, void *caller) {
    static call_site *_Atomic buckets[61];
    call_site *_Atomic *bucket = &buckets[(uintptr_t)caller % GT_COUNT(buckets)];
    for (const call_site *site = *bucket; site; site = site->next)
        if (site->caller == caller && site->name == name)
            return site->blas;
    gt_system_blas blas = search(name, dtype, caller);
    call_site *added = malloc(sizeof *added);
    if (added) {
        *added = (call_site){*bucket, name, caller, blas};
        while (!atomic_compare_exchange_weak(bucket, &added->next, added))
            continue;
    }
    return blas;
}
