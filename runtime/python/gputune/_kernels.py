"""Running and tuning a user's own kernel, once the library has it as a problem."""

import json
import operator
import os
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from . import _native
from ._kernel_arrays import Array, device_of_all
from ._tuning import Report, tune_tasks

Size = int | Sequence[int]
SYNONYMS = {"int": "int32", "uint": "uint32"}


def read_size(size: Size) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, size if isinstance(size, Sequence) else [size]))
    except TypeError:
        raise TypeError(f"size is {size!r}, but must be one to three whole numbers") from None


@cache
def context_for_kernels(device: str, objective: str | None) -> _native.Context:
    """Not the one of the built-in ops, whose recordings `gputune.tune` has no data to tune with."""
    return _native.open_context(device, f"objective={objective}" if objective else None)


class Slot(NamedTuple):
    """What a kernel takes as one of its arrays."""

    name: str
    t1_type: str
    bytes: int
    is_output: bool

    def check(self, array: Array) -> None:
        if SYNONYMS.get(self.t1_type, self.t1_type) not in ("custom", array.element.t1_name):
            raise TypeError(
                f"{self.name} is {array.view.dtype}, but the kernel takes {self.t1_type}"
            )
        if array.bytes != self.bytes:
            raise ValueError(
                f"{self.name} has {array.bytes} bytes, but the kernel takes {self.bytes} at this "
                "size; for another, pass size="
            )
        if self.is_output and not array.is_writable:
            raise ValueError(f"{self.name} is an output, but is read-only or broadcast")


class Instance:
    """A kernel at one size on one device. It keeps the configuration that it first looks up."""

    def __init__(self, problem: _native.Problem, device: str | None, objective: str | None) -> None:
        backend, slots, scalars = _native.describe_kernel(problem)
        self.problem = problem
        self.slots = [Slot(*slot) for slot in slots]
        self.scalars = dict(scalars)
        device = device or os.environ.get("GPUTUNE_DEVICE") or f"{backend}:0"
        self.context = context_for_kernels(device, objective)

    @cached_property
    def choice(self) -> dict[str, str]:
        return _native.lookup(self.context, self.problem)

    @cached_property
    def options(self) -> tuple[str, str]:
        return f"variant={self.choice['variant']}", f"params={self.choice['params']}"

    @cached_property
    def plan(self) -> object:
        return _native.create_plan(self.context, self.problem, self.options)

    def run(self, arrays: Sequence[Array], scalars: Mapping[str, Any], on_device: bool) -> None:
        if unknown := scalars.keys() - self.scalars.keys():
            known = ", ".join(self.scalars) or "none"
            raise TypeError(f"{min(unknown)} is no scalar that a run can set; those are: {known}")
        for slot, array in zip(self.slots, arrays, strict=True):
            slot.check(array)
        used = [array.as_dense(on_device) for array in arrays]
        values = tuple(array.value for array in used)
        numbers = tuple({**self.scalars, **scalars}.values())
        framework = arrays[0].framework
        if on_device:
            stream = framework.stream_getter(values[0])
            _native.run_on_device_arrays(
                self.context, self.problem, self.plan, stream, values, numbers
            )
        else:
            _native.run_on_host_arrays(self.context, self.problem, self.options, values, numbers)
        for slot, array, copy in zip(self.slots, arrays, used, strict=True):
            if slot.is_output and copy is not array:
                framework.assign(array.value, copy.value)
            elif slot.is_output and framework.note_written:
                framework.note_written(array.value)

    def tune(self, progress: bool | None, **options: object) -> Report:
        words = tuple(f"{name}={value}" for name, value in options.items() if value is not None)
        return tune_tasks(self.context, ((self.problem, 1),), words, progress)


class Kernel:
    """A kernel of your own with its configuration. `tune_kernel` and `load_kernel` make one.

    Calling it runs it. It writes its outputs in place, and returns nothing.
    """

    report: Report | None = None
    """That of its tuning, if it was tuned in this process."""

    _usual: Instance

    @property
    def params(self) -> dict[str, Any]:
        """The value of each parameter."""
        params: dict[str, Any] = json.loads(_native.params_as_json(self._usual.choice["params"]))
        return params

    @property
    def origin(self) -> str:
        """Where they come from: "tuned", "unsearched", "neighbour" or "heuristic"."""
        return self._usual.choice["origin"]

    def __repr__(self) -> str:
        return f"<{_native.problem_key(self._usual.problem)}: {self.params} ({self.origin})>"


class FileKernel(Kernel):
    """The kernel of a T1 file."""

    def __init__(self, problem: _native.Problem, device: str | None, objective: str | None) -> None:
        self._device, self._objective = device, objective
        self._start(problem)

    def _start(self, problem: _native.Problem) -> None:
        self._usual = Instance(problem, self._device, self._objective)
        self._instances: dict[object, Instance] = {(None, self._device): self._usual}

    def __call__(self, /, *arrays: Any, size: Size | None = None, **scalars: float) -> None:
        """Runs on the file's arrays, in its order. Its floating-point scalars go by their names."""
        names = [slot.name for slot in self._usual.slots]
        if len(arrays) != len(names):
            raise TypeError(
                f"the kernel takes the arrays {', '.join(names)}, but got {len(arrays)}"
            )
        given = [Array.read(name, array) for name, array in zip(names, arrays, strict=True)]
        home = device_of_all({array.name: array for array in given})
        key = None if size is None else read_size(size), home or self._device
        if key not in self._instances:
            problem = at_size(self._usual.problem, size)
            self._instances[key] = Instance(problem, key[1], self._objective)
        self._instances[key].run(given, scalars, home is not None)

    def tune(
        self,
        budget: float = 60,
        *,
        strategy: str | None = None,
        seed: int | None = None,
        timeout: float | None = None,
        progress: bool | None = None,
    ) -> Report:
        """Tunes it as `gputune --kernel` would, on the file's data, and then uses the winner."""
        try:
            self.report = self._usual.tune(
                progress, budget=budget, strategy=strategy, seed=seed, timeout=timeout
            )
        finally:
            self._start(self._usual.problem)
        return self.report


def at_size(problem: _native.Problem, size: Size | None) -> _native.Problem:
    if size is None:
        return problem
    return _native.problem_at_size(problem, "x".join(map(str, read_size(size))))


def load_kernel(
    path: str | os.PathLike[str],
    size: Size | None = None,
    *,
    device: str | None = None,
    objective: str | None = None,
) -> FileKernel:
    """The kernel of a T1 file with its stored winner, or else that of its nearest tuned size.

    `size` replaces the file's ProblemSize. `device` is as for `--device`, and runs it on host
    arrays. With `objective="energy"`, winners by energy come first.
    """
    problem = at_size(_native.problem_from_t1_file(os.fsencode(path)), size)
    return FileKernel(problem, device, objective)
