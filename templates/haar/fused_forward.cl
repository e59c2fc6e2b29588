/* The fused forward transform. Details go out as each level makes them; averages pass back and
 * forth between two parts of shared memory. Deeper levels than a tile's take further passes. */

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

/* Does `level` on the item's block of this turn, stores its details and returns its average. */
INLINE T finish_block(GLOBAL T *details, Shape shape, Tile tile, int level, int turn, T *block,
                      T scale) {
    int row = OWN_ROW(turn, level, 0), column = OWN_COLUMN(turn, level, 0);
    Tile before = shrunk(tile, level - 1);
    FOR(corner, BANDS) { /* An odd side repeats its last average. */
        if (corner & 1 && 2 * column + 1 >= before.columns)
            block[corner] = block[corner & 2];
        if (corner & 2 && 2 * row + 1 >= before.rows)
            block[corner] = block[corner & 1];
    }
    butterfly(block, scale);
    Bands bands = bands_at(shape, level);
    Tile part = shrunk(tile, level);
    GLOBAL T *first = details + place(bands, 0, part.row, part.column);
    if (holds(part, row, column))
        FOR(band, BANDS) if (band > 0) first[place(bands, band, row, column)] = block[band];
    return block[0];
}

#define AVERAGE_SLOTS (COUNT_AT(REGISTER_LEVELS) + COUNT_AT(REGISTER_LEVELS + 1))
#define SHARED_AT(level) (shared + ((level) - REGISTER_LEVELS) % 2 * COUNT_AT(REGISTER_LEVELS))

/* Keeps the average of this turn for the next level, or after the last level stores it. */
#define PUT_AVERAGE(level, turn, value)                                                            \
    do {                                                                                           \
        Tile part = shrunk(tile, level);                                                           \
        int row = OWN_ROW(turn, level, 0), column = OWN_COLUMN(turn, level, 0);                    \
        if ((level) < levels)                                                                      \
            SHARED_AT(level)[ITEM + (turn) * ITEMS] = value;                                       \
        else if (holds(part, row, column))                                                         \
            averages[OFFSET(averages, tile, part.row + row, part.column + column)] = value;        \
    } while (0)

KERNEL(ITEMS, RESIDENT) haar_fused(PASS_PARAMETERS) {
    SHARED_ARRAY(T, shared, AVERAGE_SLOTS + STAGED * (BANDS - 1) * COUNT_AT(1));
    BEGIN_PASS();
    Tile tile = tile_at(shape, GROUP, tiles_down, tiles_across, TILE_HEIGHT, TILE_WIDTH);
    details += tile.signal * details_stride;

    Patch patches[PATCHES];
    load_patches(patches, signal + OFFSET(signal, tile, tile.row, tile.column), signal_pitch, tile);
    FOR(p, PATCHES) FOR(y, BLOCKS_DOWN) FOR(x, BLOCKS_ACROSS)
        butterfly_within(patches[p], 2 * y, 2 * x, 1, scale);
    store_first_details(details, shape, tile, patches, shared + AVERAGE_SLOTS);
    FOR(p, PATCHES) {
        T average = patches[p][0][0];
#if REGISTER_LEVELS == 2
        T block[BANDS];
        FOR(corner, BANDS) block[corner] = CORNER(patches[p], corner / 2, corner % 2, 0);
        average = finish_block(details, shape, tile, 2, p, block, scale);
#endif
        PUT_AVERAGE(REGISTER_LEVELS, p, average);
    }

    UNROLL
    for (int level = REGISTER_LEVELS + 1; level <= TILE_LEVELS; level++) {
        BARRIER();
        FOR(turn, (COUNT_AT(level) + ITEMS - 1) / ITEMS) {
            if (level > levels || ITEM >= COUNT_AT(level))
                continue;
            const int pitch = TILE_WIDTH >> (level - 1);
            SHARED const T *from = SHARED_AT(level - 1) + 2 * OWN_ROW(turn, level, 0) * pitch +
                                   2 * OWN_COLUMN(turn, level, 0);
            T block[BANDS];
            FOR(corner, BANDS) block[corner] = from[corner / 2 * pitch + corner % 2];
            T average = finish_block(details, shape, tile, level, turn, block, scale);
            PUT_AVERAGE(level, turn, average);
        }
    }
    fill_holes(details, shape, tile, levels, ITEMS);
}

#endif
