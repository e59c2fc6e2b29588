/* Modules, their functions, and launches. */
#include "driver.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NAME_SIZE = 128, PARAMETER_ALIGNMENT = 128, MOST_GRID_YZ = 65535, MOST_BLOCK_Z = 64 };

typedef struct {
    object base;
    void *library;
} module;

typedef struct {
    object base;
    const module *home;
    const fake_kernel *kernel;
    char name[NAME_SIZE];
    int most_threads, most_shared_bytes;
} function;

static void *open_object(const void *bytes, size_t size) {
    static long loads; /* the loader knows a library by its name, so none may come twice */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/fake-cubin-%ld-XXXXXX", text_setting("TMPDIR", P_tmpdir),
             loads++);
    int file = mkstemp(path);
    if (file < 0)
        return NULL;
    bool is_written = write(file, bytes, size) == (ssize_t)size;
    close(file);
    void *library = is_written ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    unlink(path);
    return library;
}

static void close_module(object *self) {
    for (object *one = objects[FUNCTION], *next; one; one = next) {
        next = one->next;
        if (&((function *)one)->home->base == self)
            destroy_object(one);
    }
    dlclose(((module *)self)->library);
}

int cuModuleLoadData(void **handle, const void *image) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(handle && image, INVALID_VALUE);
    fake_cubin header;
    memcpy(&header, image, sizeof header);
    REQUIRE(header.magic == FAKE_CUBIN_MAGIC, INVALID_IMAGE);
    int arch = device_arch();
    /* sm_101 is a Tegra's, whose cubins run nowhere else. */
    bool carries_over = header.ptx_version || (header.arch / 10 == arch / 10 && header.arch != 101);
    REQUIRE(header.arch == arch || (!header.is_specific && carries_over && header.arch < arch),
            NO_BINARY_FOR_GPU);
    REQUIRE(header.ptx_version <= number_setting("FAKE_CUDA_DRIVER_VERSION", 13000), INVALID_IMAGE);
    void *library = open_object((const char *)image + sizeof header, header.object_bytes);
    REQUIRE(library, INVALID_IMAGE);
    *(fake_machine *)checked(dlsym(library, "fake_link")) = the_machine;
    module *made = create_object(MODULE, sizeof *made, close_module);
    made->library = library;
    *handle = made;
    return 0;
}

int cuModuleUnload(void *handle) {
    ENTER(NEEDS_CONTEXT);
    return destroy_handle(MODULE, handle);
}

int cuModuleGetFunction(void **handle, void *module_handle, const char *name) {
    ENTER(NEEDS_CONTEXT);
    const module *home = find_object(MODULE, module_handle);
    REQUIRE(home, INVALID_HANDLE);
    REQUIRE(handle && name, INVALID_VALUE);
    char symbol[2 * NAME_SIZE];
    snprintf(symbol, sizeof symbol, "fake_kernel_%s", name);
    const fake_kernel *kernel = dlsym(home->library, symbol);
    REQUIRE(kernel, NOT_FOUND);
    for (object *one = objects[FUNCTION]; one; one = one->next)
        if (((function *)one)->kernel == kernel) {
            *handle = one;
            return 0;
        }
    function *made = create_object(FUNCTION, sizeof *made, NULL);
    made->home = home;
    made->kernel = kernel;
    snprintf(made->name, sizeof made->name, "%s", name);
    made->most_threads = (int)number_setting("FAKE_CUDA_KERNEL_THREADS", MOST_BLOCK_THREADS);
    if (kernel->bounds.threads > 0 && kernel->bounds.threads < made->most_threads)
        made->most_threads = kernel->bounds.threads;
    made->most_shared_bytes = DEFAULT_SHARED_BYTES;
    *handle = made;
    return 0;
}

