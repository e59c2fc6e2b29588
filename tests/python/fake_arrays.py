"""A small library of arrays on the fake CUDA driver, whose memory the host can address too.

`Array` speaks DLPack and the array API. `QuickArray` has the C exchange table as well.
"""

import ctypes as c
from types import SimpleNamespace

import numpy as np
from kinds import locate

cuda = c.CDLL("libcuda.so.1")
cuda.fake_cuda_count.restype = c.c_long
new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(
    ("PyCapsule_New", c.pythonapi)
)
state = SimpleNamespace(streams={}, allocated=[])


def call(name, *arguments):
    assert getattr(cuda, name)(*arguments) == 0, name


def handle_from(name, *arguments):
    handle = c.c_void_p()
    call(name, c.byref(handle), *arguments)
    return handle


def on_device(device, function, *arguments):
    call("cuInit", 0)
    call("cuCtxPushCurrent_v2", handle_from("cuDevicePrimaryCtxRetain", device))
    try:
        return function(*arguments)
    finally:
        handle_from("cuCtxPopCurrent_v2")


class Tensor(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    ]


class Versioned(c.Structure):
    _fields_ = [
        ("version", c.c_uint32 * 2),
        ("owner", c.c_void_p * 2),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    ]


class Array:
    device_type = 2

    def __init__(self, view, device):
        self.view, self.device = view, device
        self.shape, self.strides, self.dtype = view.shape, view.strides, view.dtype
        numbers = c.c_int64 * view.ndim
        code = {"i": 0, "u": 1, "f": 2, "c": 5}[view.dtype.kind]
        offset = 64 * (view.size > 0)
        self.exported = Versioned((1, 2), flags=not view.flags.writeable)
        self.exported.tensor = Tensor(
            view.ctypes.data - offset if view.size else None,
            (self.device_type, device),
            view.ndim,
            code,
            8 * view.itemsize,
            1,
            numbers(*view.shape),
            numbers(*(stride // view.itemsize for stride in view.strides)),
            offset,
        )

    @classmethod
    def empty(cls, shape, *, dtype, device):
        size = max(1, int(np.prod(shape)) * np.dtype(dtype).itemsize)
        address = on_device(device, handle_from, "cuMemAlloc_v2", c.c_size_t(size))
        memory = (c.c_char * size).from_address(address.value)
        state.allocated.append((np.dtype(dtype), shape, memory))
        return cls(np.ndarray(shape, dtype, memory), device)

    def __array_namespace__(self):
        def permute_dims(array, axes):
            return type(array)(array.view.transpose(axes), array.device)

        types = "uint8 int32 float16 float32 float64 complex64".split()
        return SimpleNamespace(empty=self.empty, permute_dims=permute_dims, **{t: t for t in types})

    def __getitem__(self, index):
        return type(self)(self.view[index], self.device)

    def __setitem__(self, index, source):
        self.view[index] = source.view

    def __dlpack_device__(self):
        return self.device_type, self.device

    def __dlpack__(self, *, stream=None, max_version=None):
        assert stream == 1 and max_version[0] == 1
        return new_capsule(c.addressof(self.exported), b"dltensor_versioned", None)


class OldArray(Array):
    """As in some releases of CuPy, a negative stride is divided as if it were unsigned."""

    def __dlpack__(self, *, stream=None):
        for axis, stride in enumerate(self.strides):
            self.exported.tensor.strides[axis] = stride % 2**64 // self.dtype.itemsize
        return new_capsule(c.addressof(self.exported.tensor), b"dltensor", None)


@c.PYFUNCTYPE(c.c_int, c.py_object, c.POINTER(Tensor))
def borrow(array, tensor):
    tensor[0] = array.exported.tensor
    return 0


@c.PYFUNCTYPE(c.c_int, c.c_int32, c.c_int32, c.POINTER(c.c_void_p))
def current_stream(device_type, device, stream):
    stream[0] = state.streams.get(device)
    return 0


class Table(c.Structure):
    _fields_ = [
        ("version", c.c_uint32 * 2),
        ("older", c.c_void_p),
        ("unused", c.c_void_p * 3),
        ("borrow", type(borrow)),
        ("current_stream", type(current_stream)),
    ]


TABLE = Table((1, 3), borrow=borrow, current_stream=current_stream)
LATER_TABLE = Table((2, 0), older=c.addressof(TABLE))
TABLE_NAME = b"dlpack_exchange_api"  # a capsule only points to its name


class QuickArray(Array):
    __dlpack_c_exchange_api__ = new_capsule(c.addressof(LATER_TABLE), TABLE_NAME, None)

    def __dlpack__(self, **options):
        raise AssertionError("the table should have served")


class Kind:
    def __init__(self, array_type, device=0):
        self.array_type, self.device = array_type, device

    def put(self, view):
        memory, offset, _ = locate(view)
        copy = self.array_type.empty(memory.shape, dtype=memory.dtype, device=self.device).view
        copy[...] = memory
        placed = np.lib.stride_tricks.as_strided(copy[offset:], view.shape, view.strides)
        return self.array_type(placed, self.device)

    def get(self, array):
        return array.view.copy()


def capture(function):
    """Calls it on a new current stream that is being captured. Returns its result, and a replay."""
    stream = state.streams[0] = on_device(0, handle_from, "cuStreamCreate", 1)
    graph = c.c_void_p()
    relaxed = 2  # since this library's allocator is the driver's
    on_device(0, call, "cuStreamBeginCapture_v2", stream, relaxed)
    try:
        result = function()
    finally:
        state.streams.clear()
        on_device(0, call, "cuStreamEndCapture", stream, c.byref(graph))
    ready = on_device(0, handle_from, "cuGraphInstantiateWithFlags", graph, c.c_uint64(0))
    return result, lambda: on_device(0, call, "cuGraphLaunch", ready, stream)
