/* The host's Haar tile in one type. host.c includes this once for each, defining T, BITS, LARGE
 * and TYPED(name). */

/* Turns the corners of a block into its bands or back, as in the kernels. */
static inline void TYPED(plain_butterfly)(T block[4], int dims, T scale) {
    T sum = block[0] + block[1];
    T difference = block[0] - block[1];
    if (dims == 1) {
        block[0] = sum * scale;
        block[1] = difference * scale;
        return;
    }
    T lower_sum = block[2] + block[3];
    T lower_difference = block[2] - block[3];
    block[0] = (sum + lower_sum) * scale;
    block[1] = (difference + lower_difference) * scale;
    block[2] = (sum - lower_sum) * scale;
    block[3] = (difference - lower_difference) * scale;
}

static inline bool TYPED(is_moderate)(const T block[4], int dims) {
    T magnitude = fabs(block[0]) + fabs(block[1]);
    return (dims == 1 ? magnitude : magnitude + (fabs(block[2]) + fabs(block[3]))) < LARGE / 2;
}

typedef union {
    T value;
    BITS bits;
} TYPED(number);

static inline T TYPED(scaled_down)(T value, bool inner) {
    return inner && fabs(value) >= LARGE && (TYPED(number)){value}.bits & 1 ? value
                                                                            : value / HEADROOM;
}

static inline T TYPED(scaled_up)(T value, bool inner) {
    TYPED(number) small = {value};
    TYPED(number) whole = {value * HEADROOM};
    small.bits |= 1;
    if (inner && fabs(value) >= LARGE && isfinite(value))
        return small.value;
    if (inner && fabs(whole.value) >= LARGE)
        whole.bits &= ~(BITS)1;
    return whole.value;
}

/* One level's scale, and whether its corners and its band 0 are inner averages. */
typedef struct {
    T scale;
    bool inner_corners, inner_band;
} TYPED(level);

static inline TYPED(level) TYPED(level_at)(const host_pass *pass, int level) {
    return (TYPED(level)){(T)pass->scale, is_inner(pass, level - 1), is_inner(pass, level)};
}

/* Right for any values. */
static inline void TYPED(butterfly)(T block[4], int dims, bool inverse, TYPED(level) of) {
    if (TYPED(is_moderate)(block, dims)) {
        TYPED(plain_butterfly)(block, dims, of.scale);
        return;
    }
    for (int i = 0; i < 2 * dims; i++)
        block[i] = TYPED(scaled_down)(block[i], inverse ? !i && of.inner_band : of.inner_corners);
    TYPED(plain_butterfly)(block, dims, of.scale);
    for (int i = 0; i < 2 * dims; i++)
        block[i] = TYPED(scaled_up)(block[i], inverse ? of.inner_corners : !i && of.inner_band);
}

/* One row of blocks: two rows of samples, the same one at an odd edge, and a row of each band. */
typedef struct {
    T *samples[2];
    T *bands[4];
    TYPED(level) level;
} TYPED(row);

/* The block in columns `left` and `right`, which are the same at an odd edge. There the inverse
 * writes the sample that exists last. Returns false if it was found not to be moderate. */
static inline bool TYPED(do_block)(TYPED(row) row, int dims, bool inverse, bool plain, int64_t left,
                                   int64_t right, int64_t average, int64_t detail) {
    T block[4];
    for (int i = 0; i < 2 * dims; i++)
        block[i] =
            inverse ? row.bands[i][i ? detail : average] : row.samples[i / 2][i % 2 ? right : left];
    bool is_moderate = plain || TYPED(is_moderate)(block, dims);
    if (plain)
        TYPED(plain_butterfly)(block, dims, row.level.scale);
    else
        TYPED(butterfly)(block, dims, inverse, row.level);
    for (int i = 2 * dims - 1; i >= 0; i--)
        *(inverse ? &row.samples[i / 2][i % 2 ? right : left]
                  : &row.bands[i][i ? detail : average]) = block[i];
    return is_moderate;
}

/* With `dims`, `inverse` and `plain` constant, the compiler vectorises the first loop. */
static inline bool TYPED(do_row)(TYPED(row) row, int dims, bool inverse, bool plain,
                                 int64_t columns, int64_t average_step, int64_t step) {
    int64_t i = 0;
    bool is_moderate = true;
    if (plain && step == 1 && (dims == 1 || row.samples[0] != row.samples[1])) {
        INDEPENDENT_ITERATIONS
        for (; i < columns / 2; i++)
            TYPED(do_block)(row, dims, inverse, true, 2 * i, 2 * i + 1, i, i);
    }
    for (; 2 * i < columns; i++) {
        int64_t right = gt_min(2 * i + 1, columns - 1);
        is_moderate &=
            TYPED(do_block)(row, dims, inverse, plain, 2 * i, right, i * average_step, i * step);
    }
    return is_moderate;
}

/* Out of line, where it takes no registers from the plain loops. */
__attribute__((noinline)) static bool TYPED(do_row_safely)(TYPED(row) row, int dims, bool inverse,
                                                           int64_t columns, int64_t average_step,
                                                           int64_t step) {
    return dims == 1 ? TYPED(do_row)(row, 1, inverse, false, columns, average_step, step)
                     : TYPED(do_row)(row, 2, inverse, false, columns, average_step, step);
}

