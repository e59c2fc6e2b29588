#include "system_blas.h"

#include "os.h"
#include "util.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 32 };

static const char *name_of(const gt_blas_symbol *symbol, char name[static NAME_SIZE]) {
    snprintf(name, NAME_SIZE, symbol->is_cblas ? "%scblas_%s%s" : "%s%s_%s", symbol->prefix,
             symbol->routine, symbol->suffix);
    return name;
}

const char *gt_file_of(void *function) {
    Dl_info object;
    return dladdr(function, &object) ? object.dli_fname : "";
}

static void *unless_ours(void *symbol) {
    return !symbol || !strcmp(gt_file_of(symbol), gt_file_of((void *)name_of)) ? NULL : symbol;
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

/* Only a suffix tells the width of the integers. Without one, the library that holds `function` is
 * asked to copy a number of elements that is 1 in 32 bits, and in 64 bits is negative, which copies
 * nothing. */
static bool has_64_bit_integers(void *function, gt_blas_symbol symbol) {
    if (*symbol.suffix)
        return true;
    char name[NAME_SIZE];
    symbol.routine = "scopy";
    void *copy =
        function ? symbol_in(gt_file_of(function), RTLD_NOLOAD, name_of(&symbol, name)) : NULL;
    if (!copy)
        return false;
    const int64_t count = 1 - (INT64_C(1) << 32);
    const int64_t step = 1;
    float from = 1;
    float to = 0;
    if (symbol.is_cblas)
        ((cblas_copy *)copy)((long)count, &from, 1, &to, 1);
    else
        ((fortran_copy *)copy)(&count, &from, &step, &to, &step);
    return to == 0;
}

/* From the library that has the CBLAS form, even if another comes first in the global scope. */
static void *fortran_form(void *function, const char *name, void *caller) {
    void *routine = function ? symbol_in(gt_file_of(function), RTLD_NOLOAD, name) : NULL;
    return routine ? routine : symbol_to_forward_to(name, caller);
}

static gt_system_blas blas_with(const gt_blas_symbol *symbol, void *caller) {
    char name[NAME_SIZE];
    gt_blas_symbol fortran = {symbol->prefix, symbol->routine, symbol->suffix, false};
    gt_system_blas blas = {.function = symbol_to_forward_to(name_of(symbol, name), caller)};
    blas.fortran_routine = fortran_form(blas.function, name_of(&fortran, name), caller);
    blas.takes_64_bit_integers = has_64_bit_integers(blas.fortran_routine, fortran);
    return blas;
}

static gt_system_blas search(const gt_blas_symbol *symbol, void *caller) {
    gt_system_blas blas = blas_with(symbol, caller);
    if (!blas.fortran_routine && (*symbol->prefix || *symbol->suffix))
        blas = blas_with(&(gt_blas_symbol){"", symbol->routine, "", symbol->is_cblas}, caller);
    /* The caller's integers are those of its own BLAS, wherever the call is forwarded to. With none
     * of its own, 32 bits are read, which are also the low half of 64. */
    char name[NAME_SIZE];
    void *own = symbol_of_caller(name_of(symbol, name), caller);
    blas.has_64_bit_integers = has_64_bit_integers(own, *symbol);
    return blas;
}

typedef struct call_site {
    struct call_site *next;
    const gt_blas_symbol *symbol;
    void *caller;
    gt_system_blas blas;
} call_site;

/* No lock, which a fork could leave held. Threads that race here add equal entries. */
gt_system_blas gt_find_system_blas(const gt_blas_symbol *symbol, void *caller) {
    static call_site *_Atomic buckets[61];
    call_site *_Atomic *bucket = &buckets[(uintptr_t)caller % GT_COUNT(buckets)];
    for (const call_site *site = *bucket; site; site = site->next)
        if (site->caller == caller && site->symbol == symbol)
            return site->blas;
    gt_system_blas blas = search(symbol, caller);
    call_site *added = malloc(sizeof *added);
    if (added) {
        *added = (call_site){*bucket, symbol, caller, blas};
        while (!atomic_compare_exchange_weak(bucket, &added->next, added))
            continue;
    }
    return blas;
}
