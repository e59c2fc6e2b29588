"""Decides who computes each product: gputune, or PyTorch's own kernel."""

import logging
import os
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field

import torch
from torch.fx import Node

from gputune._tuning import tune_problems

from . import records
from .calls import Call, call_of, merged_call, other_calls
from .merges import Merge
from .products import Product, value
from .race import Times, can_race, race

_TYPES = torch.float16, torch.bfloat16, torch.float32, torch.float64

# A race is not quite the model, so a smaller lead is not trusted.
_LEAST_GAIN = 1.02
_PATIENCE_SECONDS = 3

# What gputune and PyTorch raise for a call that they cannot serve, or have no memory for.
_REFUSALS = ValueError, TypeError, RuntimeError, MemoryError


@dataclass(eq=False)
class Route:
    layer: Product | Merge
    calls: list[Call] = field(default_factory=list)  # first the one that is being compiled
    problem: str = ""
    is_ours: bool = False
    why: str = ""  # empty until it is decided


def _start(layer: Product | Merge, force: bool) -> Route:
    """Settles what needs no kernel."""
    product = layer.members[0]
    force = force or product.quantized is not None
    x = value(product.x)
    shapes = (" x ".join(map(str, value(node).shape)) for node in (product.x, product.weight))
    route = Route(layer, problem=f"{product.node.target} of {' and '.join(shapes)}")
    if product.refusal:
        route.why = product.refusal
    elif x.dtype not in _TYPES or x.device.type not in ("cuda", "cpu") or torch.version.hip:
        route.why = f"the backend does not take {x.dtype} on {x.device}"
    else:
        try:
            call = call_of(layer) if isinstance(layer, Product) else merged_call(layer)
            route.problem = call.problem
        except _REFUSALS as error:
            route.why = str(error)
        else:
            route.calls = [call] if force else [call, *other_calls(product, call)]
            route.why = "" if force or can_race(x.device) else "it is not on a GPU"
    return route


def _tune(routes: list[Route], budget: float) -> None:
    counts = Counter((route.calls[0].device_name, route.problem) for route in routes)
    devices = {device for device, _ in counts}
    for device in devices:
        problems = {problem: count for (on, problem), count in counts.items() if on == device}
        tune_problems(problems, device, budget / len(devices))


def _compile(calls: Iterable[Call]) -> dict[Call, str]:
    """Compiles the calls' kernels side by side, and gives the errors of those that failed."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        jobs = {call: threads.submit(call.precompile) for call in calls}
        if late := wait(jobs.values(), _PATIENCE_SECONDS).not_done:
            logging.getLogger("gputune").warning(
                "gputune: compiling kernels for %d more layers; later runs find them in the cache",
                len(late),
            )
    return {call: str(error) for call, job in jobs.items() if (error := job.exception())}


def _judge(route: Route, times: dict[Call, Times], failures: dict[Call, str]) -> None:
    """It must win at the size being compiled, and lose at no other."""
    for call in route.calls:
        if call not in times and call not in failures:
            try:
                times[call] = race(call)
                records.remember(call, times[call])
            except _REFUSALS as error:
                failures[call] = f"it could not be timed: {error}"
        if call in failures:
            route.why = failures[call]
            return
        ours, theirs = times[call]
        is_first = call is route.calls[0]
        loses = ours * (_LEAST_GAIN if is_first else 1 / _LEAST_GAIN) > theirs
        if is_first or loses:
            batch = "" if is_first else f"at a batch of {dict(call.layouts)['x'].shape[0]}, "
            route.why = f"{batch}gputune took {ours:.1f} us and PyTorch {theirs:.1f} us"
        if loses:
            return
    route.is_ours = True


def _decide(layers: Iterable[Product | Merge], force: bool, budget: float) -> list[Route]:
    routes = [_start(layer, force) for layer in layers]
    undecided = [route for route in routes if not route.why]
    if budget:
        _tune(undecided, budget)
    calls = dict.fromkeys(call for route in undecided for call in route.calls)
    raced = [call for call in calls if not force and not call.quantized]
    times = {call: known for call in raced if (known := records.recall(call))}
    failures = _compile(call for call in calls if call not in times)
    for route in undecided:
        if (first := route.calls[0]) not in raced:
            route.is_ours = first not in failures
            why = f"quantized to {first.quantized}" if first.quantized else "forced"
            route.why = failures.get(first, why)
        else:
            _judge(route, times, failures)
    return routes


def choose_routes(
    products: list[Product], bolder: list[Product | Merge], force: bool, budget: float
) -> list[Route]:
    """The route of each product. `bolder` are the merges and folds, which race first. Where one
    loses, its members race as they are."""
    covered = {member.node for layer in bolder for member in layer.members}
    plain = [product for product in products if product.node not in covered]
    routes: dict[Node, Route] = {}
    for route in _decide([*bolder, *plain], force, budget):
        for member in route.layer.members:
            if route.is_ours or member.node not in covered:
                routes[member.node] = route
    left = [product for product in products if product.node not in routes]
    routes |= zip((product.node for product in left), _decide(left, force, 0), strict=True)
    return [routes[product.node] for product in products]
