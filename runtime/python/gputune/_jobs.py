"""Turning a call into a job, which the extension then runs for every call of that signature.

A public function passes the extension its lowering, its arrays with `out` last, and its options.
The lowering takes the same in that order, with views in place of arrays.
"""

import os
import threading
from array import array as packed
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from . import _native
from ._contexts import context_for, open_contexts
from ._frameworks import DLPACK_CPU, DLPACK_CUDA, Framework, framework_of
from ._views import ALL_TYPES, Flag, Lowered, View, create_problem, unknown_type

Lowering = Callable[..., Lowered]

MOST_JOBS = 2048
VECTOR_BYTES = 16
TYPE_NAMES = {about.dlpack: name for name, about in ALL_TYPES.items()}
READ_BY_ELEMENTS = "bias", "scales", "zero_points", "scale_a", "scale_b"

_jobs: dict[Any, object] = {}
_lock = threading.RLock()
_generation = 0


def array_names(lowering: Lowering) -> tuple[str, ...]:
    names = lowering.__code__.co_varnames
    return names[: names.index("out") + 1]


def check_untracked(name: str, flags: int) -> None:
    if flags & Flag.TRACKED:
        raise RuntimeError(
            f"{name} requires a gradient, which gputune does not compute: call it under "
            f"torch.no_grad(), pass {name}.detach(), or use torch.compile(backend='gputune')"
        )


def read_view(name: str, array: Any, layout: "_native.Layout") -> View:
    _, dlpack_type, flags, axes = layout
    if dlpack_type not in TYPE_NAMES:
        raise unknown_type(name, array.dtype)
    check_untracked(name, flags)
    shape = tuple(size for size, _ in axes)
    return View(TYPE_NAMES[dlpack_type], shape, tuple(stride for _, stride in axes), flags)


def device_of(name: str, layout: "_native.Layout") -> str | None:
    """None for the host."""
    kind, index = layout[0]
    if kind not in (DLPACK_CPU, DLPACK_CUDA):
        raise ValueError(f"{name} is on a device of DLPack type {kind}, neither the CPU nor CUDA")
    return f"cuda:{index}" if kind == DLPACK_CUDA else None


def find_home(given: dict[str, tuple[Any, "_native.Layout"]]) -> tuple[Framework, str | None]:
    """The framework and device that all the arrays must share."""
    (first, (like, like_layout)), *others = given.items()
    framework, device = framework_of(type(like)), device_of(first, like_layout)
    for name, (array, layout) in others:
        if framework_of(type(array)) is not framework:
            kinds = (f"{type(a).__module__}.{type(a).__name__}" for a in (array, like))
            raise TypeError(f"{name} is a {next(kinds)}, but {first} is a {next(kinds)}")
        if (other := device_of(name, layout)) != device:
            raise ValueError(f"{name} is on {other or 'cpu'}, but {first} is on {device or 'cpu'}")
    return framework, device


def lower(lowering: Lowering, views: dict[str, View | None], options: Sequence[Any]) -> Lowered:
    for name, view in views.items():
        if view is None and lowering.__annotations__[name] is View:
            raise TypeError(f"{name} is None, but must be an array")
    return lowering(*views.values(), *options)


def is_unaligned(lowered: Lowered) -> bool:
    return any(
        view.flags & Flag.UNALIGNED
        or any(run.get(name, 0) * view.item_bytes % VECTOR_BYTES for run in lowered.runs)
        for name, view in lowered.views.items()
        if name not in READ_BY_ELEMENTS
    )


def problem_of(lowered: Lowered, device: str | None) -> _native.Problem:
    unaligned = device is not None and is_unaligned(lowered)
    return create_problem(lowered.op, {**lowered.fields, "unaligned": unaligned})


def create_job(
    lowered: Lowered, names: Sequence[str], framework: Framework, device: str | None, like: Any
) -> object:
    problem = problem_of(lowered, device)
    operands = [lowered.operands[name] for name in _native.operand_names(problem)]
    offsets = [
        run.get(name, 0) * lowered.views[name].item_bytes
        for run in (lowered.runs if lowered.views["out"].size else [])
        for name in operands
    ]
    return _native.create_job(
        partial(framework.workspace_maker, like) if device else None,
        context=context_for(device),
        problem=problem,
        arrays=bytes(map(names.index, operands)),
        offsets=packed("q", offsets).tobytes(),
        scalars=lowered.scalars,
        new_result=framework.maker(like, lowered.views["out"]),
        note_written=framework.note_written,
        current_stream=framework.stream_getter(like) if device else None,
    )


def run_on_copies(
    lowering: Lowering,
    options: tuple[Any, ...],
    framework: Framework,
    makers: dict[int, Callable[[], Any]],
    arrays: tuple[Any, ...],
) -> Any:
    """Calls again, with new arrays in the places of `makers`."""
    copies, last = list(arrays), len(arrays) - 1
    for place, make in makers.items():
        copies[place] = make()
        if place != last:
            framework.assign(copies[place], arrays[place])
    result = _native.run(lowering, tuple(copies), options)
    if last not in makers:
        return result
    framework.assign(arrays[last], result)
    return arrays[last]


def remember(signature: Any, job: object, generation: int) -> None:
    try:
        hash(signature)
    except TypeError:
        return
    with _lock:
        if generation == _generation:  # else its kernels may have been chosen before a tuning
            _jobs[signature] = job
        if len(_jobs) > MOST_JOBS:
            del _jobs[next(iter(_jobs))]


def prepare(
    signature: Any,
    lowering: Lowering,
    arrays: tuple[Any, ...],
    layouts: "list[_native.Layout | None]",
    options: tuple[Any, ...],
) -> object:
    """The job for a new signature, or a function of the arrays if some must be copied first."""
    generation = _generation
    names = array_names(lowering)
    given = {
        name: (array, layout)
        for name, array, layout in zip(names, arrays, layouts, strict=True)
        if layout is not None
    }
    views = {name: read_view(name, *given[name]) if name in given else None for name in names}
    lowered = lower(lowering, views, options)
    framework, device = find_home(given)
    makers = {
        place: framework.maker(arrays[place], lowered.views[name])
        for place, (name, view) in enumerate(views.items())
        if view is not None and view.size and lowered.views[name] != view
    }
    job = (
        partial(run_on_copies, lowering, signature[2:], framework, makers)
        if makers
        else create_job(lowered, names, framework, device, arrays[0])
    )
    remember(signature, job, generation)
    return job


def refresh() -> None:
    """Makes later calls choose their kernels anew, with the winners that are stored by now.

    `tune` does this itself. Call it after another process has tuned. Captured CUDA graphs keep
    their kernels.
    """
    global _generation
    for context in open_contexts():
        _native.refresh(context)
    with _lock:
        _generation += 1
        _jobs.clear()


def _forget_lock() -> None:
    """The thread that holds it does not exist in a forked child."""
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_forget_lock)
_native.set_jobs(_jobs, prepare)
