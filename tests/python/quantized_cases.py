"""Products in 8 and 4 bits, which every kind of array must pass. See cases.py."""

import dataclasses

import gputune
import numpy as np
import pytest
from cases import check, numbers, random

KINDS = "int4", "int8", "fp8"


def moved(kind, weight):
    arrays = {name: getattr(weight, name) for name in ("codes", "scales", "zero_points")}
    return dataclasses.replace(
        weight, **{name: kind.put(a) for name, a in arrays.items() if a is not None}
    )


def powers_of_two(*shape, dtype="float32"):
    return np.array(2.0 ** random.integers(-2, 2, shape), dtype)


@pytest.mark.parametrize("group_size, has_zeros", [(32, True), (128, False)])
def test_int4_from_another_tools_integers(kind, group_size, has_zeros):
    codes, groups = random.integers(0, 16, (24, 256)), (24, 256 // group_size)
    zeros = random.integers(0, 16, groups) if has_zeros else None
    scales, x = powers_of_two(*groups, dtype="float16"), numbers(5, 256, dtype="float16")
    steps = codes - (zeros.repeat(group_size, 1) if has_zeros else 8)
    values = (steps * scales.repeat(group_size, 1)).astype("float16")
    weight = gputune.QuantizedWeight.from_int4(codes, scales, zeros)
    np.testing.assert_array_equal(weight.dequantize(), values)
    result = gputune.linear(kind.put(x), moved(kind, weight), out_dtype="float32")
    check(kind, result, x.astype("float32") @ values.astype("float32").T)


@pytest.mark.parametrize("name", KINDS)
def test_a_quantized_layer_with_its_epilogue(kind, name):
    weight = gputune.quantize(random.standard_normal((48, 128), "float32"), name, 64)
    x = numbers(3, 2, 256)[:, :, ::2].transpose(1, 0, 2)
    bias, residual = numbers(48), numbers(2, 3, 24)
    sums = x @ weight.dequantize().T + bias
    keywords = {"gated": True, "activation": "relu", "residual": kind.put(residual)}
    result = gputune.linear(kind.put(x), moved(kind, weight), kind.put(bias), **keywords)
    expected = np.maximum(sums[..., :24] + residual, 0) * sums[..., 24:]
    np.testing.assert_allclose(kind.get(result), expected, rtol=1e-4, atol=1e-2)


def test_int8_without_scales_is_exact(kind):
    a, b = (random.integers(-128, 128, shape, "int8") for shape in ((9, 2048), (20, 2048)))
    a[0] = b[0] = -127
    result = gputune.scaled_matmul(kind.put(a), kind.put(b.T), None, None)
    check(kind, result, a.astype("int32") @ b.T.astype("int32"))


@pytest.mark.parametrize("shapes", [((), (1, 1)), ((7, 1), (1, 12))])
def test_scaled_int8(kind, shapes):
    a, b, bias = numbers(7, 40, dtype="int8"), numbers(40, 12, dtype="int8"), numbers(12)
    scale_a, scale_b = (powers_of_two(*shape) for shape in shapes)
    result = gputune.scaled_matmul(*map(kind.put, (a, b, scale_a, scale_b)), bias=kind.put(bias))
    check(kind, result, ((a * scale_a) @ (b * scale_b) + bias).astype("float32"))


A, B, ONE = numbers(4, 8, dtype="int8"), numbers(8, 6, dtype="int8"), powers_of_two(1)


@pytest.mark.parametrize(
    "arrays, keywords, error, message",
    [
        ((A.astype("float32"), B, ONE, ONE), {}, TypeError, "a is float32, but must be int8"),
        ((A, B.T, ONE, ONE), {}, ValueError, r"b \(6, 8\)"),
        ((A, B, ONE.astype("float64"), ONE), {}, TypeError, "scale_a is float64"),
        ((A, B, ONE, powers_of_two(6, 1)), {}, ValueError, r"scale_b has shape \(6, 1\)"),
        ((A, B, ONE, None), {}, ValueError, "needs scale_b"),
        ((A, B, ONE, ONE), {"out_dtype": "int32"}, TypeError, "result is to be int32"),
        ((A, B, None, None), {"out_dtype": "float32"}, TypeError, "with no scales gives int32"),
    ],
)
def test_scaled_matmul_refuses(kind, arrays, keywords, error, message):
    with pytest.raises(error, match=message):
        gputune.scaled_matmul(*(a if a is None else kind.put(a) for a in arrays), **keywords)


def test_bytes_are_for_quantized_products_alone(kind):
    with pytest.raises(TypeError, match="a is .*int8, but must be one of"):
        gputune.matmul(kind.put(A), kind.put(B))


def test_a_quantized_weight_must_suit_its_input(kind):
    weight = gputune.quantize(numbers(6, 64), "int4", 32)
    with pytest.raises(TypeError, match="the weight is float32, but x is float16"):
        gputune.linear(kind.put(numbers(4, 64, dtype="float16")), moved(kind, weight))
    with pytest.raises(ValueError, match=r"weight has shape \(6, 64\)"):
        gputune.linear(kind.put(numbers(4, 32)), moved(kind, weight))
    with pytest.raises(ValueError, match=r"its scales \(5, 2\)"):
        short = dataclasses.replace(weight, scales=weight.scales[:5])
        gputune.linear(kind.put(numbers(4, 64)), moved(kind, short))


def skip_unless_it_computes(kind):
    if not hasattr(kind.array_type, "reshape"):
        pytest.skip("these arrays have no arithmetic of their own")


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("name", KINDS)
def test_quantize_rounds_to_the_nearest(kind, name, dtype):
    skip_unless_it_computes(kind)
    values = (random.standard_normal((256, 6)) * [1, 1e-3, 100, 0, 1, 1]).astype(dtype).T
    values[4], values[5, :128] = abs(values[4]) + 1, 0
    weight = gputune.quantize(kind.put(values), name)
    found, size = kind.get(weight.dequantize()), abs(values.astype("float64"))
    assert (weight.shape, found.dtype) == (values.shape, values.dtype)
    largest = size.max(1, keepdims=True)
    steps = {"int4": 2 * largest / 15, "int8": largest / 127, "fp8": size / 8 + largest / 448 / 512}
    rounding = 2 * np.spacing(size.astype(dtype)) + 16 * np.finfo(dtype).smallest_subnormal
    assert (abs(found - values) <= 0.501 * steps[name] + rounding).all()
    assert (found[values == 0] == 0).all()


@pytest.mark.parametrize(
    "values, arguments, error, message",
    [
        (numbers(4, 128), ("int3",), ValueError, "'int3', but must be one of"),
        (numbers(4, 96), ("int4",), ValueError, "divide k, which is 96"),
        (numbers(4, 96), ("int4", 48), ValueError, "group_size is 48"),
        (numbers(128), ("int8",), ValueError, r"shape \(128,\)"),
        (numbers(4, 8, dtype="int32"), ("int8",), TypeError, "weight is int32"),
        (np.full((2, 8), np.inf, "float32"), ("fp8",), ValueError, "infinities"),
    ],
)
def test_quantize_refuses(kind, values, arguments, error, message):
    skip_unless_it_computes(kind)
    with pytest.raises(error, match=message):
        gputune.quantize(kind.put(values), *arguments)


def test_from_int4_refuses_what_it_could_not_store(kind):
    skip_unless_it_computes(kind)
    codes, scales = np.full((2, 64), 3), kind.put(powers_of_two(2, 2))
    make = gputune.QuantizedWeight.from_int4
    with pytest.raises(ValueError, match="codes has values outside"):
        make(kind.put(-codes), scales)
    with pytest.raises(ValueError, match="zero_points has values outside"):
        make(kind.put(codes), scales, kind.put(np.full((2, 2), 16)))
    with pytest.raises(ValueError, match="a group must have"):
        make(kind.put(codes[:, :32]), scales)
    with pytest.raises(TypeError, match="codes is float64"):
        make(kind.put(codes / 2), scales)
