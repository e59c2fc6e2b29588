#include "array_file.h"

#include "file_message.h"
#include "npy.h"
#include "output_file.h"
#include "picture.h"
#include "table.h"
#include "text_file.h"
#include "util.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SNIFFED_BYTES = 64, MAX_PICTURE_MIB = 8192, MAX_TABLE_MIB = 64, MAX_JPEG_SIDE = 65500 };

#define START(text) text, sizeof(text) - 1

static const struct {
    const char *start;
    size_t size;
    gt_picture_decoder *decode;
} readers[] = {
    {START("\x89PNG"), gt_png_decode}, {START("\xFF\xD8\xFF"), gt_jpeg_decode},
    {START("II*\0"), gt_tiff_decode},  {START("MM\0*"), gt_tiff_decode},
    {START("II+\0"), gt_tiff_decode},  {START("MM\0+"), gt_tiff_decode},
    {START("P2"), gt_pnm_decode},      {START("P3"), gt_pnm_decode},
    {START("P5"), gt_pnm_decode},      {START("P6"), gt_pnm_decode},
};

/* The starts of files that people are likely to try, and what to tell them. */
static const char *const refusals[][2] = {
    {"PK\3\4",
     "is a zip archive, such as .npz or .xlsx; save one array as .npy, or a sheet as CSV"},
    {"\x1F\x8B", "is compressed with gzip; unpack it first"},
    {"GIF8", "is a GIF picture; convert it to PNG"},
    {"P1\n", "is a PBM picture; convert it to PGM or PNG"},
    {"P4\n", "is a PBM picture; convert it to PGM or PNG"},
    {"version https://git-lfs", "is a Git LFS pointer; fetch the file itself"},
};

typedef struct {
    const char *name, *endings[2];
    gt_picture_encoder *encode;
    int most_depth, longest_side;
    bool holds_colour, holds_alpha;
} picture_writer;

static const picture_writer writers[] = {
    {"PNG", {".png"}, gt_png_encode, 16, GT_MAX_PICTURE_SIDE, true, true},
    {"JPEG", {".jpg", ".jpeg"}, gt_jpeg_encode, 8, MAX_JPEG_SIDE, true, false},
    {"TIFF", {".tif", ".tiff"}, gt_tiff_encode, 64, GT_MAX_PICTURE_SIDE, true, true},
    {"PGM", {".pgm"}, gt_pgm_encode, 16, GT_MAX_PICTURE_SIDE, false, false},
    {"PPM", {".ppm"}, gt_ppm_encode, 16, GT_MAX_PICTURE_SIDE, true, false},
};

static bool starts_with(const gt_buffer *file, const char *start, size_t size) {
    return file->size >= size && memcmp(file->bytes, start, size) == 0;
}

/* Samples of fewer than 8 bits are stretched to 8. */
static gt_status read_picture(gt_input *input, gt_picture_decoder *decode, gt_array *picture,
                              gt_metadata *metadata) {
    GT_TRY(gt_input_read_all(input, MAX_PICTURE_MIB, "a picture"));
    GT_TRY(decode(&input->content, picture, metadata));
    return picture->white && picture->white < UINT8_MAX ? gt_picture_quantize(picture, 8) : GT_OK;
}

static gt_status read_by_content(gt_input *input, gt_array *array, gt_metadata *metadata) {
    GT_TRY(gt_input_fill(input, SNIFFED_BYTES));
    const gt_buffer *file = &input->content;
    if (file->size == 0)
        return gt_fail(GT_INVALID, "is empty");
    if (starts_with(file, START(GT_NPY_MAGIC)))
        return gt_npy_read(input, array);
    for (int i = 0; i < GT_COUNT(readers); i++)
        if (starts_with(file, readers[i].start, readers[i].size))
            return read_picture(input, readers[i].decode, array, metadata);
    for (int i = 0; i < GT_COUNT(refusals); i++)
        if (starts_with(file, refusals[i][0], strlen(refusals[i][0])))
            return gt_fail(GT_INVALID, "%s", refusals[i][1]);
    if (!gt_looks_like_text(file))
        return gt_fail(GT_INVALID, "is not a .npy file, a PNG, JPEG, TIFF, PGM or PPM picture, or "
                                   "a table of numbers");
    GT_TRY(gt_input_read_all(input, MAX_TABLE_MIB, "a table of numbers"));
    GT_TRY(gt_table_decode(file, array));
    array->is_text = true;
    return GT_OK;
}

gt_status gt_array_read_with(const char *path, gt_array *array, gt_metadata *metadata) {
    *array = (gt_array){0};
    *metadata = (gt_metadata){0};
    gt_input input;
    gt_status status = gt_input_open(&input, path);
    if (status == GT_OK)
        status = read_by_content(&input, array, metadata);
    gt_input_close(&input);
    if (status != GT_OK) {
        gt_array_free(array);
        gt_metadata_free(metadata);
    }
    return gt_name_file(status, path);
}

