"""`--math split` and `tf32`, on tensor cores that truncate as real ones do."""

import numpy as np
import pytest
from numerics import plain_f32

RANDOM = np.random.default_rng(0)
DRAWS = {
    "positive": lambda *shape: RANDOM.uniform(0, 1, shape),
    "of all sizes": lambda *shape: RANDOM.normal(size=shape) * 10 ** RANDOM.uniform(-6, 6, shape),
}


@pytest.fixture(params=["hopper", "mma"])
def multiply(request, gputune):
    def run(a, b, math="split", **settings):
        flags = "--op=matmul", f"--math={math}", "--variant", request.param
        return gputune.compute([a, b], *flags, **settings)

    return run


@pytest.mark.parametrize("draw", DRAWS)
@pytest.mark.parametrize("k", [8, 600])
def test_the_error_is_at_most_twice_that_of_plain_f32(multiply, draw, k):
    a, b = (DRAWS[draw](*shape).astype(np.float32) for shape in ((48, k), (k, 48)))
    exact, size = a.astype(np.float64) @ b, abs(a.astype(np.float64)) @ abs(b)
    errors = [np.linalg.norm((c - exact) / size) for c in (multiply(a, b), plain_f32(a, b))]
    assert errors[0] <= 2 * errors[1]


@pytest.mark.parametrize("value", [np.inf, np.nan, 3.4e38, 1e30, 1e-30, 1e-44])
def test_values_that_cannot_be_split_come_out_as_in_strict_mode(multiply, value):
    a, b = np.eye(48, dtype=np.float32), np.eye(48, dtype=np.float32)
    a[0, 0], a[1, 1], b[1, 1] = value, value, -value
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(multiply(a, b), plain_f32(a, b))


def with_nans():
    a = np.ones((48, 48), np.float32)
    a.view(np.uint32)[range(5), range(5)] = (
        0x7F800001,
        0xFF801000,
        0x7FFFFFFF,
        0xFFFFFFFF,
        0x7F800000,
    )
    expected = np.full((48, 48), 48, np.float32)
    expected[:4], expected[4] = np.nan, np.inf
    return a, expected


@pytest.mark.parametrize("math", ["tf32", "split"])
def test_a_nan_of_any_payload_stays_one(multiply, math):
    a, expected = with_nans()
    np.testing.assert_array_equal(multiply(a, np.ones_like(a), math), expected)
    np.testing.assert_array_equal(multiply(np.ones_like(a), a.T.copy(), math), expected.T)


@pytest.mark.parametrize("multiply", ["mma"], indirect=True)
def test_tf32_rounds_and_keeps_nans_on_sm_80(multiply):
    a, expected = with_nans()
    a[5], expected[5] = -1 - 3 * 2**-12, -48 * (1 + 2**-10)
    got = multiply(a, np.ones_like(a), "tf32", FAKE_CUDA_ARCH=80)
    np.testing.assert_array_equal(got, expected)


@pytest.fixture(params=["nchw", "nhwc"])
def convolve(request, gputune):
    """Takes and gives NCHW, whichever layout it runs in."""

    def run(x, w, math="split"):
        order = (0, 2, 3, 1) if request.param == "nhwc" else (0, 1, 2, 3)
        arrays = [np.ascontiguousarray(each.transpose(order), np.float32) for each in (x, w)]
        variant = f"--variant={'repacked' if math == 'split' else 'implicit'}"
        flags = "--op=conv2d", f"--math={math}", f"--layout={request.param}", variant
        return gputune.compute(arrays, *flags).transpose(np.argsort(order))

    return run


@pytest.mark.parametrize("draw", DRAWS)
@pytest.mark.parametrize("channels, side", [(12, 3), (64, 3), (72, 1)])
def test_a_layer_has_at_most_twice_the_error_of_plain_f32(convolve, draw, channels, side):
    shapes = (2, channels, 7, 9), (24, channels, side, side)
    x, w = (DRAWS[draw](*shape).astype(np.float32) for shape in shapes)
    windows = np.lib.stride_tricks.sliding_window_view(x, (side, side), (2, 3))
    a = windows.transpose(0, 2, 3, 1, 4, 5).reshape(-1, w[0].size).astype(np.float64)
    b = w.reshape(len(w), -1).T
    got = convolve(x, w).transpose(0, 2, 3, 1).reshape(len(a), -1)
    errors = [np.linalg.norm((c - a @ b) / (abs(a) @ abs(b))) for c in (got, plain_f32(a, b))]
    assert errors[0] <= 2 * errors[1]


@pytest.mark.parametrize("value", [np.inf, np.nan, 1e30, 1e-30])
@pytest.mark.parametrize("which", [0, 1])
def test_a_layer_that_cannot_be_split_comes_out_as_in_strict_mode(convolve, which, value):
    operands = [RANDOM.normal(size=shape) for shape in ((2, 12, 7, 9), (24, 12, 3, 3))]
    operands[which][-1, -1, -1, -1] = value
    np.testing.assert_array_equal(convolve(*operands), convolve(*operands, math="strict"))
