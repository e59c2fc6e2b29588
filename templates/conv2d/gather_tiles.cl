/* The gathered operand's reader for the tiled loop: see windows.cl. An item keeps one depth within
 * a step, so that it needs one term, and takes several pixels there. Neighbouring items take
 * neighbouring channels if the operand is k-major, and else neighbouring pixels. */
#pragma once

#include "../gemm/tiled/tiles.cl"
#include "windows.cl"

#define MOST_WINDOWS (A_GATHERED ? ACCESSES(BLOCK_M, A_WIDTH) : ACCESSES(BLOCK_N, B_WIDTH))

INLINE place gather_access(OPERAND, int i) {
    int line = k_major ? BLOCK_K / width : ITEMS / BLOCK_K;
    int along = ITEM % line * width;
    place at = {k_major ? ITEM / line + i * (ITEMS / line) : along + i * line * width,
                k_major ? along : ITEM / line};
    return at;
}

typedef struct {
    GLOBAL const E *x;
    image_shape shape;
    window windows[MOST_WINDOWS];
    int k;          /* of its accesses in the next step */
    bool in_zeros;  /* they lie in the zeros that pad the first step */
    SHARED T *to;   /* the first stage */
} gather_reader;

/* Pixels past the end repeat the last, and their accumulators are not stored. */
INLINE gather_reader gather_open_reader(OPERAND, GLOBAL const E *x, image_shape shape, long first,
                                        long extent, long from, int zeros, SHARED T *first_stage) {
    gather_reader r;
    int depth = gather_access(SAME_OPERAND, 0).depth;
    r.x = x;
    r.shape = shape;
    r.k = (int)from - zeros + depth;
    r.in_zeros = depth < zeros;
    r.to = first_stage;
    UNROLL
    for (int i = 0; i < ACCESSES(side, width); i++) {
        int pixel = (int)first + gather_access(SAME_OPERAND, i).side;
        int last = (int)extent - (k_major ? 1 : width);
        r.windows[i] = find_window(&shape, is_short ? MIN(pixel, last) : pixel);
    }
    return r;
}

INLINE void gather_fetch(OPERAND, T *held, gather_reader *r, bool first_step) {
    term t = find_term(&r->shape, r->k);
    UNROLL
    for (int i = 0; i < ACCESSES(side, width); i++) {
        UNROLL
        for (int e = 0; e < width; e++)
            held[i * width + e] = 0;
        GLOBAL const E *from;
        if (locate(&r->shape, r->x, r->windows[i], t, &from) && !(first_step && r->in_zeros))
            load_elements(held + i * width, from, width);
    }
    r->k += BLOCK_K;
}

INLINE void gather_stash(OPERAND, const T *held, const gather_reader *r, int stage) {
    place first = gather_access(SAME_OPERAND, 0);
    SHARED T *to = in_stage(r->to + first.depth * PITCH(side) + first.side, stage);
    UNROLL
    for (int i = 0; i < ACCESSES(side, width); i++)
        stash_access(SAME_OPERAND, to + (gather_access(SAME_OPERAND, i).side - first.side),
                     held + i * width);
}
