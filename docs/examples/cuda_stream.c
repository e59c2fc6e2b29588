/* Runs a plan on the program's own CUDA stream: once directly, and once from a captured graph. */
#include <cuda_runtime_api.h>
#include <gputune.h>
#include <stdio.h>

int main(void) {
    float matrices[3][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    void *memory;
    cudaStream_t stream;
    if (cudaMalloc(&memory, sizeof matrices) || cudaStreamCreate(&stream)) {
        fprintf(stderr, "no CUDA device\n");
        return 1;
    }
    cudaMemcpyAsync(memory, matrices, sizeof matrices, cudaMemcpyHostToDevice, stream);

    /* A, B and C lie in one allocation. A plan without a workspace can be captured as it is. */
    gputune_buffer operands[] = {{memory, 0, 0}, {memory, 16, 0}, {memory, 32, 0}};
    const char *options[] = {"max_workspace=0", NULL};
    const float half[] = {0.5F, 0}, add_half[] = {0.5F, 1}; /* alpha and beta */
    gputune_context *gpu;
    gputune_problem *problem;
    gputune_plan *plan;
    if (gputune_open_cuda(&gpu, NULL, NULL) || gputune_problem_create(&problem, "matmul") ||
        gputune_problem_set_text(problem, "size", "2x2x2") ||
        gputune_plan_create(&plan, gpu, problem, options) ||
        gputune_plan_run(plan, operands, 3, half, stream) ||
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) ||
        gputune_plan_run(plan, operands, 3, add_half, stream)) {
        fprintf(stderr, "%s\n", gputune_last_error());
        return 1;
    }
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiateWithFlags(&replay, graph, 0);
    cudaGraphLaunch(replay, stream);

    float c[4];
    cudaMemcpyAsync(c, (char *)memory + 32, sizeof c, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);

    cudaGraphExecDestroy(replay);
    cudaGraphDestroy(graph);
    gputune_plan_destroy(plan);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
    cudaStreamDestroy(stream);
    cudaFree(memory);
    return 0;
}
