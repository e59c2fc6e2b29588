#include "system_blas.h"

#include "os.h"
#include "util.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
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

void *gt_system_symbol(const char *name) {
    static const char *const usual_files[] = {"libblas.so.3", "libopenblas.so.0"};
    const char *chosen = gt_getenv("GPUTUNE_BLAS_LIBRARY");
    if (chosen)
        return !strcmp(chosen, "none") ? NULL : symbol_in(chosen, 0, name);
    void *symbol = unless_ours(dlsym(RTLD_NEXT, name));
    if (!symbol)
        symbol = symbol_in_loaded_objects(name);
    for (int i = 0; !symbol && i < GT_COUNT(usual_files); i++)
        symbol = symbol_in(usual_files[i], 0, name);
    return symbol;
}

/* Always the Fortran form: netlib's cblas_dgemm calls dgemm_, which would lead back here. */
void *gt_system_gemm(const gt_gemm *call) {
    /* No lock, which a fork could leave held. Threads that race here find the same function. */
    static void *_Atomic functions[GT_DTYPE_COUNT];
    static atomic_bool sought[GT_DTYPE_COUNT];
    if (!sought[call->dtype]) {
        functions[call->dtype] = gt_system_symbol(gemm_names[call->dtype]);
        sought[call->dtype] = true;
    }
    gt_fortran_gemm *gemm = (gt_fortran_gemm *)functions[call->dtype];
    if (gemm)
        gemm(&call->trans_a, &call->trans_b, &call->m, &call->n, &call->k, call->alpha, call->a,
             &call->lda, call->b, &call->ldb, call->beta, call->c, &call->ldc, 1, 1);
    return (void *)gemm;
}
