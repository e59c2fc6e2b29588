"""`denoise`, and its lowering to the denoise op."""

import math
import struct
from typing import Any, TypeVar

from . import _jobs, _native  # noqa: F401 (`_jobs` serves `run`)
from ._frameworks import framework_of, type_name
from ._views import Lowered, Shape, View, common_type, dense, exactly, writable

Array = TypeVar("Array")

SLOPES = {"soft": 1.0, "hard": math.inf}
WHITES = {"bool": 1, "uint8": 255, "uint16": 65535}
WIDE_TYPES = "float64", "int32", "uint32", "int64", "uint64"
COMPUTING_TYPES = {"f32": "float32", "float32": "float32", "f64": "float64", "float64": "float64"}
MOST_CONTRAST = 49


def picture_fields(shape: Shape) -> dict[str, int]:
    """A single column is given as a row, which holds the same samples."""
    height, width, channels = (*shape, 1, 1, 1)[:3]
    if not 1 <= len(shape) <= 3 or 0 in shape or channels > 4:
        raise ValueError(
            f"x has shape {shape}, but must be (N,), (H, W), or (H, W, C) with 1 to 4 channels"
        )
    if width == 1:
        height, width = 1, height
    return {"height": height, "width": width, "channels": channels}


def lower_denoise(
    x: View,
    sigma: View,
    out: View | None,
    options: tuple[tuple[str, object], ...],
    scalars: tuple[float, ...],
) -> Lowered:
    fields = {"dtype": common_type(x=x), **picture_fields(x.shape), **dict(options)}
    views = {
        "x": exactly(x),
        "sigma": sigma,
        "out": exactly(writable(out, dense(x.dtype, x.shape))),
    }
    packed = struct.pack(f"{len(scalars)}{'f' if x.dtype == 'float32' else 'd'}", *scalars)
    operands = {"input": "x", "output": "out", "sigma": "sigma"}
    return Lowered("denoise", fields, views, operands, scalars=packed)


def check_flags(sigma: float | None, threshold: str, contrast: float | None) -> None:
    if sigma is not None and not 0 <= sigma < math.inf:
        raise ValueError(f"sigma is {sigma}, but must be finite and at least 0")
    if threshold not in SLOPES:
        raise ValueError(f"threshold is {threshold!r}, but must be 'soft' or 'hard'")
    if contrast is not None and not 0 <= contrast <= MOST_CONTRAST:
        raise ValueError(f"contrast is {contrast}, but must be from 0 to {MOST_CONTRAST}")


def computing_type(given: str, asked: str | None) -> str:
    if not given.startswith(("bool", "int", "uint", "float", "bfloat")):
        raise TypeError(f"x is {given}, but must hold real numbers")
    if asked is None:
        return "float64" if given in WIDE_TYPES else "float32"
    if asked not in COMPUTING_TYPES:
        raise ValueError(f"dtype is {asked!r}, but must be 'f32' or 'f64'")
    return COMPUTING_TYPES[asked]


def denoise(
    x: Array,
    *,
    sigma: float | None = None,
    levels: int | str | None = None,
    shifts: int = 32,
    colour: str = "opponent",
    method: str = "local",
    threshold: str = "soft",
    contrast: float | None = None,
    dtype: str | None = None,
    out: Array | None = None,
) -> Array:
    """The picture without its noise, as floats in the same units.

    `x` is (H, W), (H, W, C) with 1 to 4 channels, or a signal. The last of 2 or 4 channels is
    alpha, which is kept. The keywords are the flags of `gputune denoise`. For uint8 and uint16 the
    result is clipped to the type's range. A sample that is not finite spreads as NaN.
    """
    check_flags(sigma, threshold, contrast)
    picture: Any = x
    framework = framework_of(type(x))
    shape = tuple(size for size, _ in _native.read_layout(x)[3])
    colours = 1 if picture_fields(shape)["channels"] < 3 else 3
    given = type_name(picture)
    wanted = computing_type(given, dtype)
    if given != wanted:
        picture = framework.maker(x, dense(wanted, shape))()
        framework.assign(picture, x)
    noise = framework.maker(x, dense(wanted, (colours,)))()
    if sigma is not None:
        noise[...] = sigma
    options = {"levels": levels, "shifts": shifts, "colour": colour, "method": method}
    switches = {"known_sigma": sigma is not None, "stretch": contrast is not None}
    white = WHITES.get(given, 0)
    scalars = white, SLOPES[threshold], contrast or 0, white
    fields = (*options.items(), *switches.items())
    result: Array = _native.run(lower_denoise, (picture, noise, out), (fields, scalars))
    return result
