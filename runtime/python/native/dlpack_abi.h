/* The parts of DLPack's binary interface, major version 1, that a consumer of arrays needs. */
#ifndef GT_DLPACK_ABI_H
#define GT_DLPACK_ABI_H

#include <stdint.h>

enum { DL_MAJOR_VERSION = 1, DL_READ_ONLY = 1 };
enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_CUDA_MANAGED = 13 };
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_OPAQUE = 3, DL_COMPLEX = 5 };

/* A capsule named "dltensor" starts with this. */
typedef struct {
    void *data;
    int32_t device_type, device_index;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    const int64_t *shape;
    const int64_t *strides; /* in elements; NULL means dense */
    uint64_t byte_offset;
} dl_tensor;

/* In a capsule named "dltensor_versioned". */
typedef struct {
    uint32_t major, minor;
    void *owner;
    void (*release)(void *self);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned_tensor;

/* The C exchange table: an array type's `__dlpack_c_exchange_api__`, in a capsule named
 * "dlpack_exchange_api". Its functions return 0, or raise a Python exception. */
typedef struct dl_exchange {
    uint32_t major, minor;
    const struct dl_exchange *older;
    void (*allocate)(void);
    void (*export_owned)(void);
    void (*import_owned)(void);
    int (*borrow)(void *array, dl_tensor *tensor); /* may be NULL */
    int (*current_stream)(int32_t device_type, int32_t device_index, void **stream);
} dl_exchange;

#endif
