"""gputune's calls as PyTorch operators, and what Inductor makes of them.

The operators stand only in graphs. Inductor turns each into a direct call that writes to a buffer
of its own, as it does with cuBLAS, so a run does not pay for PyTorch's dispatcher.
"""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch._inductor import ir
from torch._inductor.lowering import register_lowering
from torch._inductor.select_algorithm import ExternKernelChoice, realize_inputs
from torch._inductor.utils import convert_shape_to_inductor
from torch._inductor.virtualized import V

import gputune
from gputune._products import WEIGHTS

# Inductor keeps the code that this file makes, and must not run that of another version.
CACHE_TAG = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()

_LIBRARY = torch.library.Library("gputune", "DEF")
_EPILOGUE = "Tensor? bias, Tensor? residual, str? activation"
_STORED = "codes", "scales", "zero_points"
_SCHEMAS = (
    "matmul(Tensor x, Tensor weight)",
    f"linear(Tensor x, Tensor[] weights, {_EPILOGUE}, bool gated, str? kind)",
    f"conv2d(Tensor x, Tensor weight, {_EPILOGUE}, bool channels_last, int[] stride, "
    "int[] padding, int[] dilation, int groups)",
)
for _schema in _SCHEMAS:
    _LIBRARY.define(f"{_schema} -> Tensor", tags=torch.Tag.flexible_layout)


def math_for(function: str, x: Tensor) -> str:
    """What PyTorch's switches allow now. Its own kernels also read them at each call."""
    if x.dtype is not torch.float32 or not x.is_cuda:
        return "strict"
    # torch.backends has the same values, but takes microseconds to give them.
    switch = torch._C._get_fp32_precision_getter(
        "cuda", "conv" if function == "conv2d" else "matmul"
    )
    return "tf32" if switch == "tf32" else "strict"


def take_weight(keywords: dict[str, Any]) -> Any:
    """Removes the weight, the tuple of its parts, or its quantized form."""
    if "kind" in keywords:
        pop = keywords.pop
        return gputune.QuantizedWeight(
            pop("kind"), pop("codes"), pop("scales"), pop("zero_points", None)
        )
    if "weight2" not in keywords:
        return keywords.pop("weight")
    return tuple(keywords.pop(name) for name in WEIGHTS if name in keywords)


def launch(x: Tensor, *others: Tensor, **keywords: Any) -> None:
    """Calls gputune's `function`. Inductor passes tensors by position, so `names` has theirs."""
    function = keywords.pop("function")
    keywords.update(zip(keywords.pop("names"), others, strict=True))
    weight = take_weight(keywords)
    getattr(gputune, function)(x, weight, math=math_for(function, x), **keywords)


_LAUNCH = ExternKernelChoice(launch, name="gputune")


def _lower(function: str, operands: dict[str, Any], strides: Any, **keywords: Any) -> Any:
    """`operands` start with x. `strides` gives the result's from its shape."""
    result = V.graph.current_node.meta["val"]
    shape = convert_shape_to_inductor(result.shape)
    layout = ir.FixedLayout(result.device, result.dtype, shape, strides(shape))
    operands = {name: operand for name, operand in operands.items() if operand is not None}
    keywords = {name: value for name, value in keywords.items() if value is not None}
    names = tuple(operands)[1:]
    call = _LAUNCH.bind([*operands.values()], layout, function=function, names=names, **keywords)
    return call.output_node()


def _dense(operand: Any, channels_last: bool = False) -> Any:
    if operand is None:
        return None
    stored = ir.ExternKernel.realize_input(operand)
    if channels_last:
        return ir.ExternKernel.require_channels_last(stored)
    return ir.ExternKernel.require_contiguous(stored)


def _lower_matmul(x: Any, weight: Any) -> Any:
    operands = {"x": realize_inputs(x), "weight": realize_inputs(weight)}
    return _lower("matmul", operands, ir.FlexibleLayout.contiguous_strides)


def _lower_linear(
    x: Any,
    weights: list[Any],
    bias: Any,
    residual: Any,
    activation: str | None,
    gated: bool,
    kind: str | None,
) -> Any:
    operands = {"x": realize_inputs(x)}
    operands |= dict(zip(_STORED if kind else WEIGHTS, map(realize_inputs, weights), strict=False))
    operands |= {"bias": _dense(bias), "residual": _dense(residual)}
    strides = ir.FlexibleLayout.contiguous_strides
    return _lower(
        "linear", operands, strides, activation=activation, gated=gated or None, kind=kind
    )


def _lower_conv2d(
    x: Any,
    weight: Any,
    bias: Any,
    residual: Any,
    activation: str | None,
    channels_last: bool,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    groups: int,
) -> Any:
    order = ir.NHWC_STRIDE_ORDER if channels_last else [3, 2, 1, 0]
    operands = {"x": _dense(x, channels_last), "weight": _dense(weight, channels_last)}
    operands |= {"bias": _dense(bias), "residual": _dense(residual, channels_last)}
    return _lower(
        "conv2d",
        operands,
        lambda shape: ir.FlexibleLayout.stride_ordered(shape, order),
        activation=activation,
        stride=tuple(stride),
        padding=tuple(padding),
        dilation=tuple(dilation),
        groups=groups,
    )


def _fake_linear(x: Tensor, weights: list[Tensor], *rest: Any) -> Tensor:
    is_gated, kind = rest[-2:]
    width = sum(weight.shape[0] for weight in (weights[:1] if kind else weights))
    return x.new_empty((x.shape[0], width // 2 if is_gated else width))


def _fake_conv2d(x: Tensor, weight: Tensor, *rest: Any) -> Tensor:
    stride, padding, dilation, groups = rest[-4:]
    return torch.convolution(x, weight, None, stride, padding, dilation, False, (0, 0), groups)


def _register(name: str, fake: Callable[..., Tensor], lowering: Callable[..., Any]) -> None:
    torch.library.register_fake(f"gputune::{name}", fake, lib=_LIBRARY)
    register_lowering(getattr(torch.ops.gputune, name).default, type_promotion_kind=None)(lowering)


_register("matmul", torch.bmm, _lower_matmul)
_register("linear", _fake_linear, _lower_linear)
_register("conv2d", _fake_conv2d, _lower_conv2d)
