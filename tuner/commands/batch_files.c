#include "batch_files.h"

#include "array_file.h"
#include "file_message.h"
#include "file_names.h"
#include "output_file.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_folder(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

bool gt_is_batch(const gt_arguments *arguments, int input_count) {
    const char *output = gt_flag_value(arguments, "output");
    if (gt_path_ends_with(output, "/"))
        return true;
    if (input_count == 1 && !is_folder(arguments->files[0]))
        return is_folder(output) && !gt_has_format_ending(output);
    return is_folder(output) || !(gt_has_format_ending(output) || gt_output_is_stream(output));
}

gt_status gt_check_single_input(const gt_arguments *arguments, int input_count) {
    const char *output = gt_flag_value(arguments, "output");
    if (input_count > 1)
        return gt_fail(GT_INVALID, "%d inputs were given, so -o must name a folder, not %s",
                       input_count, output);
    if (is_folder(arguments->files[0]))
        return gt_fail(GT_INVALID, "%s is a folder, so -o must name a folder, not %s",
                       arguments->files[0], output);
    return GT_OK;
}

/* NULL without memory. */
static char *join(const char *folder, const char *name, int name_length, const char *format) {
    char *path;
    return asprintf(&path, "%s%s%.*s%s%s", folder, gt_path_ends_with(folder, "/") ? "" : "/",
                    name_length, name, format ? "." : "", format ? format : "") < 0
               ? NULL
               : path;
}

typedef struct {
    gt_batch_files *files;
    const gt_shared *shared;
    const char *folder, *format; /* of the outputs */
} listing;

static gt_status add_input(const listing *list, const char *input) {
    gt_batch_files *files = list->files;
    if (files->count == files->capacity) {
        int capacity = 2 * files->capacity + 16;
        gt_file_pair *pairs = reallocarray(files->pairs, capacity, sizeof *pairs);
        if (!pairs)
            return gt_out_of_memory();
        files->pairs = pairs;
        files->capacity = capacity;
    }
    const char *name = input + gt_folder_length(input), *dot = strrchr(name, '.');
    int length = list->format && dot && dot > name ? (int)(dot - name) : (int)strlen(name);
    gt_file_pair *pair = &files->pairs[files->count++];
    *pair = (gt_file_pair){strdup(input), join(list->folder, name, length, list->format)};
    return pair->input && pair->output ? GT_OK : gt_out_of_memory();
}

static bool is_shared(const gt_shared *shared, const char *path) {
    for (int i = 0; i < shared->file_count; i++)
        if (gt_is_same_file(path, shared->files[i].path))
            return true;
    return false;
}

/* A broken link is an input, so that it is reported. */
static gt_status add_entry(const listing *list, const char *folder, const char *name) {
    struct stat about;
    char *path = join(folder, name, (int)strlen(name), NULL);
    gt_status status = path ? GT_OK : gt_out_of_memory();
    if (path && !is_shared(list->shared, path)) {
        if (gt_has_format_ending(name) && (stat(path, &about) != 0 || S_ISREG(about.st_mode)))
            status = add_input(list, path);
        else if (!gt_is_same_file(path, list->folder))
            list->files->skipped++;
    }
    free(path);
    return status;
}

