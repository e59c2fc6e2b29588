/* Arrays from .npy files, PGM and PPM pictures, and tables of numbers such as filters. */
#include "fuzz.h"

#include "array_file.h"
#include "npy.h"
#include "table.h"

#include <math.h>
#include <string.h>

/* Whatever was read must come back from a .npy file, and be convertible. Frees it. */
static void use(gt_array *array) {
    gt_array again;
    REQUIRE(gt_array_write("again.npy", array, 0) == GT_OK);
    REQUIRE(gt_array_read("again.npy", &again) == GT_OK);
    REQUIRE(again.element == array->element && again.rank == array->rank);
    REQUIRE(!memcmp(again.shape, array->shape, array->rank * sizeof array->shape[0]));
    REQUIRE(!memcmp(again.data, array->data, gt_array_bytes(array)));
    fuzz_accepted(gt_array_convert(array, GT_F32, "input"));
    fuzz_accepted(gt_array_convert(&again, GT_I32, "input"));
    gt_array_free(array);
    gt_array_free(&again);
}

/* Other starts would lead into the picture libraries, which have fuzzers of their own. */
static bool read_if_it_starts(const gt_buffer *input, const char *start) {
    gt_array array;
    if (strncmp((const char *)input->bytes, start, strlen(start)) != 0 ||
        !fuzz_accepted(gt_array_read(fuzz_file(input), &array)))
        return false;
    REQUIRE(gt_array_count(&array) <= (int64_t)input->size);
    use(&array);
    return true;
}

bool fuzz_npy(const gt_buffer *input) {
    return read_if_it_starts(input, GT_NPY_MAGIC);
}

bool fuzz_pnm(const gt_buffer *input) {
    return read_if_it_starts(input, "P");
}

bool fuzz_table(const gt_buffer *input) {
    gt_array array;
    if (!fuzz_accepted(gt_table_decode(input, &array)))
        return false;
    REQUIRE(array.rank == 2 && gt_array_count(&array) > 0);
    for (int64_t i = 0; i < gt_array_count(&array); i++)
        REQUIRE(isfinite(gt_array_get(&array, i)));
    use(&array);
    return true;
}
