#include "tensor.h"

#include "sources.h"

#define LARGEST_REPACK (INT64_C(1) << 30)

/* Rows and columns are 32-bit in the kernels, with room for a block past the edge. */
#define LARGEST_SIDE (INT32_MAX - 1024)

static int input_bytes(const gt_problem *problem) {
    return gt_problem_dtype(problem) == GT_I32 ? 1 : gt_element_bytes(problem);
}

static int64_t step_count(const gt_problem *problem) {
    return gt_ceil_div(problem->field[MATMUL_K] * input_bytes(problem), TENSOR_STEP_BYTES);
}

static gt_tensor_factor repack(const gt_problem *problem, const gt_factor *factor, int64_t side,
                               gt_recipe *recipe) {
    static const char *const sources[] = {gt_source_matmul_common, gt_source_matmul_repack, NULL};
    int bytes = gt_element_bytes(problem);
    int tile_side = bytes >= 8 ? 32 : 64;
    int64_t k = problem->field[MATMUL_K];
    int64_t matrices = factor->stride ? problem->field[MATMUL_BATCH] : 1;
    gt_tensor_factor packed = {.k_major = true,
                               .side = side,
                               .k = gt_round_up(k, 64),
                               .planes = bytes / input_bytes(problem)};
    packed.pitch = packed.k * input_bytes(problem);
    packed.plane = side * packed.pitch;
    packed.stride = factor->stride ? packed.planes * packed.plane : 0;
    packed.start = gt_workspace(gt_add_workspace(recipe, matrices * packed.planes * packed.plane));

    if (recipe->program_count == 0) {
        gt_add_program(recipe, problem, sources);
        gt_define(recipe, "TILE_SIDE", tile_side);
    }
    gt_launch *launch = gt_add_launch(
        recipe, 0, "matmul_repack", matrices * gt_ceil_div(side, tile_side) * (packed.k / 64), 256);
    launch->condition = GT_IF_ALPHA;
    launch->shared_bytes = tile_side * 66 * bytes;
    GT_ARGUMENTS(launch, gt_long(side), gt_long(k), gt_operand(factor->operand),
                 gt_long(factor->ld), gt_long(factor->stride), gt_int(factor->k_major),
                 packed.start, gt_long(packed.k));
    return packed;
}

static gt_tensor_factor ready_factor(const gt_problem *problem, const gt_factor *factor,
                                     int64_t side, bool can_turn, gt_recipe *recipe) {
    int bytes = gt_element_bytes(problem);
    if (bytes != input_bytes(problem) || (!factor->k_major && !can_turn) ||
        !gt_require_alignment(recipe, problem, factor->operand))
        return repack(problem, factor, side, recipe);
    /* The distance to a second line or matrix is free where there is none, and may be unaligned. */
    return (gt_tensor_factor){.start = gt_operand(factor->operand),
                              .k_major = factor->k_major,
                              .side = side,
                              .k = problem->field[MATMUL_K],
                              .pitch = gt_round_up(factor->ld * bytes, GT_VECTOR_BYTES),
                              .stride =
                                  problem->field[MATMUL_BATCH] > 1 ? factor->stride * bytes : 0,
                              .planes = 1};
}

const char *gt_tensor_prepare(gt_tensor_product *tensor, const gt_problem *problem, bool can_turn,
                              int split_k, gt_recipe *recipe) {
    gt_dtype dtype = gt_problem_dtype(problem);
    gt_product product = gt_matmul_product(problem);
    if (dtype == GT_C64 || (dtype == GT_F32 && problem->field[MATMUL_MATH] == MATMUL_STRICT))
        return "tensor cores have no IEEE f32";
    if (gt_max(gt_max(product.m, product.n), gt_max(product.k, 4 * product.batch)) > LARGEST_SIDE)
        return "a size is too long for 32 bits";
    *tensor = (gt_tensor_product){
        .product = product, .input_bytes = input_bytes(problem), .steps = step_count(problem)};
    if (split_k > 1 && tensor->steps < 2 * split_k)
        return "k is too short to split so far";
    tensor->slice_steps = gt_ceil_div(tensor->steps, split_k);
    tensor->slices = (int)gt_ceil_div(tensor->steps, tensor->slice_steps);
    if (split_k > 1 && !gt_matmul_slices_fit(problem, tensor->slices))
        return "the slices would take over 64 MiB";
    tensor->a = ready_factor(problem, &product.a, product.m, can_turn, recipe);
    tensor->b = ready_factor(problem, &product.b, product.n, can_turn, recipe);
    return recipe->workspace_bytes > LARGEST_REPACK ? "repacking would take over 1 GiB" : NULL;
}

bool gt_tensor_add_program(const gt_tensor_product *tensor, const gt_problem *problem,
                           const char *const *sources, gt_recipe *recipe) {
    bool aligned = gt_require_alignment(recipe, problem, MATMUL_C);
    gt_add_program(recipe, problem, sources);
    gt_matmul_define_results(recipe, problem, tensor->slices > 1);
    gt_define(recipe, "C_ALIGNED", aligned);
    return aligned;
}

void gt_tensor_add_cut(gt_launch *launch, const gt_tensor_product *tensor) {
    launch->condition = GT_IF_ALPHA;
    GT_ARGUMENTS(launch, gt_int(tensor->product.m), gt_int(tensor->product.n),
                 gt_int(tensor->steps), gt_int(tensor->slices), gt_int(tensor->slice_steps));
}

int gt_tensor_suggest_split(const gt_problem *problem, const gt_caps *caps, const gt_param *split,
                            int block_m, int block_n) {
    gt_product product = gt_matmul_product(problem);
    int64_t blocks = gt_matmul_block_count(&product, block_m, block_n);
    int i = split->count - 1;
    while (i > 0 &&
           (blocks * split->values[i] > caps->units || step_count(problem) < 16 * split->values[i]))
        i--;
    return split->values[i];
}

int gt_tensor_suggest_block(const gt_problem *problem, const gt_caps *caps, const int (*blocks)[2],
                            int count) {
    gt_product product = gt_matmul_product(problem);
    for (int i = 0; i < count - 1; i++) {
        int64_t total = gt_matmul_block_count(&product, blocks[i][0], blocks[i][1]);
        double padded = (double)gt_round_up(total, caps->units) * blocks[i][0] * blocks[i][1];
        if ((double)(product.batch * product.m * product.n) > 0.7 * padded)
            return i;
    }
    return count - 1;
}
