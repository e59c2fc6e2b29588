"""The arrays of a user's own kernel, which sees each as plain memory in C order."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _native
from ._frameworks import Framework, framework_of
from ._jobs import check_untracked, find_home
from ._views import Flag, View, dense


class Element(NamedTuple):
    t1_name: str
    bytes: int
    lanes: int = 1  # a complex number is two of T1's


ELEMENTS = {
    "bool": Element("bool", 1),
    "float16": Element("half", 2),
    "bfloat16": Element("bfloat16", 2),
    "float32": Element("float", 4),
    "float64": Element("double", 8),
    "complex64": Element("float", 8, 2),
    "complex128": Element("double", 16, 2),
    **{f"{u}int{n}": Element(f"{u}int{n}", n // 8) for u in ("", "u") for n in (8, 16, 32, 64)},
}


def dtype_name(name: str, value: Any) -> str:
    dtype: str = getattr(value.dtype, "name", str(value.dtype)).rpartition(".")[2]
    if dtype not in ELEMENTS:
        raise TypeError(f"{name} is {value.dtype}, but must be one of {', '.join(ELEMENTS)}")
    return dtype


@dataclass
class Array:
    name: str
    value: Any
    layout: "_native.Layout"
    view: View
    framework: Framework

    @classmethod
    def read(cls, name: str, value: Any) -> "Array":
        layout = _native.read_layout(value)
        *_, flags, axes = layout
        check_untracked(name, flags)
        shape, strides = tuple(size for size, _ in axes), tuple(stride for _, stride in axes)
        view = View(dtype_name(name, value), shape, strides, flags)
        if view.size == 0:
            raise ValueError(f"{name} has shape {shape}, but a kernel's array cannot be empty")
        return cls(name, value, layout, view, framework_of(type(value)))

    @property
    def element(self) -> Element:
        return ELEMENTS[self.view.dtype]

    @property
    def bytes(self) -> int:
        return self.view.size * self.element.bytes

    @property
    def is_writable(self) -> bool:
        return not self.view.flags & Flag.READ_ONLY and all(step for step, _ in self.view.steps())

    def holding(self, values: Any) -> "Array":
        """A new dense array of this one's kind, type and shape."""
        made = self.framework.maker(self.value, dense(self.view.dtype, self.view.shape))()
        self.framework.assign(made, values)
        return Array.read(self.name, made)

    def as_dense(self, on_device: bool) -> "Array":
        """Itself if a kernel can take it as it lies, and else a copy."""
        obstacles = Flag.ENCODED | (Flag.UNALIGNED if on_device else 0)
        is_dense = self.view.has_strides(dense(self.view.dtype, self.view.shape).strides)
        return self if is_dense and not self.view.flags & obstacles else self.holding(self.value)


def device_of_all(arrays: Mapping[str, Array]) -> str | None:
    """None for the host."""
    return find_home({name: (array.value, array.layout) for name, array in arrays.items()})[1]
