"""Writing a kernel that is given in Python as a T1 document, which the library reads and checks."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy

from ._kernel_arrays import ELEMENTS, Array, dtype_name

Json = dict[str, Any]
Formulas = str | int | Sequence[str | int]
AXES = "XYZ"


def plain(value: Any) -> Any:
    return value.item() if isinstance(value, numpy.generic) else value


def parameter(name: str, values: Iterable[Any], default: Any) -> Json:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError(f"params[{name!r}] is {values!r}, but must be a list of values")
    listed = [plain(value) for value in values]
    if default is None:
        return {"Name": name, "Values": repr(listed)}
    if default not in listed:
        raise ValueError(f"default[{name!r}] is {default!r}, which is not among its values")
    return {"Name": name, "Values": repr(listed), "Default": str(plain(default))}


def space(
    params: Mapping[str, Iterable[Any]], conditions: str | Iterable[str], default: Mapping[str, Any]
) -> Json:
    if unknown := default.keys() - params.keys():
        raise ValueError(f"default names {min(unknown)!r}, which is no parameter")
    listed = [conditions] if isinstance(conditions, str) or callable(conditions) else [*conditions]
    for condition in listed:
        if not isinstance(condition, str):
            raise TypeError(f"a condition is {condition!r}, but must be a string, as 'X * Y <= 64'")
    parameters = [parameter(name, values, default.get(name)) for name, values in params.items()]
    return {"TuningParameters": parameters, "Conditions": listed}


def program(name: str, source: str | os.PathLike[str], language: str | None) -> Json:
    if isinstance(source, str) and "{" in source:
        found, is_cuda = {"KernelSource": source}, "__global__" in source
    else:
        path = os.path.abspath(source)
        with open(path, "rb") as file:
            found, is_cuda = {"KernelFile": path}, b"__global__" in file.read()
    languages = {None: "CUDA" if is_cuda else "OpenCL", "cuda": "CUDA", "opencl": "OpenCL"}
    if (key := language and language.lower()) not in languages:
        raise ValueError(f"language is {language!r}, but must be 'cuda' or 'opencl'")
    return {"KernelName": name, "Language": languages[key], **found}


def by_axis(name: str, formulas: Formulas) -> dict[str, str]:
    listed = [formulas] if isinstance(formulas, str) else formulas
    listed = listed if isinstance(listed, Sequence) else [listed]
    if not 1 <= len(listed) <= len(AXES):
        raise ValueError(f"{name} is {formulas!r}, but must have one to three dimensions")
    return {axis: str(formula) for axis, formula in zip(AXES, listed, strict=False)}


def launch(group: Formulas | None, tile: Formulas | None, params: Collection[str]) -> Json:
    if group is None:
        group = [n if n in params else 1 for n in ("block_size_x", "block_size_y", "block_size_z")]
        if group == [1, 1, 1]:
            raise TypeError("group is missing: give the size of a block, as in group='BLOCK'")
    divisors = {} if tile is None else by_axis("tile", tile)
    return {"LocalSize": by_axis("group", group)} | {
        f"GridDiv{axis}": [formula] for axis, formula in divisors.items()
    }


def is_scalar(value: object) -> bool:
    return isinstance(value, int | float | complex | numpy.generic)


def scalar_type(name: str, value: Any) -> str:
    """Python's own numbers are C's int and float."""
    if isinstance(value, complex | numpy.complexfloating):
        raise TypeError(f"{name} is complex: pass its two parts")
    if isinstance(value, numpy.generic):
        return ELEMENTS[dtype_name(name, value)].t1_name
    return "bool" if isinstance(value, bool) else "int32" if isinstance(value, int) else "float"


def scalar(name: str, t1_type: str, value: Any) -> Json:
    return {"Name": name, "MemoryType": "Scalar", "Type": t1_type, "FillValue": repr(plain(value))}


def vector(array: Array, is_output: bool) -> Json:
    """Without its data, which only tuning needs."""
    return {
        "Name": array.name,
        "MemoryType": "Vector",
        "Type": array.element.t1_name,
        "Size": array.view.size * array.element.lanes,
        "AccessType": "ReadWrite" if is_output else "ReadOnly",
        "FillValue": 0,
    }


def in_file(path: str) -> Json:
    return {"FillType": "BinaryRaw", "DataSource": path}
