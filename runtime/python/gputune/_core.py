"""What the torch.compile backend needs beyond the public functions."""

import inspect
from typing import Any

from . import _jobs, _native, _ops
from ._frameworks import PyTorch, framework_of
from ._products import WEIGHTS, weight_parts
from ._views import TYPES, View


def view_without_memory(name: str, array: Any) -> View:
    """It reads no tensor's memory, which fake and meta tensors lack."""
    if not isinstance(framework_of(type(array)), PyTorch):
        return _jobs.read_view(name, array, _native.read_layout(array))
    dtype = str(array.dtype).removeprefix("torch.")
    if dtype not in TYPES:
        raise _jobs.unknown_type(name, array)
    return View(dtype, tuple(map(int, array.shape)), tuple(map(int, array.stride())))


def describe(name: str, /, *args: Any, **kwargs: Any) -> str:
    """The key of the problem that `gputune.<name>(*args, **kwargs)` would run.

    Only types, shapes and strides count, and no device is opened. It raises what the call would.
    """
    call = inspect.signature(getattr(_ops, name)).bind(*args, **kwargs)
    call.apply_defaults()
    lowering = getattr(_ops, f"lower_{name}")
    arguments = call.arguments
    if name == "linear":
        arguments.update(zip(WEIGHTS, weight_parts(arguments["weight"]), strict=True))
    values = {name: arguments[name] for name in inspect.signature(lowering).parameters}
    views = {
        name: None if (array := values.pop(name)) is None else view_without_memory(name, array)
        for name in _jobs.array_names(lowering)
    }
    lowered = _jobs.lower(lowering, views, list(values.values()))
    return _native.problem_key(_jobs.problem_of(lowered, None))
