"""Lowering `matmul` and `linear` to the matmul op."""

from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy

from ._views import (
    TYPES,
    Lowered,
    Shape,
    View,
    common_type,
    dense,
    destination,
    exactly,
    readable,
    writable,
)

# The op has two levels of batches. Any further axes that do not merge take a run for each index,
# but many runs of little data are slower than copying the operands.
BATCH_FIELDS = (
    ("batch", "stride_a", "stride_b", "stride_c"),
    ("outer_batch", "outer_stride_a", "outer_stride_b", "outer_stride_c"),
)
WEIGHTS = "weight", "weight2", "weight3"
FEW_RUNS = 16
BYTES_WORTH_A_RUN = 1 << 20


class Axis(NamedTuple):
    """An axis of the product, with each operand's stride along it: 0 where it has no such axis."""

    size: int
    a: int
    b: int
    c: int


ONE = Axis(1, 0, 0, 0)


class Matrix(NamedTuple):
    by_columns: bool
    ld: int


def as_matrix(rows: int, row_stride: int, columns: int, column_stride: int) -> Matrix | None:
    """How the BLAS would describe it, if it can."""
    if rows == 0 or columns == 0:
        return Matrix(False, max(columns, 1))
    if (columns == 1 or column_stride == 1) and (rows == 1 or row_stride >= columns):
        return Matrix(False, row_stride if rows > 1 else columns)
    if (rows == 1 or row_stride == 1) and (columns == 1 or column_stride >= rows):
        return Matrix(True, column_stride if columns > 1 else rows)
    return None


def merge(axes: list[Axis]) -> list[Axis]:
    """Joins neighbours that every operand steps through as one axis."""
    merged: list[Axis] = []
    for axis in axes:
        if merged and merged[-1][1:] == tuple(axis.size * stride for stride in axis[1:]):
            merged[-1] = axis._replace(size=merged[-1].size * axis.size)
        elif axis.size != 1:
            merged.append(axis)
    return merged


class Product:
    """The axes of C = A B, for operands of at least two axes each."""

    def __init__(self, a: View, b: View, c: View) -> None:
        *a_outer, a_k = a.broadcast_strides(c.shape)
        *b_outer, b_k, b_n = b.broadcast_strides(c.shape)
        *c_outer, c_n = c.strides
        batch = merge([*map(Axis, c.shape, a_outer, [*b_outer, 0], c_outer)])
        self.n = Axis(c.shape[-1], 0, b_n, c_n)
        self.k = Axis(a.shape[-1], a_k, b_k, 0)
        # Rows of all the matrices that share one B make one tall matrix.
        self.m = batch.pop() if batch and batch[-1].b == 0 else ONE
        batch.sort(reverse=True)
        self.batch = sorted(batch[: len(BATCH_FIELDS)], key=lambda axis: axis.c)
        self.looped = batch[len(BATCH_FIELDS) :]
        self.a = as_matrix(self.m.size, self.m.a, self.k.size, self.k.a)
        self.b = as_matrix(self.k.size, self.k.b, b.shape[-1], self.n.b)  # 2 n, if it is gated
        self.c = as_matrix(self.m.size, self.m.c, self.n.size, self.n.c)
        if b.shape[-1] == 1 and self.k.b == 1:  # one long line suits vector loads
            self.b = Matrix(True, self.k.size)

    def takes_many_small_runs(self, item_bytes: int) -> bool:
        if prod(axis.size for axis in self.looped) <= FEW_RUNS:
            return False
        matrices = prod(axis.size for axis in self.batch)
        elements = matrices * (self.m.size + self.n.size) * self.k.size
        return elements * item_bytes < BYTES_WORTH_A_RUN

    def fields(self) -> dict[str, object]:
        assert self.a and self.b and self.c
        fields: dict[str, object] = {
            "m": self.m.size,
            "n": self.n.size,
            "k": self.k.size,
            "layout": "col" if self.c.by_columns else "row",
            "trans_a": self.a.by_columns != self.c.by_columns,
            "trans_b": self.b.by_columns != self.c.by_columns,
            "lda": self.a.ld,
            "ldb": self.b.ld,
            "ldc": self.c.ld,
        }
        for names, axis in zip(BATCH_FIELDS, self.batch, strict=False):
            fields.update(zip(names, axis, strict=True))
        return fields

    def offsets(self) -> list[list[int]]:
        """Of A, B and C in each run."""
        outer = self.looped
        return [
            [sum(i * axis[j] for i, axis in zip(index, outer, strict=True)) for j in (1, 2, 3)]
            for index in product(*(range(axis.size) for axis in outer))
        ]


