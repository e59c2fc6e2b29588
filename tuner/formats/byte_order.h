/* Between a file's byte order and the host's. */
#ifndef GT_BYTE_ORDER_H
#define GT_BYTE_ORDER_H

#include <stdint.h>

enum { GT_HOST_IS_LITTLE_ENDIAN = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ };

typedef enum { GT_LITTLE_ENDIAN, GT_BIG_ENDIAN } gt_byte_order;

/* An unsigned number of up to four bytes. */
static inline uint32_t gt_unpack(const uint8_t *bytes, int size, gt_byte_order order) {
    uint32_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | bytes[order == GT_BIG_ENDIAN ? i : size - 1 - i];
    return value;
}

/* Converts `count` elements of `size` bytes from `order` into the host's, or back. */
static inline void gt_reorder_bytes(void *data, int64_t count, int size, gt_byte_order order) {
    if ((order == GT_LITTLE_ENDIAN) == GT_HOST_IS_LITTLE_ENDIAN)
        return;
    for (uint8_t *element = data; count > 0; count--, element += size)
        for (int low = 0, high = size - 1; low < high; low++, high--) {
            uint8_t byte = element[low];
            element[low] = element[high];
            element[high] = byte;
        }
}

#endif