/* Such as the ._photo.jpg that macOS leaves beside photo.jpg. */
static int is_not_hidden(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static gt_status add_folder(const listing *list, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_not_hidden, versionsort);
    if (count < 0)
        return gt_name_file(gt_fail(GT_INVALID, "cannot be read: %s", strerror(errno)), folder);
    gt_status status = GT_OK;
    for (int i = 0; i < count; i++) {
        if (status == GT_OK)
            status = add_entry(list, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return status;
}

/* A file that is read or written, under a key that all its names share. */
typedef struct {
    char *key;
    const char *path;
    int pair; /* -1 for a shared file */
    bool is_output;
} use;

/* A name that is still free has no inode. Letter case does not tell two such names apart, since
 * it does not on a camera's card. */
static char *key_of(const char *path) {
    char end[GT_PATH_SIZE], folder[GT_PATH_SIZE + 1], *key;
    struct stat about;
    const char *name = "";
    if (stat(path, &about) != 0) {
        const char *target = gt_follow_links(path, end) ? end : path;
        snprintf(folder, sizeof folder, "%.*s.", gt_folder_length(target), target);
        if (stat(folder, &about) != 0)
            return strdup(target);
        name = target + gt_folder_length(target);
    }
    return asprintf(&key, "%ju:%ju:%s", (uintmax_t)about.st_dev, (uintmax_t)about.st_ino, name) < 0
               ? NULL
               : key;
}

/* Among the uses of one file, outputs come first. */
static int compare_uses(const void *left, const void *right) {
    const use *a = left, *b = right;
    int order = strcasecmp(a->key, b->key);
    return order                          ? order
           : a->is_output != b->is_output ? b->is_output - a->is_output
                                          : a->pair - b->pair;
}

static gt_status check_clash(const listing *list, const use *output, const use *other) {
    const gt_file_pair *pairs = list->files->pairs;
    const char *input = pairs[output->pair].input;
    if (other->is_output)
        return gt_fail(GT_INVALID, "%s and %s would both be written to %s; run them separately",
                       input, pairs[other->pair].input, output->path);
    if (other->pair != output->pair)
        return gt_fail(GT_INVALID,
                       "the result of %s would replace the input %s; name another folder", input,
                       other->path);
    if (!gt_has_flag(list->shared->arguments, "overwrite"))
        return gt_fail(
            GT_INVALID,
            "%s would be replaced by its result; name another folder, or add --overwrite", input);
    return GT_OK;
}

static gt_status check_uses(const listing *list, use *uses, int count) {
    for (int i = 0; i < count; i++)
        if (!(uses[i].key = key_of(uses[i].path)))
            return gt_out_of_memory();
    qsort(uses, count, sizeof *uses, compare_uses);
    for (int i = 1, first = 0; i < count; i++)
        if (strcasecmp(uses[i].key, uses[first].key) != 0)
            first = i;
        else if (uses[first].is_output)
            GT_TRY(check_clash(list, &uses[first], &uses[i]));
    return GT_OK;
}

static gt_status check_outputs(const listing *list) {
    const gt_batch_files *files = list->files;
    use *uses = calloc(2 * (size_t)files->count + GT_MOST_SHARED_FILES, sizeof *uses);
    if (!uses)
        return gt_out_of_memory();
    int count = 0;
    for (int i = 0; i < files->count; i++) {
        uses[count++] = (use){NULL, files->pairs[i].input, i, false};
        uses[count++] = (use){NULL, files->pairs[i].output, i, true};
    }
    for (int i = 0; i < list->shared->file_count; i++)
        uses[count++] = (use){NULL, list->shared->files[i].path, -1, false};
    gt_status status = check_uses(list, uses, count);
    for (int i = 0; i < count; i++)
        free(uses[i].key);
    free(uses);
    return status;
}

gt_status gt_batch_files_find(gt_batch_files *files, const gt_shared *shared, int input_count,
                              const char *format) {
    const gt_arguments *arguments = shared->arguments;
    listing list = {files, shared, gt_flag_value(arguments, "output"), format};
    *files = (gt_batch_files){0};
    for (int i = 0; i < input_count; i++) {
        const char *input = arguments->files[i];
        GT_TRY(is_folder(input) ? add_folder(&list, input) : add_input(&list, input));
    }
    if (files->count == 0)
        return gt_name_file(
            gt_fail(GT_INVALID, "holds no picture and no .npy file; subfolders are not searched"),
            arguments->files[0]);
    return check_outputs(&list);
}

void gt_batch_files_free(gt_batch_files *files) {
    for (int i = 0; i < files->count; i++) {
        free(files->pairs[i].input);
        free(files->pairs[i].output);
    }
    free(files->pairs);
}

gt_status gt_batch_files_make_folder(gt_batch_files *files, const gt_shared *shared) {
    const char *folder = gt_flag_value(shared->arguments, "output"),
               *first = files->pairs[0].output;
    char within[GT_PATH_SIZE + 1];
    snprintf(within, sizeof within, "%.*s.", gt_folder_length(first), first);
    if (!gt_make_parents(first) || access(within, W_OK | X_OK) != 0)
        return gt_name_file(gt_fail(GT_IO_FAILED, "cannot be written: %s", strerror(errno)),
                            folder);
    /* Only now does a path such as new/../photos lead anywhere. */
    return check_outputs(&(listing){files, shared, folder, NULL});
}
