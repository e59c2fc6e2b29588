"""What differs between NumPy, PyTorch, CuPy and other libraries of arrays.

None but NumPy is imported here: an array of theirs shows that the program has done so.
"""

import sys
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import numpy

from . import _native
from ._views import View

Maker = Callable[[], Any]
DLPACK_CPU, DLPACK_CUDA = 1, 2


def empty_in_order(empty: Callable[[Any], Any], permute: Callable[..., Any], view: View) -> Maker:
    """For a framework whose `empty(shape)` takes no strides."""
    order = view.order
    stored = tuple(view.shape[axis] for axis in order)
    if view.size == 0 or [axis for axis in order if view.shape[axis] > 1] == [
        axis for axis in range(view.ndim) if view.shape[axis] > 1
    ]:
        return partial(empty, view.shape)
    back = tuple(order.index(axis) for axis in range(view.ndim))
    return lambda: permute(empty(stored), back)


def type_name(array: Any) -> str:
    return str(getattr(array.dtype, "name", array.dtype)).rpartition(".")[2]


class Framework:
    """Any library with DLPack and the array API. The subclasses know their own better."""

    note_written: Callable[[Any], object] | None = None
    module: Any = None  # of those that we know

    def reader(self, kind: type) -> _native.Reader:
        table = getattr(kind, "__dlpack_c_exchange_api__", None)
        return _native.create_reader(table, self.export)

    def export(self, array: Any) -> object:
        stream = None if array.__dlpack_device__()[0] == DLPACK_CPU else 1  # CUDA's default one
        try:
            return array.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # the protocol's way to meet a producer from before version 1
            return array.__dlpack__(stream=stream)

    def maker(self, like: Any, view: View) -> Maker:
        """A function that allocates such a dense array beside `like`, without keeping that."""
        space = like.__array_namespace__()
        empty = partial(space.empty, dtype=getattr(space, view.dtype), device=like.device)
        return empty_in_order(empty, space.permute_dims, view)

    def workspace_maker(self, like: Any, size: int) -> Maker:
        return self.maker(like, View("uint8", (size,), (1,)))

    def stream_getter(self, like: Any) -> Callable[[], int] | None:
        """For arrays without an exchange table. None if the current stream cannot be known."""
        return None

    def assign(self, to: Any, source: Any) -> None:
        to[...] = source


class NumPy(Framework):
    module = numpy

    def reader(self, kind: type) -> _native.Reader:
        if hasattr(kind, "mask"):
            raise TypeError("a masked array would lose its mask: pass its filled() or its data")
        return _native.create_reader(None, attrgetter("__array_struct__"))

    def maker(self, like: Any, view: View) -> Maker:
        return empty_in_order(partial(numpy.empty, dtype=view.dtype), numpy.transpose, view)


class PyTorch(Framework):
    def __init__(self, torch: Any) -> None:
        self.module = self.torch = torch
        # Else autograd would not notice that a tensor which it saved has been overwritten.
        self.note_written = torch.autograd.graph.increment_version

    def reader(self, kind: type) -> _native.Reader:
        torch, tensor, forward_ad = self.torch, self.torch.Tensor, self.torch.autograd.forward_ad
        if kind.__torch_dispatch__ is not tensor.__torch_dispatch__:  # type: ignore[attr-defined]
            raise TypeError(f"a {kind.__name__} is not plain memory: pass an ordinary torch.Tensor")
        return _native.create_reader(
            getattr(tensor, "__dlpack_c_exchange_api__", None),
            torch.utils.dlpack.to_dlpack,
            attrgetter("requires_grad"),
            torch.is_grad_enabled,
            tensor.is_neg,
            tensor.is_conj,
            lambda array: forward_ad.unpack_dual(array).tangent is not None,
            torch._C._is_tracing,
            vars(forward_ad),
        )

    def maker(self, like: Any, view: View) -> Maker:
        # The exchange table's allocator would hide the memory behind a foreign deleter, for which
        # `record_stream` silently does nothing.
        torch, dtype = self.torch, getattr(self.torch, view.dtype)
        if like.is_cuda and torch.cuda.device_count() == 1:
            # Inductor's own allocator skips the dispatcher, but knows only the current device.
            empty = torch._C._dynamo.guards._empty_strided_cuda
            return partial(empty, view.shape, view.strides, dtype)
        return partial(
            torch.empty_strided, view.shape, view.strides, dtype=dtype, device=like.device
        )

    def stream_getter(self, like: Any) -> Callable[[], int]:
        current, device = self.torch.cuda.current_stream, like.device
        return lambda: current(device).cuda_stream

    def assign(self, to: Any, source: Any) -> None:
        to.copy_(source)


class CuPy(Framework):
    def __init__(self, cupy: Any) -> None:
        self.module = self.cupy = cupy
        self.captured: list[Any] = []

    def export(self, array: Any) -> object:
        return array.__dlpack__(stream=-1)  # no waiting: we work on its own stream

    def maker(self, like: Any, view: View) -> Maker:
        cupy, device = self.cupy, like.device.id
        dtype = like.dtype if like.dtype.name == view.dtype else numpy.dtype(view.dtype)

        def empty(shape: Any) -> Any:
            with cupy.cuda.Device(device):
                return cupy.empty(shape, dtype)

        return empty_in_order(empty, cupy.transpose, view)

    def workspace_maker(self, like: Any, size: int) -> Maker:
        make = super().workspace_maker(like, size)
        current = partial(self.cupy.cuda.get_current_stream, like.device.id)

        def make_and_keep_for_graphs() -> Any:
            workspace, stream = make(), current()
            # CuPy's pool knows nothing of graphs, and would lend the memory again.
            if stream.ptr and stream.is_capturing():
                self.captured.append(workspace)
            return workspace

        return make_and_keep_for_graphs

    def stream_getter(self, like: Any) -> Callable[[], int]:
        current, device = self.cupy.cuda.get_current_stream, like.device.id
        return lambda: current(device).ptr

    def assign(self, to: Any, source: Any) -> None:
        with to.device:
            to[...] = source


KNOWN: list[tuple[str, str, Callable[[Any], Framework]]] = [
    ("numpy", "ndarray", lambda _: NumPy()),
    ("torch", "Tensor", PyTorch),
    ("cupy", "ndarray", CuPy),
]
_frameworks: dict[str, Framework] = {}


def framework_of(kind: type) -> Framework:
    for name, array_type, make in KNOWN:
        module = sys.modules.get(name)
        if issubclass(kind, getattr(module, array_type, ())):
            return _frameworks.get(name) or _frameworks.setdefault(name, make(module))
    if hasattr(kind, "__dlpack__") and hasattr(kind, "__array_namespace__"):
        return _frameworks.setdefault(kind.__module__.partition(".")[0], Framework())
    raise TypeError(
        f"got a {kind.__name__} where an array belongs: pass one of NumPy, PyTorch or CuPy, or "
        "another with DLPack and the array API"
    )


class Readers(dict[type, _native.Reader]):
    def __missing__(self, kind: type) -> _native.Reader:
        return self.setdefault(kind, framework_of(kind).reader(kind))


_native.set_readers(Readers())
