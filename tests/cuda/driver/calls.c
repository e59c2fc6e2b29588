/* What every call goes through: the lock, injected failures and errors that last. */
#include "driver.h"

#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_initialised, is_forked;
static int sticky_error;
static char sticky_cause[CAUSE_SIZE];

static bool is_sticky(int error) {
    enum { LAUNCH_TIMEOUT = 702, ASSERT = 710, HARDWARE_STACK_ERROR = 714 };
    return error == ILLEGAL_ADDRESS || error == LAUNCH_TIMEOUT || error == ASSERT ||
           (error >= HARDWARE_STACK_ERROR && error <= LAUNCH_FAILED);
}

void break_process(int error, const char *cause) {
    if (sticky_error)
        return;
    sticky_error = error;
    snprintf(sticky_cause, sizeof sticky_cause, "%s", cause);
}

int begin_call(const char *function, call_needs needs) {
    pthread_mutex_lock(&lock);
    int injected = injected_error(function);
    if (is_sticky(injected))
        break_process(injected, "an injected fault");
    if (injected || needs == NEEDS_NOTHING)
        return injected;
    REQUIRE(is_initialised && !is_forked, NOT_INITIALIZED);
    if (needs == NEEDS_INIT)
        return 0;
    REQUIRE(current_context(), INVALID_CONTEXT);
    REQUIRE(current_context()->retained > 0, CONTEXT_IS_DESTROYED);
    return sticky_error;
}

void end_call(const int *error) {
    (void)error;
    pthread_mutex_unlock(&lock);
}

const char *fake_cuda_failed_call(void) {
    return take_injected_call();
}

static void note_fork(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    is_forked = true;
}

int cuInit(unsigned flags) {
    ENTER(NEEDS_NOTHING);
    REQUIRE(flags == 0, INVALID_VALUE);
    REQUIRE(!is_forked, NOT_INITIALIZED);
    REQUIRE(device_count() > 0, CU_ERROR_NO_DEVICE);
    if (!is_initialised) {
        pthread_atfork(NULL, NULL, note_fork);
        start_reporting();
    }
    is_initialised = true;
    return 0;
}

int cuDriverGetVersion(int *version) {
    ENTER(NEEDS_NOTHING);
    REQUIRE(version, INVALID_VALUE);
    *version = (int)number_setting("FAKE_CUDA_DRIVER_VERSION", 13000);
    return 0;
}

static const char *error_text(int error) {
    static const struct {
        int error;
        const char *text;
    } texts[] = {
        {0, "no error"},
        {INVALID_VALUE, "invalid argument"},
        {CU_ERROR_OUT_OF_MEMORY, "out of memory"},
        {NOT_INITIALIZED, "initialization error"},
        {CU_ERROR_NO_DEVICE, "no CUDA-capable device is detected"},
        {INVALID_DEVICE, "invalid device ordinal"},
        {INVALID_IMAGE, "the image is invalid"},
        {INVALID_CONTEXT, "invalid device context"},
        {NO_BINARY_FOR_GPU, "the image is for another architecture"},
        {INVALID_HANDLE, "invalid resource handle"},
        {ILLEGAL_STATE, "the object is in the wrong state"},
        {NOT_FOUND, "named symbol not found"},
        {OUT_OF_RESOURCES, "too many resources requested for launch"},
        {CONTEXT_IS_DESTROYED, "context is destroyed"},
        {NOT_SUPPORTED, "operation not supported"},
        {INVALID_CLUSTER_SIZE, "invalid cluster size"},
    };
    if (sticky_error && error == sticky_error)
        return sticky_cause;
    if (error >= CAPTURE_UNSUPPORTED && error <= CAPTURE_WRONG_THREAD)
        return "a rule of stream capture was broken";
    for (int i = 0; i < COUNT(texts); i++)
        if (texts[i].error == error)
            return texts[i].text;
    return NULL;
}

int cuGetErrorString(int error, const char **text) {
    ENTER(NEEDS_NOTHING);
    *text = error_text(error);
    return *text ? 0 : INVALID_VALUE;
}
