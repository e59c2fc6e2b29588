#include "opencl_programs.h"

#include "build_log.h"
#include "host_process.h"
#include "opencl_loader.h"

#include <stdlib.h>
#include <string.h>

/* Some compilers print their warnings, and the library must not print. */
#define BUILD_OPTIONS "-w"

static gt_status build(gt_device *device, cl_program program, const char *const *given) {
    char options[4096] = BUILD_OPTIONS;
    for (; given && *given; given++)
        gt_append(options, sizeof options, " %s", *given);
    if (strlen(options) + 1 == sizeof options)
        return gt_fail(GT_COMPILE_FAILED, "the compiler's options pass the limit of %zu characters",
                       sizeof options - 2);
    cl_device_id id = device->id;
    cl_int result = gt_cl.clBuildProgram(program, 1, &id, options, NULL, NULL);
    if (result == CL_INVALID_BUILD_OPTIONS)
        return gt_fail(GT_COMPILE_FAILED, "the compiler does not take the options '%s'", options);
    if (result != CL_BUILD_PROGRAM_FAILURE)
        return gt_opencl_check(result, "clBuildProgram");
    size_t size = 0;
    gt_cl.clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        gt_cl.clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return gt_fail_with_build_log(log);
}

/* A program has a binary for each device of its context, and only ours was built. PoCL 3 lists all
 * the devices, but then only the binaries that it built. */
static gt_status take_binary(gt_device *device, cl_program program, gt_binary *binary) {
    enum { MOST = 64 };
    cl_device_id ids[MOST] = {0};
    size_t sizes[MOST] = {0};
    void *binaries[MOST] = {0};
    size_t used = 0;
    GT_TRY(CL_CALL(clGetProgramInfo, program, CL_PROGRAM_DEVICES, sizeof ids, ids, NULL));
    GT_TRY(CL_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &used));
    size_t count = used / sizeof sizes[0];
    size_t ours = 0;
    while (ours + 1 < count && ids[ours] != device->id)
        ours++;
    if (sizes[ours] == 0)
        return gt_fail(GT_COMPILE_FAILED, "the OpenCL driver gave no binary");
    binaries[ours] = malloc(sizes[ours]);
    if (!binaries[ours])
        return gt_out_of_memory();
    gt_status status = CL_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES,
                               count * sizeof binaries[0], binaries, NULL);
    if (status == GT_OK)
        *binary = (gt_binary){binaries[ours], sizes[ours]};
    else
        free(binaries[ours]);
    return status;
}

static gt_status compile(gt_device *device, const char *source, const char *const *options,
                         gt_binary *binary) {
    cl_int result;
    cl_program program =
        gt_cl.clCreateProgramWithSource(device->context, 1, &source, NULL, &result);
    GT_TRY(gt_opencl_check(result, "clCreateProgramWithSource"));
    gt_status status = build(device, program, options);
    if (status == GT_OK)
        status = take_binary(device, program, binary);
    CL_CLEAN_UP(clReleaseProgram, program);
    return status;
}

static gt_status load(gt_device *device, const gt_binary *binary, void **module) {
    cl_int result;
    cl_device_id id = device->id;
    const unsigned char *bytes = binary->bytes;
    *module = gt_cl.clCreateProgramWithBinary(device->context, 1, &id, &binary->size, &bytes, NULL,
                                              &result);
    GT_TRY(gt_opencl_check(result, "clCreateProgramWithBinary"));
    gt_status status = build(device, *module, NULL);
    if (status != GT_OK)
        CL_CLEAN_UP(clReleaseProgram, *module);
    return status;
}

gt_status gt_opencl_compile(gt_device *device, const char *source, const gt_program *program,
                            gt_binary *binary) {
    GT_TRY(gt_check_not_exiting());
    gt_process_state state;
    gt_save_process_state(&state, GT_DRIVER_WORKS);
    gt_status status = compile(device, source, program->options, binary);
    gt_restore_process_state(&state);
    return status;
}

gt_status gt_opencl_load(gt_device *device, const gt_binary *binary, void **module) {
    GT_TRY(gt_check_not_exiting());
    gt_process_state state;
    gt_save_process_state(&state, GT_DRIVER_WORKS);
    gt_status status = load(device, binary, module);
    gt_restore_process_state(&state);
    return status;
}

void gt_opencl_unload(gt_device *device, void *module) {
    (void)device;
    if (!gt_is_exiting())
        gt_cl.clReleaseProgram(module);
}
