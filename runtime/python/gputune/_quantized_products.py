"""Lowering `scaled_matmul`, and `linear` with a quantized weight, to the matmul op."""

from typing import Any

from ._products import lower_layer, lower_product, name_of_type, result_width
from ._quantized import FLOATS, GROUP_SIZES
from ._views import (
    BYTE_TYPES,
    TYPES,
    Lowered,
    View,
    common_type,
    dense,
    destination,
    exactly,
    readable,
)

FACTOR_TYPES = "int8", "float8_e4m3fn", "float8_e5m2"
STORED = {"int4": ("i4", "uint8"), "int8": ("i8", "int8"), "fp8": ("e4m3", "uint8")}


def check_type(name: str, view: View, *allowed: str) -> None:
    if view.dtype not in allowed:
        raise TypeError(f"{name} is {view.dtype}, but must be {' or '.join(allowed)}")


def add_scales(
    lowered: Lowered, field: str, name: str, scales: View, each: tuple[int, int]
) -> None:
    """`each` is the shape that has a scale for each row of the result, or for each column."""
    check_type(name, scales, "float32")
    if scales.size != 1 and scales.shape not in (each, (each[0] * each[1],)):
        raise ValueError(f"{name} has shape {scales.shape}, but must be one value or {each}")
    by_line = "row" if field == "scale_a" else "column"
    # One row is a row like any other number of them, so that all of them share their kernels.
    lowered.fields[field] = "tensor" if scales.size == 1 and scales.shape != each else by_line
    lowered.views[name] = exactly(scales)
    lowered.operands[field] = name


def add_groups(lowered: Lowered, codes: View, scales: View, zero_points: View | None) -> None:
    n, k = codes.shape[0], 2 * codes.shape[1]
    sizes = [size for size in GROUP_SIZES if k % size == 0 and scales.shape == (n, k // size)]
    if not sizes:
        raise ValueError(
            f"the weight is {(n, k)} and its scales {scales.shape}, "
            "but there must be one for each 32, 64 or 128 of a row"
        )
    lowered.fields.update(group_size=sizes[0], ldb=max(k // 2, 1))
    lowered.views.update(weight=exactly(codes), scales=exactly(scales))
    lowered.operands.update(scale_b="scales", zero_points="zero_points")
    if zero_points is not None:
        check_type("zero_points", zero_points, "uint8")
        if zero_points.shape != scales.shape:
            raise ValueError(f"zero_points has shape {zero_points.shape}, but not {scales.shape}")
        lowered.fields["zero_points"] = True
        lowered.views["zero_points"] = exactly(zero_points)


def lower_quantized_linear(
    x: View,
    weight: View,
    scales: View,
    zero_points: View | None,
    bias: View | None,
    residual: View | None,
    out: View | None,
    kind: str,
    activation: str | None,
    gated: bool,
    out_dtype: Any,
    batch_invariant: bool,
    math: str,
) -> Lowered:
    check_type("x", x, *FLOATS)
    check_type(f"a weight of {kind}", weight, STORED[kind][1])
    if weight.ndim != 2:
        raise ValueError(f"the weight's codes have shape {weight.shape}, but must have two axes")
    options = activation, gated, out_dtype, batch_invariant, math
    if kind == "int4":
        common_type(**{"x": x, "the weight": scales, "bias": bias})
        whole = dense(x.dtype, (weight.shape[0], 2 * weight.shape[1]))
        lowered = lower_layer(True, x, whole, bias, residual, out, *options)
        add_groups(lowered, weight, scales, zero_points)
    elif zero_points is not None:
        raise ValueError(f"a weight of {kind} has no zero points")
    else:
        common_type(x=x, bias=bias)
        lowered = lower_layer(False, x, weight, bias, residual, out, *options)
        add_scales(lowered, "scale_b", "scales", scales, (weight.shape[0], 1))
    lowered.fields["b_dtype"] = STORED[kind][0]
    return lowered


def scaled_result_type(out_dtype: Any, is_exact: bool, *alike: View | None) -> str:
    allowed = ("int32",) if is_exact else FLOATS
    name = next((view.dtype for view in alike if view), allowed[0])
    name = name if out_dtype is None else name_of_type(out_dtype)
    if name not in allowed:
        why = "int8 with no scales" if is_exact else "a product with scales or of fp8"
        raise TypeError(f"the result is to be {name}, but {why} gives {' or '.join(allowed)}")
    return name


def lower_scaled_matmul(
    a: View,
    b: View,
    scale_a: View | None,
    scale_b: View | None,
    bias: View | None,
    residual: View | None,
    out: View | None,
    activation: str | None,
    gated: bool,
    out_dtype: Any,
) -> Lowered:
    check_type("a", a, *FACTOR_TYPES)
    check_type("b", b, *(FACTOR_TYPES[:1] if a.dtype == "int8" else FACTOR_TYPES[1:]))
    if a.ndim != 2 or b.ndim != 2 or a.shape[1] != b.shape[0]:
        raise ValueError(f"a has shape {a.shape} and b {b.shape}, but they must be (m, k), (k, n)")
    is_exact = a.dtype == "int8" and scale_a is None and scale_b is None
    name = scaled_result_type(out_dtype, is_exact, out, residual, bias)
    # Where bytes must be widened first, halves hold them exactly and suit the tensor cores.
    dtype = bias.dtype if bias else "bfloat16" if name == "float32" else name
    if bias:
        check_type("bias", bias, *(FLOATS if name == "float32" else (name,)))

    width = result_width(dense(b.dtype, b.shape[::-1]), gated, "b's transpose")
    out = destination(out, residual, dense(name, (a.shape[0], *width)))
    lowered = lower_product({"a": readable(a), "b": readable(b), "out": out}, (), False)
    lowered.fields.update(
        dtype=TYPES[dtype].field,
        out_dtype="same" if dtype == name else "f32",
        a_dtype=BYTE_TYPES[a.dtype].field,
        b_dtype=BYTE_TYPES[b.dtype].field,
        gated=bool(gated),
    )
    if scale_a:
        add_scales(lowered, "scale_a", "scale_a", scale_a, (a.shape[0], 1))
    if scale_b:
        add_scales(lowered, "scale_b", "scale_b", scale_b, (1, b.shape[1]))
    lowered.add_epilogue(bias, b.shape[1], residual, activation)
    return lowered
