/* NVRTC's interface over the host's C++ compiler. */
#include "machine/ptx.h"
#include "rewrite.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma GCC visibility push(default)
int nvrtcVersion(int *major, int *minor);
int nvrtcGetNumSupportedArchs(int *count);
int nvrtcGetSupportedArchs(int *archs);
int nvrtcCreateProgram(void **handle, const char *source, const char *name, int header_count,
                       const char *const *headers, const char *const *header_names);
int nvrtcDestroyProgram(void **handle);
int nvrtcAddNameExpression(void *handle, const char *name);
int nvrtcGetLoweredName(void *handle, const char *name, const char **lowered);
int nvrtcCompileProgram(void *handle, int option_count, const char *const *options);
int nvrtcGetProgramLogSize(void *handle, size_t *size);
int nvrtcGetProgramLog(void *handle, char *log);
int nvrtcGetCUBINSize(void *handle, size_t *size);
int nvrtcGetCUBIN(void *handle, char *cubin);
int nvrtcGetPTXSize(void *handle, size_t *size);
int nvrtcGetPTX(void *handle, char *ptx);
#pragma GCC visibility pop

enum { INVALID_INPUT = 3, INVALID_PROGRAM = 4, INVALID_OPTION = 5, COMPILATION = 6, INTERNAL = 11 };
enum { MOST_ARCHS = 64 };

#define REQUIRE(condition, error)                                                                  \
    do {                                                                                           \
        int injected = injected_error(__func__);                                                   \
        if (injected || !(condition))                                                              \
            return injected ? injected : (error);                                                  \
    } while (0)

typedef struct {
    char *source, *log, *object;
    fake_cubin header;
} program;

enum { SOURCE, EXPANDED, REWRITTEN, OBJECT, LOG, FILE_COUNT };

typedef struct {
    char folder[PATH_MAX];
    char paths[FILE_COUNT][PATH_MAX];
} scratch;

int nvrtcVersion(int *major, int *minor) {
    REQUIRE(major && minor, INVALID_INPUT);
    char *end;
    *major = (int)strtol(text_setting("FAKE_NVRTC_VERSION", DEFAULT_VERSION), &end, 10);
    *minor = *end ? (int)strtol(end + 1, NULL, 10) : 0;
    return 0;
}

static int list_archs(int *archs) {
    const char *at = text_setting("FAKE_NVRTC_ARCHS", DEFAULT_ARCHS);
    int count = 0;
    for (char *end; *at && count < MOST_ARCHS; at = end + (*end != '\0'))
        archs[count++] = (int)strtol(at, &end, 10);
    return count;
}

int nvrtcGetNumSupportedArchs(int *count) {
    REQUIRE(count, INVALID_INPUT);
    int archs[MOST_ARCHS];
    *count = list_archs(archs);
    return 0;
}

int nvrtcGetSupportedArchs(int *archs) {
    REQUIRE(archs, INVALID_INPUT);
    list_archs(archs);
    return 0;
}

int nvrtcCreateProgram(void **handle, const char *source, const char *name, int header_count,
                       const char *const *headers, const char *const *header_names) {
    (void)name, (void)headers, (void)header_names;
    REQUIRE(handle && source && header_count == 0, INVALID_INPUT);
    program *made = checked(calloc(1, sizeof *made));
    made->source = checked(strdup(source));
    *handle = made;
    return 0;
}

static void forget_results(program *unit) {
    free(unit->log);
    free(unit->object);
    *unit = (program){.source = unit->source};
}

int nvrtcDestroyProgram(void **handle) {
    REQUIRE(handle && *handle, INVALID_PROGRAM);
    program *unit = *handle;
    forget_results(unit);
    free(unit->source);
    free(unit);
    *handle = NULL;
    return 0;
}

int nvrtcAddNameExpression(void *handle, const char *name) {
    REQUIRE(handle && name, INVALID_INPUT);
    return 0;
}

/* Kernels are found by their plain names, whatever their linkage. */
int nvrtcGetLoweredName(void *handle, const char *name, const char **lowered) {
    REQUIRE(handle && name && lowered, INVALID_INPUT);
    *lowered = name;
    return 0;
}

static bool read_option(const char *option, fake_cubin *header) {
    bool is_ptx = strstr(option, "-arch=compute_") == option;
    const char *prefix = is_ptx ? "-arch=compute_" : "-arch=sm_";
    if (strncmp(option, prefix, strlen(prefix)) != 0)
        return strstr(option, "-std=c++") == option || strstr(option, "-I") == option ||
               strstr(option, "-use_fast_math");
    char *suffix;
    int archs[MOST_ARCHS];
    header->arch = (int)strtol(option + strlen(prefix), &suffix, 10);
    header->is_specific = header->arch >= SM_90 && strcmp(suffix, "a") == 0;
    int major, minor;
    if (is_ptx && nvrtcVersion(&major, &minor) == 0)
        header->ptx_version = 1000 * major + 10 * minor;
    for (int i = list_archs(archs) - 1; i >= 0; i--)
        if (archs[i] == header->arch)
            return !*suffix || header->is_specific;
    return false;
}

static char *read_file(const char *path, unsigned long *size) {
    FILE *file = checked(fopen(path, "rbe"));
    fseek(file, 0, SEEK_END);
    size_t length = (size_t)ftell(file);
    fseek(file, 0, SEEK_SET);
    char *bytes = checked(calloc(length + 1, 1));
    length = fread(bytes, 1, length, file);
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}

