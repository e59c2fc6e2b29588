/* A warpgroup's products. Each reads shared memory and writes its sums only when it is waited for.
 */
#include "fragments.h"
#include "ptx.h"

enum { ROWS = 64, MOST_COLUMNS = 256, MOST_SUMS = MOST_COLUMNS / 2, A_REGISTERS = 4, CORE = 8 };

typedef struct {
    uint32_t start, leading, stride;
    int line_bytes, sign;
    bool is_transposed;
} wgmma_operand;

/* An instruction's detail, where B's type is not A's. */
enum { TYPE_BITS = 4 };
#define TWO_TYPES(a, b) ((a) | ((a) ^ (b)) << TYPE_BITS)

typedef struct {
    int group, columns, depth;
    input_type type, b_type;
    bool adds, a_is_in_registers;
    wgmma_operand a, b;
    uint32_t a_registers[WARPGROUP][A_REGISTERS];
    uint32_t *sums[WARPGROUP * MOST_SUMS]; /* columns / 2 for each thread */
} product;

static uint32_t distance_field(uint64_t descriptor, int first_bit) {
    return (descriptor >> first_bit & 0x3FFF) * 16;
}

static uint64_t get_uniform(thread *first, int operand) {
    for (int i = 1; i < WARPGROUP; i++)
        if (get(&first[i], operand) != get(first, operand))
            fault(ILLEGAL_INSTRUCTION, "operand %d differs within the warpgroup", operand);
    return get(first, operand);
}

static wgmma_operand read_descriptor(thread *first, int operand) {
    static const int line_bytes[] = {16, 128, 64, 32};
    uint64_t descriptor = get_uniform(first, operand);
    if (descriptor >> 49 & 7)
        fault(ILLEGAL_INSTRUCTION, "a base offset is not modelled");
    return (wgmma_operand){.start = in_block(distance_field(descriptor, 0), first->block->rank),
                           .leading = distance_field(descriptor, 16),
                           .stride = distance_field(descriptor, 32),
                           .line_bytes = line_bytes[descriptor >> 62]};
}

/* The operands are the sums, A, B, whether to add, then for floats two signs, and for halves
 * whether each matrix in shared memory is transposed. */
static void read_operands(thread *first, product *work) {
    const ptx_statement *statement = first->statement;
    int at = work->columns / 2;
    int bytes = input_bytes(work->type);
    bool has_signs = !is_integer(work->type);
    bool in_registers = at < statement->count && statement->operands[at].is_in_braces;
    int count = at + (in_registers ? A_REGISTERS : 1) + 2 + (has_signs ? 2 : 0) +
                (bytes == 2 ? 2 - in_registers : 0);
    if (work->columns % TILE_COLUMNS || work->columns > MOST_COLUMNS || statement->count != count ||
        (!has_signs && work->columns > 32 && work->columns % 16))
        fault(ILLEGAL_INSTRUCTION, "there is no such shape, or it takes %d operands", count);
    work->a_is_in_registers = in_registers;
    if (in_registers) {
        for (int i = 0; i < WARPGROUP * A_REGISTERS; i++)
            work->a_registers[i / A_REGISTERS][i % A_REGISTERS] =
                get(&first[i / A_REGISTERS], at + i % A_REGISTERS);
        at += A_REGISTERS;
    } else {
        work->a = read_descriptor(first, at++);
    }
    work->b = read_descriptor(first, at++);
    work->adds = get_uniform(first, at++);
    work->a.sign = has_signs ? (int)get(first, at++) : 1;
    work->b.sign = has_signs ? (int)get(first, at++) : 1;
    work->a.is_transposed = bytes == 2 && !in_registers && get(first, at++);
    work->b.is_transposed = bytes == 2 && get(first, at);
}

static void start_product(thread *first) {
    warpgroup *four = warpgroup_of(first);
    if (!four->is_fenced)
        fault(LAUNCH_FAILED, "no wgmma.fence came first");
    product *work = queue_push(&four->products.pending, sizeof *work);
    work->group = four->products.committed;
    work->type = detail(first) % (1 << TYPE_BITS);
    work->b_type = work->type ^ detail(first) >> TYPE_BITS;
    work->columns = first->statement->n;
    work->depth = first->statement->k;
    read_operands(first, work);
    uint32_t **sum = work->sums;
    for (int i = 0; i < WARPGROUP; i++)
        for (int j = 0; j < work->columns / 2; j++)
            *sum++ = ptx_place(&first[i], &first->statement->operands[j]);
}

