"""Finds linear layers that share their input, and so can be one product.

    x -> gate -> activation -> *        x -> query
    x -> up -------------------^        x -> key
                                        x -> value

The weights stay where they are: gputune reads them as the parts of one matrix.
"""

import operator
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.fx import Node

from .activations import find_activation, nodes_between
from .products import RESHAPES, Product, only_user, same, value, with_epilogue

aten, prims = torch.ops.aten, torch.ops.prims

_MOST_PARTS = 3
_SPLITS = aten.split.Tensor, aten.split_with_sizes.default
_CAST = prims.convert_element_type.default
_ON_PARAMETERS = aten.permute.default, _CAST


@dataclass
class Merge:
    """One call in place of `members`. Without a `gate`, each gets its columns of the result."""

    members: list[Product]
    gate: Node | None = None  # the multiplication that ends a gated layer
    activation: str | None = None
    gate_steps: set[Node] = field(default_factory=set)

    @property
    def steps(self) -> set[Node]:
        return self.gate_steps.union(*(member.steps for member in self.members))

    @property
    def fused(self) -> list[str]:
        names = self.members[0].bias and "bias", self.activation, self.gate and "gated"
        shares = len(self.members) > 1 and "shared input"
        return [name for name in (*names, shares) if isinstance(name, str)]


def _kinship(product: Product) -> Any:
    """What layers must have in common to merge. Each may reshape and cast the input itself."""
    x, weight, casts = product.x, value(product.weight), []
    while x.target in (*RESHAPES, _CAST):
        casts += [value(x).dtype] if x.target is _CAST else []
        x = x.all_input_nodes[0]
    return x, tuple(casts), str(weight.shape[0]), str(weight.stride()), product.bias is None


def _can_be_a_part(product: Product) -> bool:
    """A part's width must be fixed, and it must be stored n x k."""
    if product.function != "linear" or product.refusal or product.residual:
        return False
    weight = value(product.weight)
    return isinstance(weight.shape[1], int) and same(weight.stride()[:1], [1])


def _factor_beside(node: Node) -> tuple[Node, Any] | None:
    """The multiplication that alone uses the node, and its other factor."""
    user = only_user(node)
    if not user or user.target is not aten.mul.Tensor:
        return None
    return user, user.args[1] if user.args[0] is node else user.args[0]


def _keeps_its_width(product: Product) -> bool:
    return same(value(product.end).shape[-1:], value(product.node).shape[-1:])


def _gated_pair(gate: Product, ends: dict[Node, Product]) -> Merge | None:
    found = gate.activation and _factor_beside(gate.end)
    up = found and ends.get(found[1])
    if not found or not up or up.activation or not only_user(up.end):
        return None
    if _kinship(gate) != _kinship(up) or not same(value(gate.end).shape, value(up.end).shape):
        return None
    if not _keeps_its_width(gate):
        return None
    return Merge([gate, up], found[0], gate.activation, {found[0]})


def _gated_halves(product: Product) -> Merge | None:
    """One layer whose result is cut in two, as in models that store gate and up together."""
    split, result = only_user(product.end), value(product.end)
    if (
        product.activation
        or not _keeps_its_width(product)
        or not split
        or split.target not in _SPLITS
    ):
        return None
    halves = {user.args[1]: user for user in split.users if user.target is operator.getitem}
    if len(split.users) != 2 or len(split.meta["val"]) != 2 or halves.keys() != {0, 1}:
        return None
    if not all(same((*a.shape[:-1], 2 * a.shape[-1]), result.shape) for a in split.meta["val"]):
        return None
    activation = find_activation(halves[0])
    found = activation and _factor_beside(activation[1])
    if not activation or not found or found[1] is not halves[1] or not only_user(halves[1]):
        return None
    steps = {split, halves[1], found[0]} | nodes_between(halves[0], activation[1])
    return Merge([product], found[0], activation[0], steps)


def _takes_any_strides(node: Node) -> bool:
    """Whether the node may become some columns of a wider matrix. A graph's outputs and custom
    kernels count on its layout."""

    def takes(user: Node) -> bool:
        target = user.target
        if target is operator.getitem:
            return _takes_any_strides(user)
        if not isinstance(target, torch._ops.OpOverload) or "as_strided" in target.name():
            return False
        is_view = target.is_view or target in RESHAPES
        return target.namespace in ("aten", "prims") and (not is_view or _takes_any_strides(user))

    return all(map(takes, node.users))


def parameter_steps(node: Node) -> list[Node] | None:
    """The nodes that make this one from an input of the graph, if all are transposes and casts.
    They can move up to the first member."""
    if node.op in ("placeholder", "get_attr"):
        return [node] if node.op == "get_attr" else []
    before = parameter_steps(node.all_input_nodes[0]) if node.target in _ON_PARAMETERS else None
    return None if before is None else [*before, node]


def _can_share_a_result(product: Product) -> bool:
    parameters = filter(None, (product.weight, product.bias))
    return (
        not product.activation
        and all(parameter_steps(node) is not None for node in parameters)
        and _takes_any_strides(product.end)
    )


def find_merges(products: list[Product]) -> list[Merge]:
    """No product is in two. Gradients may need each result alone, so this is for inference."""
    parts = [with_epilogue(p.node) for p in products if _can_be_a_part(p)]
    ends = {part.end: part for part in parts if _can_be_a_part(part)}
    merges = [m for part in ends.values() if (m := _gated_pair(part, ends) or _gated_halves(part))]
    gated = {member.node for merge in merges for member in merge.members}
    kin = defaultdict(list)
    for product in products:
        if product.node not in gated and _can_be_a_part(product) and _can_share_a_result(product):
            kin[_kinship(product)].append(product)
    for members in kin.values():
        groups = (members[i : i + _MOST_PARTS] for i in range(0, len(members), _MOST_PARTS))
        merges += [Merge(group) for group in groups if len(group) > 1]
    return merges
