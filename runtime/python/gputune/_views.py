"""Arrays reduced to their types, shapes and strides, and the problems that calls on them become."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

from . import _native

Shape = tuple[int, ...]


class Type(NamedTuple):
    field: str  # the library's name
    dlpack: tuple[int, int]  # code and bits


TYPES = {
    "float32": Type("f32", (2, 32)),
    "float64": Type("f64", (2, 64)),
    "float16": Type("f16", (2, 16)),
    "bfloat16": Type("bf16", (4, 16)),
    "int32": Type("i32", (0, 32)),
    "complex64": Type("c64", (5, 64)),
    "complex128": Type("c128", (5, 128)),
}
# Only a quantized product's operands have these.
BYTE_TYPES = {
    "int8": Type("i8", (0, 8)),
    "uint8": Type("u8", (1, 8)),
    "float8_e4m3fn": Type("e4m3", (10, 8)),
    "float8_e5m2": Type("e5m2", (12, 8)),
}
ALL_TYPES = TYPES | BYTE_TYPES


def unknown_type(name: str, dtype: object) -> TypeError:
    return TypeError(f"{name} is {dtype}, but must be one of {', '.join(TYPES)}")


class Flag:
    """native/arrays.h explains these."""

    READ_ONLY = 1
    UNALIGNED = 2
    ENCODED = 4
    TRACKED = 8
    OVERLAPS = 16


def dense_strides(shape: Shape, order: Sequence[int] | None = None) -> Shape:
    """`order` lists the axes from the outermost in memory to the innermost."""
    strides = [0] * len(shape)
    step = 1
    for axis in reversed(range(len(shape)) if order is None else order):
        strides[axis] = step
        step *= max(shape[axis], 1)
    return tuple(strides)


class View(NamedTuple):
    dtype: str
    shape: Shape
    strides: Shape  # in elements
    flags: int = 0

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def item_bytes(self) -> int:
        return ALL_TYPES[self.dtype].dlpack[1] // 8

    @property
    def order(self) -> list[int]:
        """The axes, from the outermost in memory to the innermost."""
        return sorted(range(self.ndim), key=lambda axis: (-self.strides[axis], -self.shape[axis]))

    def steps(self) -> list[tuple[int, int]]:
        """The stride and size of each axis along which there is a next element."""
        return [step for step in zip(self.strides, self.shape, strict=True) if step[1] > 1]

    def has_strides(self, strides: Shape) -> bool:
        return self._replace(strides=strides).steps() == self.steps()

    def is_nested(self) -> bool:
        """Whether each axis steps over all finer ones, so that no two elements share memory."""
        span = 1
        for stride, size in sorted(self.steps()):
            if stride < span:
                return False
            span += stride * (size - 1)
        return True

    def broadcast_strides(self, shape: Shape) -> Shape:
        own = (s if size > 1 else 0 for s, size in zip(self.strides, self.shape, strict=True))
        return (0,) * (len(shape) - self.ndim) + tuple(own)


def dense(dtype: str, shape: Shape, order: Sequence[int] | None = None) -> View:
    return View(dtype, shape, dense_strides(shape, order))


@dataclass
class Lowered:
    """A call as the library runs it.

    `views` has the layout that each parameter must have, `out` included. Where that is not the
    array's own, the array is broadcast and copied.
    """

    op: str
    fields: dict[str, object]
    views: dict[str, View]
    operands: dict[str, str]  # the parameter behind each of the op's operands
    # The problem runs once for each of these, which gives parameters' offsets in elements.
    runs: list[dict[str, int]] = field(default_factory=lambda: [{}])
    scalars: bytes | None = None  # as the library takes them; None for their defaults

    def add_epilogue(
        self, bias: View | None, bias_count: int, residual: View | None, activation: str | None
    ) -> None:
        self.fields.update(
            bias=bias is not None, residual=residual is not None, activation=activation
        )
        self.operands.update(bias="bias", residual="residual")
        if bias is not None:
            self.views["bias"] = bias_vector(bias, bias_count)
        if residual is not None:
            self.views["residual"] = laid_out_as(residual, self.views["out"])
            for run in self.runs:
                run["residual"] = run.get("out", 0)


def create_problem(op: str, fields: dict[str, object]) -> _native.Problem:
    """Fields that are None keep their defaults."""
    texts = {
        name: str(int(value) if isinstance(value, bool) else value)
        for name, value in fields.items()
        if value is not None
    }
    return _native.create_problem(op, texts)


def common_type(**views: View | None) -> str:
    """The library's name for the type that all the arrays must have."""
    (first, view), *others = ((name, view) for name, view in views.items() if view is not None)
    if view.dtype not in TYPES:
        raise unknown_type(first, view.dtype)
    for name, other in others:
        if other.dtype != view.dtype:
            raise TypeError(f"{name} is {other.dtype}, but {first} is {view.dtype}: convert one")
    return TYPES[view.dtype].field


def readable(view: View, order: Sequence[int] | None = None) -> View:
    """The view itself, or that of a dense copy if no kernel could read it."""
    if view.size == 0 or view.flags & Flag.ENCODED or any(step < 0 for step, _ in view.steps()):
        return dense(view.dtype, view.shape, order)
    return view


def exactly(view: View, order: Sequence[int] | None = None) -> View:
    """The view itself if it is dense in that order, and else that of such a copy."""
    wanted = dense(view.dtype, view.shape, order)
    return readable(view, order) if view.has_strides(wanted.strides) else wanted


def check_like_result(name: str, view: View, result: View) -> None:
    if view.shape != result.shape:
        raise ValueError(f"{name} has shape {view.shape}, but the result has shape {result.shape}")
    if view.dtype != result.dtype:
        raise TypeError(f"{name} is {view.dtype}, but the result is {result.dtype}")


def writable(out: View | None, result: View) -> View:
    """`out` if kernels may write to it, and else `result`, which describes a new array."""
    if out is None:
        return result
    check_like_result("out", out, result)
    if out.flags & Flag.READ_ONLY:
        raise ValueError("out is read-only")
    if out.size == 0 or out.flags & Flag.ENCODED:
        return result
    if any(stride == 0 for stride, _ in out.steps()):
        raise ValueError(f"out has strides {out.strides}, so its elements share memory")
    return out if out.is_nested() and not out.flags & Flag.OVERLAPS else result


def destination(out: View | None, residual: View | None, result: View) -> View:
    """As `writable`, where the residual must have the same strides: a copy of it has no gaps."""
    view = writable(out, result)
    if residual is None:
        return view
    check_like_result("residual", residual, result)
    has_gaps = not view.has_strides(dense_strides(view.shape, view.order))
    return result if has_gaps and laid_out_as(residual, view) is not residual else view


def laid_out_as(view: View, other: View) -> View:
    """The view itself if it has the other's strides, and else that of such a copy."""
    if readable(view) is view and view.has_strides(other.strides):
        return view
    return View(view.dtype, view.shape, other.strides)


def bias_vector(bias: View, count: int) -> View:
    """The dense vector of `count` values that the bias is, or broadcasts to."""
    if bias.shape[-1:] not in ((count,), (1,), ()) or prod(bias.shape[:-1]) != 1:
        raise ValueError(f"bias has shape {bias.shape}, but must have shape {(count,)}")
    return exactly(bias) if bias.size == count else dense(bias.dtype, (*bias.shape[:-1], count))
