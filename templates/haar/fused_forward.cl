/* The fused forward transform. The patches' details go out at once. The deeper levels do as little
 * as they can between barriers, since most items wait meanwhile: details go to the tree, and averages
 * pass back and forth between two parts of shared memory. Levels past a tile's take more passes. */

#if !INVERSE

/* `first` is the tile's first sample. Past the signal's edge, the last sample repeats. */
INLINE void load_patches(Patch *patches, GLOBAL const T *first, long pitch, Tile tile) {
    if (is_whole(tile) && is_aligned(first, DIMS == 2 ? pitch : 0, PATCH_WIDTH)) {
        FOR(p, PATCHES) FOR(y, PATCH_HEIGHT) {
            GLOBAL const T *row = first + (PATCH_ROW(p) * PATCH_HEIGHT + y) * pitch;
            load_run(patches[p][y], row + PATCH_COLUMN(p) * PATCH_WIDTH, PATCH_WIDTH);
        }
        return;
    }
    FOR(p, PATCHES) FOR(y, PATCH_HEIGHT) {
        GLOBAL const T *row = first + MIN(PATCH_ROW(p) * PATCH_HEIGHT + y, tile.rows - 1) * pitch;
        FOR(x, PATCH_WIDTH)
            patches[p][y][x] = row[MIN(PATCH_COLUMN(p) * PATCH_WIDTH + x, tile.columns - 1)];
    }
}

INLINE void store_first_details(GLOBAL T *details, Shape shape, Tile tile, Patch *patches,
                                SHARED T *stage) {
    Bands bands = bands_at(shape, 1);
    Tile part = shrunk(tile, 1);
    GLOBAL T *first = details + place(bands, 0, part.row, part.column);
#if STAGED
    FOR(p, PATCHES) FOR(y, BLOCKS_DOWN) FOR(x, BLOCKS_ACROSS) FOR(band, BANDS) if (band > 0) {
        int row = PATCH_ROW(p) * BLOCKS_DOWN + y, column = PATCH_COLUMN(p) * BLOCKS_ACROSS + x;
        stage[(band - 1) * COUNT_AT(1) + row * (TILE_WIDTH / 2) + column] =
            CORNER(patches[p], y, x, band);
    }
    BARRIER();
    FOR(band, BANDS) if (band > 0)
        store_staged(first + place(bands, band, 0, 0), bands.pitch, bands.step,
                     stage + (band - 1) * COUNT_AT(1), tile, 1);
#else
    if (has_detail_runs(details, bands, tile)) {
        FOR(p, PATCHES) FOR(y, BLOCKS_DOWN) FOR(band, BANDS) if (band > 0) {
            int row = PATCH_ROW(p) * BLOCKS_DOWN + y, column = PATCH_COLUMN(p) * BLOCKS_ACROSS;
            T run[VEC];
            FOR(x, BLOCKS_ACROSS) run[x] = CORNER(patches[p], y, x, band);
            store_run(first + place(bands, band, row, column), run, BLOCKS_ACROSS);
        }
        return;
    }
    FOR(p, PATCHES) FOR(y, BLOCKS_DOWN) FOR(x, BLOCKS_ACROSS) {
        int row = PATCH_ROW(p) * BLOCKS_DOWN + y, column = PATCH_COLUMN(p) * BLOCKS_ACROSS + x;
        if (holds(part, row, column))
            FOR(band, BANDS) if (band > 0)
                first[place(bands, band, row, column)] = CORNER(patches[p], y, x, band);
    }
#endif
}

/* Does `level` on the item's block of this turn. An odd side repeats its last average. */
INLINE void finish_block(T *block, Tile tile, int level, int turn, T scale) {
    Tile before = shrunk(tile, level - 1);
    FOR(corner, BANDS) {
        if (corner & 1 && 2 * OWN_COLUMN(turn, level, 0) + 1 >= before.columns)
            block[corner] = block[corner & 2];
        if (corner & 2 && 2 * OWN_ROW(turn, level, 0) + 1 >= before.rows)
            block[corner] = block[corner & 1];
    }
    butterfly(block, scale);
}

