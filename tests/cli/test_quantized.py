"""`run` on products in 8 and 4 bits, against NumPy. Small whole numbers keep every sum exact."""

import numpy as np
import pytest
from test_conv2d import assert_same, numbers
from test_matmul import RANDOM, command, multiply

INT8 = "--a-dtype=int8", "--b-dtype=int8"
INT4 = "--b-dtype=int4", "--trans-b"


def save(program, **arrays):
    for name, array in arrays.items():
        np.save(program.folder / f"{name}.npy", array)
    return [f"--{name.replace('_', '-')}-file={name}.npy" for name in arrays]


def test_int8_is_exact(gputune):
    a, b = (RANDOM.integers(-128, 128, shape, np.int8) for shape in ((9, 2000), (2000, 7)))
    assert_same(multiply(gputune, a, b, *INT8), a.astype(np.int32) @ b)


@pytest.mark.parametrize("layout", ["row", "col"])
def test_fp8_is_rounded_and_scaled(gputune, layout):
    a, b, bias, rows = numbers(5, 16), numbers(16, 3).clip(-8, 8), numbers(3), numbers(5, 1)
    flags = *save(gputune, scale_a=rows, scale_b=0.5, bias=bias), f"--layout={layout}"
    result = multiply(gputune, a * 1.01, b, "--a-dtype=e4m3", "--b-dtype=e5m2", *flags)
    assert_same(result, a * rows @ b / 2 + bias)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_int4_codes_are_packed(gputune, dtype):
    x, scales = np.sign(numbers(3, 64, dtype=dtype)), np.sign(numbers(6, 2, dtype=dtype))
    codes, zeros = RANDOM.integers(0, 16, (6, 64)), RANDOM.integers(0, 16, (6, 2))
    residual = numbers(3, 6, dtype=dtype)
    flags = save(gputune, scale_b=scales, zero_points=zeros, residual=residual)
    weight = (codes - zeros.repeat(32, 1)) * scales.repeat(32, 1)
    expected = (x @ weight.T + residual).astype(dtype)
    assert_same(multiply(gputune, x, codes, *INT4, *flags), expected)


@pytest.mark.parametrize(
    "value, flags, files, cause",
    [
        (200, INT8, {}, "b.npy: the value 200 (element 0) does not fit in i8"),
        (0.5, INT8, {}, "does not fit in i8"),
        (500, ["--b-dtype=e4m3"], {}, "too large for e4m3"),
        (1, ["--b-dtype=i8"], {}, "needs scale_b"),
        (1, ["--b-dtype=i8", "--scale-b=column"], {}, "give --scale-b-file"),
        (1, ["--b-dtype=i8"], {"scale_b": np.ones(5)}, "a vector of 64"),
        (1, [], {"scale_a": 1.0}, "scale_a needs a_dtype"),
        (1, [], {"zero_points": 1}, "need b_dtype i4"),
        (1, INT4, {}, "give --scale-b-file"),
        (1, INT4, {"scale_b": np.ones((2, 64))}, "two axes, the first of 64"),
        (1, INT4, {"scale_b": np.ones((64, 4))}, "group_size is 16"),
        (1, INT4, {"scale_b": np.ones((64, 2)), "zero_points": np.ones(2)}, "the scales' shape"),
        (16, INT4, {"scale_b": np.ones((64, 2))}, "b.npy: the value 16 (element 0) is no code"),
    ],
)
def test_refusals(gputune, value, flags, files, cause):
    words = command(gputune, np.ones((3, 64)), np.full((64, 64), value))
    assert cause in gputune.refusal(*words, *flags, *save(gputune, **files))


def test_int8_sums_that_could_wrap_are_refused(gputune):
    a = np.full((1, 140000), -128, np.int8)
    assert "past i32" in gputune.refusal(*command(gputune, a, a.T), *INT8)


def test_tuning_stores_a_winner_for_the_type(instant):
    problem = "--op=matmul", "--size=4x32x128", "--dtype=f16", *INT4, "--zero-points"
    instant.json("tune", *problem, "--variant=per-row", "--budget=600")
    shown = instant.json("show", *problem)["results"][0]
    assert "b_dtype=i4 group_size=128 zero_points=1" in shown["problem"]
    assert shown["source"] == "tuned"
