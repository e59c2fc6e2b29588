/* The way to every main loop for operands that are in parts, or in 8 or 4 bits: see unpack.cl. */
#include "product.h"

#include "sources.h"

enum { RUN = 8 };

static bool is_shared(const gt_product *product, const gt_gemm_operand *operand) {
    return product->batch == 1 || (!operand->stride && !operand->outer_stride);
}

/* Describes the copy, but for its start. */
static gt_gemm_operand unpacked(const gt_product *product, const gt_gemm_operand *operand,
                                int64_t side) {
    int64_t length = operand->k_major ? product->k : side;
    int64_t stride = is_shared(product, operand) ? 0 : side * product->k;
    return (gt_gemm_operand){.start = gt_workspace_arg(0),
                             .k_major = operand->k_major,
                             .conjugate = operand->conjugate,
                             .aligned =
                                 length * gt_element_bytes(product->problem) % GT_VECTOR_BYTES == 0,
                             .ld = length,
                             .stride = stride,
                             .outer_stride = product->inner_batch * stride};
}

gt_product gt_product_unpacked(const gt_product *product) {
    gt_product plain = *product;
    if (product->a.storage.format)
        plain.a = unpacked(product, &product->a, product->m);
    if (product->b.storage.format || product->part_count > 0)
        plain.b = unpacked(product, &product->b, product->n);
    plain.part_count = 0;
    return plain;
}

/* Returns where the copy starts. With no parts, the operand is whole. */
static gt_argument add_copy(gt_recipe *recipe, const gt_product *product, const gt_caps *caps,
                            const gt_gemm_operand *operand, int64_t side, int part_count) {
    int64_t matrices = is_shared(product, operand) ? 1 : product->batch;
    int64_t length = operand->k_major ? product->k : side;
    gt_part whole = {(int)operand->start.value, 0, operand->k_major ? side : product->k};
    gt_argument start = gt_workspace_arg(gt_add_workspace(
        recipe, matrices * side * product->k * gt_element_bytes(product->problem)));

    int items = (int)gt_min(128, caps->group_items);
    gt_add_program(recipe, product->problem, gt_source_gemm_unpack);
    gt_define(recipe, "ITEMS", items);
    gt_define(recipe, "RUN", RUN);
    gt_define(recipe, "TWO_LEVELS", product->inner_batch > 0);
    gt_define_storage(recipe, &operand->storage);
    for (int i = 0; i < gt_max(1, part_count); i++) {
        const gt_part *part = part_count > 0 ? &product->parts[i] : &whole;
        int64_t groups = matrices * part->lines * gt_ceil_div(length, items * RUN);
        gt_launch *launch = gt_product_add_launch(recipe, product, "matmul_unpack", groups, items);
        GT_ARGUMENTS(launch, gt_long(part->lines), gt_long(length), gt_operand_arg(part->operand),
                     gt_long(operand->ld), gt_long(operand->stride), start,
                     gt_long(part->first_line));
        if (product->inner_batch)
            GT_ARGUMENTS(launch, gt_int(product->inner_batch), gt_long(operand->outer_stride));
        gt_add_groups(launch, &operand->storage, product->k);
    }
    recipe->main_launch = recipe->launch_count;
    return start;
}

gt_product gt_product_unpack(gt_recipe *recipe, const gt_product *product, const gt_caps *caps) {
    gt_product plain = gt_product_unpacked(product);
    if (product->a.storage.format)
        plain.a.start = add_copy(recipe, product, caps, &product->a, product->m, 0);
    if (product->b.storage.format || product->part_count > 0)
        plain.b.start =
            add_copy(recipe, product, caps, &product->b, product->n, product->part_count);
    return plain;
}