static bool run(const char *const *words, const scratch *files) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, files->paths[LOG], O_WRONLY, 0);
    pid_t child;
    int status = -1;
    if (posix_spawn(&child, words[0], &actions, NULL, (char *const *)words, environ) == 0)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

static bool expand(const program *unit, const scratch *files) {
    FILE *file = checked(fopen(files->paths[SOURCE], "we"));
    int major = 0, minor = 0;
    nvrtcVersion(&major, &minor);
    fprintf(file, "#define __CUDACC_VER_MAJOR__ %d\n#define __CUDACC_VER_MINOR__ %d\n", major,
            minor);
    fprintf(file, "#define __CUDACC__ 1\n#define __CUDACC_RTC__ 1\n#define __CUDA_ARCH__ %d0\n",
            unit->header.arch);
    fprintf(file, "#include \"%s\"\n#line 1 \"kernel.cu\"\n%s\n", DEVICE_HEADER, unit->source);
    fclose(file);
    return run((const char *[]){HOST_COMPILER, "-E", "-std=c++17", "-undef", "-nostdinc", "-w",
                                files->paths[SOURCE], "-o", files->paths[EXPANDED], NULL},
               files);
}

static bool compile(const program *unit, const scratch *files) {
    const fake_cubin *header = &unit->header;
    char *expanded = read_file(files->paths[EXPANDED], NULL);
    FILE *file = checked(fopen(files->paths[REWRITTEN], "we"));
    rewrite_for_host(expanded, header->is_specific && header->arch == SM_90 ? SM_90A : header->arch,
                     file);
    fclose(file);
    free(expanded);
    /* clang-format off */
    return run((const char *[]){
        HOST_COMPILER, "-std=c++17", text_setting("FAKE_NVRTC_FLAG", "-Og"), "-w", "-pipe",
        "-Wno-narrowing", "-nostdinc", "-fno-exceptions", "-fno-strict-aliasing",
        "-ffp-contract=off", "-fno-math-errno", "-fsanitize=alignment,bounds",
        "-fsanitize-undefined-trap-on-error", "-fvisibility=hidden", "-fPIC", "-shared",
        "-nostdlib", files->paths[REWRITTEN], "-o", files->paths[OBJECT], "-lgcc", "-lm", NULL}, files);
    /* clang-format on */
}

static int build(program *unit) {
    static const char *const names[] = {"source.cpp", "expanded.ii", "host.cpp", "host.so", "log"};
    scratch files;
    snprintf(files.folder, PATH_MAX, "%s/fake-nvrtc-XXXXXX", text_setting("TMPDIR", P_tmpdir));
    if (!mkdtemp(files.folder))
        return INTERNAL;
    for (int i = 0; i < FILE_COUNT; i++)
        snprintf(files.paths[i], PATH_MAX, "%s/%s", files.folder, names[i]);
    fclose(checked(fopen(files.paths[LOG], "we")));
    if (expand(unit, &files) && compile(unit, &files))
        unit->object = read_file(files.paths[OBJECT], &unit->header.object_bytes);
    unit->log = read_file(files.paths[LOG], NULL);
    for (int i = 0; i < FILE_COUNT; i++)
        unlink(files.paths[i]);
    rmdir(files.folder);
    return unit->object ? 0 : COMPILATION;
}

int nvrtcCompileProgram(void *handle, int option_count, const char *const *options) {
    REQUIRE(handle, INVALID_PROGRAM);
    program *unit = handle;
    forget_results(unit);
    const char *builtins = getenv("FAKE_NVRTC_BUILTINS");
    REQUIRE(!builtins || dlopen(builtins, RTLD_LAZY), INTERNAL);
    unit->header.magic = FAKE_CUBIN_MAGIC;
    bool understood = true;
    for (int i = 0; i < option_count; i++)
        understood &= read_option(options[i], &unit->header);
    if (understood && unit->header.arch)
        return build(unit);
    unit->log = checked(strdup("nvrtc: error: an unknown option, or no supported -arch=sm_XX"));
    return INVALID_OPTION;
}

static const char *log_of(const program *unit) {
    return unit->log ? unit->log : "";
}

int nvrtcGetProgramLogSize(void *handle, size_t *size) {
    REQUIRE(handle && size, INVALID_INPUT);
    *size = strlen(log_of(handle)) + 1;
    return 0;
}

int nvrtcGetProgramLog(void *handle, char *log) {
    REQUIRE(handle && log, INVALID_INPUT);
    memcpy(log, log_of(handle), strlen(log_of(handle)) + 1);
    return 0;
}

static size_t output_bytes(const program *unit) {
    return unit->object ? sizeof unit->header + unit->header.object_bytes : 0;
}

int nvrtcGetCUBINSize(void *handle, size_t *size) {
    REQUIRE(handle && size, INVALID_INPUT);
    const program *unit = handle;
    *size = unit->header.ptx_version ? 0 : output_bytes(unit);
    return 0;
}

int nvrtcGetCUBIN(void *handle, char *cubin) {
    const program *unit = handle;
    REQUIRE(unit && unit->object && cubin, INVALID_INPUT);
    memcpy(cubin, &unit->header, sizeof unit->header);
    memcpy(cubin + sizeof unit->header, unit->object, unit->header.object_bytes);
    return 0;
}

/* Not text, but a cubin whose header says that it stands for PTX. */
int nvrtcGetPTXSize(void *handle, size_t *size) {
    REQUIRE(handle && size, INVALID_INPUT);
    *size = output_bytes(handle);
    return 0;
}

int nvrtcGetPTX(void *handle, char *ptx) {
    return nvrtcGetCUBIN(handle, ptx);
}
