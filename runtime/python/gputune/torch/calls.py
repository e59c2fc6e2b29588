"""A product at fixed sizes, which can be run on made-up tensors by gputune and by PyTorch."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch._prims_common import make_channels_last_strides_for, make_contiguous_strides_for

import gputune
from gputune import _core, _native
from gputune._contexts import context_for
from gputune._products import WEIGHTS

from .merges import Merge
from .operators import math_for, take_weight
from .products import Product, value
from .quantizing import empty_weight

Operands = dict[str, Tensor]

# A dynamic batch is raced at these sizes too, as far as they fit in so many bytes.
_OTHER_BATCHES = 1, 16, 256, 4096
_MOST_OTHER_BYTES = 512 << 20


class Layout(NamedTuple):
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @property
    def span(self) -> int:
        """The elements from the first to the last."""
        return 1 + sum((size - 1) * stride for size, stride in zip(*self, strict=True))


@dataclass(frozen=True)
class Call:
    function: str
    device: torch.device
    dtype: torch.dtype
    layouts: tuple[tuple[str, Layout], ...]  # of x, the weights, out, and any bias and residual
    keywords: tuple[tuple[str, Any], ...]
    saves_a_pass: bool
    prepared: tuple[str, ...] = ()  # operands that take a kernel to make, on our side alone
    quantized: str | None = None  # such a call is described and compiled, but never raced

    @property
    def nbytes(self) -> int:
        return int(self.dtype.itemsize) * sum(layout.span for _, layout in self.layouts)

    def random_operands(self, generator: torch.Generator) -> Operands:
        """Zeros would save power, and so flatter a kernel."""
        form: dict[str, Any] = {"dtype": self.dtype, "device": self.device, "generator": generator}
        return {name: torch.randn(a.span, **form).as_strided(*a) for name, a in self.layouts}

    def _arguments(self, operands: Operands) -> tuple[tuple[Tensor, Any], dict[str, Any]]:
        rest = operands | dict(self.keywords)
        return (rest.pop("x"), take_weight(rest)), rest

    @cached_property
    def problem(self) -> str:
        """The key. It raises what gputune would for this call."""
        form: dict[str, Any] = {"dtype": self.dtype, "device": "meta"}
        operands = {name: torch.empty_strided(*layout, **form) for name, layout in self.layouts}
        (x, weight), keywords = self._arguments(operands)
        if self.quantized:
            n = sum(len(operands[name]) for name in WEIGHTS if name in operands)
            weight = empty_weight(self.quantized, n, x.shape[1], **form)
        return _core.describe(self.function, x, weight, **keywords)

    @property
    def device_name(self) -> str | None:
        return str(self.device) if self.device.type == "cuda" else None

    def context(self) -> _native.Context:
        return context_for(self.device_name)

    def precompile(self) -> None:
        _native.precompile(self.context(), _native.problem_from_key(self.problem))

    def configuration(self) -> dict[str, str]:
        """What gputune would run now."""
        return _native.lookup(self.context(), _native.problem_from_key(self.problem))

    def run_gputune(self, operands: Operands) -> None:
        prepared = {name: -operands[name] for name in self.prepared if name in operands}
        inputs, keywords = self._arguments(operands | prepared)
        getattr(gputune, self.function)(*inputs, **keywords)

    def _run_torch_unmerged(self, operands: Operands) -> None:
        weights = [operands[name] for name in WEIGHTS if name in operands]
        biases: Any = [None] * len(weights)
        if "bias" in operands:
            biases = operands["bias"].split([len(weight) for weight in weights])
        results = [*map(partial(torch.nn.functional.linear, operands["x"]), weights, biases)]
        if "gated" in dict(self.keywords):
            gate, up = results if results[1:] else results[0].chunk(2, 1)
            torch.mul(gate, up, out=operands["out"])

    def run_torch(self, operands: Operands) -> None:
        """The library call that Inductor would make, and the cheapest of pointwise kernels in
        place of its epilogue."""
        x, weight, out = operands["x"], operands["weight"], operands["out"]
        if "weight2" in operands or "gated" in dict(self.keywords):
            self._run_torch_unmerged(operands)
        elif self.function == "conv2d":
            geometry = dict(self.keywords)
            names = "stride", "padding", "dilation", "groups"
            out = torch.conv2d(x, weight, None, *(geometry[name] for name in names))
        elif self.function == "matmul":
            torch.bmm(x, weight, out=out)
        elif "bias" in operands:
            torch.addmm(operands["bias"], x, weight.t(), out=out)
        else:
            torch.mm(x, weight.t(), out=out)
        if self.saves_a_pass and "residual" in operands:
            out.add_(operands["residual"])
        elif self.saves_a_pass:
            out.relu_()


def _hints(sizes: Any) -> tuple[int, ...]:
    """The sizes of the call that is being compiled. Reading them so adds no guard."""
    hints = tuple(size if isinstance(size, int) else size.node.hint for size in sizes)
    if None in hints:
        raise ValueError("its size depends on the data")
    return tuple(map(int, hints))


def _dense(shape: tuple[int, ...], channels_last: bool = False) -> Layout:
    strides = make_channels_last_strides_for if channels_last else make_contiguous_strides_for
    return Layout(shape, tuple(map(int, strides(shape))))


def _input_layout(product: Product, tensor: Tensor) -> Layout:
    """As Inductor will pass it: a matrix in place if its rows or columns are dense."""
    shape, strides = _hints(tensor.shape), _hints(tensor.stride())
    if product.function != "conv2d" and 1 in strides[-2:]:
        return Layout(shape, strides)
    return _dense(shape, product.channels_last)


def call_of(product: Product) -> Call:
    x = value(product.x)
    weight = _input_layout(product, value(product.weight))
    out = _dense(_hints(value(product.node).shape), product.channels_last)
    if math.prod(out.shape) * math.prod(weight.shape) == 0:
        raise ValueError("it is empty")
    if product.function == "linear":
        weight = Layout(weight.shape[::-1], weight.strides[::-1])
    layouts = {"x": _input_layout(product, x), "weight": weight, "out": out}
    if product.bias or any(step is not torch.ops.aten.mul.Tensor for step, _ in product.folded):
        layouts["bias"] = _dense(weight.shape[:1])
    if product.residual:
        layouts["residual"] = out
    keywords = product.settings | {"math": math_for(product.function, x)}
    if product.activation:
        keywords["activation"] = product.activation
    pairs = tuple(layouts.items()), tuple(keywords.items())
    prepared = ("weight", "bias") if product.folded else ()
    call = Call(product.function, x.device, x.dtype, *pairs, product.saves_a_pass, prepared)
    return replace(call, quantized=product.quantized)


def merged_call(merge: Merge) -> Call:
    calls = [call_of(member) for member in merge.members]
    layouts = dict(calls[0].layouts)
    weights = [dict(call.layouts)["weight"] for call in calls]
    width = sum(weight.shape[0] for weight in weights)
    layouts |= zip(WEIGHTS, weights, strict=False)
    layouts["out"] = _dense((layouts["x"].shape[0], width // 2 if merge.gate else width))
    if "bias" in layouts:
        layouts["bias"] = _dense((width,))
    keywords = dict(calls[0].keywords)
    if merge.gate:
        keywords |= {"gated": True, "activation": merge.activation}
    pairs: dict[str, Any] = {"layouts": tuple(layouts.items()), "keywords": tuple(keywords.items())}
    return replace(calls[0], saves_a_pass=False, prepared=("bias",) if calls[1:] else (), **pairs)


def other_calls(product: Product, call: Call) -> list[Call]:
    """The same product at other batch sizes, if its batch is dynamic."""
    if isinstance(value(product.x).shape[0], int):
        return []
    batched = {"x", "out", "residual"} | ({"weight"} if call.function == "matmul" else set())

    def resized(layout: Layout, batch: int) -> Layout:
        item = Layout(layout.shape[1:], layout.strides[1:])
        shape = (batch, *item.shape)
        is_outermost = layout.strides[0] >= item.span
        return Layout(shape, layout.strides) if is_outermost else _dense(shape)

    calls = (
        replace(
            call,
            layouts=tuple((n, resized(a, batch) if n in batched else a) for n, a in call.layouts),
        )
        for batch in _OTHER_BATCHES
    )
    return [other for other in calls if other != call and other.nbytes <= _MOST_OTHER_BYTES]
