/* The fused inverse: any number of levels in one launch. A group asks for all that its tile needs
 * at once, so it waits for memory only once.
 *
 * A root is an average of the tile's deepest level, and each level that is deeper still adds one
 * term to it. Each item then walks down the tree to each of its patches. */
#pragma once

#include "fused_tiles.cl"

#if INVERSE

/* Past the signal's edge, these loads repeat the last value, whose results are never stored. */
INLINE INDEX place_within(Bands bands, int band, Tile part, int row, int column) {
    return place(bands, band, part.row + MIN(row, part.rows - 1),
                 part.column + MIN(column, part.columns - 1));
}

INLINE void load_patch_details(Patch *patches, GLOBAL const T *details, Shape shape, Tile tile) {
    Bands bands = bands_at(shape, 1);
    Tile part = shrunk(tile, 1);
    if (has_detail_runs(details, bands, tile)) {
        GLOBAL const T *first = details + place(bands, 0, part.row, part.column);
        FOR(p, PATCHES) FOR(y, BLOCKS_DOWN) FOR(band, BANDS) if (band > 0) {
            int row = PATCH_ROW(p) * BLOCKS_DOWN + y, column = PATCH_COLUMN(p) * BLOCKS_ACROSS;
            T run[VEC];
            load_run(run, first + place(bands, band, row, column), BLOCKS_ACROSS);
            FOR(x, BLOCKS_ACROSS) CORNER(patches[p], y, x, band) = run[x];
        }
    } else {
        FOR(p, PATCHES) FOR(y, BLOCKS_DOWN) FOR(x, BLOCKS_ACROSS) FOR(band, BANDS) if (band > 0) {
            int row = PATCH_ROW(p) * BLOCKS_DOWN + y, column = PATCH_COLUMN(p) * BLOCKS_ACROSS + x;
            CORNER(patches[p], y, x, band) = details[place_within(bands, band, part, row, column)];
        }
    }
#if REGISTER_LEVELS == 2
    FOR(p, PATCHES) FOR(band, BANDS) if (band > 0)
        CORNER(patches[p], band / 2, band % 2, 0) = details[place_within(
            bands_at(shape, 2), band, shrunk(tile, 2), PATCH_ROW(p), PATCH_COLUMN(p))];
#endif
}

/* What the details in `block` add to the corner that lies in this row and column. */
INLINE T detail_sum(const T *block, int row, int column) {
    T across = column & 1 ? -1 : 1;
#if DIMS == 1
    return across * block[1];
#else
    return across * block[1] + (row & 1 ? -1 : 1) * (block[2] + across * block[3]);
#endif
}

/* What a level that is deeper than the tile's own adds to one of the roots. */
INLINE T deep_term(GLOBAL const T *details, Shape shape, Tile tile, int level, int root) {
    Bands bands = bands_at(shape, level);
    INDEX row = tile.row >> (level - 1);
    INDEX column = (tile.column + MIN(root << TILE_LEVELS, tile.columns - 1)) >> (level - 1);
    T block[BANDS];
    FOR(band, BANDS) if (band > 0) block[band] = details[place(bands, band, row >> 1, column >> 1)];
    return detail_sum(block, (int)row, (int)column);
}

/* The average of the item's patch number p. The roots are averages of level `top`. */
INLINE T walk_down(SHARED const T *tree, int top, int p, T factor) {
    int up = top - REGISTER_LEVELS;
    T value = tree[(PATCH_ROW(p) >> up) * (TILE_WIDTH >> top) + (PATCH_COLUMN(p) >> up)];
    UNROLL
    for (int level = TILE_LEVELS; level > REGISTER_LEVELS; level--) {
        up = level - REGISTER_LEVELS;
        int i = OWN_ROW(p, REGISTER_LEVELS, up) * (TILE_WIDTH >> level) +
                OWN_COLUMN(p, REGISTER_LEVELS, up);
        T block[BANDS];
        FOR(band, BANDS) if (band > 0) block[band] = tree[band * COUNT_AT(level) + i];
        T sum = detail_sum(block, OWN_ROW(p, REGISTER_LEVELS, up - 1),
                           OWN_COLUMN(p, REGISTER_LEVELS, up - 1));
        if (level <= top)
            value = TIMES(value + sum, factor);
    }
    return value;
}

/* The same from the coefficients, where that was not moderate and so may have overflowed. */
INLINE T walk_down_safely(GLOBAL const T *details, Shape shape, T top_average, int levels,
                          INDEX row, INDEX column, Scale scale) {
    T value = top_average;
    NO_UNROLL
    for (int level = levels; level > REGISTER_LEVELS; level--) {
        Bands bands = bands_at(shape, level);
        T block[BANDS] = {value};
        FOR(band, BANDS) if (band > 0)
            block[band] = details[place(bands, band, row >> level, column >> level)];
        butterfly(block, scale, level);
        int corner = (row >> (level - 1) & 1) * 2 + (column >> (level - 1) & 1);
        FOR(i, BANDS) value = i == corner ? block[i] : value;
    }
    return value;
}

