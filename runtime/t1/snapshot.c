/* Adds to a T1 file what it takes from other files: the kernel with its headers, and a digest of
 * the data. */
#include "members.h"

#include "file_names.h"
#include "includes.h"
#include "json_checks.h"
#include "os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    gt_member_at specification;
    cJSON *resolved, *options;
    const char *folder;
    gt_include_options includes;
    bool awaits_folder; /* the word before was -I */
    gt_arena arena;
} resolving;

static const char *in_folder(resolving *job, const char *folder, const char *name) {
    return *name == '/' ? name : gt_arena_print(&job->arena, "%s/%s", folder, name);
}

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

/* The device decides the architecture, and NVRTC always optimizes. */
static bool is_ours_to_choose(const char *option) {
    return starts_with(option, "-arch=") || starts_with(option, "--gpu-architecture=") ||
           (strlen(option) == 3 && starts_with(option, "-O"));
}

static gt_status take_option(resolving *job, const gt_member_at *at, const char *word) {
    const char *folder = job->awaits_folder                     ? word
                         : starts_with(word, "-I")              ? word + 2
                         : starts_with(word, "--include-path=") ? strchr(word, '=') + 1
                                                                : NULL;
    gt_include_options *includes = &job->includes;
    job->awaits_folder = folder && !*folder;
    if (starts_with(word, "-include") || starts_with(word, "--pre-include"))
        return gt_fail_at(at, " is '%.60s'; write an #include in the kernel instead", word);
    if (job->awaits_folder || (includes->is_cuda && is_ours_to_choose(word)))
        return GT_OK;
    if (!folder)
        return cJSON_AddItemToArray(job->options, cJSON_CreateString(word)) ? GT_OK
                                                                            : gt_out_of_memory();
    if (includes->folder_count == GT_MOST_INCLUDE_FOLDERS)
        return gt_fail_at(at, " is one folder more than the limit of %d",
                          GT_MOST_INCLUDE_FOLDERS - 1);
    folder = includes->folders[includes->folder_count++] = in_folder(job, job->folder, folder);
    return folder ? GT_OK : gt_out_of_memory();
}

/* An item may hold several options, or none. */
static gt_status resolve_options(resolving *job) {
    gt_member_at list = gt_child(&job->specification, "CompilerOptions");
    int count;
    GT_TRY(gt_need_list(&list, 64, &count));
    job->includes.folders[job->includes.folder_count++] = job->folder;
    for (int i = 0; i < count; i++) {
        gt_member_at item = gt_item(&list, i);
        if (!cJSON_IsString(item.json))
            return gt_fail_at(&item, " must be a string");
        char *rest = gt_arena_print(&job->arena, "%s", item.json->valuestring);
        if (!rest)
            return gt_out_of_memory();
        for (char *word; (word = strsep(&rest, " \t\r\n"));)
            if (*word)
                GT_TRY(take_option(job, &item, word));
    }
    return GT_OK;
}

/* KTT looks beside the T1 file. Kernel Tuner also looks above it, and in the working folder. */
static const char *find_kernel_file(resolving *job, const char *name) {
    const char *above = gt_arena_print(&job->arena, "%s/..", job->folder);
    const char *const folders[] = {job->folder, above ? above : ".", "."};
    for (int i = 0; i < GT_COUNT(folders); i++) {
        const char *path = in_folder(job, folders[i], name);
        if (path && access(path, F_OK) == 0)
            return path;
    }
    return in_folder(job, job->folder, name);
}

static gt_status add_source(resolving *job, const char *text, const char *path) {
    char *joined;
    GT_TRY(gt_join_includes(text, path, &job->includes, &joined));
    bool added =
        cJSON_AddStringToObject(job->resolved, "Source", joined) &&
        cJSON_AddStringToObject(job->resolved, "SourceName", path + gt_folder_length(path));
    free(joined);
    return added ? GT_OK : gt_out_of_memory();
}

static gt_status resolve_source(resolving *job) {
    const char *given = "";
    GT_TRY(gt_read_text_member(&job->specification, "KernelSource", &given));
    const char *name = !*given ? NULL : job->includes.is_cuda ? "kernel.cu" : "kernel.cl";
    GT_TRY(gt_read_text_member(&job->specification, "KernelFile", &name));
    const char *path = *given ? in_folder(job, job->folder, name) : find_kernel_file(job, name);
    if (!path)
        return gt_out_of_memory();
    char *text = NULL;
    gt_status status = *given ? GT_OK : gt_read_source_file(path, &text);
    if (status == GT_OK)
        status = add_source(job, text ? text : given, path);
    free(text);
    if (status == GT_INVALID)
        return gt_fail_at(&job->specification, ".KernelFile: cannot read %s: %s", path,
                          gt_message());
    return status;
}

