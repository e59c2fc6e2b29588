/* Matmul's own calls: the BLAS's order of arguments, and packing weights. */
#include "api.h"

#include "storage.h"

gt_status gt_api_describe_gemm(const gt_api_gemm *call, gt_problem *problem, gt_number *scalars) {
    bool conjugate_a = call->trans_a == GPUTUNE_CONJ_TRANS;
    bool conjugate_b = call->trans_b == GPUTUNE_CONJ_TRANS;
    const gt_setting settings[] = {
        {"dtype", call->dtype},
        {"layout", call->layout},
        {conjugate_a ? "conj_a" : "trans_a", conjugate_a ? 1 : call->trans_a},
        {conjugate_b ? "conj_b" : "trans_b", conjugate_b ? 1 : call->trans_b},
        {"m", call->m},
        {"n", call->n},
        {"k", call->k},
        {"lda", call->lda},
        {"ldb", call->ldb},
        {"ldc", call->ldc},
    };
    GT_TRY(gt_problem_from_settings(problem, "matmul", settings, GT_COUNT(settings)));
    if (!call->alpha || !call->beta)
        return gt_fail(GT_INVALID, "%s is NULL", call->alpha ? "beta" : "alpha");
    scalars[0] = gt_load_number(gt_arithmetic_dtype(gt_problem_dtype(problem)), call->alpha, 0);
    scalars[1] = gt_load_number(gt_arithmetic_dtype(gt_problem_dtype(problem)), call->beta, 0);
    return GT_OK;
}

gputune_status gputune_gemm(gputune_context *context, gputune_dtype dtype, gputune_layout layout,
                            gputune_transpose trans_a, gputune_transpose trans_b, int64_t m,
                            int64_t n, int64_t k, const void *alpha, gputune_buffer a, int64_t lda,
                            gputune_buffer b, int64_t ldb, const void *beta, gputune_buffer c,
                            int64_t ldc, void *stream) {
    API_REQUIRE(context);
    gt_api_gemm call = {dtype, layout, trans_a, trans_b, m, n, k, lda, ldb, ldc, alpha, beta};
    gputune_buffer operands[] = {a, b, c};
    gt_problem problem;
    gt_number scalars[GT_MAX_SCALARS];
    API_TRY(gt_api_describe_gemm(&call, &problem, scalars));
    return gt_api_status(gt_api_compute(context, &problem, operands, scalars, stream));
}

gputune_status gputune_gemm_host(gputune_context *context, gputune_dtype dtype,
                                 gputune_layout layout, gputune_transpose trans_a,
                                 gputune_transpose trans_b, int64_t m, int64_t n, int64_t k,
                                 const void *alpha, const void *a, int64_t lda, const void *b,
                                 int64_t ldb, const void *beta, void *c, int64_t ldc) {
    API_REQUIRE(context);
    gt_api_gemm call = {dtype, layout, trans_a, trans_b, m, n, k, lda, ldb, ldc, alpha, beta};
    gt_host_data data = {.operand = {(void *)a, (void *)b, c}};
    gt_problem problem;
    API_TRY(gt_api_describe_gemm(&call, &problem, data.scalar));
    return gt_api_status(gt_api_compute_host(context, &problem, &data, NULL));
}

gputune_status gputune_pack_i4(const uint8_t *codes, int64_t n, int64_t k, uint8_t *packed) {
    API_REQUIRE(codes);
    API_REQUIRE(packed);
    return gt_api_status(gt_pack_i4(codes, n, k, packed));
}
