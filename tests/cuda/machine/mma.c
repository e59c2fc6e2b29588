/* What a warp does together on the tensor cores: ldmatrix, stmatrix and mma.sync. */
#include "fragments.h"
#include "ptx.h"

enum { SQUARE = 8, LINE_BYTES = 16 };

/* One of a lane's two 16-bit elements of a square. */
static uint16_t *square_element(uint16_t *const *lines, int lane, int half, bool is_turned) {
    int across = lane % 4 * 2 + half;
    return is_turned ? &lines[across][lane / 4] : &lines[lane / 4][across];
}

static void find_lines(thread *first, int square, int operand, uint16_t **lines) {
    for (int i = 0; i < SQUARE; i++)
        lines[i] = (uint16_t *)shared_bytes(get(&first[square * SQUARE + i], operand), LINE_BYTES,
                                            LINE_BYTES);
}

static void load_squares(thread *first) {
    int count = first->statement->count - 1;
    for (int square = 0; square < count; square++) {
        uint16_t *lines[SQUARE];
        find_lines(first, square, count, lines);
        for (int lane = 0; lane < WARP; lane++)
            put(&first[lane], square,
                *square_element(lines, lane, 0, detail(first)) |
                    (uint32_t)*square_element(lines, lane, 1, detail(first)) << 16);
    }
}

static void store_squares(thread *first) {
    for (int square = 0; square < first->statement->count - 1; square++) {
        uint16_t *lines[SQUARE];
        find_lines(first, square, 0, lines);
        for (int lane = 0; lane < WARP; lane++)
            for (int half = 0; half < 2; half++)
                *square_element(lines, lane, half, detail(first)) =
                    get(&first[lane], 1 + square) >> 16 * half;
    }
}

/* The operands are D, A, B and C. */
static void multiply_tile(thread *first) {
    input_type type = detail(first);
    int rows = first->statement->m;
    int depth = first->statement->k;
    int halves = rows / 8;
    int along = depth / 4 / elements_in_register(type);
    int a_first = 2 * halves;
    int b_first = a_first + halves * along;
    int c_first = b_first + along;
    if (first->statement->count != c_first + 2 * halves)
        fault(ILLEGAL_INSTRUCTION, "the shape takes %d operands", c_first + 2 * halves);

    double a[TILE_ROWS][MOST_DEPTH];
    double b[MOST_DEPTH * TILE_COLUMNS];
    double products[TILE_ROWS][TILE_COLUMNS];
    for (int lane = 0; lane < WARP; lane++)
        for (int nth = 0; nth < along; nth++) {
            for (int half = 0; half < halves; half++)
                unpack_register(type, get(&first[lane], a_first + nth * halves + half), lane, nth,
                                a[lane / 4 + 8 * half], 1);
            unpack_register(type, get(&first[lane], b_first + nth), lane, nth, &b[lane / 4],
                            TILE_COLUMNS);
        }
    for (int row = 0; row < rows; row++)
        multiply_row(a[row], b, TILE_COLUMNS, depth, products[row]);
    for (int lane = 0; lane < WARP; lane++)
        for (int i = 0; i < 2 * halves; i++) {
            double product = products[sum_row(lane, i)][sum_column(lane, i)];
            uint64_t old = get(&first[lane], c_first + i);
            put(&first[lane], i,
                type == F64 ? double_bits(as_double(old) + product)
                            : accumulate(type, old, product));
        }
}

static void ldmatrix(thread *self) {
    (void)self;
    meet_warp(load_squares);
}

static void stmatrix(thread *self) {
    (void)self;
    meet_warp(store_squares);
}

static void mma(thread *self) {
    (void)self;
    meet_warp(multiply_tile);
}

#define SQUARES(name, target, count)                                                               \
    {#name ".sync.aligned.m8n8.x" #count ".shared?(::cta).b16",                                    \
     target,                                                                                       \
     (count) + 1,                                                                                  \
     (count) + 1,                                                                                  \
     name,                                                                                         \
     false},                                                                                       \
    {                                                                                              \
#name ".sync.aligned.@(m8n8.x" #count ".trans|x" #count ".trans.m8n8).shared?(::cta).b16", \
            target, (count) + 1, (count) + 1, name, true                                           \
    }
#define MMA(shapes, types) "mma.sync.aligned.@(" shapes ").row.col." types

const ptx_instruction mma_instructions[] = {
    SQUARES(ldmatrix, SM_ANY, 1),
    SQUARES(ldmatrix, SM_ANY, 2),
    SQUARES(ldmatrix, SM_ANY, 4),
    SQUARES(stmatrix, SM_90, 1),
    SQUARES(stmatrix, SM_90, 2),
    SQUARES(stmatrix, SM_90, 4),
    {MMA("m16n8k8|m16n8k16", "f32.f16.f16.f32"), SM_80, 11, 14, mma, F16},
    {MMA("m16n8k8|m16n8k16", "f32.bf16.bf16.f32"), SM_80, 11, 14, mma, BF16},
    {MMA("m16n8k4|m16n8k8", "f32.tf32.tf32.f32"), SM_80, 11, 14, mma, TF32},
    {MMA("m16n8k16|m16n8k32", "s32.u8.u8.s32"), SM_80, 11, 14, mma, U8},
    {MMA("m16n8k16|m16n8k32", "s32.s8.s8.s32"), SM_80, 11, 14, mma, S8},
    {MMA("m8n8k4", "f64.f64.f64.f64"), SM_80, 6, 6, mma, F64},
    {MMA("m16n8k4|m16n8k8|m16n8k16", "f64.f64.f64.f64"), SM_90, 11, 20, mma, F64},
    {0},
};