def insert_axis(view: View, before_last: int) -> View:
    at = view.ndim - before_last
    return view._replace(
        shape=(*view.shape[:at], 1, *view.shape[at:]),
        strides=(*view.strides[:at], 0, *view.strides[at:]),
    )


def find_axes(a: View, b: View, c: View, b_is_transposed: bool) -> Product:
    if b.ndim == 1:
        b, c = insert_axis(b, 0), insert_axis(c, 0)
    elif b_is_transposed:
        b = b._replace(shape=b.shape[::-1], strides=b.strides[::-1])
    if a.ndim == 1:
        a, c = insert_axis(a, 1), insert_axis(c, 1)
    return Product(a, b, c)


def spread(view: View, batch: Shape) -> View:
    """A dense copy with a matrix for each index of the batch, unless all of them are one."""
    shared = prod(view.shape[:-2]) == 1
    return dense(view.dtype, view.shape if shared else (*batch, *view.shape[-2:]))


def lower_product(views: dict[str, View], batch: Shape, b_is_transposed: bool) -> Lowered:
    """`views` are those of A, B and C, under their parameters' names."""
    a, b, c = views.values()
    axes = find_axes(a, b, c, b_is_transposed)
    # A copy can change which axes merge, and so what the other operands must be like.
    while not (axes.a and axes.b and axes.c) or axes.takes_many_small_runs(a.item_bytes):
        before = a, b, c
        if not axes.c:
            c = dense(c.dtype, c.shape)
        elif not axes.b:
            b = dense(b.dtype, b.shape)
        elif not axes.a:
            a = dense(a.dtype, a.shape)
        if (a, b, c) == before:
            a, b, c = spread(a, batch), spread(b, batch), dense(c.dtype, c.shape)
        axes = find_axes(a, b, c, b_is_transposed)
    return Lowered(
        "matmul",
        axes.fields(),
        dict(zip(views, (a, b, c), strict=True)),
        dict(zip("ABC", views, strict=True)),
        [dict(zip(views, offsets, strict=True)) for offsets in axes.offsets()],
    )


def lower_matmul(a: View, b: View, out: View | None, math: str) -> Lowered:
    dtype = common_type(a=a, b=b)
    shapes = f"a has shape {a.shape} and b has shape {b.shape}"
    if a.ndim == 0 or b.ndim == 0:
        raise ValueError(f"{shapes}, but each needs at least one axis")
    if a.shape[-1] != b.shape[-2:][0]:
        raise ValueError(f"{shapes}, but {a.shape[-1]} columns cannot meet {b.shape[-2:][0]} rows")
    try:
        batch = numpy.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    except ValueError:
        raise ValueError(f"{shapes}, whose leading axes do not broadcast") from None
    shape = batch + a.shape[-2:-1] + (b.shape[-1:] if b.ndim > 1 else ())
    views = {"a": readable(a), "b": readable(b), "out": writable(out, dense(a.dtype, shape))}
    lowered = lower_product(views, batch, b_is_transposed=False)
    lowered.fields.update(dtype=dtype, math=math)
    return lowered


def name_of_type(dtype: Any) -> str:
    """`dtype` is a type of any framework, or its name there or in the library."""
    given: str = getattr(dtype, "__name__", str(dtype)).removeprefix("torch.")
    return next((name for name, about in TYPES.items() if about.field == given), given)


def result_type(x: View, out_dtype: Any) -> str:
    name = x.dtype if out_dtype is None else name_of_type(out_dtype)
    if name not in (x.dtype, "float32"):
        raise TypeError(f"out_dtype is {name}, but must be float32 or the type of x, {x.dtype}")
    return name