/* Reads 16 bytes at a time, which lie along k, or along the side if the matrix is transposed. */
static void read_matrix(const product *work, const wgmma_operand *from, int sides, double *to,
                        int side_stride, int depth_stride) {
    input_type type = from == &work->b ? work->b_type : work->type;
    int bytes = input_bytes(type);
    int run = 16 / bytes;
    int lines = from->is_transposed ? work->depth : sides;
    int length = from->is_transposed ? sides : work->depth;
    int line_step = from->is_transposed ? depth_stride : side_stride;
    int step = from->is_transposed ? side_stride : depth_stride;
    for (int line = 0; line < lines; line++)
        for (int along = 0; along < length; along += run) {
            uint32_t address =
                from->start + line / CORE * from->stride + line % CORE * from->line_bytes +
                along * bytes / from->line_bytes * from->leading + along * bytes % from->line_bytes;
            uint32_t words[4];
            memcpy(words, shared_bytes(swizzled(address, from->line_bytes), 16, 16), sizeof words);
            for (int i = 0; i < run; i++)
                to[line * line_step + (along + i) * step] =
                    input_value(type, words[i * bytes / 4] >> i * bytes % 4 * 8);
        }
}

static void finish_product(const product *work) {
    static double a[ROWS][MOST_DEPTH];
    static double b[MOST_DEPTH * MOST_COLUMNS];
    static double products[ROWS][MOST_COLUMNS];
    int columns = work->columns;
    if (!work->a_is_in_registers)
        read_matrix(work, &work->a, ROWS, (double *)a, MOST_DEPTH, 1);
    for (int i = 0; i < WARPGROUP && work->a_is_in_registers; i++)
        for (int j = 0; j < A_REGISTERS; j++)
            unpack_register(work->type, work->a_registers[i][j], i % WARP, j / 2,
                            a[i / WARP * TILE_ROWS + i % WARP / 4 + j % 2 * 8], 1);
    read_matrix(work, &work->b, columns, b, 1, columns);
    for (int column = 0; column < columns; column += TILE_COLUMNS)
        for (int row = 0; row < ROWS; row++)
            multiply_row(a[row], b + column, columns, work->depth, &products[row][column]);

    double sign = work->a.sign * work->b.sign;
    uint32_t *const *sum = work->sums;
    for (int i = 0; i < WARPGROUP; i++)
        for (int j = 0; j < columns / 2; j++, sum++) {
            int row = i / WARP * TILE_ROWS + sum_row(i % WARP, j);
            **sum = accumulate(work->type, work->adds ? **sum : 0,
                               sign * products[row][sum_column(i % WARP, j)]);
        }
}

static void finish_groups(thread *first) {
    async_groups *groups = &warpgroup_of(first)->products;
    const product *works = groups->pending.items;
    int done = 0;
    while (done < groups->pending.count &&
           works[done].group < groups->committed - (int)get(first, 0))
        finish_product(&works[done++]);
    queue_drop(&groups->pending, done, sizeof *works);
}

static void close_group(thread *first) {
    warpgroup_of(first)->products.committed++;
}

static void fence(thread *self) {
    warpgroup_of(self)->is_fenced = true;
}

static void multiply(thread *self) {
    (void)self;
    meet_warpgroup(start_product);
}

static void commit(thread *self) {
    (void)self;
    meet_warpgroup(close_group);
}

static void wait_group(thread *self) {
    (void)self;
    meet_warpgroup(finish_groups);
}

#define WGMMA(rest) "wgmma.mma_async.sync.aligned.m64n+([0-9])" rest, SM_90A, 7, MOST_SUMS + 9

const ptx_instruction wgmma_instructions[] = {
    {WGMMA("k16.f32.f16.f16"), multiply, F16},
    {WGMMA("k16.f32.bf16.bf16"), multiply, BF16},
    {WGMMA("k8.f32.tf32.tf32"), multiply, TF32},
    {WGMMA("k32.s32.u8.u8"), multiply, U8},
    {WGMMA("k32.s32.s8.s8"), multiply, S8},
    {WGMMA("k32.f32.e4m3.e4m3"), multiply, E4M3},
    {WGMMA("k32.f32.e5m2.e5m2"), multiply, E5M2},
    {WGMMA("k32.f32.e4m3.e5m2"), multiply, TWO_TYPES(E4M3, E5M2)},
    {WGMMA("k32.f32.e5m2.e4m3"), multiply, TWO_TYPES(E5M2, E4M3)},
    {"wgmma.fence.sync.aligned", SM_90A, 0, 0, fence, 0},
    {"wgmma.commit_group.sync.aligned", SM_90A, 0, 0, commit, 0},
    {"wgmma.wait_group.sync.aligned", SM_90A, 1, 1, wait_group, 0},
    {0},
};
