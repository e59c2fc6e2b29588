"""Lowering `conv2d` to the op of that name."""

from collections.abc import Sequence
from operator import index

from . import _native
from ._views import (
    Lowered,
    View,
    common_type,
    create_problem,
    dense,
    destination,
    exactly,
    readable,
)

Pair = int | Sequence[int]


def read_pair(name: str, value: Pair) -> str:
    """As the library's "HxW"."""
    values = value if isinstance(value, Sequence) else [value]
    try:
        if len(values) in (1, 2):
            return f"{index(values[0])}x{index(values[-1])}"
    except TypeError:
        pass
    raise TypeError(f"{name} is {value!r}, but must be a whole number or a pair of them")


def read_padding(padding: Pair | str, stride: str) -> str:
    if not isinstance(padding, str):
        return read_pair("padding", padding)
    if padding not in ("same", "valid"):
        raise ValueError(f"padding is {padding!r}, but must be numbers, 'same' or 'valid'")
    if padding == "same" and stride != "1x1":
        raise ValueError(f"padding 'same' needs a stride of 1, not {stride}")
    return "same" if padding == "same" else "0"


def axis_order(ndim: int, channels_last: bool) -> list[int]:
    *batch, channels, rows, columns = range(ndim)
    return [*batch, rows, columns, channels] if channels_last else [*batch, channels, rows, columns]


def is_channels_last(view: View) -> bool | None:
    """None if its elements lie the same either way."""
    channels, rows, columns = view.shape[-3:]
    if channels == 1 or rows * columns == 1:
        return None
    return 0 < abs(view.strides[-3]) < abs(view.strides[-1 if columns > 1 else -2])


def choose_layout(x: View, weight: View, out: View | None) -> bool:
    """Whether to work with channels last. Where x suits both, the other arrays decide."""
    for view in (x, out, weight):
        if view is not None and (answer := is_channels_last(view)) is not None:
            return answer
    return x.strides[-3] == 1 and x.strides[-1] == x.shape[-3] and x.shape[-2:] != (1, 1)


def with_pitch(view: View, channels_last: bool) -> tuple[View, int]:
    """The view, or that of a dense copy, whose rows are all one pitch apart; and that pitch."""
    order = axis_order(view.ndim, channels_last)
    row_start = -2 if channels_last else -1
    packed = dense(view.dtype, view.shape, order)
    length = packed.strides[-2]
    outer = [axis for axis in order[:row_start] if view.shape[axis] > 1]
    pitch = view.strides[outer[-1]] if outer else length
    strides = tuple(
        stride // length * pitch if axis in outer else stride
        for axis, stride in enumerate(packed.strides)
    )
    return (view, pitch) if pitch >= length and view.has_strides(strides) else (packed, length)


def check_shapes(x: View, weight: View, groups: int) -> None:
    if x.ndim not in (3, 4):
        raise ValueError(f"x has shape {x.shape}, but must be (N, C, H, W) or (C, H, W)")
    if weight.ndim != 4:
        raise ValueError(f"weight has shape {weight.shape}, but must be (K, C / groups, R, S)")
    if not hasattr(groups, "__index__"):
        raise TypeError(f"groups is {groups!r}, but must be a whole number")
    if x.shape[-3] != weight.shape[1] * groups:
        raise ValueError(
            f"x has {x.shape[-3]} channels, but a weight of shape {weight.shape} with "
            f"groups={groups} takes {weight.shape[1] * groups}"
        )


def lower_conv2d(
    x: View,
    weight: View,
    bias: View | None,
    residual: View | None,
    out: View | None,
    stride: Pair,
    padding: Pair | str,
    dilation: Pair,
    groups: int,
    activation: str | None,
    math: str,
) -> Lowered:
    dtype = common_type(x=x, weight=weight, bias=bias)
    check_shapes(x, weight, groups)
    *batch, channels, height, width = x.shape
    channels_last = choose_layout(x, weight, out if out and out.ndim == x.ndim else None)
    fields: dict[str, object] = {
        "dtype": dtype,
        "batch": batch[0] if batch else 1,
        "height": height,
        "width": width,
        "in_channels": channels,
        "out_channels": weight.shape[0],
        "filter_height": weight.shape[2],
        "filter_width": weight.shape[3],
        "groups": index(groups),
        "stride": read_pair("stride", stride),
        "dilation": read_pair("dilation", dilation),
        "pad": read_padding(padding, read_pair("stride", stride)),
        "layout": "nhwc" if channels_last else "nchw",
        "math": math,
    }
    problem = create_problem("conv2d", fields)
    sides = (_native.problem_get(problem, side) for side in ("out_height", "out_width"))
    order = axis_order(x.ndim, channels_last)
    result = dense(x.dtype, (*batch, weight.shape[0], *sides), order)

    views = {"weight": exactly(weight, axis_order(4, channels_last))}
    views["x"], fields["x_pitch"] = with_pitch(readable(x, order), channels_last)
    views["out"], fields["y_pitch"] = with_pitch(destination(out, residual, result), channels_last)
    lowered = Lowered("conv2d", fields, views, {"X": "x", "W": "weight", "Y": "out"})
    lowered.add_epilogue(bias, weight.shape[0], residual, activation)
    return lowered
