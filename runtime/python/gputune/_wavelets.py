"""Lowering `haar` and `inverse_haar` to the haar op."""

from collections.abc import Sequence
from math import prod
from operator import index

from . import _native
from ._views import Lowered, Shape, View, common_type, create_problem, dense, readable, writable

MOST_CHANNELS = 4


def find_signal(x: View, dims: int | None, channel_axis: str | None, is_sized: bool) -> list[int]:
    """The axes to transform."""
    if channel_axis not in (None, "first", "last"):
        raise ValueError(f"channel_axis is {channel_axis!r}, but must be 'first' or 'last'")
    if dims not in (None, 1, 2):
        raise ValueError(f"dims is {dims!r}, but must be 1 or 2")
    may_be_colours = x.ndim > 2 and x.size and x.shape[-2] != x.shape[-1] <= MOST_CHANNELS
    if may_be_colours and not (dims or channel_axis or is_sized):
        raise ValueError(
            f"the array has shape {x.shape}, so it may be a picture or a batch of narrow signals: "
            "pass channel_axis='last' for the picture, or 'first' for the batch"
        )
    axes = list(range(x.ndim - (channel_axis == "last")))
    if x.ndim == 2 == len(axes) and dims != 2 and 1 in x.shape:
        return [0] if x.shape[1] == 1 else [1]
    if len(axes) < (dims or 1):
        raise ValueError(f"the array has shape {x.shape}, which has too few axes to transform")
    return axes[-(dims or 2) :]


def as_batch(view: View, signal: list[int]) -> tuple[View, int, int]:
    """The view, or that of a dense copy, as evenly spaced signals; its pitch, and their stride."""
    batch = [axis for axis in range(view.ndim) if axis not in signal]
    height, width = (1, *(view.shape[axis] for axis in signal))[-2:]
    pitch = view.strides[signal[0]] if height > 1 else width
    stride = next((view.strides[a] for a in batch[::-1] if view.shape[a] > 1), height * pitch)
    strides = dict(zip(signal[::-1], (1, pitch), strict=False))
    for place, axis in enumerate(batch):
        strides[axis] = stride * prod(view.shape[inner] for inner in batch[place + 1 :])
    fits = view.has_strides(tuple(strides[axis] for axis in range(view.ndim)))
    if fits and view.size and pitch >= width and stride >= height * pitch - pitch + width:
        return view, pitch, stride
    return dense(view.dtype, view.shape, batch + signal), max(width, 1), max(height * width, 1)


def signal_fields(x: View, signal: list[int], sides: Shape) -> dict[str, object]:
    return {
        "dtype": common_type(x=x),
        "dims": len(signal),
        "height": (1, *sides)[-2],
        "width": sides[-1],
        "batch": prod(size for axis, size in enumerate(x.shape) if axis not in signal),
    }


def coefficient_sides(fields: dict[str, object], dims: int) -> Shape:
    problem = create_problem("haar", fields)
    names = ("coefficient_height", "coefficient_width")[-dims:]
    return tuple(_native.problem_get(problem, name) for name in names)


def with_sides(shape: Shape, signal: list[int], sides: Shape) -> Shape:
    changed = dict(zip(signal, sides, strict=True))
    return tuple(changed.get(axis, size) for axis, size in enumerate(shape))


def lower_transform(
    fields: dict[str, object], x: View, out: View | None, signal: list[int], sides: Shape
) -> Lowered:
    """`sides` are the result's."""
    is_inverse = bool(fields.get("inverse"))
    name = "coefficients" if is_inverse else "x"
    roles = ("coefficient", "signal") if is_inverse else ("signal", "coefficient")
    given = {
        name: readable(x),
        "out": writable(out, dense(x.dtype, with_sides(x.shape, signal, sides))),
    }
    views = {}
    for role, (key, view) in zip(roles, given.items(), strict=True):
        views[key], fields[f"{role}_pitch"], fields[f"{role}_stride"] = as_batch(view, signal)
    return Lowered("haar", fields, views, {"input": name, "output": "out"})


def lower_haar(
    x: View,
    out: View | None,
    levels: int | str,
    dims: int | None,
    norm: str,
    layout: str,
    channel_axis: str | None,
) -> Lowered:
    signal = find_signal(x, dims, channel_axis, is_sized=False)
    fields = signal_fields(x, signal, tuple(x.shape[axis] for axis in signal))
    fields.update(levels=levels, norm=norm, layout=layout)
    return lower_transform(fields, x, out, signal, coefficient_sides(fields, len(signal)))


def read_sides(shape: Shape, coefficients: View, signal: list[int]) -> Shape:
    sides = tuple(shape[axis] for axis in signal) if len(shape) == coefficients.ndim else shape
    if len(sides) != len(signal) or shape not in (
        sides,
        with_sides(coefficients.shape, signal, sides),
    ):
        raise ValueError(
            f"shape is {shape}, which coefficients of {coefficients.shape} cannot give"
        )
    return sides


def lower_inverse_haar(
    coefficients: View,
    out: View | None,
    levels: int | str,
    shape: int | Sequence[int] | None,
    dims: int | None,
    norm: str,
    layout: str,
    channel_axis: str | None,
) -> Lowered:
    signal = find_signal(coefficients, dims, channel_axis, is_sized=shape is not None)
    sides = given = tuple(coefficients.shape[axis] for axis in signal)
    if shape is not None:
        shape = tuple(map(index, shape if isinstance(shape, Sequence) else [shape]))
        sides = read_sides(shape, coefficients, signal)
    fields = signal_fields(coefficients, signal, sides)
    fields.update(levels=levels, norm=norm, layout=layout, inverse=True)
    if (expected := coefficient_sides(fields, len(signal))) != given:
        raise ValueError(
            f"the coefficients are {given}, but a signal of {sides} at levels={levels} has "
            f"{expected}: pass the original shape"
        )
    return lower_transform(fields, coefficients, out, signal, sides)
