/* As much of CUDA's runtime as docs/examples/cuda_stream.c uses, over the fake driver. */
#ifndef FAKE_CUDA_RUNTIME_API_H
#define FAKE_CUDA_RUNTIME_API_H

#include "exports.h"

typedef void *cudaStream_t, *cudaGraph_t, *cudaGraphExec_t;

enum { cudaStreamCaptureModeGlobal, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };

/* The example's first call, which makes the primary context current. */
static inline int cudaMalloc(void **memory, size_t bytes) {
    void *primary;
    return cuInit(0) || cuDevicePrimaryCtxRetain(&primary, 0) || cuCtxPushCurrent_v2(primary) ||
           cuMemAlloc_v2(memory, bytes);
}

static inline int cudaMemcpyAsync(void *to, void *from, size_t bytes, int way, void *stream) {
    return way == cudaMemcpyHostToDevice ? cuMemcpyHtoDAsync_v2(to, from, bytes, stream)
                                         : cuMemcpyDtoHAsync_v2(to, from, bytes, stream);
}

#define cudaFree cuMemFree_v2
#define cudaStreamCreate(stream) cuStreamCreate(stream, 0)
#define cudaStreamDestroy cuStreamDestroy_v2
#define cudaStreamSynchronize cuStreamSynchronize
#define cudaStreamBeginCapture cuStreamBeginCapture_v2
#define cudaStreamEndCapture cuStreamEndCapture
#define cudaGraphInstantiateWithFlags cuGraphInstantiateWithFlags
#define cudaGraphLaunch cuGraphLaunch
#define cudaGraphExecDestroy cuGraphExecDestroy
#define cudaGraphDestroy cuGraphDestroy

#endif
