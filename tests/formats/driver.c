/* Reads one file and writes another, taking these steps in between:
 *
 *     f32, f64, i32     convert
 *     8, 16, 32, 64     write at this depth, not at the input's own
 *
 * The exit status is the gt_status. */
#include "array_file.h"
#include "util.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *path;
    gt_array array;
    gt_metadata metadata;
    int64_t depth;
} job;

static gt_status take_step(job *work, const char *step) {
    gt_array *array = &work->array;
    if (gt_parse_int(step, &work->depth))
        return GT_OK;
    for (int dtype = 0; dtype < GT_DTYPE_COUNT; dtype++)
        if (strncmp(step, gt_dtype_names[dtype], 3) == 0)
            return gt_array_convert(array, dtype, work->path);
    return gt_fail(GT_UNSUPPORTED, "unknown step '%s'", step);
}

static gt_status run(job *work, const char *output, char **steps) {
    GT_TRY(gt_array_check_output(output));
    GT_TRY(gt_array_read_with(work->path, &work->array, &work->metadata));
    work->depth = 8 * gt_sample_bytes(work->array.element);
    for (; *steps; steps++)
        GT_TRY(take_step(work, *steps));
    return gt_array_write_with(output, &work->array, (int)work->depth, &work->metadata);
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "usage: %s IN OUT [STEP...]\n", argv[0]);
        return GT_UNSUPPORTED;
    }
    setlocale(LC_ALL, "");
    job work = {.path = argv[1]};
    gt_status status = run(&work, argv[2], argv + 3);
    if (status != GT_OK)
        fprintf(stderr, "%s\n", gt_message());
    gt_array_free(&work.array);
    gt_metadata_free(&work.metadata);
    return (int)status;
}
