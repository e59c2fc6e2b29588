/* Several levels in one pass over memory: what the two directions share.
 *
 *   ITEMS            work-items in a group, which does one tile
 *   ITEM_SAMPLES     samples for each of them
 *   TILE_LEVELS      levels that fit in a tile; in 2-D it has 2^TILE_LEVELS rows
 *   REGISTER_LEVELS  1 or 2: those that an item does alone, on patches of 2x2 or 4x4 samples
 *   STAGED           stores go through shared memory, to be contiguous at any alignment
 *   RESIDENT         groups that should fit on a multiprocessor
 *
 * Patches are assigned in reading order, so that neighbouring items touch neighbouring memory.
 * Each leaves one average, and the deeper levels work on those in shared memory.
 *
 *     <-------------- TILE_WIDTH -------------->
 *     +--------+--------+--------+--   --+------+
 *     | item 0 | item 1 | item 2 |  ...  |      |    a patch, at 2 levels:   a a b b
 *     +--------+--------+--------+--   --+------+    four blocks, whose      a a b b
 *     |  ...   | the last item, then item 0 ... |    averages are a block    c c d d
 *     +--------+--------+--------+--   --+------+    of the second level     c c d d
 *
 * The deeper levels' results form a tree in shared memory, which moves to or from global memory in
 * one step, a slot for each patch. Band b of a level with n values in each band starts at slot b n:
 *
 *     | roots | 1 | 2 | 3 |     1     |     2     |     3     | ...
 *     <-- deepest level -><-------- the level before --------->
 *
 * Whole tiles whose rows are aligned move vectors, and others move single elements. That is decided
 * while running, so one kernel serves every size and address. */
#pragma once

#include "pass.cl"

#define TILE_SAMPLES (ITEMS * ITEM_SAMPLES)
#define TILE_HEIGHT (DIMS == 2 ? 1 << TILE_LEVELS : 1)
#define TILE_WIDTH (TILE_SAMPLES / TILE_HEIGHT)
#define PATCH_WIDTH (1 << REGISTER_LEVELS)
#define PATCH_HEIGHT (DIMS == 2 ? PATCH_WIDTH : 1)
#define PATCHES (ITEM_SAMPLES / PATCH_HEIGHT / PATCH_WIDTH)
#define BLOCKS_ACROSS (PATCH_WIDTH / 2)
#define BLOCKS_DOWN (DIMS == 2 ? BLOCKS_ACROSS : 1)

/* The values that a whole tile has in each band of a level, and where number i of them lies. */
#define COUNT_AT(level) (TILE_SAMPLES >> DIMS * (level))
#define ROW_OF(i, level) (DIMS == 2 ? (int)((uint)(i) / (TILE_WIDTH >> (level))) : 0)
#define COLUMN_OF(i, level) ((int)((i) & ((TILE_WIDTH >> (level)) - 1)))

/* The same for the value that the item takes in its turn number `turn`, or for its ancestor `up`
 * levels deeper. Split like this, a turn only adds constants to the item's addresses. */
#define OWN_ROW(turn, level, up)                                                                   \
    ((ROW_OF(ITEM, level) >> (up)) + (ROW_OF((turn) * ITEMS, level) >> (up)))
#define OWN_COLUMN(turn, level, up)                                                                \
    ((COLUMN_OF(ITEM, level) >> (up)) + (COLUMN_OF((turn) * ITEMS, level) >> (up)))
#define PATCH_ROW(p) OWN_ROW(p, REGISTER_LEVELS, 0)
#define PATCH_COLUMN(p) OWN_COLUMN(p, REGISTER_LEVELS, 0)

#define ROOTS COUNT_AT(TILE_LEVELS)
#define TREE_SLOTS COUNT_AT(REGISTER_LEVELS)

/* A patch's value for `corner` of its block (y, x): first a sample, and then that band's value. */
#define CORNER(patch, y, x, corner) (patch).at[2 * (y) + (corner) / 2][2 * (x) + (corner) % 2]

#define FOR(i, count) UNROLL for (int i = 0; i < (count); i++)

/* A struct, since NVIDIA's OpenCL cannot pass an array of arrays to a function. */
typedef struct {
    T at[PATCH_HEIGHT][PATCH_WIDTH];
} Patch;
typedef PASTE(REAL, 2) PAIR;

INLINE T patch_magnitude(const Patch *patch) {
    T sum = 0;
    FOR(y, BLOCKS_DOWN) FOR(x, BLOCKS_ACROSS) {
        T block[BANDS];
        FOR(corner, BANDS) block[corner] = CORNER(*patch, y, x, corner);
        sum = x + y == 0 ? MAGNITUDE(block) : sum + MAGNITUDE(block);
    }
    return sum;
}

