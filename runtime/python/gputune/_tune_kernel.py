"""`tune_kernel`: a user's own kernel, straight from its source and arrays."""

import json
import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from . import _native, _t1
from ._kernel_arrays import Array, device_of_all
from ._kernels import Instance, Kernel, Size, read_size
from ._t1 import Formulas, Json

FLOATS = "half", "float", "double"
MOST_INSTANCES = 256


class SourceKernel(Kernel):
    """The result of `tune_kernel`."""

    def __init__(
        self,
        document: Json,
        size: Size,
        arguments: Mapping[str, Any],
        outputs: Collection[str] | None,
        device: str | None,
        objective: str | None,
    ) -> None:
        self._document, self._size, self._objective = document, read_size(size), objective
        self._names = list(arguments)
        self._types = {n: _t1.scalar_type(n, v) for n, v in arguments.items() if _t1.is_scalar(v)}
        self._scalars = {name: arguments[name] for name in self._types}
        arrays = self._arrays(arguments)
        if not arrays:
            raise ValueError("the arguments have no array, so the kernel has no result to check")
        if outputs is None:
            outputs = [name for name, array in arrays.items() if array.is_writable]
        self._vectors = {n: _t1.vector(array, n in outputs) for n, array in arrays.items()}
        self._device = device_of_all(arrays) or device
        self._instances: dict[object, Instance] = {}
        self._usual = self._instance(self._size, arguments, self._vectors, self._device)

    def _arrays(self, arguments: Mapping[str, Any]) -> dict[str, Array]:
        return {n: Array.read(n, value) for n, value in arguments.items() if n not in self._types}

    def _load(
        self,
        size: Sequence[int],
        scalars: Mapping[str, Any],
        vectors: Mapping[str, Json],
        **more: Any,
    ) -> _native.Problem:
        listed = [
            vectors.get(name) or _t1.scalar(name, self._types[name], scalars[name])
            for name in self._names
        ]
        more |= {"ProblemSize": size, "Arguments": listed}
        specification = self._document["KernelSpecification"] | more
        document = self._document | {"KernelSpecification": specification}
        return _native.problem_from_t1(json.dumps(document))

    def _instance(
        self,
        size: tuple[int, ...],
        arguments: Mapping[str, Any],
        vectors: Mapping[str, Json],
        device: str | None,
    ) -> Instance:
        """Whole numbers belong to a problem, and floating-point ones to a run."""
        wholes = {name: arguments[name] for name, kind in self._types.items() if kind not in FLOATS}
        key = size, device, *wholes.values(), *(vector["Size"] for vector in vectors.values())
        if key not in self._instances:
            if len(self._instances) > MOST_INSTANCES:
                self._instances.popitem()
            scalars = dict.fromkeys(self._types, 0.0) | wholes
            problem = self._load(size, scalars, vectors)
            self._instances[key] = Instance(problem, device, self._objective)
        return self._instances[key]

    def __call__(self, *arguments: Any, size: Size | None = None) -> None:
        """Runs on arguments like those that it was tuned with. Other lengths need their `size`."""
        if len(arguments) != len(self._names):
            raise TypeError(f"the kernel takes {len(self._names)} arguments, not {len(arguments)}")
        named = dict(zip(self._names, arguments, strict=True))
        for name, kind in self._types.items():
            if not _t1.is_scalar(named[name]) or (kind not in FLOATS and named[name] % 1 != 0):
                raise TypeError(f"{name} is {named[name]!r}, but the kernel takes one {kind}")
        arrays = self._arrays(named)
        home = device_of_all(arrays)
        vectors, size = self._vectors, None if size is None else read_size(size)
        if size is not None:
            vectors = {
                n: vectors[n] | {"Size": _t1.vector(a, False)["Size"]} for n, a in arrays.items()
            }
        instance = self._instance(size or self._size, named, vectors, home or self._device)
        if (
            instance.context is self._usual.context
            and instance.slots == self._usual.slots
            and size in (None, self._size)
        ):
            instance.choice = self._usual.choice
        floats = {name: named[name] for name, kind in self._types.items() if kind in FLOATS}
        instance.run(list(arrays.values()), floats, home is not None)

    def _tune(
        self,
        arrays: Mapping[str, Array],
        expected: Mapping[str, Array],
        progress: bool | None,
        **options: object,
    ) -> None:
        """The tuner's workers are other processes, so the data goes to them in files."""
        on_device = device_of_all(arrays) is not None

        def save(array: Array) -> Json:
            value = array.as_dense(on_device).value
            stream = array.framework.stream_getter(value) if on_device else None
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
                file.write(_native.read_bytes(self._usual.context, value, array.bytes, stream))
            return _t1.in_file(file.name)

        with tempfile.TemporaryDirectory(prefix="gputune-data-") as folder:
            vectors = {name: self._vectors[name] | save(array) for name, array in arrays.items()}
            references = [{"TargetName": name} | save(array) for name, array in expected.items()]
            problem = self._load(self._size, self._scalars, vectors, ReferenceArguments=references)
            self.report = Instance(problem, self._device, self._objective).tune(progress, **options)


