/* Streams, events and graphs. Work is done as it is submitted, unless it is being captured. */
#include "driver.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { LEGACY_STREAM = 1, PER_THREAD_STREAM = 2, CAPTURE_GLOBAL = 0 };

typedef struct stream {
    object base;
    bool is_blocking;
    struct stream *origin; /* where the capture that it is part of began; NULL if none */
    bool is_unjoined;

    /* Of a capture that began here. */
    long capture_number;
    int mode;
    pthread_t capturer;
    bool is_spoilt;
    queue items;
} stream;

typedef struct {
    object base;
    bool has_clock, is_recorded;
    double milliseconds;
    stream *source;
    long capture_number; /* 0 unless it was last recorded in a capture */
} event;

typedef struct {
    object base;
    queue items;
} graph;

static stream *first_stream(void) {
    return (stream *)objects[STREAM];
}

static stream *next_stream(const stream *one) {
    return (stream *)one->base.next;
}

static int spoil(stream *member, int error) {
    member->origin->is_spoilt = true;
    return error;
}

static bool is_legacy(const void *handle) {
    return (uintptr_t)handle <= LEGACY_STREAM;
}

/* The legacy stream waits for blocking ones, which a capture cannot express. */
static stream *blocking_capture(void) {
    for (stream *one = first_stream(); one; one = next_stream(one))
        if (one->origin && one->is_blocking && one->base.owner == current_context())
            return one;
    return NULL;
}

static int find_stream(void *handle, stream **found) {
    static stream built_in;
    *found = (uintptr_t)handle <= PER_THREAD_STREAM ? &built_in : find_object(STREAM, handle);
    return *found ? 0 : INVALID_HANDLE;
}

static int use_stream(void *handle, stream **found) {
    TRY(find_stream(handle, found));
    stream *blocker = is_legacy(handle) ? blocking_capture() : NULL;
    if (blocker)
        return spoil(blocker, CAPTURE_IMPLICIT);
    return (*found)->origin && (*found)->origin->is_spoilt ? CAPTURE_INVALIDATED : 0;
}

int submit(void *stream_handle, const work *item) {
    stream *line;
    TRY(use_stream(stream_handle, &line));
    line->is_unjoined = true;
    if (line->origin)
        *(work *)queue_push(&line->origin->items, sizeof *item) = *item;
    else
        item->run(item);
    return 0;
}

static _Thread_local int thread_mode = CAPTURE_GLOBAL;

int cuThreadExchangeStreamCaptureMode(int *mode) {
    ENTER(NEEDS_INIT);
    REQUIRE(mode && *mode >= CAPTURE_GLOBAL && *mode <= CU_STREAM_CAPTURE_RELAXED, INVALID_VALUE);
    int old = thread_mode;
    thread_mode = *mode;
    *mode = old;
    return 0;
}

int check_unsafe_call(void) {
    if (thread_mode == CU_STREAM_CAPTURE_RELAXED)
        return 0;
    for (stream *one = first_stream(); one; one = next_stream(one))
        if (one->origin == one && one->mode != CU_STREAM_CAPTURE_RELAXED &&
            ((one->mode == CAPTURE_GLOBAL && thread_mode == CAPTURE_GLOBAL) ||
             pthread_equal(one->capturer, pthread_self())))
            return spoil(one, CAPTURE_UNSUPPORTED);
    return 0;
}

int cuCtxSynchronize(void) {
    ENTER(NEEDS_CONTEXT);
    for (stream *one = first_stream(); one; one = next_stream(one))
        if (one->origin && one->base.owner == current_context())
            return spoil(one, CAPTURE_UNSUPPORTED);
    return 0;
}

/* Returns whether every other stream of the capture had been waited for. */
static bool close_capture(stream *origin) {
    bool is_joined = true;
    for (stream *one = first_stream(); one; one = next_stream(one))
        if (one->origin == origin) {
            is_joined &= one == origin || !one->is_unjoined;
            one->origin = NULL;
        }
    origin->origin = NULL;
    return is_joined;
}

static void release_stream(object *self) {
    close_capture((stream *)self);
    free(((stream *)self)->items.items);
}

int cuStreamCreate(void **handle, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(handle && flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE);
    stream *made = create_object(STREAM, sizeof *made, release_stream);
    made->is_blocking = flags != CU_STREAM_NON_BLOCKING;
    *handle = made;
    return 0;
}

int cuStreamDestroy_v2(void *handle) {
    ENTER(NEEDS_CONTEXT);
    return destroy_handle(STREAM, handle);
}

int cuStreamSynchronize(void *handle) {
    ENTER(NEEDS_CONTEXT);
    stream *line;
    TRY(use_stream(handle, &line));
    return line->origin ? spoil(line, CAPTURE_UNSUPPORTED) : check_unsafe_call();
}

/* ---- Capture and graphs ---- */

int cuStreamIsCapturing(void *handle, int *state) {
    ENTER(NEEDS_CONTEXT);
    stream *line;
    TRY(find_stream(handle, &line));
    REQUIRE(state, INVALID_VALUE);
    REQUIRE(!is_legacy(handle) || !blocking_capture(), CAPTURE_IMPLICIT);
    *state = line->origin ? 1 + line->origin->is_spoilt : 0;
    return 0;
}

