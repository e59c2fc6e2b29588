"""The backend of `torch.compile(model, backend="gputune")`. docs/torch.md is the guide.

Inductor compiles the model as it always does. Just before it lowers the forward graph, the products
and convolutions that gputune does faster are swapped for gputune's.

    products.py   finds them, with their epilogues (activations.py)
    merges.py     joins the linear layers that share an input
    folding.py    moves batch norm into convolutions
    quantizing.py gives linear layers weights in 8 or 4 bits, if asked
    routes.py     decides who computes each, by a race (calls.py, race.py, records.py)
    rewrite.py    puts our operators (operators.py) in the graph
"""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

import torch
from torch._functorch import config as autograd_config
from torch._inductor import config as inductor_config
from torch._inductor import list_mode_options
from torch._inductor.compile_fx import compile_fx, compile_fx_inner
from torch._inductor.graph import GraphLowering
from torch.fx import GraphModule
from torch.utils._python_dispatch import _disable_current_modes

from gputune._contexts import recording_paused
from gputune._quantized import KINDS

from .folding import find_folds
from .merges import Merge, find_merges
from .operators import CACHE_TAG
from .products import Product, find_products
from .quantizing import mark
from .rewrite import replace_layers
from .routes import Route, choose_routes

__all__ = ["Explanation", "backend", "explain"]


class Explanation(TypedDict):
    problem: str
    fused: list[str]
    runs_on: str
    why: str


_latest: list[Explanation] = []


def explain() -> list[Explanation]:
    """For each product and convolution of the latest compiled graph, in order: its `problem`, what
    is `fused` into it, whether it `runs_on` "gputune" or "torch", and `why`."""
    return [{**entry, "fused": list(entry["fused"])} for entry in _latest]


def _explanation(route: Route) -> Explanation:
    return {
        "problem": route.problem,
        "fused": route.layer.fused if route.is_ours else [],
        "runs_on": "gputune" if route.is_ours else "torch",
        "why": route.why,
    }


def _compile_graph(
    force: bool,
    budget: float,
    kind: str | None,
    module: GraphModule,
    inputs: Sequence[Any],
    **settings: Any,
) -> Any:
    if settings.get("is_backward"):
        return compile_fx_inner(module, inputs, **settings)
    is_inference = settings.get("is_inference", False)
    if kind and not is_inference:
        raise ValueError("the option 'quantize' gives no gradients: run under torch.no_grad()")
    channels_last = GraphLowering.decide_layout_opt(module, is_inference=is_inference)
    products = find_products(module.graph, force, channels_last)
    bolder: list[Product | Merge] = []
    if is_inference:
        bolder = [*find_merges(products), *find_folds(products, force)]
    static = list(settings.get("static_input_idxs", ()))
    if kind:
        given = module.graph.find_nodes(op="placeholder")
        mark([*products, *bolder], kind, {given[place] for place in static})
        bolder = [layer for layer in bolder if len({m.quantized for m in layer.members}) == 1]
    # `gputune.tune` may be watching this first call, and the races are no part of the model.
    with _disable_current_modes(), torch._C._DisableAutocast(), recording_paused():
        routes = choose_routes(products, bolder, force, budget)
    _latest[:] = map(_explanation, routes)
    added = replace_layers(
        module, [route.layer for route in dict.fromkeys(routes) if route.is_ours]
    )
    examples = [*inputs, *added.examples]
    settings["static_input_idxs"] = [*static, *range(len(inputs), len(examples))]
    # Inductor would choose the layout anew, from the convolutions that are left to it.
    layout = {"layout_optimization": channels_last, "force_layout_optimization": channels_last}
    caches: Any = torch.compiler.config  # its `patch` is added at run time
    with (
        inductor_config.patch(layout),
        caches.patch(cache_key_tag=caches.cache_key_tag + CACHE_TAG),
    ):
        return added.supplied_to(compile_fx_inner(module, examples, **settings))


def _inductor_options(mode: str | None, options: Mapping[str, Any]) -> dict[str, Any]:
    known = inductor_config.get_config_copy()
    given = {name.replace("-", "_"): option for name, option in options.items()}
    if unknown := sorted(given.keys() - known.keys()):
        raise ValueError(
            f"unknown options {unknown}: give 'force', 'budget', 'quantize' or Inductor's own"
        )
    patches = (list_mode_options(mode) if mode else {}) | given
    if (known | patches)["cpp_wrapper"]:
        raise ValueError("gputune is called from Python, so 'cpp_wrapper' cannot be on")
    return patches


def backend(
    module: GraphModule,
    example_inputs: Sequence[Any],
    mode: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> Any:
    """Compiles one graph. `options` are Inductor's, and these:

    force: send gputune every node that it can take, on a CPU too, without a race.
    budget: first tune the graph's problems for so many seconds.
    quantize: give linear layers weights in "int4", "int8" or "fp8", for inference.
    """
    options = dict(options or {})
    force, budget = options.pop("force", False), options.pop("budget", 0)
    if not isinstance(force, bool):
        raise TypeError(f"the option 'force' must be True or False, not {force!r}")
    if (
        isinstance(budget, bool)
        or not isinstance(budget, int | float)
        or not 0 <= budget < math.inf
    ):
        raise ValueError(f"the option 'budget' must be a number of seconds, not {budget!r}")
    if (kind := options.pop("quantize", None)) not in (None, *KINDS):
        raise ValueError(f"the option 'quantize' must be one of {', '.join(KINDS)}, not {kind!r}")
    if force or kind:  # Inductor's padding would come between a product and its epilogue
        options.setdefault("shape_padding", False)
    inner = functools.partial(_compile_graph, force, budget, kind)
    # That cache is keyed before our rewrite, so it would mix our graphs with Inductor's own.
    with autograd_config.patch(enable_autograd_cache=False, enable_remote_autograd_cache=False):
        return compile_fx(module, example_inputs, inner, _inductor_options(mode, options))
