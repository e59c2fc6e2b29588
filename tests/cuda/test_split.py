"""`--math split` and `tf32`, on tensor cores that truncate as real ones do."""

import numpy as np
import pytest

RANDOM = np.random.default_rng(0)
DRAWS = {
    "positive": lambda *shape: RANDOM.uniform(0, 1, shape),
    "of all sizes": lambda *shape: RANDOM.normal(size=shape) * 10 ** RANDOM.uniform(-6, 6, shape),
}


@pytest.fixture(params=["hopper", "mma"])
def multiply(request, gputune, tmp_path):
    def run(a, b, math="split", **settings):
        files = [tmp_path / f"{name}.npy" for name in "abc"]
        np.save(files[0], a)
        np.save(files[1], b)
        flags = "--op=matmul", f"--math={math}", "--variant", request.param
        gputune("run", *flags, *files[:2], "-o", files[2], **settings)
        return np.load(files[2])

    return run


def plain_f32(a, b):
    """A chain of fused multiply-adds."""
    sums = np.zeros((len(a), b.shape[1]), np.float32)
    for column, row in zip(a.T.astype(np.float64), b, strict=True):
        sums = (sums + np.outer(column, row)).astype(np.float32)
    return sums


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