int cuStreamBeginCapture_v2(void *handle, int mode) {
    ENTER(NEEDS_CONTEXT);
    static long captures;
    REQUIRE((uintptr_t)handle > PER_THREAD_STREAM, CAPTURE_UNSUPPORTED);
    stream *line;
    TRY(find_stream(handle, &line));
    REQUIRE(mode >= CAPTURE_GLOBAL && mode <= CU_STREAM_CAPTURE_RELAXED, INVALID_VALUE);
    REQUIRE(!line->origin, ILLEGAL_STATE);
    line->origin = line;
    line->capture_number = ++captures;
    line->mode = mode;
    line->capturer = pthread_self();
    line->is_spoilt = false;
    line->items.count = 0;
    return 0;
}

static void release_graph(object *self) {
    free(((graph *)self)->items.items);
}

static graph *copy_graph(object_kind kind, const queue *items) {
    graph *made = create_object(kind, sizeof *made, release_graph);
    for (int i = 0; i < items->count; i++)
        *(work *)queue_push(&made->items, sizeof(work)) = ((const work *)items->items)[i];
    return made;
}

int cuStreamEndCapture(void *handle, void **graph_handle) {
    ENTER(NEEDS_CONTEXT);
    stream *line;
    TRY(find_stream(handle, &line));
    REQUIRE(graph_handle, INVALID_VALUE);
    *graph_handle = NULL;
    REQUIRE(line->origin, ILLEGAL_STATE);
    if (line->origin != line)
        return spoil(line, CAPTURE_UNMATCHED);
    REQUIRE(line->mode == CU_STREAM_CAPTURE_RELAXED ||
                pthread_equal(line->capturer, pthread_self()),
            CAPTURE_WRONG_THREAD);
    bool is_joined = close_capture(line);
    REQUIRE(!line->is_spoilt, CAPTURE_INVALIDATED);
    REQUIRE(is_joined, CAPTURE_UNJOINED);
    *graph_handle = copy_graph(GRAPH, &line->items);
    return 0;
}

int cuGraphInstantiateWithFlags(void **handle, void *graph_handle, unsigned long long flags) {
    ENTER(NEEDS_CONTEXT);
    const graph *source = find_object(GRAPH, graph_handle);
    REQUIRE(handle && source && flags == 0, INVALID_VALUE);
    *handle = copy_graph(GRAPH_EXEC, &source->items);
    return 0;
}

int cuGraphLaunch(void *handle, void *stream_handle) {
    ENTER(NEEDS_CONTEXT);
    const graph *replay = find_object(GRAPH_EXEC, handle);
    REQUIRE(replay, INVALID_VALUE);
    stream *line;
    TRY(use_stream(stream_handle, &line));
    if (line->origin)
        return spoil(line, CAPTURE_UNSUPPORTED);
    for (int i = 0; i < replay->items.count; i++)
        TRY(submit(stream_handle, (const work *)replay->items.items + i));
    return 0;
}

int cuGraphExecDestroy(void *handle) {
    ENTER(NEEDS_CONTEXT);
    return destroy_handle(GRAPH_EXEC, handle);
}

int cuGraphDestroy(void *handle) {
    ENTER(NEEDS_CONTEXT);
    return destroy_handle(GRAPH, handle);
}

/* ---- Events ---- */

int cuEventCreate(void **handle, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(handle, INVALID_VALUE);
    event *made = create_object(EVENT, sizeof *made, NULL);
    made->has_clock = !(flags & CU_EVENT_DISABLE_TIMING);
    *handle = made;
    return 0;
}

int cuEventRecord(void *handle, void *stream_handle) {
    ENTER(NEEDS_CONTEXT);
    event *mark = find_object(EVENT, handle);
    REQUIRE(mark, INVALID_HANDLE);
    stream *line;
    TRY(use_stream(stream_handle, &line));
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    mark->milliseconds = (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
    mark->is_recorded = true;
    mark->source = line;
    mark->capture_number = line->origin ? line->origin->capture_number : 0;
    return 0;
}

/* Waiting for an event of a capture brings the stream into that capture. */
int cuStreamWaitEvent(void *stream_handle, void *handle, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    const event *mark = find_any_object(EVENT, handle);
    REQUIRE(mark, INVALID_HANDLE);
    REQUIRE(flags == 0, INVALID_VALUE);
    stream *line;
    TRY(use_stream(stream_handle, &line));
    if (!mark->capture_number)
        return line->origin && mark->is_recorded ? spoil(line, CAPTURE_ISOLATION) : 0;
    stream *origin = mark->source->origin;
    REQUIRE(origin && origin->capture_number == mark->capture_number, CAPTURED_EVENT);
    if ((uintptr_t)stream_handle <= PER_THREAD_STREAM)
        return spoil(origin, CAPTURE_IMPLICIT);
    if (line->origin && line->origin != origin)
        return spoil(line, CAPTURE_MERGE);
    if (line != mark->source) {
        line->is_unjoined = true;
        mark->source->is_unjoined = false;
    }
    line->origin = origin;
    return 0;
}

int cuEventElapsedTime(float *milliseconds, void *start_handle, void *end_handle) {
    ENTER(NEEDS_CONTEXT);
    const event *start = find_object(EVENT, start_handle);
    const event *end = find_object(EVENT, end_handle);
    REQUIRE(milliseconds, INVALID_VALUE);
    REQUIRE(start && start->has_clock && start->is_recorded, INVALID_HANDLE);
    REQUIRE(end && end->has_clock && end->is_recorded, INVALID_HANDLE);
    REQUIRE(!start->capture_number && !end->capture_number, CAPTURED_EVENT);
    *milliseconds = (float)(end->milliseconds - start->milliseconds);
    if (number_setting("FAKE_CUDA_TIMER_STUCK", 0))
        *milliseconds = 0;
    return 0;
}

int cuEventDestroy_v2(void *handle) {
    ENTER(NEEDS_CONTEXT);
    return destroy_handle(EVENT, handle);
}
