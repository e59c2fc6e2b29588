"""Finds convolutions that a batch norm follows, whose constants can go into the weight and bias.

    (conv(x, w) + b - mean) * scale + shift  =  conv(x, w * scale) + (b - mean) * scale + shift

Inductor has taken the norm apart by now, so any such chain of constants for each channel is found.
They are folded on every run, since a model's parameters may change between runs.
"""

from dataclasses import replace

import torch
from torch.fx import Node

from .products import Product, only_user, same, take_epilogue, value

aten, prims = torch.ops.aten, torch.ops.prims
_COMMUTATIVE = aten.add.Tensor, aten.mul.Tensor
_MOST_STEPS = 12


def _is_of_vectors(node: Node, depth: int = 0) -> bool:
    """Whether a few steps compute it from parameters and buffers of one axis."""
    if node.op in ("placeholder", "get_attr"):
        return not isinstance(tensor := value(node), torch.Tensor) or tensor.dim() <= 1
    return depth < _MOST_STEPS and all(_is_of_vectors(n, depth + 1) for n in node.all_input_nodes)


def _constant_of(step: Node, images: Node) -> Node | None:
    """What the step adds to each channel, subtracts from it or multiplies it by."""
    if step.kwargs or step.target not in (*_COMMUTATIVE, aten.sub.Tensor):
        return None
    first, constant = step.args
    if constant is images and step.target in _COMMUTATIVE:
        constant = first
    if constant is images or not isinstance(constant, Node):
        return None
    tensor, channel = value(constant), (value(images).shape[1], 1, 1)
    if not isinstance(tensor, torch.Tensor) or not tensor.is_floating_point():
        return None
    is_per_channel = same(tensor.shape, channel) or same(tensor.shape, (1, *channel))
    return constant if is_per_channel and _is_of_vectors(constant) else None


def _folded(product: Product) -> Product | None:
    """With the longest chain that scales, and ends in the convolution's own type."""
    dtype = value(product.node).dtype
    chain, found = replace(product, steps=set(product.steps)), None
    while step := only_user(chain.end):
        if constant := _constant_of(step, chain.end):
            chain.folded = (*chain.folded, (step.target, constant))
        elif step.target is not prims.convert_element_type.default:
            break
        if value(step).dtype not in (dtype, torch.promote_types(dtype, torch.float32)):
            break
        chain.end = step
        chain.steps.add(step)
        if value(step).dtype == dtype and aten.mul.Tensor in dict(chain.folded):
            found = replace(chain, steps=set(chain.steps))
    return found


def find_folds(products: list[Product], fuse_all: bool) -> list[Product]:
    """Each is another way to compute one of the products. `fuse_all` is as for `find_products`."""
    taken = {step for product in products for step in product.steps}
    folds = []
    for product in products:
        is_bare = product.function == "conv2d" and product.end is product.node
        fold = _folded(product) if is_bare and not product.refusal else None
        if fold and (take_epilogue(fold, taken) or fuse_all):
            taken |= fold.steps
            folds.append(fold)
    return folds
