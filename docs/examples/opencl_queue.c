/* Runs a plan on the program's own OpenCL queue and buffers. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <gputune.h>
#include <stdio.h>

int main(void) {
    float matrices[3][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
        fprintf(stderr, "no OpenCL device\n");
        return 1;
    }
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof matrices, matrices, NULL);

    /* A, B and C lie in one buffer, 16 bytes apart. */
    gputune_buffer operands[] = {{memory, 0, 0}, {memory, 16, 0}, {memory, 32, 0}};
    gputune_context *gpu;
    gputune_problem *problem;
    gputune_plan *plan;
    void *event;
    if (gputune_open_opencl(&gpu, queue, NULL) || gputune_problem_create(&problem, "matmul") ||
        gputune_problem_set_text(problem, "size", "2x2x2") ||
        gputune_plan_create(&plan, gpu, problem, NULL) ||
        gputune_plan_run_with(plan, operands, 3, NULL, queue, NULL, &event)) {
        fprintf(stderr, "%s\n", gputune_last_error());
        return 1;
    }
    cl_event done = event;
    float c[4];
    clEnqueueReadBuffer(queue, memory, CL_TRUE, 32, sizeof c, c, 1, &done, NULL);
    printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);

    gputune_plan_destroy(plan);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
    clReleaseEvent(done);
    clReleaseMemObject(memory);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