/* Does the levels in registers on a patch that has its average. */
INLINE void finish_patch(Patch *patch, Scale scale, bool is_moderate) {
#if REGISTER_LEVELS == 2
    butterfly_within(patch, 0, 0, scale, 2, is_moderate);
#endif
    FOR(y, BLOCKS_DOWN) FOR(x, BLOCKS_ACROSS)
        butterfly_within(patch, 2 * y, 2 * x, scale, 1, is_moderate);
}

INLINE void store_patches(GLOBAL T *first, INDEX pitch, Tile tile, Patch *patches,
                          SHARED T *stage) {
#if STAGED
    FOR(p, PATCHES) FOR(y, PATCH_HEIGHT) FOR(x, PATCH_WIDTH) {
        int row = PATCH_ROW(p) * PATCH_HEIGHT + y, column = PATCH_COLUMN(p) * PATCH_WIDTH + x;
        stage[row * TILE_WIDTH + column] = patches[p].at[y][x];
    }
    BARRIER();
    store_staged(first, pitch, 1, stage, tile, 0);
#else
    if (is_whole(tile) && is_aligned(first, DIMS == 2 ? pitch : 0, PATCH_WIDTH)) {
        FOR(p, PATCHES) FOR(y, PATCH_HEIGHT) {
            GLOBAL T *row = first + (PATCH_ROW(p) * PATCH_HEIGHT + y) * pitch;
            store_run(row + PATCH_COLUMN(p) * PATCH_WIDTH, patches[p].at[y], PATCH_WIDTH);
        }
        return;
    }
    FOR(p, PATCHES) FOR(y, PATCH_HEIGHT) FOR(x, PATCH_WIDTH) {
        int row = PATCH_ROW(p) * PATCH_HEIGHT + y, column = PATCH_COLUMN(p) * PATCH_WIDTH + x;
        if (holds(tile, row, column))
            first[row * pitch + column] = patches[p].at[y][x];
    }
#endif
}

#define STAGE_SLOTS (STAGED ? TILE_SAMPLES : 0)

KERNEL(ITEMS, RESIDENT) haar_fused(PASS_PARAMETERS) {
    SHARED_ARRAY(T, stage, STAGE_SLOTS + TREE_SLOTS + ROOTS * DEEP_LEVELS);
    SHARED T *tree = stage + STAGE_SLOTS;
    SHARED T *terms = tree + TREE_SLOTS;
    GRID_DEPENDENCY_WAIT();
    BEGIN_PASS();
    Tile tile = tile_at(shape, GROUP, tiles_down, tiles_across, TILE_HEIGHT, TILE_WIDTH);
    details += tile.signal * details_stride;
    int top = MIN(levels, TILE_LEVELS);

    Patch patches[PATCHES];
    load_patch_details(patches, details, shape, tile);
    T fetched[PATCHES];
    FOR(p, PATCHES) {
        GLOBAL const T *from;
        if (ITEM + p * ITEMS < COUNT_AT(top)) {
            Slot slot = slot_of_level(p, top);
            Tile part = shrunk(tile, top);
            INDEX row = (part.row + MIN(slot.row, part.rows - 1)) >> (levels - top);
            INDEX column = (part.column + MIN(slot.column, part.columns - 1)) >> (levels - top);
            from = averages + OFFSET(averages, tile, row, column);
        } else {
            Slot slot = detail_slot(p);
            from = details + place_within(bands_at(shape, slot.level), slot.band,
                                          shrunk(tile, slot.level), slot.row, slot.column);
        }
        fetched[p] = *from;
    }
    /* The last items take these, since the first have the most to do with the roots. */
    for (int i = ITEMS - 1 - ITEM; i < (levels - top) * ROOTS; i += ITEMS)
        terms[i] = deep_term(details, shape, tile, levels - i / ROOTS, i % ROOTS);
    FOR(p, PATCHES) tree[ITEM + p * ITEMS] = fetched[p];
    BARRIER();
    if (ITEM < ROOTS) {
        T root = fetched[0];
        for (int deep = 0; deep < levels - top; deep++)
            root = TIMES(root + terms[deep * ROOTS + ITEM], scale.factor);
        tree[ITEM] = root;
    }
    BARRIER();

    bool is_moderate = true;
    FOR(p, PATCHES) {
        patches[p].at[0][0] = walk_down(tree, top, p, scale.factor);
        is_moderate &= IS_MODERATE(patch_magnitude(&patches[p]));
    }
    if (is_moderate) {
        FOR(p, PATCHES) finish_patch(&patches[p], scale, true);
    } else {
        FOR(p, PATCHES) {
            INDEX row = tile.row + MIN(PATCH_ROW(p) * PATCH_HEIGHT, tile.rows - 1);
            INDEX column = tile.column + MIN(PATCH_COLUMN(p) * PATCH_WIDTH, tile.columns - 1);
            T root = averages[OFFSET(averages, tile, row >> levels, column >> levels)];
            patches[p].at[0][0] =
                walk_down_safely(details, shape, root, levels, row, column, scale);
            finish_patch(&patches[p], scale, false);
        }
    }
    store_patches(signal + OFFSET(signal, tile, tile.row, tile.column), signal_pitch, tile, patches,
                  stage);
}

#endif