def result_width(weight: View, gated: bool, name: str = "weight") -> Shape:
    if not gated:
        return weight.shape[:-1]
    if weight.ndim != 2 or weight.shape[0] % 2:
        raise ValueError(f"{name} has shape {weight.shape}, but a gated one must be (2 n, k)")
    return (weight.shape[0] // 2,)


def weight_parts(weight: Any) -> tuple[Any, ...]:
    """The arrays for WEIGHTS."""
    parts = weight if type(weight) is tuple else (weight,)
    if not 1 <= len(parts) <= len(WEIGHTS):
        raise ValueError(f"weight is a tuple of {len(parts)} arrays, but must have 1 to 3")
    if len(parts) > 1 and any(part is None for part in parts):
        raise TypeError("weight has None in it, but must have only arrays")
    return parts + (None,) * (len(WEIGHTS) - len(parts))


def concatenation(parts: dict[str, View]) -> View:
    """The dense weight that the parts stand for."""
    first = parts["weight"]
    if any(p.ndim != 2 or p.shape[1] != first.shape[-1] or not p.shape[0] for p in parts.values()):
        shapes = " and ".join(str(part.shape) for part in parts.values())
        raise ValueError(f"the weights have shapes {shapes}, but each must be (n, k), n above 0")
    return dense(first.dtype, (sum(part.shape[0] for part in parts.values()), first.shape[1]))


def lower_by_rows(views: dict[str, View]) -> Lowered:
    """As `lower_product`, for a weight that takes no batch, and only a C by rows."""
    x, whole, out = views.values()
    axes = find_axes(x, whole, out, b_is_transposed=True)
    if axes.batch or not axes.c or axes.c.by_columns:
        x, out = exactly(x), exactly(out)
    lowered = lower_product({"x": x, "weight": whole, "out": out}, x.shape[:-2], True)
    lowered.fields.update(trans_b=True, ldb=max(whole.shape[1], 1))
    return lowered


def add_parts(lowered: Lowered, parts: dict[str, View]) -> None:
    lowered.views.update((name, exactly(part)) for name, part in parts.items())
    for number, name in enumerate(list(parts)[1:], 2):
        lowered.fields[f"n{number}"] = parts[name].shape[0]
        lowered.operands[f"B{number}"] = name


def lower_layer(
    by_rows: bool,
    x: View,
    weight: View,
    bias: View | None,
    residual: View | None,
    out: View | None,
    activation: str | None,
    gated: bool,
    out_dtype: Any,
    batch_invariant: bool,
    math: str,
) -> Lowered:
    if weight.ndim not in (1, 2) or x.shape[-1:] != weight.shape[-1:]:
        raise ValueError(
            f"x has shape {x.shape} and weight has shape {weight.shape}, "
            "but they must be (..., k) and (n, k)"
        )
    result = dense(result_type(x, out_dtype), x.shape[:-1] + result_width(weight, gated))
    out = destination(out, residual, result)
    views = {"x": readable(x), "weight": readable(weight), "out": out}
    lowered = lower_by_rows(views) if by_rows else lower_product(views, x.shape[:-2], True)
    lowered.fields.update(dtype=TYPES[x.dtype].field, math=math, gated=bool(gated))
    lowered.fields["batch_invariant"] = bool(batch_invariant)
    if result.dtype != x.dtype:
        lowered.fields["out_dtype"] = "f32"
    lowered.add_epilogue(bias, prod(weight.shape[:-1]), residual, activation)
    return lowered


def lower_linear(
    x: View,
    weight: View,
    weight2: View | None,
    weight3: View | None,
    bias: View | None,
    residual: View | None,
    out: View | None,
    activation: str | None,
    gated: bool,
    out_dtype: Any,
    batch_invariant: bool,
    math: str,
) -> Lowered:
    given = zip(WEIGHTS, (weight, weight2, weight3), strict=True)
    parts = {name: part for name, part in given if part is not None}
    common_type(x=x, **parts, bias=bias)
    options = activation, gated, out_dtype, batch_invariant, math
    if len(parts) == 1:
        return lower_layer(False, x, weight, bias, residual, out, *options)
    lowered = lower_layer(True, x, concatenation(parts), bias, residual, out, *options)
    add_parts(lowered, parts)
    return lowered
