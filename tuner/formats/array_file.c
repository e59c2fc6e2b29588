#include "array_file.h"

#include "file_message.h"
#include "npy.h"
#include "output_file.h"

#include <string.h>
#include <strings.h>

static gt_status read_by_content(gt_input *input, gt_array *array) {
    GT_TRY(gt_input_fill(input, 6));
    if (input->content.size < 6 || memcmp(input->content.bytes, GT_NPY_MAGIC, 6) != 0)
        return gt_fail(GT_INVALID, "is not a .npy file");
    return gt_npy_read(input, array);
}

gt_status gt_array_read(const char *path, gt_array *array) {
    *array = (gt_array){0};
    gt_input input;
    gt_status status = gt_input_open(&input, path);
    if (status == GT_OK)
        status = read_by_content(&input, array);
    gt_input_close(&input);
    if (status != GT_OK)
        gt_array_free(array);
    return gt_name_file(status, path);
}

bool gt_is_picture_path(const char *path) {
    (void)path;
    return false;
}

gt_status gt_array_check_output(const char *path) {
    const char *ending = strrchr(path, '.');
    if (!(ending && strcasecmp(ending, ".npy") == 0) && !gt_output_is_stream(path))
        return gt_name_file(gt_fail(GT_INVALID, "the name must end in .npy"), path);
    return gt_output_check(path);
}

gt_status gt_array_check_fit(const char *path, const gt_array *array, int depth) {
    (void)array;
    (void)depth;
    return gt_array_check_output(path);
}

gt_status gt_array_write(const char *path, const gt_array *array, int depth) {
    GT_TRY(gt_array_check_fit(path, array, depth));
    return gt_npy_write(path, array);
}
