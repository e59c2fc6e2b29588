/* cuTensorMapEncodeTiled, with the checks that its documentation lists. */
#include "driver.h"

#include <string.h>

enum { MAP_BYTES = 128, ALIGNMENT = 16, LONGEST_BOX = 256, LONGEST_STEP = 8, TFLOAT32_FTZ = 12 };

_Static_assert(sizeof(tensor_map) <= MAP_BYTES, "a map fits in the caller's bytes");

static const uint8_t element_bytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
static const uint8_t swizzle_bytes[] = {0, 32, 64, 128};

static int add_dimension(tensor_map *map, int64_t extent, int64_t stride, int box, int step) {
    REQUIRE(extent > 0 && extent <= INT64_C(1) << 32, INVALID_VALUE);
    REQUIRE(stride >= 0 && stride < INT64_C(1) << 40 && stride % ALIGNMENT == 0, INVALID_VALUE);
    REQUIRE(box > 0 && box <= LONGEST_BOX && step > 0 && step <= LONGEST_STEP, INVALID_VALUE);
    REQUIRE(step == 1, NOT_SUPPORTED);
    map->extent[map->rank] = extent;
    map->stride[map->rank] = stride;
    map->box[map->rank++] = (int16_t)box;
    return 0;
}

int cuTensorMapEncodeTiled(void *encoded, int type, unsigned rank, void *start,
                           const int64_t *extents, const int64_t *strides, const int *box,
                           const int *steps, int interleave, int swizzle, int promotion, int fill) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(device_arch() >= 90 && interleave == 0 && fill == 0, NOT_SUPPORTED);
    REQUIRE(encoded && (uintptr_t)encoded % TENSOR_MAP_ALIGNMENT == 0, INVALID_VALUE);
    REQUIRE(start && (uintptr_t)start % ALIGNMENT == 0, INVALID_VALUE);
    REQUIRE(rank >= 1 && rank <= MOST_RANK, INVALID_VALUE);
    REQUIRE(type >= 0 && type < COUNT(element_bytes), INVALID_VALUE);
    REQUIRE(swizzle >= 0 && swizzle < COUNT(swizzle_bytes), INVALID_VALUE);
    REQUIRE(promotion >= 0 && promotion <= CU_TENSOR_MAP_L2_PROMOTION_256B, INVALID_VALUE);
    tensor_map map = {.magic = TENSOR_MAP_MAGIC,
                      .element_bytes = element_bytes[type],
                      .swizzle_bytes = swizzle_bytes[swizzle],
                      .rounds_to_tf32 = type == CU_TENSOR_MAP_TFLOAT32 || type == TFLOAT32_FTZ,
                      .start = start};
    for (unsigned i = 0; i < rank; i++)
        TRY(add_dimension(&map, extents[i], i > 0 ? strides[i - 1] : 0, box[i], steps[i]));
    int line_bytes = box[0] * map.element_bytes;
    REQUIRE(line_bytes % ALIGNMENT == 0 && (!swizzle || line_bytes <= map.swizzle_bytes),
            INVALID_VALUE);
    memset(encoded, 0, MAP_BYTES);
    memcpy(encoded, &map, sizeof map);
    return 0;
}