/* A file that is not there is no mistake yet, since only tuning needs the data. */
static void digest_data(resolving *job, cJSON *argument, uint64_t *digest) {
    gt_member_at at = {.json = argument};
    const char *fill = cJSON_GetStringValue(gt_child(&at, "FillType").json);
    const char *name = cJSON_GetStringValue(gt_child(&at, "DataSource").json);
    const char *path =
        fill && name && !strcmp(fill, "BinaryRaw") ? in_folder(job, job->folder, name) : NULL;
    struct stat about;
    FILE *file =
        path && stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return;
    char bytes[16384];
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, file)) > 0;) {
        *digest = gt_hash(*digest, bytes, count);
        if (count < sizeof bytes)
            break;
    }
    fclose(file);
    cJSON_AddItemToArray(job->includes.paths, cJSON_CreateString(path));
    cJSON_AddNumberToObject(argument, GT_DATA_BYTES, (double)about.st_size);
}

static gt_status resolve_data(resolving *job) {
    static const char *const lists[] = {"Arguments", "ReferenceArguments"};
    uint64_t digest = 0;
    for (int i = 0; i < GT_COUNT(lists); i++) {
        gt_member_at list = gt_child(&job->specification, lists[i]);
        int count;
        GT_TRY(gt_need_list(&list, GT_MAX_ARGUMENTS - 1, &count));
        cJSON *argument;
        cJSON_ArrayForEach(argument, list.json) digest_data(job, argument, &digest);
    }
    char text[17];
    snprintf(text, sizeof text, "%016" PRIx64, digest);
    return cJSON_AddStringToObject(job->resolved, "DataDigest", text) ? GT_OK : gt_out_of_memory();
}

static gt_status resolve(resolving *job, cJSON *document, const char *file) {
    gt_member_at top = {.json = document};
    const char *language = NULL;
    job->specification = gt_child(&top, "KernelSpecification");
    GT_TRY(gt_need_object(&job->specification));
    GT_TRY(gt_read_text_member(&job->specification, "Language", &language));
    job->includes.is_cuda = !strcmp(language, "CUDA");
    job->resolved = cJSON_AddObjectToObject(document, GT_RESOLVED);
    job->options = cJSON_AddArrayToObject(job->resolved, "Options");
    job->includes.paths = cJSON_AddArrayToObject(job->resolved, "Paths");
    if (!job->options || !job->includes.paths ||
        !cJSON_AddStringToObject(job->resolved, "File", file) ||
        !cJSON_AddStringToObject(job->resolved, "Folder", job->folder))
        return gt_out_of_memory();
    GT_TRY(resolve_options(job));
    GT_TRY(resolve_source(job));
    return resolve_data(job);
}

static gt_status parse(const char *text, cJSON **document) {
    const char *place = text;
    const char *fault = gt_json_check_text(text, &place);
    *document = fault ? NULL : cJSON_ParseWithOpts(text, &place, true);
    if (*document && !cJSON_IsObject(*document))
        return gt_fail(GT_INVALID, "it is JSON, but no T1 object");
    if (*document)
        return (fault = gt_json_check_names(*document)) ? gt_fail(GT_INVALID, "%s", fault) : GT_OK;
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return gt_fail(GT_INVALID, "line %d: %s", line, fault ? fault : "this is not valid JSON");
}

gt_status gt_kernel_snapshot(const char *text, const char *file, const char *folder,
                             char **snapshot) {
    char absolute[GT_PATH_SIZE];
    resolving job = {.folder = realpath(folder, absolute) ? absolute : folder};
    cJSON *document;
    gt_status status = parse(text, &document);
    bool is_snapshot = cJSON_GetObjectItemCaseSensitive(document, GT_RESOLVED);
    if (status == GT_OK && !is_snapshot)
        status = resolve(&job, document, file);
    char *printed = status == GT_OK && !is_snapshot ? cJSON_PrintUnformatted(document) : NULL;
    *snapshot =
        status == GT_OK && (is_snapshot || printed) ? strdup(printed ? printed : text) : NULL;
    cJSON_free(printed);
    cJSON_Delete(document);
    gt_arena_free(&job.arena);
    if (status != GT_OK)
        return gt_fail(status, "%s: %s", file, gt_message());
    return *snapshot ? GT_OK : gt_out_of_memory();
}