size_t symbol_bytes(const void *start) {
    Dl_info found;
    ElfW(Sym) *symbol = NULL;
    bool is_symbol = dladdr1(start, &found, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
                     found.dli_saddr == start;
    return is_symbol ? symbol->st_size : 0;
}

int cuModuleGetGlobal_v2(void **start, size_t *bytes, void *module_handle, const char *name) {
    ENTER(NEEDS_CONTEXT);
    const module *home = find_object(MODULE, module_handle);
    REQUIRE(home, INVALID_HANDLE);
    REQUIRE(start && bytes && name, INVALID_VALUE);
    *start = dlsym(home->library, name);
    REQUIRE(*start, NOT_FOUND);
    *bytes = symbol_bytes(*start);
    return 0;
}

int cuFuncGetAttribute(int *value, int which, void *handle) {
    ENTER(NEEDS_CONTEXT);
    const function *entry = find_object(FUNCTION, handle);
    REQUIRE(entry, INVALID_HANDLE);
    bool is_threads = which == CU_FUNCTION_MAX_THREADS_PER_BLOCK;
    REQUIRE(value && (is_threads || which == CU_FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES),
            INVALID_VALUE);
    *value = is_threads ? entry->most_threads : entry->most_shared_bytes;
    return 0;
}

int cuFuncSetAttribute(void *handle, int which, int value) {
    ENTER(NEEDS_CONTEXT);
    function *entry = find_object(FUNCTION, handle);
    REQUIRE(entry, INVALID_HANDLE);
    REQUIRE(which == CU_FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 &&
                value <= device_shared_bytes(),
            INVALID_VALUE);
    entry->most_shared_bytes = value;
    return 0;
}

/* A fault is the next call's error, as it is on a GPU. */
static void run_launch(const work *item) {
    static _Alignas(PARAMETER_ALIGNMENT) char
        aligned[MOST_PARAMETER_BYTES + MOST_PARAMETERS * PARAMETER_ALIGNMENT];
    const function *entry = find_object(FUNCTION, item->launch.function);
    if (!entry) {
        break_process(LAUNCH_FAILED, "a graph launched a kernel whose module is unloaded");
        return;
    }
    void *arguments[MOST_PARAMETERS];
    const char *from = item->launch.parameters;
    char *to = aligned;
    for (int i = 0; i < entry->kernel->parameter_count; i++) {
        size_t bytes = entry->kernel->parameter_bytes[i];
        arguments[i] = memcpy(to, from, bytes);
        from += bytes;
        to += round_up(bytes, PARAMETER_ALIGNMENT);
    }
    kernel_launch launch = {entry->name,
                            entry->kernel,
                            item->launch.grid_size,
                            item->launch.block_size,
                            item->launch.shared_bytes,
                            item->launch.is_dependent,
                            arguments,
                            is_allocated};
    char cause[CAUSE_SIZE];
    launch_count++;
    int error = machine_run(&launch, cause, sizeof cause);
    if (!error && !allocations_are_intact()) {
        error = ILLEGAL_ADDRESS;
        snprintf(cause, sizeof cause, "a stray store beside an allocation (%s)", entry->name);
    }
    if (error)
        break_process(error, cause);
}

static int check_sizes(const function *entry, fake_index grid, fake_index block) {
    double threads = (double)block.x * block.y * block.z;
    int bound = entry->kernel->bounds.threads;
    REQUIRE(grid.x > 0 && grid.y > 0 && grid.z > 0 && threads > 0, INVALID_VALUE);
    REQUIRE(grid.x <= INT_MAX && grid.y <= MOST_GRID_YZ && grid.z <= MOST_GRID_YZ, INVALID_VALUE);
    REQUIRE(threads <= MOST_BLOCK_THREADS && block.z <= MOST_BLOCK_Z, INVALID_VALUE);
    REQUIRE(bound == 0 || threads <= bound, INVALID_VALUE);
    REQUIRE(threads <= entry->most_threads, OUT_OF_RESOURCES);
    fake_index cluster = entry->kernel->cluster;
    REQUIRE(cluster.y <= 1 && cluster.z <= 1, NOT_SUPPORTED);
    REQUIRE(cluster.x == 0 || (device_arch() >= 90 && cluster.x <= MOST_CLUSTER_BLOCKS &&
                               grid.x % cluster.x == 0),
            INVALID_CLUSTER_SIZE);
    return 0;
}

static fake_index as_index(const unsigned *sizes) {
    return (fake_index){sizes[0], sizes[1], sizes[2]};
}

static int launch_kernel(const gt_cuda_launch_config *config, void *handle, void **arguments,
                         void **extra) {
    const function *entry = find_object(FUNCTION, handle);
    REQUIRE(entry, INVALID_HANDLE);
    work item = {run_launch, .launch = {entry,
                                        as_index(config->grid),
                                        as_index(config->block),
                                        config->shared_bytes,
                                        false,
                                        {0}}};
    for (unsigned i = 0; i < config->attribute_count; i++) {
        REQUIRE(config->attributes[i].id == CU_LAUNCH_PROGRAMMATIC_STREAM_SERIALIZATION &&
                    device_arch() >= 90,
                NOT_SUPPORTED);
        item.launch.is_dependent = config->attributes[i].value[0];
    }
    TRY(check_sizes(entry, item.launch.grid_size, item.launch.block_size));
    REQUIRE(config->shared_bytes <= (unsigned)entry->most_shared_bytes, INVALID_VALUE);
    REQUIRE(!extra && entry->kernel->parameter_count <= MOST_PARAMETERS, NOT_SUPPORTED);
    size_t used = 0;
    for (int i = 0; i < entry->kernel->parameter_count; i++) {
        size_t bytes = entry->kernel->parameter_bytes[i];
        REQUIRE(arguments && arguments[i] && used + bytes <= MOST_PARAMETER_BYTES, INVALID_VALUE);
        memcpy(item.launch.parameters + used, arguments[i], bytes);
        used += bytes;
    }
    return submit(config->stream, &item);
}

int cuLaunchKernelEx(const gt_cuda_launch_config *config, void *handle, void **arguments,
                     void **extra) {
    ENTER(NEEDS_CONTEXT);
    return launch_kernel(config, handle, arguments, extra);
}

int cuLaunchKernel(void *handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   void *stream, void **arguments, void **extra) {
    ENTER(NEEDS_CONTEXT);
    gt_cuda_launch_config config = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, NULL, 0};
    return launch_kernel(&config, handle, arguments, extra);
}