gt_status gt_array_read(const char *path, gt_array *array) {
    gt_metadata metadata;
    gt_status status = gt_array_read_with(path, array, &metadata);
    gt_metadata_free(&metadata);
    return status;
}

static const picture_writer *find_writer(const char *path) {
    for (int i = 0; i < GT_COUNT(writers); i++)
        if (gt_path_ends_with(path, writers[i].endings[0]) ||
            gt_path_ends_with(path, writers[i].endings[1]))
            return &writers[i];
    return NULL;
}

int gt_picture_path_depth(const char *path) {
    const picture_writer *writer = find_writer(path);
    return writer ? writer->most_depth : 0;
}

bool gt_has_format_ending(const char *path) {
    return gt_path_ends_with(path, ".npy") || find_writer(path);
}

gt_status gt_array_check_output(const char *path) {
    if (gt_has_format_ending(path) || gt_output_is_stream(path))
        return gt_output_check(path);
    gt_set_message("the name must end in .npy, .png, .jpg, .jpeg, .tif, .tiff, .pgm or .ppm");
    return gt_name_file(GT_INVALID, path);
}

static gt_status check_picture_fits(const picture_writer *writer, const gt_array *array,
                                    int depth) {
    char text[192];
    if (!gt_has_picture_shape(array))
        return gt_fail(GT_INVALID,
                       "a picture is HxW, or HxWxC with 1 to 4 channels, not %s; use .npy",
                       gt_array_shape_text(array, text));
    if (gt_sample_kind(array->element) == 'c')
        return gt_fail(GT_INVALID, "a picture cannot hold complex numbers");
    GT_TRY(gt_picture_check_size(array->shape[0], array->shape[1]));
    if (gt_max(array->shape[0], array->shape[1]) > writer->longest_side)
        return gt_fail(GT_INVALID, "%s holds at most %d pixels a side; use PNG or TIFF",
                       writer->name, writer->longest_side);
    if (depth != 8 && depth != 16 && depth != 32 && depth != 64)
        return gt_fail(GT_INVALID, "a picture's depth is 8, 16, 32 or 64, not %d", depth);
    if (depth > writer->most_depth)
        return gt_fail(GT_INVALID, "%s cannot hold %d-bit samples; use %s, or a depth of %d",
                       writer->name, depth, depth == 16 ? "PNG or TIFF" : "TIFF",
                       writer->most_depth);
    if (gt_picture_has_alpha(array) && !writer->holds_alpha)
        return gt_fail(GT_INVALID, "%s cannot hold an alpha channel; use PNG or TIFF",
                       writer->name);
    if (gt_picture_channels(array) >= 3 && !writer->holds_colour)
        return gt_fail(GT_INVALID, "%s cannot hold colour; use PPM, PNG or TIFF", writer->name);
    return GT_OK;
}

gt_status gt_array_check_fit(const char *path, const gt_array *array, int depth) {
    GT_TRY(gt_array_check_output(path));
    const picture_writer *writer = find_writer(path);
    return writer ? gt_name_file(check_picture_fits(writer, array, depth), path) : GT_OK;
}

/* Encodes into a file in memory, since libtiff seeks and the output may be a pipe. */
static gt_status write_samples(const char *path, gt_picture_encoder *encode,
                               const gt_array *samples, const gt_metadata *metadata) {
    FILE *file = fdopen(memfd_create("picture", MFD_CLOEXEC), "w+");
    if (!file)
        return gt_out_of_memory();
    size_t size =
        encode(samples, metadata, file) && !fflush(file) ? lseek(fileno(file), 0, SEEK_END) : 0;
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_SHARED, fileno(file), 0) : MAP_FAILED;
    int error = errno;
    fclose(file);
    if (bytes == MAP_FAILED)
        return gt_name_file(gt_fail(GT_IO_FAILED, "cannot be written: %s", strerror(error)), path);
    gt_status status = gt_output_write(path, NULL, 0, bytes, size);
    munmap(bytes, size);
    return status;
}

gt_status gt_array_write_with(const char *path, gt_array *array, int depth, gt_metadata *metadata) {
    GT_TRY(gt_array_check_fit(path, array, depth));
    const picture_writer *writer = find_writer(path);
    if (!writer)
        return gt_npy_write(path, array);
    GT_TRY(gt_picture_quantize(array, depth));
    gt_metadata_fit(metadata, array);
    return write_samples(path, writer->encode, array, metadata);
}

gt_status gt_array_write(const char *path, gt_array *array, int depth) {
    return gt_array_write_with(path, array, depth, &(gt_metadata){0});
}
