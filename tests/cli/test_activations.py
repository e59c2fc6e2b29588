"""Each activation over the whole line of numbers, against its definition."""

import numpy as np
import pytest
from scipy import special
from test_conv2d import PLAIN, conv
from test_matmul import command, multiply


def by_share(share):
    return lambda x: np.where(x == -np.inf, 0, x) * share(x)


def tanh_share(x):
    return special.expit(np.sqrt(8 / np.pi) * (x + 0.044715 * x**3))


EXACT = {
    "relu6": lambda x: np.clip(x, 0, 6),
    "gelu": by_share(special.ndtr),
    "gelu_tanh": by_share(tanh_share),
    "silu": by_share(special.expit),
}
EVERY_F16 = np.arange(1 << 16, dtype=np.uint16).view(np.float16)


def activated(program, x, name):
    """What the program gives, and what it should."""
    got = multiply(program, x[:, None], np.ones((1, 1), x.dtype), *PLAIN, "--activation", name)
    assert got.dtype == x.dtype
    with np.errstate(all="ignore"):
        return got[:, 0].astype(np.float64), EXACT[name](x.astype(np.float64))


@pytest.mark.parametrize("name", EXACT)
def test_a_half_is_within_three_quarters_of_its_last_place(program, name):
    got, exact = activated(program, EVERY_F16, name)
    finite = np.isfinite(exact)
    np.testing.assert_array_equal(got[~finite], exact[~finite])
    got, exact = got[finite], exact[finite]
    last_place = 2 ** (np.floor(np.log2(np.maximum(abs(exact), 2**-14))) - 10)
    assert (abs(got - exact) / last_place).max() <= 0.75
    assert activated(program, np.float16([-np.inf, -60000]), name)[0].tolist() == [0, 0]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", ["gelu", "gelu_tanh", "silu"])
def test_floats_keep_their_precision(program, name, dtype):
    about = np.finfo(dtype)
    ends = np.array([1e-20, 200, 1e4, 1e30, about.max, np.inf, np.nan])
    x = np.concatenate([np.linspace(-2, 30, 999), ends, -ends]).astype(dtype)
    np.testing.assert_allclose(*activated(program, x, name), 16 * about.eps, 1e-37)
    # In the tail, rounding the exponent's argument costs more, but nothing cancels.
    tail = np.linspace(-8, -2, 99, dtype=dtype)
    np.testing.assert_allclose(*activated(program, tail, name), 256 * about.eps)


def test_a_convolution_has_them_too(gputune):
    x = np.linspace(-8, 8, 99, dtype=np.float32).reshape(9, 11)
    got = conv(gputune, x, np.float32([[2]]), *PLAIN, "--activation=silu")
    np.testing.assert_allclose(got, EXACT["silu"](2 * x.astype(np.float64)), 1e-5)


def test_integers_stay_integers_only_under_the_exact_ones(gputune):
    a, b = np.int32([[-7], [3], [7]]), np.int32([[1]])
    assert multiply(gputune, a, b, *PLAIN, "--activation=relu6").tolist() == [[0], [3], [6]]
    smooth = multiply(gputune, a, b, *PLAIN, "--activation=silu")
    np.testing.assert_allclose(smooth, EXACT["silu"](a.astype(np.float64)), 1e-14)
    words = *command(gputune, a, b), "--dtype=i32", "--activation=gelu"
    assert "gelu is only for real floating-point types" in gputune.refusal(*words)
