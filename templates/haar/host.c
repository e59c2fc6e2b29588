/* Haar on the host, in one pass over memory: each share takes a run of tiles, and does a tile's
 * levels while its averages are in the cache.
 *
 * Forward, levels deeper than a tile's depend on every share. The tiles leave their averages where
 * band 0 would go, and gt_haar_finish_on_host goes on from there, on a thousandth of the data. The
 * inverse needs no such step: a tile works its few first averages out from the deeper levels. */
#include "haar.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <tgmath.h>

enum { TILE_SAMPLES = 1 << 16, TILE_HALVINGS = 10, FLAT_TILE_WIDTH = 1 << 13 };

/* The levels after `first`, up to `last`, of every signal. */
typedef struct {
    const gt_problem *problem;
    int dims, first, last;
    double scale;
    int64_t tile_height, tile_width;
    gt_haar_bands bands[HAAR_MOST_LEVELS + 1];
    void *signal; /* the averages of level `first` */
    int64_t signal_pitch, signal_stride;
    void *coefficients;
    int64_t pitch, stride;
} host_pass;

/* A tile's part of one level. */
typedef struct {
    int64_t row, column, rows, columns;
} region;

static inline region shrunk(region tile, int levels) {
    return (region){tile.row >> levels, tile.column >> levels, ((tile.rows - 1) >> levels) + 1,
                    ((tile.columns - 1) >> levels) + 1};
}

/* These two are as in butterfly.cl, which says how large values are kept from overflowing. */
enum { HEADROOM = 1 << 24 };

static inline bool is_inner(const host_pass *pass, int level) {
    const int64_t *field = pass->problem->field;
    return field[HAAR_NORM] == HAAR_ORTHO && level > 0 && level < field[HAAR_LEVELS];
}

#ifdef __clang__
#define INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

#define T float
#define BITS uint32_t
#define LARGE 0x1p104F
#define TYPED(name) name##_f32
#include "host_typed.h"

#define T double
#define BITS uint64_t
#define LARGE 0x1p1000
#define TYPED(name) name##_f64
#include "host_typed.h"

static void start_at(host_pass *pass, int first) {
    pass->first = first;
    pass->last = (int)gt_min(first + TILE_HALVINGS / pass->dims, pass->problem->field[HAAR_LEVELS]);
    pass->tile_height = pass->dims == 2 ? 1 << (pass->last - first) : 1;
    pass->tile_width = pass->dims == 2 ? TILE_SAMPLES / pass->tile_height : FLAT_TILE_WIDTH;
}

static void describe(host_pass *pass, const gt_problem *problem, const gt_host_data *data) {
    const int64_t *field = problem->field;
    pass->problem = problem;
    pass->scale = gt_haar_scale(problem);
    pass->dims = (int)field[HAAR_DIMS];
    pass->signal = data->operand[field[HAAR_INVERSE] ? HAAR_OUTPUT : HAAR_INPUT];
    pass->signal_pitch = field[HAAR_SIGNAL_PITCH];
    pass->signal_stride = field[HAAR_SIGNAL_STRIDE];
    pass->coefficients = data->operand[field[HAAR_INVERSE] ? HAAR_INPUT : HAAR_OUTPUT];
    pass->pitch = field[HAAR_COEFFICIENT_PITCH];
    pass->stride = field[HAAR_COEFFICIENT_STRIDE];
    for (int level = 0; level <= field[HAAR_LEVELS]; level++)
        pass->bands[level] = gt_haar_bands_at(problem, level);
    start_at(pass, 0);
}

static bool try_tile(const host_pass *pass, int64_t signal, region tile, bool plain,
                     void *scratch) {
    return gt_problem_dtype(pass->problem) == GT_F32
               ? do_tile_f32(pass, signal, tile, plain, scratch)
               : do_tile_f64(pass, signal, tile, plain, scratch);
}

/* The processor's overflow flag tells at no cost whether plain butterflies were enough. The caller
 * keeps its own flag. Later passes are small, and begin with inner averages. */
static void do_tile(const host_pass *pass, int64_t signal, region tile, void *scratch) {
    fexcept_t callers;
    bool was_set = fetestexcept(FE_OVERFLOW);
    fegetexceptflag(&callers, FE_OVERFLOW);
    if (was_set)
        feclearexcept(FE_OVERFLOW);
    bool is_right = pass->first == 0 && try_tile(pass, signal, tile, true, scratch) &&
                    !fetestexcept(FE_OVERFLOW);
    if (!is_right)
        try_tile(pass, signal, tile, false, scratch);
    if (was_set || !is_right)
        fesetexceptflag(&callers, FE_OVERFLOW);
}

static gt_status run_share(const host_pass *pass, int part, int parts) {
    const gt_haar_bands *whole = &pass->bands[pass->first];
    int64_t down = gt_ceil_div(whole->height, pass->tile_height);
    int64_t across = gt_ceil_div(whole->width, pass->tile_width);
    int64_t tiles = pass->problem->field[HAAR_BATCH] * down * across;
    void *scratch = aligned_alloc(64, TILE_SAMPLES / 2 * (size_t)gt_element_bytes(pass->problem));
    if (!scratch)
        return gt_out_of_memory();
    for (int64_t i = tiles * part / parts; i < tiles * (part + 1) / parts; i++) {
        region tile = {.row = i / across % down * pass->tile_height,
                       .column = i % across * pass->tile_width};
        tile.rows = gt_min(pass->tile_height, whole->height - tile.row);
        tile.columns = gt_min(pass->tile_width, whole->width - tile.column);
        do_tile(pass, i / across / down, tile, scratch);
    }
    free(scratch);
    return GT_OK;
}

gt_status gt_haar_on_host(const gt_problem *problem, const gt_host_data *data, int part,
                          int parts) {
    host_pass pass;
    describe(&pass, problem, data);
    return run_share(&pass, part, parts);
}

/* Makes the averages that the last pass left the dense signal of the next, in `memory`. */
static void take_averages(host_pass *pass, char *memory) {
    const gt_haar_bands *bands = &pass->bands[pass->last];
    int size = gt_element_bytes(pass->problem);
    pass->signal = memory;
    pass->signal_pitch = bands->width;
    pass->signal_stride = bands->height * bands->width;
    for (int64_t row = 0; row < pass->problem->field[HAAR_BATCH] * bands->height; row++) {
        int64_t start =
            row / bands->height * pass->stride + row % bands->height * bands->step * pass->pitch;
        for (int64_t i = 0; i < bands->width; i++, memory += size)
            memcpy(memory, (char *)pass->coefficients + (start + i * bands->step) * size, size);
    }
    start_at(pass, pass->last);
}

gt_status gt_haar_finish_on_host(const gt_problem *problem, const gt_host_data *data) {
    const int64_t *field = problem->field;
    host_pass pass;
    describe(&pass, problem, data);
    if (field[HAAR_INVERSE] || pass.last == field[HAAR_LEVELS] || problem->flops == 0)
        return GT_OK;
    const gt_haar_bands *left = &pass.bands[pass.last];
    char *averages = malloc(
        (size_t)(field[HAAR_BATCH] * left->height * left->width * gt_element_bytes(problem)));
    gt_status status = averages ? GT_OK : gt_out_of_memory();
    while (status == GT_OK && pass.last < field[HAAR_LEVELS]) {
        take_averages(&pass, averages);
        status = run_share(&pass, 0, 1);
    }
    free(averages);
    return status;
}
