#include "opencl_loader.h"

#include "host_process.h"
#include "os.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, DEVICE_UUID_KHR = 0x106A };

gt_opencl_loader gt_cl;
static bool present;
static char why_absent[256];
static cl_device_id ids[MOST_DEVICES];
static int id_count;
static bool shuts_down_at_exit;

bool gt_opencl_has_shut_down(void) {
    return gt_is_exiting() && shuts_down_at_exit;
}

gt_status gt_opencl_check_alive(void) {
    return gt_opencl_has_shut_down() ? gt_check_not_exiting() : GT_OK;
}

/* Other drivers lose only their compilers at exit. Intel's aborts in any call after that. */
static bool is_intels(cl_device_id id) {
    char vendor[256] = "";
    gt_cl.clGetDeviceInfo(id, CL_DEVICE_VENDOR, sizeof vendor - 1, vendor, NULL);
    return strstr(vendor, "Intel(R)") == vendor;
}

gt_status gt_opencl_check(cl_int result, const char *function) {
    if (result == CL_SUCCESS)
        return GT_OK;
    if (result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY)
        return gt_fail(GT_NO_MEMORY, "%s ran out of memory (OpenCL error %d)", function, result);
    return gt_fail(GT_DEVICE_FAILED, "%s failed with OpenCL error %d", function, result);
}

/* "No platform" and "no device" are errors to OpenCL; here they only add nothing. */
static void add_devices(cl_device_type type) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (gt_cl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return;
    for (int p = 0; p < gt_min(platform_count, MOST_PLATFORMS); p++) {
        cl_device_id found[MOST_DEVICES];
        cl_uint count = 0;
        if (gt_cl.clGetDeviceIDs(platforms[p], type, MOST_DEVICES, found, &count) != CL_SUCCESS)
            continue;
        for (int d = 0; d < gt_min(count, MOST_DEVICES); d++) {
            bool listed = false;
            for (int i = 0; i < id_count; i++)
                listed |= ids[i] == found[d];
            if (!listed && id_count < MOST_DEVICES)
                ids[id_count++] = found[d];
        }
    }
}

static void load_loader(void) {
#define SYMBOL(name) {#name, offsetof(gt_opencl_loader, name)},
    static const gt_symbol symbols[] = {OPENCL_FUNCTIONS(SYMBOL)};
    static const char *const names[] = {"libOpenCL.so.1", "libOpenCL.so", NULL};
    present =
        gt_load_library(names, symbols, GT_COUNT(symbols), &gt_cl, why_absent, sizeof why_absent);
    if (!present)
        return;
    gt_watch_forks();
    add_devices(CL_DEVICE_TYPE_GPU);
    add_devices(CL_DEVICE_TYPE_ALL);
    for (int i = 0; i < id_count; i++)
        shuts_down_at_exit |= is_intels(ids[i]);
}

static void load_loader_guarded(void) {
    gt_process_state state;
    gt_save_process_state(&state, GT_DRIVER_STARTS);
    load_loader();
    gt_restore_process_state(&state);
}

gt_status gt_opencl_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_loader_guarded);
    GT_TRY(gt_opencl_check_alive());
    return present ? GT_OK : gt_fail(GT_NO_DEVICE, "%s", why_absent);
}

/* A property that the device does not know leaves its variable as it was. */
#define QUERY(id, property, variable)                                                              \
    gt_cl.clGetDeviceInfo(id, property, sizeof(variable), &(variable), NULL)

static void query_text(cl_device_id id, cl_device_info property, char *text, size_t size) {
    char whole[1024] = "";
    QUERY(id, property, whole);
    size_t end = strnlen(whole, sizeof whole - 1);
    while (end > 0 && whole[end - 1] == ' ')
        end--;
    whole[end] = '\0';
    snprintf(text, size, "%s", whole + strspn(whole, " "));
}

void gt_opencl_describe(cl_device_id id, gt_device_info *info) {
    cl_device_type type = 0;
    cl_device_fp_config doubles = 0;
    cl_uint compute_units = 1;
    cl_uint floats = 4;
    size_t group = 1;
    size_t sides[16] = {1};
    cl_ulong shared = 0;
    cl_ulong cache = 0;
    cl_ulong memory = 0;
    cl_ulong largest = 0;
    unsigned char uuid[16];
    QUERY(id, CL_DEVICE_TYPE, type);
    QUERY(id, CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
    QUERY(id, CL_DEVICE_MAX_COMPUTE_UNITS, compute_units);
    QUERY(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, floats);
    QUERY(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, group);
    QUERY(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sides);
    QUERY(id, CL_DEVICE_LOCAL_MEM_SIZE, shared);
    QUERY(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, cache);
    QUERY(id, CL_DEVICE_GLOBAL_MEM_SIZE, memory);
    QUERY(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, largest);

    *info = (gt_device_info){0};
    query_text(id, CL_DEVICE_NAME, info->name, sizeof info->name);
    query_text(id, CL_DRIVER_VERSION, info->driver, sizeof info->driver);
    if (QUERY(id, DEVICE_UUID_KHR, uuid) == CL_SUCCESS)
        for (int i = 0; i < 16; i++)
            gt_append(info->identity, sizeof info->identity, "%02x", uuid[i]);
    else
        snprintf(info->identity, sizeof info->identity, "%016" PRIx64, gt_hash_text(0, info->name));
    bool is_cpu = type & CL_DEVICE_TYPE_CPU;
    info->caps = (gt_caps){
        .is_cpu = is_cpu,
        .has_f64 = doubles != 0,
        .compute_units = (int)gt_max(1, compute_units),
        .group_items = (int)gt_min((int64_t)group, (int64_t)sides[0]),
        .vector_bytes = is_cpu ? 4 * (int)floats : GT_VECTOR_BYTES,
        .shared_bytes = (int64_t)shared,
        /* NVIDIA reports its L1 caches here; an L2 is seldom over half a MiB per compute unit. */
        .cache_bytes =
            is_cpu ? (int64_t)cache : gt_max((int64_t)cache, (int64_t)compute_units << 19),
        .memory_bytes = (int64_t)memory,
        .largest_buffer = (int64_t)largest,
    };
}

gt_status gt_opencl_list(gt_device_info *devices, int most, int *count) {
    GT_TRY(gt_opencl_start());
    for (*count = 0; *count < gt_min(id_count, most); ++*count) {
        gt_opencl_describe(ids[*count], &devices[*count]);
        devices[*count].ordinal = *count;
    }
    if (id_count == 0)
        return gt_fail(GT_NO_DEVICE, "no driver offers a device (PoCL is one for CPUs)");
    return GT_OK;
}

gt_status gt_opencl_device_id(int ordinal, cl_device_id *id) {
    GT_TRY(gt_opencl_start());
    if (ordinal >= id_count)
        return gt_fail(GT_NO_DEVICE, "there is no device opencl:%d", ordinal);
    *id = ids[ordinal];
    return GT_OK;
}
