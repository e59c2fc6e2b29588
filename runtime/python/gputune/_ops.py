"""The public functions on arrays."""

from collections.abc import Sequence
from typing import Any, TypeVar

from . import _jobs  # noqa: F401 (it serves `run`)
from ._convolution import lower_conv2d
from ._native import run
from ._products import lower_linear, lower_matmul

Array = TypeVar("Array")


def matmul(a: Array, b: Array, *, out: Array | None = None, math: str = "strict") -> Array:
    """The matrix product, as `numpy.matmul` defines it: stacks of matrices broadcast.

    `math` may be "tf32" or "split", which let float32 use tensor cores. The result goes to `out`
    if that is given, and else to a new array of the same kind and device.
    """
    result: Array = run(lower_matmul, (a, b, out), (math,))
    return result


def linear(
    x: Array,
    weight: Any,
    bias: Any = None,
    *,
    activation: str | None = None,
    out: Array | None = None,
    math: str = "strict",
) -> Array:
    """`activation(x @ weight.T + bias)`, as `torch.nn.functional.linear`, rounded once.

    `x` is (..., k), `weight` is (n, k) and `bias` is (n,). `activation` is a name, such as "relu".
    `out` and `math` are as for `matmul`.
    """
    result: Array = run(lower_linear, (x, weight, bias, out), (activation, math))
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
    out: Array | None = None,
    math: str = "strict",
) -> Array:
    """A convolution layer, as `torch.nn.functional.conv2d`, and then an activation.

    `x` is (N, C, H, W) or (C, H, W), and `weight` is (K, C / groups, R, S). If the strides of `x`
    put its channels last in memory, so do the result's. A weight in the other layout is copied on
    every call. The keywords are as for `linear`.
    """
    options = (stride, padding, dilation, groups, activation, math)
    result: Array = run(lower_conv2d, (x, weight, bias, out), options)
    return result
