/* For CPUs: a group is one work-item, which takes a run of wide tiles and does each level by level,
 * a row of blocks at a time, in vectors of LANES elements. Between levels the averages stay in the
 * group's own part of `scratch`, which is small enough to stay in the core's cache.
 *
 *     signal  --level 1-->  scratch, odd  --level 2-->  scratch, even  -- ... -->  averages
 *                 |                           |
 *              details                     details                                              */

#include "../core/simd.cl"
#include "pass.cl"

#if !defined(__CUDACC__) && !INTERLEAVED
#define HAS_SIMD
DEFINE_BUTTERFLY(simd_butterfly, SIMD)

INLINE T sum_of_lanes(SIMD values) {
    T lanes[LANES], sum = 0;
    simd_store(lanes, values);
    UNROLL
    for (int i = 0; i < LANES; i++)
        sum += lanes[i];
    return sum;
}
#endif

/* Rows in memory; the step between elements is 1 unless INTERLEAVED. */
typedef struct {
    GLOBAL T *first;
    long pitch, step;
} Rows;

/* One row of blocks, between `columns` samples in each of `top` and `bottom` (which at an odd edge
 * are the same row) and a row of averages, `step` apart, and of each band of details. Vectors
 * take plain butterflies, so a row that proves not to be moderate is done again without them. */
#if INVERSE

INLINE void do_row(GLOBAL T *top, GLOBAL T *bottom, int columns, GLOBAL T *averages, long step,
                   GLOBAL T *details, Bands bands, Scale scale, int level) {
    int i = 0;
#ifdef HAS_SIMD
    SIMD magnitude = 0;
    for (; 2 * (i + LANES) <= columns; i += LANES) {
        SIMD block[BANDS] = {simd_load(averages + i)};
        UNROLL
        for (int band = 1; band < BANDS; band++)
            block[band] = simd_load(details + place(bands, band, 0, i));
        magnitude += MAGNITUDE(block);
        simd_butterfly(block, scale.factor);
        UNROLL
        for (int left = BANDS - 2; left >= 0; left -= 2) {
            SIMD low, high;
            low.even = block[left].lo;
            low.odd = block[left + 1].lo;
            high.even = block[left].hi;
            high.odd = block[left + 1].hi;
            simd_store((left ? bottom : top) + 2 * i, low);
            simd_store((left ? bottom : top) + 2 * i + LANES, high);
        }
    }
    if (i > 0 && !IS_MODERATE(sum_of_lanes(magnitude)))
        i = 0;
#endif
    for (; 2 * i < columns; i++) {
        T block[BANDS] = {averages[i * step]};
        UNROLL
        for (int band = 1; band < BANDS; band++)
            block[band] = details[place(bands, band, 0, i)];
        butterfly(block, scale, level);
        /* Backwards, so that at an odd edge the sample that exists is the last one written. */
        UNROLL
        for (int corner = BANDS - 1; corner >= 0; corner--)
            (corner & 2 ? bottom : top)[MIN(2 * i + corner % 2, columns - 1)] = block[corner];
    }
}

#else

INLINE void do_row(GLOBAL T *top, GLOBAL T *bottom, int columns, GLOBAL T *averages, long step,
                   GLOBAL T *details, Bands bands, Scale scale, int level) {
    int i = 0;
#ifdef HAS_SIMD
    SIMD magnitude = 0;
    for (; 2 * (i + LANES) <= columns; i += LANES) {
        SIMD block[BANDS];
        UNROLL
        for (int left = 0; left < BANDS; left += 2) {
            SIMD low = simd_load((left ? bottom : top) + 2 * i);
            SIMD high = simd_load((left ? bottom : top) + 2 * i + LANES);
            block[left] = (SIMD)(low.even, high.even);
            block[left + 1] = (SIMD)(low.odd, high.odd);
        }
        magnitude += MAGNITUDE(block);
        simd_butterfly(block, scale.factor);
        simd_store(averages + i, block[0]);
        UNROLL
        for (int band = 1; band < BANDS; band++)
            simd_store(details + place(bands, band, 0, i), block[band]);
    }
    if (i > 0 && !IS_MODERATE(sum_of_lanes(magnitude)))
        i = 0;
#endif
    for (; 2 * i < columns; i++) {
        T block[BANDS];
        UNROLL
        for (int corner = 0; corner < BANDS; corner++)
            block[corner] = (corner & 2 ? bottom : top)[MIN(2 * i + corner % 2, columns - 1)];
        butterfly(block, scale, level);
        averages[i * step] = block[0];
        UNROLL
        for (int band = 1; band < BANDS; band++)
            details[place(bands, band, 0, i)] = block[band];
    }
}

#endif

/* One level of a tile, between the averages of the level before (`fine`) and its own. */
INLINE void do_level(Rows fine, Rows coarse, GLOBAL T *details, Shape shape, Tile tile, int level,
                     Scale scale) {
    Tile before = shrunk(tile, level - 1);
    Tile part = shrunk(tile, level);
    Bands bands = bands_at(shape, level);
    for (int row = 0; row < part.rows; row++)
        do_row(fine.first + 2 * row * fine.pitch,
               fine.first + MIN(2 * row + 1, before.rows - 1) * fine.pitch, before.columns,
               coarse.first + row * coarse.pitch, coarse.step,
               details + place(bands, 0, part.row + row, part.column), bands, scale, level);
}

/* `scratch` has two halves of `half_size` elements for each group. */
INLINE Rows scratch_rows(GLOBAL T *scratch, int half_size, int tile_width, int level) {
    Rows rows = {scratch + (2L * GROUP + level % 2) * half_size, tile_width >> level, 1};
    return rows;
}

KERNEL(1, 1) haar_cpu(PASS_PARAMETERS, uint tiles, int tile_height, int tile_width, OUTPUT(scratch),
                      int half_size) {
    BEGIN_PASS();
    BIND(scratch);
    uint end = (GROUP + 1L) * tiles / GROUPS;
    for (uint index = (long)GROUP * tiles / GROUPS; index < end; index++) {
        Tile tile = tile_at(shape, index, tiles_down, tiles_across, tile_height, tile_width);
        Tile last = shrunk(tile, levels);
        GLOBAL T *own_details = (GLOBAL T *)details + tile.signal * details_stride;
        Rows finest = {(GLOBAL T *)signal + OFFSET(signal, tile, tile.row, tile.column),
                       signal_pitch, 1};
        Rows coarsest = {(GLOBAL T *)averages + OFFSET(averages, tile, last.row, last.column),
                         averages_pitch, averages_step};
        for (int i = 1; i <= levels; i++) {
            int level = INVERSE ? levels + 1 - i : i;
            Rows fine = scratch_rows(scratch, half_size, tile_width, level - 1);
            Rows coarse = scratch_rows(scratch, half_size, tile_width, level);
            do_level(level == 1 ? finest : fine, level == levels ? coarsest : coarse, own_details,
                     shape, tile, level, scale);
        }
#if !INVERSE
        fill_holes(own_details, shape, tile, levels, 1);
#endif
    }
}
