#include "result_file.h"

#include "array_file.h"
#include "compute_type.h"
#include "picture.h"

#include <float.h>

gt_status gt_result_file_init(gt_result_file *file, const gt_arguments *arguments,
                              const gt_array *source) {
    const char *path = gt_flag_value(arguments, "output");
    int64_t depth = 0;
    GT_TRY(gt_flag_int(arguments, "depth", 8, 64, &depth));
    *file = (gt_result_file){.path = path,
                             .is_picture = gt_picture_path_depth(path) > 0,
                             .asked_depth = (int)depth,
                             .source = *source};
    file->source.data = NULL;
    if (depth && !file->is_picture)
        return gt_fail(GT_INVALID, "--depth is for pictures, and %s is none", path);
    gt_result_file_guess_white(file, source);
    return GT_OK;
}

void gt_result_file_guess_white(gt_result_file *file, const gt_array *result) {
    if (file->is_picture && !file->source.white)
        file->guessed_white = gt_picture_guess_white(result);
}

void gt_result_file_note_white(gt_result_file *file, const gt_array *picture) {
    file->notes_white = file->source.is_picture && file->source.white &&
                        gt_picture_guess_white(picture) != file->source.white;
}

/* The input's depth, as far as the format allows. */
static int depth_of(const gt_result_file *file) {
    const gt_array *source = &file->source;
    double white = source->white ? source->white : file->guessed_white;
    int depth = white > UINT8_MAX ? 16 : 8;
    if (white > UINT16_MAX || (source->is_picture && !source->white))
        depth = source->element == GT_ELEMENT_F64 ? 64 : 32;
    return file->asked_depth ? file->asked_depth
                             : (int)gt_min(depth, gt_picture_path_depth(file->path));
}

/* Floats can hold any range, so a guess never rescales them. */
double gt_result_file_white(const gt_result_file *file) {
    return file->source.white || depth_of(file) > 16 ? file->source.white : file->guessed_white;
}

gt_status gt_result_file_check(const gt_result_file *file, const gt_array *result) {
    return gt_array_check_fit(file->path, result, depth_of(file));
}

/* Whether f32 samples would lose the result, or the last digits of whole numbers. */
static bool outgrows_f32(const gt_result_file *file, const gt_array *result) {
    double largest = gt_largest_magnitude(result);
    double most = gt_sample_kind(file->source.element) == 'f' ? FLT_MAX : 1 / (FLT_EPSILON / 2);
    return largest > most || (largest > 0 && largest < FLT_MIN);
}

gt_status gt_result_file_write(const gt_result_file *file, gt_array *result) {
    int depth = depth_of(file);
    GT_TRY(gt_result_file_check(file, result));
    if (depth == 32 && !file->asked_depth && outgrows_f32(file, result))
        depth = 64;
    /* No file holds bf16, and a value past the range of f32 is refused. */
    if (depth == 32 || result->element == GT_ELEMENT_BF16)
        GT_TRY(gt_array_convert(result, GT_F32, "the result"));
    result->white = file->is_picture || file->notes_white ? gt_result_file_white(file) : 0;
    if (file->metadata && file->source.is_picture)
        return gt_array_write_with(file->path, result, depth, file->metadata);
    return gt_array_write(file->path, result, depth);
}
