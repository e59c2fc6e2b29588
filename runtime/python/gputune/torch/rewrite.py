"""Puts gputune's operators in the place of a graph's products."""

from typing import Any

import torch
from torch.fx import Graph, GraphModule, Node, map_arg

from . import operators  # noqa: F401 (it defines torch.ops.gputune)
from .merges import Merge, parameter_steps
from .products import Product, value
from .quantizing import Inputs

aten = torch.ops.aten


def _call(graph: Graph, operator: Any, *arguments: Any) -> Node:
    node = graph.call_function(operator, arguments)
    first: Any = value(node.all_input_nodes[0])
    with first.fake_mode:
        node.meta["val"] = operator(*map_arg(arguments, value))
    return node


def _rows(graph: Graph, matrix: Node) -> Node | int:
    rows = value(matrix).shape[0]
    return rows if isinstance(rows, int) else _call(graph, aten.sym_size.int, matrix, 0)


def _as_matrix(graph: Graph, residual: Node, x: Node, weight: Node) -> Node:
    shape = [_rows(graph, x), _rows(graph, weight)]
    return _call(graph, aten.reshape.default, residual, shape)


def _transposed(graph: Graph, matrix: Node) -> Node:
    return _call(graph, aten.permute.default, matrix, [1, 0])


def _reshaped(graph: Graph, result: Node, product: Product) -> Node:
    if not product.reshape:
        return result
    return _call(graph, aten.reshape.default, result, product.reshape.args[1])


def _weights(inputs: Inputs, members: list[Product]) -> list[Node]:
    """The parts of an n x k weight, or the arrays of its quantized form. The first has its rows."""
    if members[0].quantized:
        return inputs.nodes_for(members)
    return [_transposed(inputs.graph, member.weight) for member in members]


def _linear(inputs: Inputs, product: Product) -> Node:
    graph, weights = inputs.graph, _weights(inputs, [product])
    residual = product.residual and _as_matrix(graph, product.residual, product.x, weights[0])
    rest = product.bias, residual, product.activation, False, product.quantized
    result = _call(graph, torch.ops.gputune.linear.default, product.x, weights, *rest)
    return _reshaped(graph, result, product)


def _folded(graph: Graph, product: Product) -> tuple[Node, Node | None]:
    """The weight and the bias. They are worked out in f32 or wider, and rounded once."""
    dtype = value(product.weight).dtype
    wide = torch.promote_types(dtype, torch.float32)

    def converted(node: Node, to: torch.dtype = wide) -> Node:
        return _call(graph, torch.ops.prims.convert_element_type.default, node, to)

    weight, bias = converted(product.weight), product.bias and converted(product.bias)
    for operator, constant in product.folded:
        vector = converted(_call(graph, aten.reshape.default, constant, [-1]))
        if operator is aten.mul.Tensor:
            by_filter = _call(graph, aten.reshape.default, vector, [-1, 1, 1, 1])
            weight = _call(graph, operator, weight, by_filter)
        if bias:
            bias = _call(graph, operator, bias, vector)
        elif operator is not aten.mul.Tensor:
            bias = vector if operator is aten.add.Tensor else _call(graph, aten.neg.default, vector)
    return converted(weight, dtype), bias and converted(bias, dtype)


def _conv2d(graph: Graph, product: Product) -> Node:
    weight, bias = _folded(graph, product) if product.folded else (product.weight, product.bias)
    epilogue = bias, product.residual, product.activation
    operands = product.x, weight, *epilogue, product.channels_last
    return _call(graph, torch.ops.gputune.conv2d.default, *operands, *product.settings.values())


def _matmul(graph: Graph, product: Product) -> Node:
    return _call(graph, torch.ops.gputune.matmul.default, product.x, product.weight)


def _replace_product(inputs: Inputs, product: Product) -> dict[Node, Node]:
    with inputs.graph.inserting_before(product.end):
        if product.function == "linear":
            return {product.end: _linear(inputs, product)}
        build = _conv2d if product.function == "conv2d" else _matmul
        return {product.end: build(inputs.graph, product)}


def _merged_linear(inputs: Inputs, merge: Merge) -> Node:
    graph, first, weights = inputs.graph, merge.members[0], _weights(inputs, merge.members)
    biases = [member.bias for member in merge.members]
    bias = _call(graph, aten.cat.default, biases) if biases[0] and biases[1:] else biases[0]
    rest = bias, None, merge.activation, merge.gate is not None, first.quantized
    return _call(graph, torch.ops.gputune.linear.default, first.x, weights, *rest)


def _replace_gated(inputs: Inputs, merge: Merge, gate: Node) -> dict[Node, Node]:
    graph = inputs.graph
    with graph.inserting_before(gate):
        result = _merged_linear(inputs, merge)
        if reshape := merge.members[0].reshape:
            sizes: Any = reshape.args[1]
            shape = [*sizes[:-1], value(gate).shape[-1]]
            result = _call(graph, aten.reshape.default, result, shape)
    return {gate: result}


def _replace_side_by_side(inputs: Inputs, merge: Merge) -> dict[Node, Node]:
    graph, first = inputs.graph, merge.members[0].node
    for member in merge.members:
        for parameter in filter(None, (member.weight, member.bias)):
            for step in parameter_steps(parameter) or []:
                if step > first:
                    first.prepend(step)
    with graph.inserting_before(first):
        result = _merged_linear(inputs, merge)
    results, start = {}, 0
    for member in merge.members:
        end = start + value(member.weight).shape[1]
        with graph.inserting_before(member.end):
            columns = _call(graph, aten.slice.Tensor, result, 1, start, end)
            results[member.end] = _reshaped(graph, columns, member)
        start = end
    return results


def replace_layers(module: GraphModule, layers: list[Product | Merge]) -> Inputs:
    graph, inputs = module.graph, Inputs(module.graph)
    results: dict[Node, Node] = {}
    for layer in layers:
        if isinstance(layer, Product):
            results |= _replace_product(inputs, layer)
        elif layer.gate:
            results |= _replace_gated(inputs, layer, layer.gate)
        else:
            results |= _replace_side_by_side(inputs, layer)
    # One layer's end may be another's operand, so none goes before all the calls are there.
    for end, result in results.items():
        end.replace_all_uses_with(result)
    replaced = {step for layer in layers for step in layer.steps}
    for node in reversed(graph.nodes):
        if node in replaced:
            graph.erase_node(node)
    module.recompile()
    return inputs
