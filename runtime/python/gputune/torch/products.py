"""Finds the products and convolutions of an ATen graph, and the epilogue that follows each.

    mm, addmm, convolution -> + bias -> + residual -> activation

Any step of the epilogue may be absent, and a matrix may be reshaped between them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.fx import Graph, Node
from torch.fx.experimental.symbolic_shapes import statically_known_true

from .activations import find_activation, nodes_between

aten = torch.ops.aten
RESHAPES = aten.view.default, aten._unsafe_view.default, aten.reshape.default
_FUNCTIONS: dict[Any, str] = {
    aten.mm.default: "linear",
    aten.addmm.default: "linear",
    aten.bmm.default: "matmul",
    aten.baddbmm.default: "matmul",
    aten.convolution.default: "conv2d",
}


@dataclass
class Product:
    """The nodes from `node` to `end`, as one call of gputune's `function`."""

    node: Node
    end: Node
    function: str
    x: Node
    weight: Node  # for `linear`, still k x n
    bias: Node | None = None
    residual: Node | None = None
    activation: str | None = None
    folded: tuple[tuple[Any, Node], ...] = ()  # operators and constants: see folding.py
    settings: dict[str, Any] = field(default_factory=dict)
    reshape: Node | None = None  # the last among the steps
    steps: set[Node] = field(default_factory=set)  # all the nodes that the call replaces
    channels_last: bool = False
    saves_a_pass: bool = False  # PyTorch would need a pointwise kernel after its own
    quantized: str | None = None  # the kind that its weight becomes: see quantizing.py
    refusal: str | None = None  # why no call of ours computes it

    def __post_init__(self) -> None:
        self.steps.add(self.node)

    @property
    def members(self) -> "list[Product]":
        """The graph's products that the call computes, as for a merge."""
        return [self]

    @property
    def fused(self) -> list[str]:
        constants = self.bias and "bias", self.folded and "batch norm"
        names = *constants, self.residual and "residual", self.activation
        return [name for name in names if isinstance(name, str)]


def value(node: Node) -> torch.Tensor:
    """The fake tensor that has the node's type, shape and strides."""
    tensor: torch.Tensor = node.meta["val"]
    return tensor


def same(sizes: Sequence[Any], others: Sequence[Any]) -> bool:
    return len(sizes) == len(others) and all(
        statically_known_true(a == b) for a, b in zip(sizes, others, strict=True)
    )


def _take_addend(product: Product, addend: Any, total: Node) -> bool:
    """Makes a term of the sum `total` the bias or the residual, if it has the form of either."""
    tensor = addend.meta.get("val") if isinstance(addend, Node) else None
    result = value(product.end)
    if not isinstance(tensor, torch.Tensor) or product.residual or addend is product.end:
        return False
    if (tensor.dtype, tensor.device) != (result.dtype, result.device):
        return False
    if not same(value(total).stride(), result.stride()):
        return False
    is_row = same(tensor.shape, result.shape[-1:]) and same(
        tensor.shape, value(product.node).shape[-1:]
    )
    if is_row and product.function == "linear" and not product.bias:
        product.bias = addend
    elif same(tensor.shape, result.shape):
        product.residual = addend
    else:
        return False
    return True


def _read_convolution(node: Node) -> Product:
    arguments: Any = node.args
    x, weight, bias, stride, padding, dilation, transposed, _, groups = arguments
    product = Product(node, node, "conv2d", x, weight, bias)
    pairs = {"stride": stride, "padding": padding, "dilation": dilation}
    if transposed or value(x).dim() != 4 or value(weight).dim() != 4:
        product.refusal = "gputune has only plain 2-D convolutions"
    elif not all(isinstance(n, int) for n in (*stride, *padding, *dilation, groups)):
        product.refusal = "its stride, padding or groups are not constant"
    else:
        product.settings = {name: (pair[0], pair[-1]) for name, pair in pairs.items()}
        product.settings["groups"] = groups
    return product


def _read(node: Node) -> Product:
    if node.target is aten.convolution.default:
        return _read_convolution(node)
    arguments: Any = node.args
    *addend, x, weight = arguments
    product = Product(node, node, _FUNCTIONS[node.target], x, weight)
    if any(scale != 1 for scale in node.kwargs.values()):
        product.refusal = "it scales its terms"
    elif addend and (product.function == "matmul" or not _take_addend(product, addend[0], node)):
        product.refusal = "what it adds is neither a bias nor a residual"
    return product


def only_user(node: Node) -> Node | None:
    return next(iter(node.users)) if len(node.users) == 1 else None


def _is_absorbed(node: Node, taken: set[Node]) -> bool:
    """Whether Inductor could compute the node inside its users' kernels, and never store it."""

    def absorbs(user: Node) -> bool:
        if user in taken or not isinstance(user.target, torch._ops.OpOverload):
            return False
        if user.target.is_view or user.target in RESHAPES:
            return _is_absorbed(user, taken)
        return torch.Tag.pointwise in user.target.tags or torch.Tag.reduction in user.target.tags

    return all(map(absorbs, node.users))


def take_epilogue(product: Product, taken: set[Node]) -> bool:
    """Moves the product's end past the steps that follow it. A sum belongs to one product only.
    False if Inductor would get those steps for nothing."""
    while user := only_user(product.end):
        if user.target is aten.add.Tensor and not user.kwargs and user not in taken:
            addend = user.args[1] if user.args[0] is product.end else user.args[0]
            if not _take_addend(product, addend, user):
                break
        elif user.target in RESHAPES and product.function == "linear":
            product.reshape = user
        else:
            break
        product.end = user
        product.steps.add(user)
    if found := find_activation(product.end):
        product.steps |= nodes_between(product.end, found[1])
        product.activation, product.end = found
    if _is_absorbed(product.end, taken):
        return False
    # cuBLAS adds a bias itself, and cuDNN does not.
    is_free = product.function == "linear" and product.fused == ["bias"]
    product.saves_a_pass = bool(product.fused) and not is_free
    return True


def with_epilogue(node: Node) -> Product:
    """The product with all the steps that it could take, were it alone in the graph."""
    product = _read(node)
    take_epilogue(product, set())
    return product


def _has_channels_last(node: Node) -> bool:
    tensor = value(node)
    return same(tensor.stride()[1:2], [1]) and not same(tensor.shape[1:2], [1])


def find_products(graph: Graph, fuse_all: bool, channels_last: bool) -> list[Product]:
    """In the graph's order. Unless `fuse_all`, an epilogue stays with Inductor where that gets it
    for nothing, as when a normalisation follows. `channels_last` is Inductor's choice of layout."""
    products = []
    taken: set[Node] = set()
    for node in graph.nodes:
        if node.op != "call_function" or node.target not in _FUNCTIONS:
            continue
        product = _read(node)
        if not product.refusal and product.function != "matmul":
            if not take_epilogue(product, taken) and not fuse_all:
                product = _read(node)
            taken |= product.steps
        if product.function == "conv2d":
            product.channels_last = channels_last or any(map(_has_channels_last, (product.x, node)))
        products.append(product)
    return products
