"""What the torch.compile backend needs beyond the public functions."""

import inspect
from typing import Any

from . import _jobs, _native, _ops
from ._frameworks import PyTorch, framework_of, type_name
from ._products import WEIGHTS, weight_parts
from ._quantized import QuantizedWeight
from ._quantized_products import lower_quantized_linear
from ._views import ALL_TYPES, View, unknown_type


def view_without_memory(name: str, array: Any) -> View:
    """It reads no tensor's memory, which fake and meta tensors lack."""
    if not isinstance(framework_of(type(array)), PyTorch):
        return _jobs.read_view(name, array, _native.read_layout(array))
    dtype = type_name(array)
    if dtype not in ALL_TYPES:
        raise unknown_type(name, array.dtype)
    return View(dtype, tuple(map(int, array.shape)), tuple(map(int, array.stride())))


def describe(name: str, /, *args: Any, **kwargs: Any) -> str:
    """The key of the problem that `gputune.<name>(*args, **kwargs)` would run.

    Only types, shapes and strides count, and no device is opened. It raises what the call would.
    """
    call = inspect.signature(getattr(_ops, name)).bind(*args, **kwargs)
    call.apply_defaults()
    lowering = getattr(_ops, f"lower_{name}")
    arguments = call.arguments
    if isinstance(weight := arguments.get("weight"), QuantizedWeight):
        lowering = lower_quantized_linear
        arguments.update(vars(weight), weight=weight.codes)
    elif name == "linear":
        arguments.update(zip(WEIGHTS, weight_parts(arguments["weight"]), strict=True))
    values = {name: arguments[name] for name in inspect.signature(lowering).parameters}
    views = {
        name: None if (array := values.pop(name)) is None else view_without_memory(name, array)
        for name in _jobs.array_names(lowering)
    }
    lowered = _jobs.lower(lowering, views, list(values.values()))
    return _native.problem_key(_jobs.problem_of(lowered, None))
