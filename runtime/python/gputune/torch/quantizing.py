"""The `quantize` option: which linear layers it takes, and their weights in stored form.

Those weights are further inputs of the graph. One compiled graph may serve many modules, so they
are looked up on every call, and made when a parameter is new or has changed.
"""

import weakref
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.fx import Graph, Node

from gputune._frameworks import type_name
from gputune._quantized import FLOATS, GROUP_SIZES, QuantizedWeight, quantize

from .merges import Merge, parameter_steps
from .products import Product, value

aten = torch.ops.aten


def group_size(k: int) -> int:
    """The largest that divides k, or 0."""
    return max((size for size in GROUP_SIZES if k % size == 0), default=0)


def empty_weight(kind: str, n: int, k: int, dtype: torch.dtype, device: Any) -> QuantizedWeight:
    def empty(of_type: torch.dtype, *shape: int) -> Tensor:
        return torch.empty(shape, dtype=of_type, device=device)

    if kind != "int4":
        codes = empty(torch.int8 if kind == "int8" else torch.uint8, n, k)
        return QuantizedWeight(kind, codes, empty(torch.float32, n))
    groups = n, k // group_size(k)
    arrays = empty(torch.uint8, n, k // 2), empty(dtype, *groups), empty(torch.uint8, *groups)
    return QuantizedWeight(kind, *arrays)


def arrays_of(weight: QuantizedWeight) -> list[Tensor]:
    return [a for a in (weight.codes, weight.scales, weight.zero_points) if a is not None]


def _origin(weight: Node) -> tuple[Node, bool]:
    """The graph's input behind a k x n weight, and whether that is k x n too."""
    steps = parameter_steps(weight) or []
    flips = [step for step in steps if step.target is aten.permute.default]
    is_flipped = sum(step.args[1] in ([1, 0], [-1, -2]) for step in flips) % 2
    return (steps[0].all_input_nodes[0] if steps else weight), not is_flipped


def _can_take(product: Product, kind: str, parameters: set[Node]) -> bool:
    if product.function != "linear" or product.refusal:
        return False
    steps, weight = parameter_steps(product.weight), value(product.weight)
    if steps is None or any(step.op == "get_attr" for step in steps):
        return False
    if not all(isinstance(size, int) and size > 0 for size in weight.shape):
        return False
    origin, _ = _origin(product.weight)
    is_embedding = any(user.target is aten.embedding.default for user in origin.users)
    return (
        origin in parameters
        and not is_embedding
        and type_name(weight) in FLOATS
        and (kind != "int4" or group_size(weight.shape[0]) > 0)
    )


def mark(layers: Iterable[Product | Merge], kind: str, parameters: set[Node]) -> None:
    """Sets `quantized` on every member that can have it."""
    for layer in layers:
        for member in layer.members:
            member.quantized = kind if _can_take(member, kind, parameters) else None


class Source(NamedTuple):
    """A quantized weight whose rows are those of the graph's inputs at `places`, in turn."""

    kind: str
    dtype: torch.dtype
    transposed: tuple[bool, ...]
    places: tuple[int, ...]


class _Kept(NamedTuple):
    stamps: list[tuple[int, int]]
    arrays: list[Tensor]
    watchers: list[weakref.ref[Tensor]]  # which drop it with the first of its parameters


# By the way in which parameters are used, and by their identities.
_kept: dict[tuple[Any, ...], _Kept] = {}


def _stored_arrays(source: Source, inputs: Sequence[Any]) -> list[Tensor]:
    parameters = [inputs[place] for place in source.places]
    stamps = [(p.data_ptr(), 0 if p.is_inference() else p._version) for p in parameters]
    kept = _kept.get(use := (*source[:3], *map(id, parameters)))
    if kept and kept.stamps == stamps:
        return kept.arrays
    with torch.no_grad(), torch._C._DisableAutocast():
        rows = [p.t() if flip else p for p, flip in zip(parameters, source.transposed, strict=True)]
        whole = torch.cat(rows).to(source.dtype)
        arrays = arrays_of(quantize(whole, source.kind, group_size(whole.shape[1])))
    drop = partial(_kept.pop, use)
    _kept[use] = _Kept(stamps, arrays, [weakref.ref(p, drop) for p in parameters])
    return arrays


@dataclass
class Inputs:
    """The inputs that a graph gains."""

    graph: Graph
    added: dict[Source, list[Node]] = field(default_factory=dict)

    def nodes_for(self, members: list[Product]) -> list[Node]:
        """The codes, the scales and any zero points of a layer's weight."""
        inputs = self.graph.find_nodes(op="placeholder")
        origins, transposed = zip(*(_origin(member.weight) for member in members), strict=True)
        first: Any = value(members[0].weight)
        kind = members[0].quantized or ""
        source = Source(kind, first.dtype, transposed, tuple(map(inputs.index, origins)))
        if source not in self.added:
            n = sum(value(member.weight).shape[1] for member in members)
            with first.fake_mode:
                weight = empty_weight(kind, n, first.shape[0], first.dtype, first.device)
            self.added[source] = [self._add(array) for array in arrays_of(weight)]
        return self.added[source]

    def _add(self, array: Tensor) -> Node:
        inputs = self.graph.find_nodes(op="placeholder")
        with self.graph.inserting_after(inputs[-1]):
            node = self.graph.placeholder(f"quantized_{len(inputs)}")
        node.meta["val"] = array
        return node

    @property
    def examples(self) -> list[Tensor]:
        return [value(node) for nodes in self.added.values() for node in nodes]

    def supplied_to(self, compiled: Callable[[list[Any]], Any]) -> Callable[[list[Any]], Any]:
        sources = list(self.added)

        def call(inputs: list[Any]) -> Any:
            inputs += [array for source in sources for array in _stored_arrays(source, inputs)]
            return compiled(inputs)

        call._boxed_call = True  # type: ignore[attr-defined]
        return call if sources else compiled
