/* A backend is a table of functions over one GPU API. It knows no op. */
#ifndef GT_BACKEND_H
#define GT_BACKEND_H

#include "caps.h"
#include "gputune.h"
#include "recipe.h"

typedef struct gt_backend gt_backend;

/* Plain data, so that it can be sent to another process. */
typedef struct {
    int ordinal; /* within its backend; -1 for the device of an adopted OpenCL queue */
    char name[128];
    char driver[96];
    char identity[48]; /* the same for one physical device through either backend, where known */
    int cuda_version;  /* the newest that the driver supports, as 12040; 0 under OpenCL */
    gt_caps caps;
} gt_device_info;

typedef struct {
    const gt_backend *backend;
    gt_device_info info;
    char id_text[32];  /* as "cuda:0"; "" without an ordinal */
    char compiler[96]; /* "" where there is none */
    void *id;          /* a cl_device_id */
    void *context;     /* a CUcontext or cl_context */
    void *stream;      /* for work that names no other */
    bool adopted;
} gt_device;

typedef struct {
    void *bytes; /* to be freed */
    size_t size;
} gt_binary;

/* Host memory that the device can reach directly. */
typedef struct {
    void *memory;
    void *handle;
} gt_pinned;

/* One argument of a launch: a buffer if `size` is 0, else `size` bytes. */
typedef struct {
    size_t size;
    gputune_buffer buffer;
    bool is_local;            /* under OpenCL: the bytes are local memory, and have no value */
    const gt_tensor_map *map; /* if not NULL, the argument is this map over the buffer */
    union {
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
        float f32;
        double f64;
        float _Complex c64;
        double _Complex c128;
    } bytes;
} gt_value;

/* Enqueues repetition `number` of some work on `stream`. */
typedef gt_status (*gt_enqueue)(void *closure, int number, void *stream);

struct gt_backend {
    const char *name;
    bool compiles_without_device; /* `compile` needs only the device's info */
    bool handles_are_addresses;

    /* Fails with GT_NO_DEVICE, and the reason, where there are none. */
    gt_status (*list)(gt_device_info *devices, int most, int *count);
    void (*name_compiler)(const gt_device_info *info, char *name, size_t size);

    /* `open` is given the info, and `adopt` fills it in. */
    gt_status (*open)(gt_device *device);
    gt_status (*adopt)(gt_device *device, void *native);
    void (*close)(gt_device *device);

    /* Only under OpenCL: gives a copy of an open device a stream of its own, until it is closed. */
    gt_status (*open_beside)(gt_device *device);

    /* `source` is the program's whole text. */
    gt_status (*compile)(gt_device *device, const char *source, const gt_program *program,
                         gt_binary *binary);
    gt_status (*load)(gt_device *device, const gt_binary *binary, void **module);
    void (*unload)(gt_device *device, void *module);

    /* Fails with GT_UNSUPPORTED if the compiled kernel cannot take the launch's group. */
    gt_status (*find_kernel)(gt_device *device, void *module, const gt_launch *launch,
                             void **kernel);
    void (*release_kernel)(void *kernel);

    /* Only under CUDA: the memory of a module's variable. */
    gt_status (*find_symbol)(gt_device *device, void *module, const char *name,
                             gputune_buffer *buffer);

    /* Refuses a stream that cannot be used; says whether it is being captured, if asked. */
    gt_status (*check_stream)(gt_device *device, void *stream, bool *capturing);

    /* Not to be called on one kernel from two threads at once. */
    gt_status (*launch)(gt_device *device, void *kernel, const gt_launch *launch, gt_value *values,
                        void *stream);

    /* `create_event` gives one that is not waited for, which may be NULL, and touches no stream.
     * `mark` takes over `*event`, and sets it to the stream's end. */
    gt_status (*create_event)(gt_device *device, void **event);
    gt_status (*mark)(gt_device *device, void *stream, void **event);
    gt_status (*await)(gt_device *device, void *stream, void *event);
    void (*release_event)(gt_device *device, void *event);

    gt_status (*allocate)(gt_device *device, int64_t bytes, void **handle);
    void (*release)(gt_device *device, void *handle);

    /* Only under OpenCL: a part of a buffer as one of its own, to be released before the whole. */
    gt_status (*view)(gt_device *device, gputune_buffer start, int64_t bytes, gputune_buffer *view);

    /* `pinned` is changed only on success. */
    gt_status (*pin)(gt_device *device, int64_t bytes, gt_pinned *pinned);
    void (*unpin)(gt_device *device, gt_pinned *pinned);

    /* The buffer's size in bytes, or 0 where the API cannot tell. */
    int64_t (*buffer_size)(void *handle);

    /* Where the buffer starts, or 0 where the driver has aligned it for any type. */
    uintptr_t (*buffer_address)(void *handle);

    /* These work on the device's own stream. The first two wait for it. */
    gt_status (*upload)(gt_device *device, gputune_buffer to, const void *from, int64_t bytes);
    gt_status (*download)(gt_device *device, void *to, gputune_buffer from, int64_t bytes);
    gt_status (*copy)(gt_device *device, gputune_buffer to, gputune_buffer from, int64_t bytes);
    gt_status (*fill)(gt_device *device, gputune_buffer to, uint32_t word, int64_t bytes);

    /* Returns when the work on the device's own stream has ended. */
    gt_status (*wait)(gt_device *device);

    /* Measures `samples` times how long `repetitions` of the work take, back to back. */
    gt_status (*time)(gt_device *device, gt_enqueue enqueue, void *closure, int repetitions,
                      double *seconds, int samples);
};

extern const gt_backend gt_cuda, gt_opencl;

/* The calling thread's. Fails if it has none. */
gt_status gt_cuda_current_context(void **context);

#endif
