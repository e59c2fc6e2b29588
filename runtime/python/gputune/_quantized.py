"""Weights in 8 and 4 bits. They are made by their own framework, on their own device."""

from dataclasses import dataclass
from typing import Any

from ._frameworks import framework_of, type_name

KINDS = "int4", "int8", "fp8"
FLOATS = "float32", "float16", "bfloat16"
GROUP_SIZES = 32, 64, 128
LARGEST = {"int4": 15, "int8": 127, "fp8": 448}
USUAL_ZERO = 8

# A run of 32 codes has these axes, and its 16 bytes have them in the order of PACKED: see
# templates/gemm/storage.h. The last is the half of a byte.
RUN = 2, 2, 4, 2
PACKED = 0, 3, 4, 1, 2  # which is its own inverse


class Arithmetic:
    """The functions that NumPy, PyTorch and CuPy have under one name, and those that differ."""

    def __init__(self, like: Any) -> None:
        self.xp = framework_of(type(like)).module
        if self.xp is None:
            raise TypeError(f"got a {type(like).__name__}: pass an array of NumPy, PyTorch or CuPy")

    def cast(self, array: Any, dtype: str) -> Any:
        return self.xp.asarray(array, dtype=getattr(self.xp, dtype))

    def permute(self, array: Any, order: tuple[int, ...]) -> Any:
        return self.xp.moveaxis(array, order, tuple(range(len(order))))

    def divide(self, values: Any, scales: Any) -> Any:
        """A scale is 0 only for values that are, or are too small for its type."""
        return values / self.xp.where(scales > 0, scales, self.xp.ones_like(scales))

    def pack_int4(self, codes: Any) -> Any:
        n, k = codes.shape
        runs = self.permute(self.cast(codes, "uint8").reshape(n * k // 32, *RUN), PACKED)
        return (runs[..., 0] | runs[..., 1] << 4).reshape(n * k // 2).reshape(n, k // 2)

    def unpack_int4(self, packed: Any) -> Any:
        n, length = packed.shape
        halves = self.xp.stack([packed & 15, packed >> 4], -1)
        runs = halves.reshape(n * length // 16, *(RUN[axis - 1] for axis in PACKED[1:]))
        return self.permute(runs, PACKED).reshape(n, 2 * length)

    def to_e4m3(self, values: Any) -> Any:
        """The bits of the nearest e4m3, since only PyTorch has that type."""
        xp = self.xp
        size = xp.clip(abs(values), 0, LARGEST["fp8"])
        exponent = xp.floor(xp.log2(xp.clip(size, 2.0**-6, None)))
        codes = 8 * (exponent + 6) + xp.round(size / 2.0 ** (exponent - 3))
        return self.cast(xp.where(values < 0, codes + 128, codes), "uint8")

    def from_e4m3(self, codes: Any) -> Any:
        xp, low = self.xp, self.cast(codes & 127, "float32")
        exponent = xp.clip(xp.floor(low / 8), 1, None)
        size = (low - 8 * (exponent - 1)) * 2.0 ** (exponent - 10)
        return xp.where(low == 127, xp.nan, xp.where(codes > 127, -size, size))


@dataclass(frozen=True, eq=False)
class QuantizedWeight:
    """An (n, k) weight for `linear`, in its stored form. `quantize` and `from_int4` make one.

    For "int4", `codes` is (n, k / 2) packed uint8. `scales` is (n, groups) in the type of the
    layer's input, and `zero_points` is None or as many uint8. For "int8" and "fp8", `codes` is
    (n, k), as int8 or as the uint8 bits of e4m3, and `scales` is (n,) or one float32.
    `dtype` names the type that `dequantize` gives.
    """

    kind: str
    codes: Any
    scales: Any
    zero_points: Any = None
    dtype: str = "float32"

    def __post_init__(self) -> None:
        check_kind(self.kind)

    @classmethod
    def from_int4(cls, codes: Any, scales: Any, zero_points: Any = None) -> "QuantizedWeight":
        """Packs what another tool chose: `(codes - zero_points) * scales` is the weight.

        `codes` is (n, k) integers from 0 to 15. `scales` and `zero_points` have a column for each
        group of 32, 64 or 128 along k. Without zero points, all are 8.
        """
        math = Arithmetic(codes)
        shapes = f"codes has shape {tuple(codes.shape)} and scales {tuple(scales.shape)}"
        if codes.ndim != 2 or scales.ndim != 2 or len(codes) != len(scales):
            raise ValueError(f"{shapes}, but they must be (n, k) and (n, groups)")
        if all(size * scales.shape[1] != codes.shape[1] for size in GROUP_SIZES):
            raise ValueError(f"{shapes}, but a group must have 32, 64 or 128 codes")
        if zero_points is not None and zero_points.shape != scales.shape:
            raise ValueError(f"{shapes}, but zero_points has shape {tuple(zero_points.shape)}")
        check_float("scales", scales)
        for name, array in ("codes", codes), ("zero_points", zero_points):
            if array is not None and "int" not in type_name(array):
                raise TypeError(f"{name} is {type_name(array)}, but must hold integers")
            if array is not None and ((array < 0) | (array > LARGEST["int4"])).any():
                raise ValueError(f"{name} has values outside 0 to 15")
        zeros = None if zero_points is None else by_rows(math.cast(zero_points, "uint8"))
        return cls("int4", math.pack_int4(codes), by_rows(scales), zeros, type_name(scales))

    @property
    def shape(self) -> tuple[int, int]:
        n, length = self.codes.shape
        return n, length * (2 if self.kind == "int4" else 1)

    def dequantize(self) -> Any:
        """The values that it stands for, as an (n, k) array."""
        math = Arithmetic(self.codes)
        scales = math.cast(self.scales, "float32")
        if self.kind != "int4":
            is_fp8 = self.kind == "fp8"
            steps = math.from_e4m3(self.codes) if is_fp8 else math.cast(self.codes, "float32")
            return math.cast(steps * scales.reshape(-1, 1), self.dtype)
        steps = math.cast(math.unpack_int4(self.codes), "float32")
        steps = steps.reshape(*scales.shape, self.shape[1] // max(scales.shape[1], 1))
        zeros = self.zero_points
        steps = steps - (USUAL_ZERO if zeros is None else math.cast(zeros, "float32")[..., None])
        return math.cast(steps * scales[..., None], type_name(self.scales)).reshape(self.shape)


def by_rows(array: Any) -> Any:
    """Dense, so that no call has to copy it, and outside autograd."""
    array = array.detach() if hasattr(array, "detach") else array
    return array.reshape(array.shape[0] * array.shape[1]).reshape(array.shape)


def check_kind(kind: object) -> None:
    if kind not in KINDS:
        raise ValueError(f"the kind is {kind!r}, but must be one of {', '.join(KINDS)}")


def check_float(name: str, array: Any) -> None:
    if type_name(array) not in FLOATS:
        raise TypeError(f"{name} is {type_name(array)}, but must be one of {', '.join(FLOATS)}")


def to_int4(math: Arithmetic, values: Any, group_size: int, dtype: str) -> QuantizedWeight:
    """A group's 16 codes span its values and 0. They are chosen for the scale as it is stored."""
    xp, (n, k) = math.xp, values.shape
    if group_size not in GROUP_SIZES or k % group_size:
        raise ValueError(
            f"group_size is {group_size!r}, but must be 32, 64 or 128 and divide k, which is {k}"
        )
    groups = values.reshape(n, k // group_size, group_size)
    least, most = xp.clip(xp.amin(groups, -1), None, 0), xp.clip(xp.amax(groups, -1), 0, None)
    scales = math.cast(most / LARGEST["int4"] - least / LARGEST["int4"], dtype)
    stored = math.cast(scales, "float32")
    zeros = xp.clip(xp.round(math.divide(-least, stored)), 0, LARGEST["int4"])
    codes = xp.round(math.divide(groups, stored[..., None])) + zeros[..., None]
    packed = math.pack_int4(xp.clip(codes, 0, LARGEST["int4"]).reshape(n, k))
    return QuantizedWeight("int4", packed, scales, math.cast(zeros, "uint8"), dtype)


def quantize(weight: Any, kind: str, group_size: int = 128) -> QuantizedWeight:
    """Rounds an (n, k) weight to the nearest "int4", "int8" or "fp8" (e4m3), for `linear`.

    int4 has a scale and a zero point for each `group_size` weights of a row: 32, 64 or 128, which
    must divide k. The others have a scale for each row.
    """
    check_kind(kind)
    math = Arithmetic(weight)
    check_float("weight", weight)
    if weight.ndim != 2 or 0 in weight.shape:
        raise ValueError(f"weight has shape {tuple(weight.shape)}, but must be (n, k), not empty")
    xp, dtype, values = math.xp, type_name(weight), math.cast(by_rows(weight), "float32")
    if not xp.isfinite(values).all():
        raise ValueError("weight has infinities or NaN, which no scale can bring into range")
    if kind == "int4":
        return to_int4(math, values, group_size, dtype)
    scales = xp.amax(abs(values), -1) / LARGEST[kind]
    steps = xp.clip(math.divide(values, scales[:, None]), -LARGEST[kind], LARGEST[kind])
    codes = math.to_e4m3(steps) if kind == "fp8" else math.cast(xp.round(steps), "int8")
    return QuantizedWeight(kind, codes, scales, None, dtype)
