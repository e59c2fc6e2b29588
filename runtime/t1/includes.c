#include "includes.h"

#include "file_names.h"
#include "os.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { DEEPEST = 32, MOST_INCLUDES = 4096 };

/* Kernels that were written for nvcc include these, and NVRTC lacks them. What they use of the
 * others is built in. */
static const char *const integer_headers = " stdint.h cstdint inttypes.h ";
static const char *const built_in_headers =
    " assert.h cassert cmath cstddef cstdio cstdlib cuda.h cuda_runtime.h "
    "device_launch_parameters.h math.h stddef.h stdio.h stdlib.h ";
static const char integer_types[] =
    "typedef signed char int8_t; typedef short int16_t; typedef int int32_t; "
    "typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t; "
    "typedef long long int64_t; typedef unsigned long long uint64_t;";

/* A file that is being copied, within its includer. */
typedef struct source {
    const char *path, *name;
    const struct source *includer;
    int depth;
} source;

typedef struct {
    const gt_include_options *options;
    FILE *out;
} joining;

static void drop_mark_and_returns(char *text) {
    const char *from = text + (strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    for (; *from; from++)
        if (*from != '\r' || from[1] != '\n')
            *text++ = (char)(*from == '\r' ? '\n' : *from);
    *text = '\0';
}

gt_status gt_read_source_file(const char *path, char **text) {
    struct stat about;
    if (stat(path, &about) != 0)
        return gt_fail(GT_INVALID, "%s", strerror(errno));
    if (!S_ISREG(about.st_mode))
        return gt_fail(GT_INVALID, "it is no regular file");
    if (about.st_size > GT_LARGEST_SOURCE)
        return gt_fail(GT_INVALID, "it is larger than the limit of 16 MiB");
    size_t size = 0;
    char *bytes = about.st_size ? gt_read_file(path, GT_LARGEST_SOURCE, &size) : calloc(1, 1);
    if (!bytes)
        return gt_fail(GT_INVALID, "%s", strerror(errno));
    bool is_text = !memchr(bytes, '\0', size);
    *text = is_text ? strndup(bytes, size) : NULL;
    free(bytes);
    if (!is_text)
        return gt_fail(GT_INVALID, "it is UTF-16 or no text at all; save it as UTF-8");
    if (!*text)
        return gt_out_of_memory();
    drop_mark_and_returns(*text);
    return GT_OK;
}

static void mark_line(FILE *out, int line, const char *name) {
    fprintf(out, "#line %d \"", line);
    for (; *name; name++)
        fputc(*name == '"' || *name == '\\' || (unsigned char)*name < ' ' ? '_' : *name, out);
    fputs("\"\n", out);
}

/* What follows the directive's word on this line, or NULL. */
static const char *after_directive(const char *line, const char *word) {
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (strncmp(line, word, strlen(word)) != 0)
        return NULL;
    line += strlen(word);
    return line + strspn(line, " \t");
}

static bool says_once(const char *line) {
    const char *rest = after_directive(line, "pragma");
    return rest && !strncmp(rest, "once", 4);
}

/* Whether a block comment is open at the end of the line. */
static bool ends_in_comment(const char *line, bool in_comment) {
    for (bool in_string = false; *line && *line != '\n'; line++) {
        if (!in_comment && !in_string && !strncmp(line, "//", 2))
            break;
        if (!in_string && !strncmp(line, in_comment ? "*/" : "/*", 2)) {
            in_comment = !in_comment;
            line++;
        } else if (!in_comment && *line == '"') {
            in_string = !in_string;
        }
    }
    return in_comment;
}

static bool is_listed(const char *list, const char *name) {
    char word[64];
    snprintf(word, sizeof word, " %s ", name);
    return strstr(list, word) != NULL;
}

static bool find_header(const joining *job, const source *from, const char *name,
                        char path[static GT_PATH_SIZE]) {
    struct stat about;
    snprintf(path, GT_PATH_SIZE, "%.*s%s", *name == '/' ? 0 : gt_folder_length(from->path),
             from->path, name);
    for (int i = 0; stat(path, &about) != 0 || !S_ISREG(about.st_mode); i++) {
        if (i == job->options->folder_count)
            return false;
        snprintf(path, GT_PATH_SIZE, "%s/%s", job->options->folders[i], name);
    }
    return true;
}

// NOLINTBEGIN(misc-no-recursion): headers nest no deeper than DEEPEST
static gt_status copy_source(const joining *job, const source *file, const char *text);

static gt_status copy_header(const joining *job, const source *header) {
    /* A header that comes to include itself has a guard, which would leave nothing of it. */
    for (const source *outer = header->includer; outer; outer = outer->includer)
        if (gt_is_same_file(outer->path, header->path))
            return GT_OK;
    if (header->depth > DEEPEST || ftell(job->out) > GT_LARGEST_SOURCE)
        return gt_fail(GT_INVALID, "its headers pass the limit of %d levels or 16 MiB", DEEPEST);
    char *text;
    gt_status status = gt_read_source_file(header->path, &text);
    if (status != GT_OK)
        return gt_fail(status, "the header %s: %s", header->path, gt_message());
    status = copy_source(job, header, text);
    free(text);
    return status;
}

/* Writes what stands for an #include. `*end` is then past its name, and else NULL. */
static gt_status replace_include(const joining *job, const source *file, const char *line,
                                 const char **end) {
    const char *start = after_directive(line, "include");
    *end = NULL;
    if (!start || (*start != '"' && *start != '<'))
        return GT_OK;
    int length = (int)strcspn(start + 1, "\">\n");
    char name[256];
    char path[GT_PATH_SIZE];
    if (snprintf(name, sizeof name, "%.*s", length, start + 1) >= (int)sizeof name ||
        !start[1 + length] || start[1 + length] == '\n')
        return GT_OK;
    if (find_header(job, file, name, path))
        GT_TRY(copy_header(job, &(source){path, name, file, file->depth + 1}));
    else if (job->options->is_cuda && is_listed(integer_headers, name))
        fprintf(job->out, "%s\n", integer_types);
    else if (!job->options->is_cuda || !is_listed(built_in_headers, name))
        return GT_OK;
    *end = start + length + 2;
    return GT_OK;
}

static gt_status copy_source(const joining *job, const source *file, const char *text) {
    bool in_comment = false;
    bool is_guarded = false;
    if (cJSON_GetArraySize(job->options->paths) == MOST_INCLUDES)
        return gt_fail(GT_INVALID, "it has more #includes than the limit of %d", MOST_INCLUDES);
    if (!cJSON_AddItemToArray(job->options->paths, cJSON_CreateString(file->path)))
        return gt_out_of_memory();
    mark_line(job->out, 1, file->name);
    const char *line = text;
    for (int number = 1; *line; number++) {
        const char *end = line + strcspn(line, "\n");
        const char *rest = NULL;
        if (!in_comment)
            GT_TRY(replace_include(job, file, line, &rest));
        if (!in_comment && !is_guarded && says_once(line)) {
            uint64_t hash = gt_hash_text(0, text);
            fprintf(job->out, "#ifndef ONCE_%" PRIX64 "\n#define ONCE_%" PRIX64 "\n", hash, hash);
            is_guarded = true;
            rest = after_directive(line, "pragma") + strlen("once");
        }
        if (rest)
            mark_line(job->out, number, file->name);
        else
            rest = line;
        fprintf(job->out, "%.*s\n", (int)(end - rest), rest);
        in_comment = ends_in_comment(line, in_comment);
        /* The marks in a branch that is not taken are skipped with it, but its lines count. */
        if (!in_comment && end > line && end[-1] != '\\' &&
            (after_directive(line, "endif") || after_directive(line, "el")))
            mark_line(job->out, number + 1, file->name);
        line = end + (*end != '\0');
    }
    if (is_guarded)
        fputs("#endif\n", job->out);
    return GT_OK;
}
// NOLINTEND(misc-no-recursion)

gt_status gt_join_includes(const char *text, const char *path, const gt_include_options *options,
                           char **joined) {
    size_t size;
    *joined = NULL;
    joining job = {options, open_memstream(joined, &size)};
    if (!job.out)
        return gt_out_of_memory();
    gt_status status =
        copy_source(&job, &(source){.path = path, .name = path + gt_folder_length(path)}, text);
    bool failed = ferror(job.out);
    if ((fclose(job.out) != 0 || failed) && status == GT_OK)
        status = gt_out_of_memory();
    if (status != GT_OK)
        free(*joined);
    return status;
}
