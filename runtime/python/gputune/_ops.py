"""The public functions on arrays."""

from collections.abc import Sequence
from typing import Any, TypeVar

from . import _jobs  # noqa: F401 (it serves `run`)
from ._convolution import lower_conv2d
from ._native import run
from ._products import lower_linear, lower_matmul, weight_parts
from ._quantized import QuantizedWeight
from ._quantized_products import lower_quantized_linear, lower_scaled_matmul
from ._wavelets import lower_haar, lower_inverse_haar

Array = TypeVar("Array")


def matmul(a: Array, b: Array, *, out: Array | None = None, math: str = "strict") -> Array:
    """The matrix product, as `numpy.matmul` defines it: stacks of matrices broadcast.

    `math` may be "tf32" for float32, or "split" for that and the wider types, which let them use
    narrower tensor cores. The result goes to `out` if that is given, and else to a new array of the
    same kind and device.
    """
    result: Array = run(lower_matmul, (a, b, out), (math,))
    return result


def linear(
    x: Array,
    weight: Any,
    bias: Any = None,
    *,
    activation: str | None = None,
    residual: Any = None,
    gated: bool = False,
    out_dtype: Any = None,
    batch_invariant: bool = False,
    out: Array | None = None,
    math: str = "strict",
) -> Array:
    """`activation(x @ weight.T + bias + residual)`, as `torch.nn.functional.linear`, rounded once.

    `x` is (..., k), `weight` is (n, k) and `bias` is (n,). `residual` is like the result.
    A tuple of up to three weights stands for their concatenation, and is read in place.
    The weight may also be what `quantize` gives.
    `activation` is a name, such as "relu", "gelu" or "silu". With `gated`, the weight and bias have
    2 n rows, and the result is `activation(first n) * (last n)`. `out_dtype` may be float32 where
    `x` has 16 bits. With `batch_invariant`, a row's bits do not depend on the other rows or their
    number. `out` and `math` are as for `matmul`.
    """
    options = (activation, gated, out_dtype, batch_invariant, math)
    result: Array
    if type(weight) is QuantizedWeight:
        arrays = x, weight.codes, weight.scales, weight.zero_points, bias, residual, out
        result = run(lower_quantized_linear, arrays, (weight.kind, *options))
        return result
    weight, weight2, weight3 = (
        weight_parts(weight) if type(weight) is tuple else (weight, None, None)
    )
    result = run(lower_linear, (x, weight, weight2, weight3, bias, residual, out), options)
    return result


def scaled_matmul(
    a: Array,
    b: Any,
    scale_a: Any,
    scale_b: Any,
    *,
    bias: Any = None,
    out_dtype: Any = None,
    activation: str | None = None,
    residual: Any = None,
    gated: bool = False,
    out: Array | None = None,
) -> Array:
    """`(a * scale_a) @ (b * scale_b) + bias` for int8 or fp8 matrices, as `torch._scaled_mm`.

    `a` is (m, k) and `b` is (k, n); it is fastest with both dense along k. Each scale is one
    float32, or (m, 1) and (1, n) of them. The result is float32, float16 or bfloat16: by default
    that of `out`, `residual` or `bias`, and else float32. With both scales None, int8 gives exact
    int32. The other keywords are as for `linear`.
    """
    arrays = a, b, scale_a, scale_b, bias, residual, out
    result: Array = run(lower_scaled_matmul, arrays, (activation, gated, out_dtype))
    return result


def conv2d(
    x: Array,
    weight: Any,
    bias: Any = None,
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int] | str = 0,
    dilation: int | Sequence[int] = 1,
    groups: int = 1,
    *,
    activation: str | None = None,
    residual: Any = None,
    out: Array | None = None,
    math: str = "strict",
) -> Array:
    """A convolution layer, as `torch.nn.functional.conv2d`, with the epilogue of `linear`.

    `x` is (N, C, H, W) or (C, H, W), and `weight` is (K, C / groups, R, S). If the strides of `x`
    put its channels last in memory, so do the result's. A weight in the other layout is copied on
    every call. The keywords are as for `linear`.
    """
    options = (stride, padding, dilation, groups, activation, math)
    result: Array = run(lower_conv2d, (x, weight, bias, residual, out), options)
    return result


def haar(
    x: Array,
    levels: int | str = 1,
    *,
    dims: int | None = None,
    norm: str = "ortho",
    layout: str = "packed",
    channel_axis: str | None = None,
    out: Array | None = None,
) -> Array:
    """The Haar wavelet coefficients of float32 or float64 signals, packed as PyWavelets does.

    The last two axes are transformed, and those before them are a batch. A vector, one row or one
    column is a 1-D signal, and with `dims=1` every row is. `levels` may be "all". `norm` may be
    "average", `layout` "interleaved", and `channel_axis` "first" or "last". Odd sizes grow.
    """
    result: Array = run(lower_haar, (x, out), (levels, dims, norm, layout, channel_axis))
    return result


def inverse_haar(
    coefficients: Array,
    levels: int | str = 1,
    shape: int | Sequence[int] | None = None,
    *,
    dims: int | None = None,
    norm: str = "ortho",
    layout: str = "packed",
    channel_axis: str | None = None,
    out: Array | None = None,
) -> Array:
    """The signals that `haar`, with the same keywords, turns into these coefficients.

    `shape` is that of one signal, or of all of them. It is needed where a side does not divide by
    2 ** levels.
    """
    options = (levels, shape, dims, norm, layout, channel_axis)
    result: Array = run(lower_inverse_haar, (coefficients, out), options)
    return result
