/* The fused forward transform. The patches' details go out at once. The deeper levels do as little
 * as they can between barriers, since most items wait meanwhile: details go to the tree, and
 * averages pass back and forth between two parts of shared memory. Levels past a tile's take more
 * passes. */
#pragma once

#include "fused_tiles.cl"

#if !INVERSE

/* `first` is the tile's first sample. Past the signal's edge, the last sample repeats. */
INLINE void load_patches(Patch *patches, GLOBAL const T *first, INDEX pitch, Tile tile) {
    if (is_whole(tile) && is_aligned(first, DIMS == 2 ? pitch : 0, PATCH_WIDTH)) {
        FOR(p, PATCHES) FOR(y, PATCH_HEIGHT) {
            GLOBAL const T *row = first + (PATCH_ROW(p) * PATCH_HEIGHT + y) * pitch;
            load_run(patches[p].at[y], row + PATCH_COLUMN(p) * PATCH_WIDTH, PATCH_WIDTH);
        }
        return;
    }
    FOR(p, PATCHES) FOR(y, PATCH_HEIGHT) {
        GLOBAL const T *row = first + MIN(PATCH_ROW(p) * PATCH_HEIGHT + y, tile.rows - 1) * pitch;
        FOR(x, PATCH_WIDTH)
            patches[p].at[y][x] = row[MIN(PATCH_COLUMN(p) * PATCH_WIDTH + x, tile.columns - 1)];
    }
}

/* Where the tile's part of a level goes. */
typedef struct {
    GLOBAL T *first;
    Bands bands;
    Tile part;
} Target;

INLINE Target target_at(GLOBAL T *details, Shape shape, Tile tile, int level) {
    Target target;
    target.bands = bands_at(shape, level);
    target.part = shrunk(tile, level);
    target.first = details + place(target.bands, 0, target.part.row, target.part.column);
    return target;
}

/* An odd side repeats its last average, in the block at this row and column of `level`. */
INLINE void repeat_edges(T *block, Tile tile, int level, int row, int column) {
    Tile before = shrunk(tile, level - 1);
    FOR(corner, BANDS) {
        if (corner & 1 && 2 * column + 1 >= before.columns)
            block[corner] = block[corner & 2];
        if (corner & 2 && 2 * row + 1 >= before.rows)
            block[corner] = block[corner & 1];
    }
}

/* Stores, or stages, the first level's details of the patch's blocks in row y. */
INLINE void put_details(Target to, SHARED T *stage, Patch *patch, int p, int y, bool plain) {
    int row = PATCH_ROW(p) * BLOCKS_DOWN + y, column = PATCH_COLUMN(p) * BLOCKS_ACROSS;
    FOR(band, BANDS) if (band > 0) {
        T run[VEC];
        FOR(x, BLOCKS_ACROSS) {
            run[x] = CORNER(*patch, y, x, band);
            if (STAGED)
                stage[(band - 1) * COUNT_AT(1) + row * (TILE_WIDTH / 2) + column + x] = run[x];
            else if (!plain && holds(to.part, row, column + x))
                to.first[place(to.bands, band, row, column + x)] = run[x];
        }
        if (!STAGED && plain)
            store_run(to.first + place(to.bands, band, row, column), run, BLOCKS_ACROSS);
    }
}

/* Does the levels in registers, and leaves each patch's average in its first element. A `plain`
 * tile is whole, its details can be stored in runs or are staged, and the patches are moderate. */
INLINE void finish_patches(Patch *patches, Tile tile, Target one, Target two, SHARED T *stage,
                           Scale scale, bool plain) {
    FOR(p, PATCHES) {
        FOR(y, BLOCKS_DOWN) {
            FOR(x, BLOCKS_ACROSS) butterfly_within(&patches[p], 2 * y, 2 * x, scale, 1, plain);
            put_details(one, stage, &patches[p], p, y, plain);
        }
#if REGISTER_LEVELS == 2
        T block[BANDS];
        FOR(corner, BANDS) block[corner] = CORNER(patches[p], corner / 2, corner % 2, 0);
        if (plain) {
            plain_butterfly(block, scale.factor);
        } else {
            repeat_edges(block, tile, 2, PATCH_ROW(p), PATCH_COLUMN(p));
            butterfly(block, scale, 2);
        }
        patches[p].at[0][0] = block[0];
        if (plain || holds(two.part, PATCH_ROW(p), PATCH_COLUMN(p)))
            FOR(band, BANDS) if (band > 0)
                two.first[place(two.bands, band, PATCH_ROW(p), PATCH_COLUMN(p))] = block[band];
#endif
    }
}

INLINE bool are_moderate(const Patch *patches) {
    T magnitude = patch_magnitude(&patches[0]);
    FOR(p, PATCHES) if (p > 0) magnitude += patch_magnitude(&patches[p]);
    return IS_MODERATE_AMONG(magnitude, ITEMS);
}

#define AVERAGE_SLOTS (TREE_SLOTS + COUNT_AT(REGISTER_LEVELS + 1))
#define STAGE_SLOTS (STAGED ? (BANDS - 1) * COUNT_AT(1) : 0)

/* Where a level leaves its averages. Those of the last are the tree's roots. */
INLINE SHARED T *averages_at(SHARED T *tree, int level, int levels) {
    return level == levels ? tree : tree + TREE_SLOTS * (1 + (level - REGISTER_LEVELS) % 2);
}