/* Does level 1 or 2 on the values of a patch that stand as far apart, from (row, column) on. */
INLINE void butterfly_within(Patch *patch, int row, int column, Scale scale, int level,
                             bool is_moderate) {
    T block[BANDS];
    FOR(i, BANDS) block[i] = patch->at[row + i / 2 * level][column + i % 2 * level];
    if (is_moderate)
        plain_butterfly(block, scale.factor);
    else
        butterfly(block, scale, level);
    FOR(i, BANDS) patch->at[row + i / 2 * level][column + i % 2 * level] = block[i];
}

/* What a slot of the tree holds, by its place in the tile's part of a band. */
typedef struct {
    int level, band, row, column;
} Slot;

INLINE Slot slot_of_level(int turn, int level) {
    int count_bits = 31 - CLZ(TILE_SAMPLES) - DIMS * level;
    int width_bits = 31 - CLZ(TILE_WIDTH) - level;
    int index = ITEM + turn * ITEMS;
    int i = index & ((1 << count_bits) - 1);
    Slot slot = {level, index >> count_bits, DIMS == 2 ? i >> width_bits : 0, COLUMN_OF(i, level)};
    return slot;
}

/* The item's slot of this turn, if it holds a detail. Past the first turn all items are in one
 * level, which the compiler then knows. */
INLINE Slot detail_slot(int turn) {
    int index = turn ? turn * ITEMS : ITEM;
    return slot_of_level(turn, TILE_LEVELS - (31 - CLZ(index / ROOTS)) / DIMS);
}

INLINE bool is_whole(Tile tile) {
    return tile.rows == TILE_HEIGHT && tile.columns == TILE_WIDTH;
}

/* Whether runs of `count` elements are aligned at `start`, and at all distances from it that are
 * sums of those ORed together in `distances`. */
INLINE bool is_aligned(GLOBAL const T *start, INDEX distances, int count) {
    return (((ulong)start / sizeof(T) | distances) & (MIN(count, VEC) - 1)) == 0;
}

/* NVRTC would split a plain assignment here into a store for each element. */
#ifdef __CUDACC__
#define STORE_WHOLE(type, to, value) __stwb((type *)(to), value)
#else
#define STORE_WHOLE(type, to, value) (*(GLOBAL type *)(to) = (value))
#endif

/* These move an aligned run of 1, 2 or 4 elements. */
INLINE void load_run(T *to, GLOBAL const T *from, int count) {
    if (count == 2) {
        PAIR pair = *(GLOBAL const PAIR *)from;
        to[0] = pair.x;
        to[1] = pair.y;
    } else {
        FOR(i, (count + VEC - 1) / VEC) load_global(to + i * VEC, from + i * VEC, count);
    }
}

INLINE void store_run(GLOBAL T *to, const T *from, int count) {
    if (count == 2) {
        PAIR pair;
        pair.x = from[0];
        pair.y = from[1];
        STORE_WHOLE(PAIR, to, pair);
    } else if (count == 4) {
        FOR(i, 4 / VEC) STORE_WHOLE(VECTOR, to + i * VEC, pack(from + i * VEC));
    } else {
        *to = *from;
    }
}

/* Whether the first level's details of a patch can be moved in runs. */
INLINE bool has_detail_runs(GLOBAL const T *details, Bands bands, Tile tile) {
    INDEX distances = DIMS == 2 ? bands.across | bands.pitch : bands.across;
    return !INTERLEAVED && is_whole(tile) && is_aligned(details, distances, BLOCKS_ACROSS);
}

/* Stores a tile's part of a level from shared memory, neighbouring items side by side. */
INLINE void store_staged(GLOBAL T *first, INDEX pitch, INDEX step, SHARED const T *stage, Tile tile,
                         int level) {
    if (is_whole(tile)) {
        FOR(turn, COUNT_AT(level) / ITEMS) {
            int row = OWN_ROW(turn, level, 0), column = OWN_COLUMN(turn, level, 0);
            first[row * pitch + column * step] = stage[row * (TILE_WIDTH >> level) + column];
        }
        return;
    }
    NO_UNROLL
    for (int i = ITEM; i < COUNT_AT(level); i += ITEMS)
        if (holds(shrunk(tile, level), ROW_OF(i, level), COLUMN_OF(i, level)))
            first[ROW_OF(i, level) * pitch + COLUMN_OF(i, level) * step] = stage[i];
}
