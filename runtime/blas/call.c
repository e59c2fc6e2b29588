#include "call.h"

/* Element (row, column) of the matrix after its transpose. */
static const void *element_at(const gt_gemm *call, const void *matrix, char trans, int64_t ld,
                              int64_t row, int64_t column) {
    int64_t index = trans == 'N' ? row + column * ld : column + row * ld;
    return matrix ? (const char *)matrix + index * gt_dtype_bytes(call->dtype) : NULL;
}

gt_gemm gt_gemm_block(const gt_gemm *call, gt_range rows, gt_range columns) {
    gt_gemm part = *call;
    part.m = rows.count;
    part.n = columns.count;
    part.a = element_at(call, call->a, call->trans_a, call->lda, rows.first, 0);
    part.b = element_at(call, call->b, call->trans_b, call->ldb, 0, columns.first);
    part.c = (void *)element_at(call, call->c, 'N', call->ldc, rows.first, columns.first);
    return part;
}

gt_gemm gt_gemm_terms(const gt_gemm *call, gt_range terms) {
    static const float single_one[2] = {1, 0};
    static const double double_one[2] = {1, 0};
    bool is_single = call->dtype == GT_F32 || call->dtype == GT_C64;
    gt_gemm part = *call;
    part.k = terms.count;
    part.a = element_at(call, call->a, call->trans_a, call->lda, 0, terms.first);
    part.b = element_at(call, call->b, call->trans_b, call->ldb, terms.first, 0);
    if (terms.first > 0)
        part.beta = is_single ? (const void *)single_one : double_one;
    return part;
}

gt_range gt_gemm_rows_in(const gt_gemm *call, int64_t column) {
    return !call->is_syrk      ? (gt_range){0, call->m}
           : call->uplo == 'U' ? (gt_range){0, column + 1}
                               : (gt_range){column, call->m - column};
}

void gt_gemm_forward(const gt_gemm *call) {
    if (call->is_syrk)
        ((gt_fortran_syrk *)call->system_routine)(&call->uplo, &call->trans_a, &call->n, &call->k,
                                                  call->alpha, call->a, &call->lda, call->beta,
                                                  call->c, &call->ldc, 1, 1);
    else
        ((gt_fortran_gemm *)call->system_routine)(
            &call->trans_a, &call->trans_b, &call->m, &call->n, &call->k, call->alpha, call->a,
            &call->lda, call->b, &call->ldb, call->beta, call->c, &call->ldc, 1, 1);
}
