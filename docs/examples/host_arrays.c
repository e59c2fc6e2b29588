/* Multiplies two matrices in ordinary memory, with whatever tuning has found for device 0. */
#include <gputune.h>
#include <stdio.h>

int main(void) {
    float a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8}, c[4], one = 1, zero = 0;
    gputune_context *gpu;
    if (gputune_open(&gpu, NULL, NULL) ||
        gputune_gemm_host(gpu, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, GPUTUNE_NO_TRANS, GPUTUNE_NO_TRANS,
                          2, 2, 2, &one, a, 2, b, 2, &zero, c, 2)) {
        fprintf(stderr, "%s\n", gputune_last_error());
        return 1;
    }
    printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);
    gputune_close(gpu);
    return 0;
}
