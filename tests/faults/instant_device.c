/* For a test-only build of the program, in which the linker puts these in place of the device and
 * of the workers' work. Trials take no time, so the tuner is nearly always writing. */
#include "cache.h"
#include "made_up_devices.h"
#include "process.h"
#include "request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BINARY_WORDS = 8192 };

gt_status find_device(const char *name, gt_device_info *info) __asm__("__wrap_gt_device_find");
int serve(void) __asm__("__wrap_gt_worker_main");

gt_status find_device(const char *name, gt_device_info *info) {
    (void)name;
    /* The identity is that of the fake NVML's first device. */
    *info = (gt_device_info){.name = "Instant",
                             .driver = "1.0",
                             .identity = "fafafafafafafafafafafafafafafa00",
                             .caps = made_up_gpu(0)};
    info->caps.is_cuda = false;
    return GT_OK;
}

/* The binary follows from the hash, so a reader can tell whether it was served whole. */
static gt_reply compile(const gt_request *request, uint64_t hash) {
    static uint64_t words[BINARY_WORDS];
    uint64_t random = hash;
    for (int i = 0; i < BINARY_WORDS; i++)
        words[i] = gt_random(&random);
    gt_device device = {0};
    gt_binary cached;
    gt_device_init(&device, &request->device);
    if (!gt_cache_read(request->cache, &device, hash, &cached))
        return gt_cache_write(request->cache, &device, hash, &(gt_binary){words, sizeof words})
                   ? (gt_reply){0}
                   : (gt_reply){GT_IO_FAILED, .message = "cannot write to the binary cache"};
    bool whole = cached.size == sizeof words && !memcmp(cached.bytes, words, sizeof words);
    free(cached.bytes);
    return whole ? (gt_reply){0} : (gt_reply){GT_COMPILE_FAILED, .message = "a torn binary"};
}

static bool is_named(const gt_request *request, const char *variable) {
    const char *params = gt_getenv(variable);
    return params && !strcmp(params, request->params);
}

/* With FASTEST=PARAMS all others are a tenth slower, but unless NO_LUCK is set they look far
 * quicker when first timed. With THRIFTIEST=PARAMS they are a little quicker in short turns, and a
 * tenth slower in long ones. With SLOWEST=PARAMS they are a twentieth quicker, on a card that is
 * a tenth slower once a long turn has warmed it. */
static double seconds_of(const gt_request *request, uint64_t hash) {
    static bool seen[1 << 16];
    static bool is_warm;
    bool is_lucky = !seen[hash % sizeof seen] && !gt_getenv("NO_LUCK");
    seen[hash % sizeof seen] = true;
    if (gt_getenv("THRIFTIEST"))
        return is_named(request, "THRIFTIEST") ? 200e-6 : request->effort < 0.1 ? 185e-6 : 220e-6;
    if (gt_getenv("SLOWEST")) {
        double seconds = (is_named(request, "SLOWEST") ? 200e-6 : 190e-6) * (is_warm ? 1.1 : 1);
        is_warm = request->effort >= 0.1;
        return seconds;
    }
    if (!gt_getenv("FASTEST"))
        return 1e-6 * (double)(1 + hash % 9);
    return is_named(request, "FASTEST") ? 10e-6 : is_lucky ? 5e-6 : 11e-6;
}

/* NO_ROOM_FOR=PARAMS never finds memory. LATE_ONCE=FILE makes the last check of a winner time out,
 * if the file is still there to be removed. WRONG=PARAMS is always wrong. */
static gt_status mishap(const gt_request *request) {
    const char *late = gt_getenv("LATE_ONCE");
    if (late && request->whole_plan && remove(late) == 0)
        return GT_TIMED_OUT;
    if (is_named(request, "WRONG"))
        return GT_WRONG_RESULT;
    return is_named(request, "NO_ROOM_FOR") ? GT_NO_MEMORY : GT_OK;
}

/* COOLEST=PARAMS draws 100 W, and all others 200 W. */
static double joules_of(const gt_request *request, double seconds) {
    bool is_measured = request->with_energy && seconds <= request->hopeless;
    return !is_measured ? 0 : seconds * (is_named(request, "COOLEST") ? 100 : 200);
}

/* With WRONG_ONE_IN=N, that share of the cases is wrong. The message tells every detail apart. */
static gt_reply test(const gt_request *request, uint64_t hash) {
    gt_reply reply = {.status = mishap(request), .seconds = seconds_of(request, hash)};
    reply.joules = joules_of(request, reply.seconds);
    int64_t share;
    hash = gt_hash_text(hash, request->problem);
    hash = gt_hash(hash + request->shift, request->scalars, sizeof request->scalars);
    const char *text = gt_getenv("WRONG_ONE_IN");
    if (text && gt_parse_int(text, &share) && hash % share == 0) {
        reply.status = GT_WRONG_RESULT;
        snprintf(reply.message, sizeof reply.message, "wrong on %" PRIx64, hash);
    }
    return reply;
}

int serve(void) {
    gt_process parent = gt_process_parent();
    gt_request request;
    gt_reply verified = {0};
    while (gt_process_receive(&parent, &request, sizeof request)) {
        uint64_t hash = gt_hash_text(gt_hash_text(0, request.variant), request.params);
        gt_reply reply = {0};
        if (request.kind == GT_ASK_COMPILE)
            reply = compile(&request, hash % 256);
        if (request.kind == GT_ASK_VERIFY)
            reply = verified = test(&request, hash);
        if (request.kind == GT_ASK_TIME)
            reply = verified;
        gt_process_send(&parent, &reply, sizeof reply);
    }
    return 0;
}
