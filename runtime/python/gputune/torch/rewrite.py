"""Puts gputune's operators in the place of a graph's products."""

from typing import Any

import torch
from torch.fx import Graph, GraphModule, Node, map_arg

from . import operators  # noqa: F401 (it defines torch.ops.gputune)
from .products import Product, value

aten = torch.ops.aten


def _call(graph: Graph, operator: Any, *arguments: Any) -> Node:
    node = graph.call_function(operator, arguments)
    first: Any = value(arguments[0])
    with first.fake_mode:
        node.meta["val"] = operator(*map_arg(arguments, value))
    return node


def _rows(graph: Graph, matrix: Node) -> Node | int:
    rows = value(matrix).shape[0]
    return rows if isinstance(rows, int) else _call(graph, aten.sym_size.int, matrix, 0)


def _as_matrix(graph: Graph, residual: Node, x: Node, weight: Node) -> Node:
    shape = [_rows(graph, x), _rows(graph, weight)]
    return _call(graph, aten.reshape.default, residual, shape)


def _linear(graph: Graph, product: Product) -> Node:
    weight = _call(graph, aten.permute.default, product.weight, [1, 0])
    residual = product.residual and _as_matrix(graph, product.residual, product.x, weight)
    epilogue = product.bias, residual, product.activation
    result = _call(graph, torch.ops.gputune.linear.default, product.x, weight, *epilogue)
    if product.reshape:
        return _call(graph, aten.reshape.default, result, product.reshape.args[1])
    return result


def _conv2d(graph: Graph, product: Product) -> Node:
    epilogue = product.bias, product.residual, product.activation
    operands = product.x, product.weight, *epilogue, product.channels_last
    return _call(graph, torch.ops.gputune.conv2d.default, *operands, *product.settings.values())


def _matmul(graph: Graph, product: Product) -> Node:
    return _call(graph, torch.ops.gputune.matmul.default, product.x, product.weight)


def replace_products(module: GraphModule, products: list[Product]) -> None:
    graph = module.graph
    builders = {"linear": _linear, "conv2d": _conv2d, "matmul": _matmul}
    calls = []
    for product in products:
        with graph.inserting_before(product.end):
            calls.append(builders[product.function](graph, product))
    # One product's end may be another's operand, so none goes before all the calls are there.
    for product, call in zip(products, calls, strict=True):
        product.end.replace_all_uses_with(call)
    replaced = {step for product in products for step in product.steps}
    for node in reversed(graph.nodes):
        if node in replaced:
            graph.erase_node(node)
    module.recompile()
