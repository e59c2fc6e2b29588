#include "cuda_timing.h"

#include "cuda_loader.h"

typedef struct {
    void *stream, *graph, *replay;
    void *events[2];
} stopwatch;

static gt_status capture(stopwatch *watch, gt_enqueue enqueue, void *closure, int repetitions) {
    GT_TRY(gt_cuda_check(gt_cu.cuCtxSynchronize(), "cuCtxSynchronize"));
    GT_TRY(CU_CALL(cuStreamCreate, &watch->stream, CU_STREAM_NON_BLOCKING));
    for (int i = 0; i < 2; i++)
        GT_TRY(CU_CALL(cuEventCreate, &watch->events[i], 0));
    GT_TRY(CU_CALL(cuStreamBeginCapture_v2, watch->stream, CU_STREAM_CAPTURE_THREAD_LOCAL));
    gt_status status = GT_OK;
    for (int i = 0; i < repetitions && status == GT_OK; i++)
        status = enqueue(closure, i, watch->stream);
    int ended = gt_cu.cuStreamEndCapture(watch->stream, &watch->graph);
    GT_TRY(status);
    GT_TRY(gt_cuda_check(ended, "cuStreamEndCapture"));
    return CU_CALL(cuGraphInstantiateWithFlags, &watch->replay, watch->graph, 0);
}

static gt_status replay(const stopwatch *watch, double *seconds) {
    float milliseconds = 0;
    GT_TRY(CU_CALL(cuEventRecord, watch->events[0], watch->stream));
    GT_TRY(CU_CALL(cuGraphLaunch, watch->replay, watch->stream));
    GT_TRY(CU_CALL(cuEventRecord, watch->events[1], watch->stream));
    GT_TRY(CU_CALL(cuStreamSynchronize, watch->stream));
    GT_TRY(CU_CALL(cuEventElapsedTime, &milliseconds, watch->events[0], watch->events[1]));
    *seconds = milliseconds / 1e3;
    return GT_OK;
}

gt_status gt_cuda_time(gt_device *device, gt_enqueue enqueue, void *closure, int repetitions,
                       double *seconds, int samples) {
    gt_cuda_scope scope;
    GT_TRY(gt_cuda_enter(device, GT_ENQUEUES, &scope));
    stopwatch watch = {0};
    gt_status status = capture(&watch, enqueue, closure, repetitions);
    for (int i = 0; i < samples && status == GT_OK; i++)
        status = replay(&watch, &seconds[i]);
    if (watch.replay)
        gt_cu.cuGraphExecDestroy(watch.replay);
    if (watch.graph)
        gt_cu.cuGraphDestroy(watch.graph);
    for (int i = 0; i < 2; i++)
        if (watch.events[i])
            gt_cu.cuEventDestroy_v2(watch.events[i]);
    if (watch.stream)
        gt_cu.cuStreamDestroy_v2(watch.stream);
    return gt_cuda_leave(&scope, status);
}