/* Block number `i` of a level, which is at this row and column. */
INLINE void do_shared_block(SHARED T *tree, Tile tile, int level, int levels, int i, int row,
                            int column, Scale scale, bool is_moderate) {
    const int pitch = TILE_WIDTH >> (level - 1);
    SHARED const T *from = averages_at(tree, level - 1, level) + 2 * (row * pitch + column);
    T block[BANDS];
    FOR(corner, BANDS) block[corner] = from[corner / 2 * pitch + corner % 2];
    repeat_edges(block, tile, level, row, column);
    if (is_moderate)
        plain_butterfly(block, scale.factor);
    else
        butterfly(block, scale, level);
    averages_at(tree, level, levels)[i] = block[0];
    FOR(band, BANDS) if (band > 0) tree[band * COUNT_AT(level) + i] = block[band];
}

/* A tile that is not moderate is rare, so it gets little code: one item does all its levels. */
INLINE void do_shared_levels(SHARED T *tree, Tile tile, int levels, Scale scale, bool is_moderate) {
    if (!is_moderate && ITEM == 0)
        NO_UNROLL for (int level = REGISTER_LEVELS + 1; level <= levels; level++)
            NO_UNROLL for (int i = 0; i < COUNT_AT(level); i++)
                do_shared_block(tree, tile, level, levels, i, ROW_OF(i, level), COLUMN_OF(i, level),
                                scale, false);
    const int deepest = is_moderate ? levels : 0;
    UNROLL
    for (int level = REGISTER_LEVELS + 1; level <= TILE_LEVELS; level++) {
        if (level <= deepest && ITEM < COUNT_AT(level))
            FOR(turn, (COUNT_AT(level) + ITEMS - 1) / ITEMS)
                do_shared_block(tree, tile, level, levels, ITEM + turn * ITEMS,
                                OWN_ROW(turn, level, 0), OWN_COLUMN(turn, level, 0), scale, true);
        BARRIER();
    }
}

/* Where the item's slot of this turn goes; null past the signal's edge. `averages` is the tile's
 * part of the last level. */
INLINE GLOBAL T *slot_target(GLOBAL T *details, Shape shape, Tile tile, int levels, Target averages,
                             int turn) {
    Target to = averages;
    Slot slot = slot_of_level(turn, levels);
    if (slot.band > 0) {
        slot = detail_slot(turn);
        to = target_at(details, shape, tile, slot.level);
    }
    GLOBAL T *target = to.first + place(to.bands, slot.band, slot.row, slot.column);
    return holds(to.part, slot.row, slot.column) ? target : 0;
}

KERNEL(ITEMS, RESIDENT) haar_fused(PASS_PARAMETERS) {
    SHARED_ARRAY(T, tree, TREE_SLOTS + AVERAGE_SLOTS + STAGE_SLOTS + 1);
    SHARED T *stage = tree + TREE_SLOTS + AVERAGE_SLOTS;
    SHARED int *large_seen = (SHARED int *)(stage + STAGE_SLOTS);
    GRID_DEPENDENCY_WAIT();
    BEGIN_PASS();
    Tile tile = tile_at(shape, GROUP, tiles_down, tiles_across, TILE_HEIGHT, TILE_WIDTH);
    Patch patches[PATCHES];
    load_patches(patches, signal + OFFSET(signal, tile, tile.row, tile.column), signal_pitch, tile);

    /* Addresses cost nothing here, while the loads are under way. */
    details += tile.signal * details_stride;
    Target one = target_at(details, shape, tile, 1), two = target_at(details, shape, tile, 2);
    Tile last = shrunk(tile, levels);
    Target roots = {averages + OFFSET(averages, tile, last.row, last.column),
                    {averages_pitch, INTERLEAVED ? averages_step : 1, 0, 0},
                    last};
    GLOBAL T *first_target = slot_target(details, shape, tile, levels, roots, 0);
    if (ITEM == 0)
        *large_seen = 0;
    BARRIER();

    if ((STAGED ? is_whole(tile) : has_detail_runs(details, one.bands, tile)) &&
        are_moderate(patches)) {
        finish_patches(patches, tile, one, two, stage, scale, true);
    } else {
        finish_patches(patches, tile, one, two, stage, scale, false);
        FOR(p, PATCHES) if (!IS_MODERATE_AMONG(fabs(patches[p].at[0][0]), TREE_SLOTS))
            ATOMIC_MIN(large_seen, -1);
    }
    FOR(p, PATCHES)
        averages_at(tree, REGISTER_LEVELS, levels)[ITEM + p * ITEMS] = patches[p].at[0][0];
    BARRIER();

    FOR(band, BANDS) if (STAGED && band > 0)
        store_staged(one.first + place(one.bands, band, 0, 0), one.bands.pitch, one.bands.step,
                     stage + (band - 1) * COUNT_AT(1), tile, 1);
    do_shared_levels(tree, tile, levels, scale, *large_seen == 0);
    FOR(p, PATCHES) {
        GLOBAL T *target = p ? slot_target(details, shape, tile, levels, roots, p) : first_target;
        if (target)
            *target = tree[ITEM + p * ITEMS];
    }
    fill_holes(details, shape, tile, levels, ITEMS);
}

#endif