static inline bool TYPED(do_any_row)(TYPED(row) row, int dims, bool inverse, bool plain,
                                     int64_t columns, int64_t average_step, int64_t step) {
    if (!plain)
        return TYPED(do_row_safely)(row, dims, inverse, columns, average_step, step);
    if (dims == 1)
        return inverse ? TYPED(do_row)(row, 1, true, true, columns, average_step, step)
                       : TYPED(do_row)(row, 1, false, true, columns, average_step, step);
    return inverse ? TYPED(do_row)(row, 2, true, true, columns, average_step, step)
                   : TYPED(do_row)(row, 2, false, true, columns, average_step, step);
}

/* Zeroes the holes beside the part's packed bands, if it lies at their edge. */
static inline void TYPED(fill_holes)(T *coefficients, int64_t pitch, const gt_haar_bands *bands,
                                     region part) {
    if (part.row + part.rows == bands->height)
        for (int64_t row = bands->height; row < bands->down; row++)
            memset(coefficients + row * pitch + bands->across + part.column, 0,
                   part.columns * sizeof(T));
    if (part.column + part.columns == bands->width && bands->across > bands->width)
        for (int64_t row = part.row; row < part.row + part.rows; row++)
            memset(coefficients + (bands->down + row) * pitch + bands->width, 0,
                   (bands->across - bands->width) * sizeof(T));
}

/* Points at element (row, column) of each band of a level. */
static inline void TYPED(find_bands)(const host_pass *pass, T *coefficients, int level, int64_t row,
                                     int64_t column, T *found[4]) {
    const gt_haar_bands *bands = &pass->bands[level];
    T *first = coefficients + (row * pass->pitch + column) * bands->step;
    for (int i = 0; i < 4; i++)
        found[i] = first + i % 2 * bands->across +
                   (pass->dims == 2 ? i / 2 * bands->down * pass->pitch : 0);
}

/* The inverse's average of the pass's last level at (row, column), from the deeper levels. */
static inline T TYPED(deep_average)(const host_pass *pass, T *coefficients, int64_t row,
                                    int64_t column) {
    int deep = (int)pass->problem->field[HAAR_LEVELS] - pass->last;
    T *bands[4];
    TYPED(find_bands)(pass, coefficients, pass->last + deep, row >> deep, column >> deep, bands);
    T average = *bands[0];
    for (; deep > 0; deep--) {
        TYPED(find_bands)
        (pass, coefficients, pass->last + deep, row >> deep, column >> deep, bands);
        T block[4] = {average, *bands[1], *bands[2], *bands[3]};
        TYPED(butterfly)(block, pass->dims, true, TYPED(level_at)(pass, pass->last + deep));
        average = block[2 * (row >> (deep - 1) & 1) + (column >> (deep - 1) & 1)];
    }
    return average;
}

/* `scratch` holds TILE_SAMPLES / 2 elements: the averages of even levels, then those of odd ones.
 * A `plain` tile is right only if nothing overflowed and this returns true, which says that the
 * inner averages that it shares with deeper levels are moderate. */
GT_WIDEST_VECTORS static bool TYPED(do_tile)(const host_pass *pass, int64_t signal, region tile,
                                             bool plain, T *scratch) {
    bool is_moderate = true;
    bool inverse = pass->problem->field[HAAR_INVERSE];
    int levels = pass->last - pass->first;
    bool has_deep = inverse && pass->last < pass->problem->field[HAAR_LEVELS];
    T *coefficients = (T *)pass->coefficients + signal * pass->stride;
    T *samples = (T *)pass->signal + signal * pass->signal_stride + tile.row * pass->signal_pitch +
                 tile.column;
    T *kept[] = {scratch, scratch + TILE_SAMPLES / 4};
    TYPED(row) row;
    region roots = shrunk(tile, levels);
    for (int64_t i = 0; has_deep && i < roots.columns; i++)
        kept[levels % 2][i] = TYPED(deep_average)(pass, coefficients, roots.row, roots.column + i);

    for (int i = 1; i <= levels; i++) {
        int level = inverse ? levels + 1 - i : i;
        region before = shrunk(tile, level - 1);
        region part = shrunk(tile, level);
        const gt_haar_bands *bands = &pass->bands[pass->first + level];
        T *fine = level == 1 ? samples : kept[(level - 1) % 2];
        int64_t fine_pitch = level == 1 ? pass->signal_pitch : before.columns;
        bool is_kept = level < levels || has_deep;
        int64_t average_step = is_kept ? 1 : bands->step;
        bool meets_other_pass = level == levels && is_inner(pass, pass->last);
        row.level = TYPED(level_at)(pass, pass->first + level);
        for (int64_t y = 0; y < part.rows; y++) {
            row.samples[0] = fine + 2 * y * fine_pitch;
            row.samples[1] = fine + gt_min(2 * y + 1, before.rows - 1) * fine_pitch;
            TYPED(find_bands)
            (pass, coefficients, pass->first + level, part.row + y, part.column, row.bands);
            if (is_kept)
                row.bands[0] = kept[level % 2] + y * part.columns;
            is_moderate &= TYPED(do_any_row)(row, pass->dims, inverse, plain && !meets_other_pass,
                                             before.columns, average_step, bands->step);
        }
        if (!inverse && pass->dims == 2 && bands->step == 1)
            TYPED(fill_holes)(coefficients, pass->pitch, bands, part);
    }
    return is_moderate;
}

#undef TYPED
#undef LARGE
#undef BITS
#undef T