def name_outputs(
    outputs: str | int | Iterable[str | int], arguments: Mapping[str, Any]
) -> list[str]:
    names = list(arguments)
    arrays = {name: name for name in names if not _t1.is_scalar(arguments[name])}
    known: dict[str | int, str] = {
        at - back: name
        for at, name in enumerate(names)
        if name in arrays
        for back in (0, len(names))
    }
    known.update(arrays.items())
    listed = [outputs] if isinstance(outputs, str | int) else list(outputs)
    for output in listed:
        if not isinstance(output, str | int) or output not in known:
            shown = repr(output) if isinstance(output, str | int) else type(output).__name__
            raise ValueError(f"outputs has {shown}, which is no array's name or place in arguments")
    return [known[output] for output in listed]


def run_reference(
    reference: Callable[..., Any],
    arguments: Mapping[str, Any],
    arrays: Mapping[str, Array],
    outputs: Sequence[str],
) -> dict[str, Array]:
    """It gets copies, so that it may work in place as the kernel does."""
    copies = {name: array.holding(array.value) for name, array in arrays.items()}
    result = reference(*(copies[n].value if n in copies else v for n, v in arguments.items()))
    if result is None:
        return {name: copies[name] for name in outputs}
    results = result if isinstance(result, tuple | list) else [result]
    if len(results) != len(outputs):
        raise ValueError(
            f"reference returned {len(results)} of the {len(outputs)} outputs "
            f"({', '.join(outputs)}); say which arrays the kernel writes with outputs="
        )
    expected = {}
    for name, values in zip(outputs, results, strict=True):
        shape, view = tuple(getattr(values, "shape", ())), arrays[name].view
        if shape != view.shape and (shape or view.size > 1):
            raise ValueError(
                f"reference gave shape {shape} for {name}, whose shape is {view.shape}"
            )
        expected[name] = arrays[name].holding(values)
    return expected


def tune_kernel(
    name: str,
    source: str | os.PathLike[str],
    size: Size,
    arguments: Sequence[Any] | Mapping[str, Any],
    params: Mapping[str, Iterable[Any]],
    *,
    conditions: str | Iterable[str] = (),
    group: Formulas | None = None,
    tile: Formulas | None = None,
    shared_bytes: str | int = 0,
    outputs: str | int | Iterable[str | int] | None = None,
    reference: Callable[..., Any] | None = None,
    default: Mapping[str, Any] | None = None,
    tolerance: float | None = None,
    compiler_options: Iterable[str] = (),
    language: str | None = None,
    device: str | None = None,
    objective: str | None = None,
    budget: float = 60,
    strategy: str | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    progress: bool | None = None,
) -> SourceKernel:
    """Tunes the CUDA or OpenCL kernel `name`, and returns it ready to run with the winner.

    `source` is its text or its file. `size` is the extent of the work in up to three dimensions.
    `arguments` are its arrays and numbers in order, as a list or by name; they are not changed.
    `params` gives the values of each macro, and `conditions` are expressions that these must meet.
    `group` is the size of a block, and `tile` how much of `size` one covers, if that differs.

    Every candidate's `outputs` must match what `reference(*arguments)` returns, or else those of
    the configuration `default`, or else those that most agree on. With `budget=0` nothing is tuned,
    and the stored winner is used.
    """
    options = [compiler_options] if isinstance(compiler_options, str) else list(compiler_options)
    specification = _t1.program(name, source, language) | _t1.launch(group, tile, params)
    specification |= {"SharedMemory": str(shared_bytes), "CompilerOptions": options}
    document = {
        "ConfigurationSpace": _t1.space(params, conditions, default or {}),
        "KernelSpecification": specification | {"Tolerance": _t1.plain(tolerance)},
    }
    if not isinstance(arguments, Mapping):
        arguments = {f"arg{place}": value for place, value in enumerate(arguments)}
    written = None if outputs is None else name_outputs(outputs, arguments)
    kernel = SourceKernel(document, size, arguments, written, device, objective)
    if budget != 0:
        arrays = kernel._arrays(arguments)
        written = written or [slot.name for slot in kernel._usual.slots if slot.is_output]
        expected = run_reference(reference, arguments, arrays, written) if reference else {}
        kernel._tune(
            arrays, expected, progress, budget=budget, strategy=strategy, seed=seed, timeout=timeout
        )
    # Another kernel of this name may be tuned later, and that one's winner may be wrong here.
    _ = kernel._usual.choice
    return kernel