/* Does the second level on the item's patch number p, and stores its details. */
INLINE void finish_patch(GLOBAL T *details, Shape shape, Tile tile, Patch patch, int p, T scale) {
    T block[BANDS];
    FOR(corner, BANDS) block[corner] = CORNER(patch, corner / 2, corner % 2, 0);
    finish_block(block, tile, 2, p, scale);
    patch[0][0] = block[0];
    Bands bands = bands_at(shape, 2);
    Tile part = shrunk(tile, 2);
    GLOBAL T *first = details + place(bands, 0, part.row, part.column);
    if (holds(part, PATCH_ROW(p), PATCH_COLUMN(p)))
        FOR(band, BANDS) if (band > 0)
            first[place(bands, band, PATCH_ROW(p), PATCH_COLUMN(p))] = block[band];
}

#define AVERAGE_SLOTS (TREE_SLOTS + COUNT_AT(REGISTER_LEVELS + 1))

/* Where a level leaves its averages. Those of the last are the tree's roots. */
INLINE SHARED T *averages_at(SHARED T *tree, int level, int levels) {
    return level == levels ? tree : tree + TREE_SLOTS * (1 + (level - REGISTER_LEVELS) % 2);
}

INLINE void do_shared_level(SHARED T *tree, Tile tile, int level, int levels, T scale) {
    const int pitch = TILE_WIDTH >> (level - 1);
    FOR(turn, (COUNT_AT(level) + ITEMS - 1) / ITEMS) {
        SHARED const T *from = averages_at(tree, level - 1, level) +
                               2 * (OWN_ROW(turn, level, 0) * pitch + OWN_COLUMN(turn, level, 0));
        T block[BANDS];
        FOR(corner, BANDS) block[corner] = from[corner / 2 * pitch + corner % 2];
        finish_block(block, tile, level, turn, scale);
        int i = ITEM + turn * ITEMS;
        averages_at(tree, level, levels)[i] = block[0];
        FOR(band, BANDS) if (band > 0) tree[band * COUNT_AT(level) + i] = block[band];
    }
}

KERNEL(ITEMS, RESIDENT) haar_fused(PASS_PARAMETERS) {
    SHARED_ARRAY(T, tree, TREE_SLOTS + AVERAGE_SLOTS + (STAGED ? (BANDS - 1) * COUNT_AT(1) : 0));
    BEGIN_PASS();
    Tile tile = tile_at(shape, GROUP, tiles_down, tiles_across, TILE_HEIGHT, TILE_WIDTH);
    details += tile.signal * details_stride;

    Patch patches[PATCHES];
    load_patches(patches, signal + OFFSET(signal, tile, tile.row, tile.column), signal_pitch, tile);
    FOR(p, PATCHES) FOR(y, BLOCKS_DOWN) FOR(x, BLOCKS_ACROSS)
        butterfly_within(patches[p], 2 * y, 2 * x, 1, scale);
    store_first_details(details, shape, tile, patches, tree + TREE_SLOTS + AVERAGE_SLOTS);
    FOR(p, PATCHES) {
#if REGISTER_LEVELS == 2
        finish_patch(details, shape, tile, patches[p], p, scale);
#endif
        averages_at(tree, REGISTER_LEVELS, levels)[ITEM + p * ITEMS] = patches[p][0][0];
    }

    UNROLL
    for (int level = REGISTER_LEVELS + 1; level <= TILE_LEVELS; level++) {
        BARRIER();
        if (level <= levels && ITEM < COUNT_AT(level))
            do_shared_level(tree, tile, level, levels, scale);
    }
    BARRIER();

    FOR(p, PATCHES) {
        T value = tree[ITEM + p * ITEMS];
        if (ITEM + p * ITEMS < COUNT_AT(levels)) {
            Slot slot = slot_of_level(p, levels);
            Tile part = shrunk(tile, levels);
            long row = part.row + slot.row, column = part.column + slot.column;
            if (holds(part, slot.row, slot.column))
                averages[OFFSET(averages, tile, row, column)] = value;
        } else {
            Slot slot = detail_slot(p);
            Tile part = shrunk(tile, slot.level);
            long row = part.row + slot.row, column = part.column + slot.column;
            if (holds(part, slot.row, slot.column))
                details[place(bands_at(shape, slot.level), slot.band, row, column)] = value;
        }
    }
    fill_holes(details, shape, tile, levels, ITEMS);
}

#endif
