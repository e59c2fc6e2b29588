/* The host's conv2d in one type. host.c includes this once for each, defining T and TYPED(name),
 * for halves WIDEN and NARROW, and for integers SIGNED. */

#ifdef WIDEN
#define E uint16_t
#else
#define E T
#define WIDEN(element) (element)
#define NARROW(value) (value)
#endif
#ifndef SIGNED
#define SIGNED T
#endif
#define IS_HALF (sizeof(E) == 2)
#define LANES (32 / (int)sizeof(T))

/* Copies the inputs of `count` neighbouring outputs, the first of which reads column `left`. */
static inline void TYPED(gather_row)(T *restrict to, const E *row, const gt_layer *layer,
                                     int64_t left, int count) {
    const gt_conv_axis *axis = &layer->columns;
    int64_t step = layer->channels_last ? layer->in_channels : 1;
    int begin = 0;
    int end = count;
    while (begin < end && left + begin * axis->stride < 0)
        begin++;
    while (begin < end && left + (end - 1) * axis->stride >= axis->size)
        end--;
    if (!IS_HALF && step * axis->stride == 1 && begin < end)
        memcpy(to + begin, row + left + begin, (end - begin) * sizeof(T));
    else
        for (int j = begin; j < end; j++)
            to[j] = WIDEN(row[(left + j * axis->stride) * step]);
    for (int outside = 0; outside < count - (end - begin); outside++) {
        int j = outside < begin ? outside : outside + (end - begin);
        int64_t column = fold(layer->border, left + j * axis->stride, axis->size);
        to[j] = column < 0 ? 0 : WIDEN(row[column * step]);
    }
}

/* One term's inputs for the task's pixels, readable up to `length`: in X, or else in `copy`. */
static inline const T *TYPED(find_line)(const gt_layer *layer, const E *x, const host_task *task,
                                        const host_term *term, int length, T *copy) {
    x += plane_start(layer, task->image, task->first_channel + term->channel, layer->in_channels,
                     layer->rows.size * layer->x_pitch);
    int64_t left = tap_place(layer, &layer->columns, task->column, term->column);
    bool in_place = !IS_HALF && task->rows == 1 && !layer->channels_last &&
                    layer->columns.stride == 1 && left >= 0 && left + length <= layer->columns.size;
    for (int i = 0; i < task->rows; i++) {
        int64_t row = fold(layer->border, tap_place(layer, &layer->rows, task->row + i, term->row),
                           layer->rows.size);
        T *to = copy + i * task->columns;
        if (row < 0)
            memset(to, 0, task->columns * sizeof(T));
        else if (in_place)
            return (const T *)(x + row * layer->x_pitch + left);
        else
            TYPED(gather_row)(to, x + row * layer->x_pitch, layer, left, task->columns);
    }
    int count = task->rows * task->columns;
    memset(copy + count, 0, (length - count) * sizeof(T));
    return copy;
}

/* Adds `count` terms to `filters` x `vectors` vectors of sums, at most 8, from pixel `from` on. */
static inline void TYPED(add_tile)(T *sums, const T *const *lines, int count, const T *w, int from,
                                   int filters, int vectors) {
    typedef T simd __attribute__((vector_size(32), aligned(sizeof(T)), may_alias));
    simd tile[8];
    for (int i = 0; i < filters * vectors; i++)
        tile[i] = *(simd *)(sums + i / vectors * PITCH + from + i % vectors * LANES);
    for (int term = 0; term < count; term++)
        for (int i = 0; i < filters * vectors; i++)
            tile[i] += w[i / vectors * TERMS + term] *
                       *(const simd *)(lines[term] + from + i % vectors * LANES);
    for (int i = 0; i < filters * vectors; i++)
        *(simd *)(sums + i / vectors * PITCH + from + i % vectors * LANES) = tile[i];
}

static inline void TYPED(apply_epilogue)(const gt_layer *layer, const gt_host_data *data,
                                         const host_task *task, T *sums) {
    const E *bias = data->operand[CONV_BIAS];
    const E *residual = data->operand[gt_layer_residual_operand(layer)];
    int64_t step = layer->channels_last ? layer->out_channels : 1;
    for (int f = 0; f < task->filters; f++) {
        T added = layer->has_bias ? WIDEN(bias[task->filter + f]) : 0;
        int64_t at = output_start(layer, task, f);
        T *line = sums + f * PITCH;
        for (int i = 0; i < task->rows; i++, at += layer->y_pitch, line += task->columns)
            for (int j = 0; j < task->columns; j++) {
                T value = line[j] + added;
                if (layer->has_residual)
                    value += WIDEN(residual[at + j * step]);
                line[j] = (SIGNED)gt_activate(layer->activation, (SIGNED)value);
            }
    }
}

static inline void TYPED(store_accumulators)(const gt_layer *layer, E *y, const host_task *task,
                                             const T *sums) {
    int64_t step = layer->channels_last ? layer->out_channels : 1;
    for (int f = 0; f < task->filters; f++) {
        E *to = y + output_start(layer, task, f);
        const T *from = sums + f * PITCH;
        for (int i = 0; i < task->rows; i++, to += layer->y_pitch, from += task->columns)
            if (!IS_HALF && step == 1)
                memcpy(to, from, task->columns * sizeof(T));
            else
                for (int j = 0; j < task->columns; j++)
                    to[j * step] = NARROW(from[j]);
    }
}

/* `scratch` holds FILTERS lines of sums and TERMS of inputs, each PITCH long, and their weights. */
GT_WIDEST_VECTORS static void TYPED(compute_task)(const gt_layer *layer, const gt_host_data *data,
                                                  const host_task *task, void *scratch) {
    T *sums = scratch;
    T *copies = sums + FILTERS * PITCH;
    T *w = copies + TERMS * PITCH;
    int length = (int)gt_round_up(task->rows * task->columns, CHUNK);
    int by_fours = task->filters / 4 * 4;
    int64_t terms = layer->fan_in * layer->rows.filter * layer->columns.filter;
    host_term term = {0};
    memset(sums, 0, task->filters * PITCH * sizeof(T));
    for (int64_t first = 0; first < terms; first += TERMS) {
        const E *filters = (const E *)data->operand[CONV_W] + task->filter * terms + first;
        const T *lines[TERMS];
        int count = (int)gt_min(TERMS, terms - first);
        for (int f = 0; f < task->filters; f++)
            for (int i = 0; i < count; i++)
                w[f * TERMS + i] = WIDEN(filters[f * terms + i]);
        for (int i = 0; i < count; i++, next_term(layer, &term))
            lines[i] = TYPED(find_line)(layer, data->operand[CONV_X], task, &term, length,
                                        copies + i * PITCH);
        for (int from = 0; from < length; from += 2 * LANES)
            for (int f = 0; f < by_fours; f += 4)
                TYPED(add_tile)(sums + f * PITCH, lines, count, w + f * TERMS, from, 4, 2);
        for (int f = by_fours; f < task->filters; f++)
            for (int from = 0; from < length; from += 8 * LANES)
                TYPED(add_tile)(sums + f * PITCH, lines, count, w + f * TERMS, from, 1, 8);
    }
    if (layer->has_bias || layer->has_residual || layer->activation)
        TYPED(apply_epilogue)(layer, data, task, sums);
    TYPED(store_accumulators)(layer, data->operand[CONV_Y], task, sums);
}

#undef IS_HALF
#undef SIGNED
#undef NARROW
#undef WIDEN
#undef E
#undef LANES
#undef TYPED
#undef T
