/* What the parts of the fake driver share. One lock covers every call, a kernel's run included. */
#ifndef FAKE_DRIVER_H
#define FAKE_DRIVER_H

#include "exports.h"
#include "machine/launch.h"

enum {
    INVALID_VALUE = 1,
    NOT_INITIALIZED = 3,
    INVALID_DEVICE = 101,
    INVALID_IMAGE = 200,
    INVALID_CONTEXT = 201,
    NO_BINARY_FOR_GPU = 209,
    INVALID_HANDLE = 400,
    ILLEGAL_STATE = 401,
    NOT_FOUND = 500,
    OUT_OF_RESOURCES = 701,
    CONTEXT_IS_DESTROYED = 709,
    NOT_SUPPORTED = 801,
    CAPTURE_UNSUPPORTED = 900,
    CAPTURE_INVALIDATED = 901,
    CAPTURE_MERGE = 902,
    CAPTURE_UNMATCHED = 903,
    CAPTURE_UNJOINED = 904,
    CAPTURE_ISOLATION = 905,
    CAPTURE_IMPLICIT = 906,
    CAPTURED_EVENT = 907,
    CAPTURE_WRONG_THREAD = 908,
    INVALID_CLUSTER_SIZE = 912
};

enum { MOST_DEVICES = 16, DEFAULT_SHARED_BYTES = 48 << 10, CAUSE_SIZE = 1536 };

#define TRY(call)                                                                                  \
    do {                                                                                           \
        int error_ = (call);                                                                       \
        if (error_)                                                                                \
            return error_;                                                                         \
    } while (0)
#define REQUIRE(condition, error) TRY((condition) ? 0 : (error))

/* ---- calls.c ---- */

typedef enum { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT } call_needs;

int begin_call(const char *function, call_needs needs);
void end_call(const int *error);

/* Holds the lock until the function returns. */
#define ENTER(needs)                                                                               \
    __attribute__((cleanup(end_call))) const int entry_error = begin_call(__func__, needs);        \
    if (entry_error)                                                                               \
    return entry_error

/* Fails every later call that needs a context. */
void break_process(int error, const char *cause);

/* ---- devices.c ---- */

typedef struct {
    int device;
    int retained; /* 0 once it is destroyed */
} context;

int device_count(void);
int device_arch(void);
size_t device_memory(void);
int device_shared_bytes(void);
context *current_context(void);

/* ---- objects.c: everything that has a handle and belongs to a context ---- */

typedef enum {
    MODULE,
    FUNCTION,
    ALLOCATION,
    PINNED,
    STREAM,
    EVENT,
    GRAPH,
    GRAPH_EXEC,
    KIND_COUNT
} object_kind;

/* The first member of each kind's struct. */
typedef struct object {
    struct object *next;
    object_kind kind;
    const context *owner;
    void (*release)(struct object *self);
} object;

extern object *objects[KIND_COUNT];
extern long launch_count;

void *create_object(object_kind kind, size_t bytes, void (*release)(object *self));
void destroy_object(void *handle);
void destroy_objects_of(const context *owner);

/* NULL unless the handle is alive and, for find_object, the current context's. */
void *find_any_object(object_kind kind, const void *handle);
void *find_object(object_kind kind, const void *handle);
int destroy_handle(object_kind kind, void *handle);

long count_retains(void);
void start_reporting(void);

/* ---- memory.c ---- */

bool is_allocated(const void *start, size_t bytes);

/* The size of the module's variable that starts there, or 0. */
size_t symbol_bytes(const void *start);
bool allocations_are_intact(void);
long allocated_bytes(void);

/* ---- streams.c ---- */

enum { MOST_PARAMETERS = 64, MOST_PARAMETER_BYTES = 4096 };

/* Something a stream does, with copies of all its arguments. */
typedef struct work {
    void (*run)(const struct work *self);
    union {
        struct {
            void *to;
            const void *from;
            size_t bytes;
            unsigned word;
        } memory;
        struct {
            const void *function;
            fake_index grid_size, block_size;
            unsigned shared_bytes;
            bool is_dependent;
            char parameters[MOST_PARAMETER_BYTES]; /* end to end */
        } launch;
    };
} work;

/* Runs it now, or adds it to the stream's capture. */
int submit(void *stream_handle, const work *item);

/* For calls that may synchronise: fails, and spoils the captures that forbid them. */
int check_unsafe_call(void);

#endif
