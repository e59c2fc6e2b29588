"""Recognises an activation after Inductor has taken it apart into pointwise operators.

Models spell one function in many ways, and PyTorch's decompositions change between versions. So the
operators become a formula in x, and that is compared with each activation's own.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import sympy
import torch
from torch.fx import Node

Formula: TypeAlias = Any  # an expression of SymPy's

aten, prims = torch.ops.aten, torch.ops.prims
X = sympy.Symbol("x", real=True)

_OPERATORS: dict[Any, Callable[..., Formula]] = {
    aten.add.Tensor: lambda a, b: a + b,
    aten.sub.Tensor: lambda a, b: a - b,
    aten.mul.Tensor: lambda a, b: a * b,
    aten.div.Tensor: lambda a, b: a / b,
    aten.neg.default: lambda a: -a,
    aten.pow.Tensor_Scalar: lambda a, b: a**b,
    aten.exp.default: sympy.exp,
    aten.erf.default: sympy.erf,
    aten.tanh.default: sympy.tanh,
    aten.sigmoid.default: lambda a: 1 / (1 + sympy.exp(-a)),
    aten.relu.default: lambda a: sympy.Max(a, 0),
    aten.clamp_min.default: sympy.Max,
    aten.clamp_max.default: sympy.Min,
    aten.clone.default: lambda a: a,
}
_CONVERT = prims.convert_element_type.default

# The library's names.
_FORMULAS = {
    "relu": sympy.Max(X, 0),
    "relu6": sympy.Min(sympy.Max(X, 0), 6),
    "gelu": X / 2 * (1 + sympy.erf(X * math.sqrt(0.5))),
    "gelu_tanh": X / 2 * (1 + sympy.tanh(math.sqrt(2 / math.pi) * (X + 0.044715 * X**3))),
    "silu": X / (1 + sympy.exp(-X)),
}
_MOST_OPERATORS = 16
_MOST_FORMULA_OPERATIONS = 24


def _canonical(formula: Formula) -> Formula:
    """Multiplied out, with its constants to eight digits."""
    formula = sympy.expand(formula)
    constants = formula.atoms(sympy.Float)
    return formula.xreplace({c: sympy.Rational(f"{float(c):.8g}") for c in constants})


_NAMES = {_canonical(formula): name for name, formula in _FORMULAS.items()}


def _formula(node: Node, known: dict[Node, Formula], dtype: torch.dtype) -> Formula | None:
    """The node in terms of x, if it takes only known nodes and loses none of `dtype`'s digits."""
    if node.kwargs or any(source not in known for source in node.all_input_nodes):
        return None
    if node.target is _CONVERT:
        keeps_digits = node.args[1] in (dtype, torch.promote_types(dtype, torch.float32))
        return known[node.all_input_nodes[0]] if keeps_digits else None
    arguments = [known[a] if isinstance(a, Node) else a for a in node.args]
    return _OPERATORS[node.target](*arguments) if node.target in _OPERATORS else None


def _is_small(formula: Formula) -> bool:
    """As all activations are. Others can take minutes to multiply out."""
    return sympy.count_ops(formula) <= _MOST_FORMULA_OPERATIONS and all(
        power.base == X or power.exp == -1 for power in formula.atoms(sympy.Pow)
    )


def nodes_between(start: Node, end: Node) -> set[Node]:
    """With both, for an `end` that is computed from `start` alone."""
    if end is start:
        return {start}
    return {end}.union(*(nodes_between(start, source) for source in end.all_input_nodes))


def find_activation(start: Node) -> tuple[str, Node] | None:
    """The name and last node of an activation of `start`, if nothing else needs its steps."""
    dtype = start.meta["val"].dtype
    known: dict[Node, Formula] = {start: X}
    pending = list(start.users)
    found = None
    while pending and len(known) <= _MOST_OPERATORS:
        node = pending.pop(0)
        try:
            formula = None if node in known else _formula(node, known, dtype)
            if formula is None or not _is_small(formula):
                continue
            name = _NAMES.get(_canonical(formula)) if node.meta["val"].dtype == dtype else None
        except (TypeError, ValueError):  # a constant is a bool, NaN, or too large for a float
            continue
        known[node] = formula
        pending += node.users
        steps = nodes_between(start, node) if name else set()
        if name and all(user in steps for step in steps - {node} for user in step.users):
            found = name, node
    return found
