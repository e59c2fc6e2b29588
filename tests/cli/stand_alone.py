"""Runs the output of `gputune source` on its OpenCL device, with nothing of gputune's."""

import ctypes
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p

import numpy as np

TYPES = {"i32": np.int32, "i64": np.int64, "f32": np.float32, "f64": np.float64}
ALL_DEVICES, DEVICE_NAME, COPY_HOST_MEMORY = 0xFFFFFFFF, 0x102B, 32


def call(name, *arguments):
    status = getattr(ctypes.CDLL("libOpenCL.so.1"), name)(*arguments)
    assert status == 0, f"{name} gave {status}"


def create(name, *arguments):
    function = getattr(ctypes.CDLL("libOpenCL.so.1"), name)
    function.restype = c_void_p
    status = ctypes.c_int()
    made = c_void_p(function(*arguments, byref(status)))
    assert status.value == 0, f"{name} gave {status.value}"
    return made


def find_device(name):
    platforms, found = (c_void_p * 16)(), ctypes.create_string_buffer(256)
    call("clGetPlatformIDs", len(platforms), platforms, None)
    for platform in filter(None, platforms):
        devices = (c_void_p * 64)()
        ctypes.CDLL("libOpenCL.so.1").clGetDeviceIDs(
            c_void_p(platform), c_uint64(ALL_DEVICES), len(devices), devices, None
        )
        for device in map(c_void_p, filter(None, devices)):
            call("clGetDeviceInfo", device, DEVICE_NAME, c_size_t(len(found)), found, None)
            if name in found.value.decode():
                return device
    raise LookupError(name)


def memory_of(array):
    return c_size_t(array.nbytes), c_void_p(array.ctypes.data)


class Kernels:
    def __init__(self, description, texts):
        device = find_device(description["device"])
        self.context = create("clCreateContext", None, 1, byref(device), None, None)
        self.queue = create("clCreateCommandQueue", self.context, device, c_uint64(0))
        self.programs = []
        for text in texts:
            source = c_char_p(text.encode())
            program = create("clCreateProgramWithSource", self.context, 1, byref(source), None)
            options = " ".join(description["options"]).encode()
            call("clBuildProgram", program, 1, byref(device), options, None, None)
            self.programs.append(program)

    def launch(self, launch, buffers, scalars):
        program = self.programs[launch["program"]]
        kernel = create("clCreateKernel", program, launch["entry"].encode())
        for index, argument in enumerate(launch["arguments"]):
            if argument["kind"] == "handle":
                value = np.array(buffers[argument["buffer"]].value, np.uintp)
            elif argument["kind"] == "offset":
                value = np.array(argument["offset"], np.int64)
            elif argument["kind"] == "scalar":
                value = np.array(scalars[argument["name"]], TYPES[argument["type"]])
            else:
                value = np.array(argument["value"], TYPES[argument["type"]])
            call("clSetKernelArg", kernel, index, *memory_of(value))
        local = c_size_t(launch["group_items"])
        total = c_size_t(launch["groups"] * launch["group_items"])
        sizes = byref(total), byref(local)
        call("clEnqueueNDRangeKernel", self.queue, kernel, 1, None, *sizes, 0, None, None)

    def run(self, plan, operands, **scalars):
        """Takes dense arrays in the plan's order, and returns the output's new contents."""
        arrays = {"workspace": np.full(max(1, plan["workspace"]["bytes"]), 255, np.uint8)}
        for operand, array in zip(plan["operands"], operands, strict=True):
            assert array.nbytes == operand["bytes"]
            arrays[operand["name"]] = array
        buffers = {
            name: create("clCreateBuffer", self.context, c_uint64(COPY_HOST_MEMORY), *memory_of(a))
            for name, a in arrays.items()
        }
        holds = "alpha == 0" if scalars.get("alpha") == 0 else "alpha != 0"
        for launch in plan["launches"]:
            if launch["condition"] in ("always", holds):
                self.launch(launch, buffers, scalars)
        (name,) = (operand["name"] for operand in plan["operands"] if operand["output"])
        result = np.empty_like(arrays[name])
        place = buffers[name], 1, c_size_t(0), *memory_of(result)
        call("clEnqueueReadBuffer", self.queue, *place, 0, None, None)
        return result
