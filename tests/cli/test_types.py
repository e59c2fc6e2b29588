"""`run` computes in a type that holds the answer, or refuses."""

import numpy as np
import pytest
import tifffile
from test_conv2d import PLAIN, conv, words
from test_matmul import command, multiply


def assert_exact(got, expected, dtype):
    assert got.dtype == dtype and got.tolist() == expected


@pytest.mark.parametrize(
    "a, b, expected, dtype",
    [
        (np.arange(2000), np.arange(2000), 2664667000, np.float64),
        (np.int64([1, 2]), np.int64([5, 7]), 19, np.int32),
        (np.int64([2**40]), np.int64([-3]), -3 * 2**40, np.float64),
        (np.int64([2**40]), np.int64([0]), 0, np.float64),
        (np.uint32([4_000_000_000]), np.uint32([2]), 8_000_000_000, np.float64),
        (np.int32([70000]), np.int64([70000]), 4_900_000_000, np.float64),
        (np.uint16([50001]), np.uint16([339]), 16950339, np.float64),
        (np.full(1001, 255, np.uint8), np.full(1001, 255, np.uint8), 65090025, np.float64),
        (np.uint8([200, 100]), np.int8([-100, 3]), -19700, np.float32),
        (np.int32([2**24 + 1]), np.float32([1]), 2**24 + 1, np.float64),
    ],
)
def test_products_of_integers(gputune, a, b, expected, dtype):
    assert_exact(multiply(gputune, a, b, *PLAIN), expected, dtype)
    assert_exact(conv(gputune, a[None], b[None], *PLAIN), [[expected]], dtype)


def test_a_filter_of_integers(gputune):
    x = np.array([[60000, 70000]])
    assert conv(gputune, x, np.array([[40000, 1]]), *PLAIN).tolist() == [[2400070000]]
    assert conv(gputune, x, np.array([[0.5, 0.25]]), *PLAIN).tolist() == [[47500]]


def test_integers_past_every_type_are_refused(gputune):
    big = np.array([[2**27 + 1]])
    for start in command(gputune, big, big), words(gputune, big, big):
        assert "--dtype f64" in gputune.refusal(*start)
    assert multiply(gputune, big, big, *PLAIN, "--dtype=f64") == float((2**27 + 1) ** 2)


def test_scalars_c_and_the_bias_count(gputune):
    a = np.array([[40000]])
    np.save(gputune.folder / "c.npy", np.array([[2_000_000_000]]))
    np.save(gputune.folder / "fine.npy", np.array([1e-50]))
    for flags, expected in [
        (["--alpha=2"], 3_200_000_000),
        (["--alpha=0.5"], 800_000_000),
        (["--c=c.npy"], 3_600_000_000),
        (["--alpha=0", "--c=c.npy", "--beta=3"], 6_000_000_000),
        (["--bias-file=c.npy"], 3_600_000_000),
    ]:
        assert_exact(multiply(gputune, a, a, *PLAIN, *flags), [[expected]], np.float64)
    zero = np.zeros((1, 1), np.float32)
    for compute in multiply, conv:
        got = compute(gputune, zero, zero, *PLAIN, "--bias-file=fine.npy")
        assert_exact(got, [[1e-50]], np.float64)


@pytest.mark.parametrize("x, w", [("f2", "f8"), ("f2", "f4"), ("f4", "f8"), ("u1", "f8")])
def test_filters_promote_as_in_numpy(gputune, x, w):
    x, w = np.full((1, 2), 60000 if x != "u1" else 200, x), np.full((1, 2), 1e-8, w)
    got = conv(gputune, x, w, *PLAIN)
    assert got.dtype == np.result_type(x, w)
    np.testing.assert_allclose(got, x @ w.T, 1e-6)


@pytest.mark.parametrize(
    "x, text, expected, dtype",
    [
        (np.float32([[1, 2]]), "0.1 0.2", 0.5, np.float32),
        (np.uint8([[1, 2]]), "0.1 0.2", 0.5, np.float32),
        (np.float16([[60000, 60000]]), "1e-8 1e-8", 0.0012, np.float32),
        (np.float16([[60000, 60000]]), "1 1", 120000, np.float32),
        (np.float32([[1, 1]]), "1e-50 0", 1e-50, np.float64),
        (np.float32([[2.0**100, 0]]), "1e10 0", 2.0**100 * 1e10, np.float64),
        (np.uint16([[50001, 0]]), "339 0", 16950339, np.float64),
        (np.uint16([[50001, 0]]), "339.5 0", 16975339.5, np.float64),
        (np.int32([[3, 4]]), "1 2", 11, np.int32),
        (np.int32([[60000, 70000]]), "40000 1", 2400070000, np.float64),
    ],
)
def test_a_typed_filter_widens_only_as_far_as_it_must(gputune, x, text, expected, dtype):
    (gputune.folder / "w.txt").write_text(text)
    got = conv(gputune, x, "w.txt", *PLAIN)
    assert got.dtype == dtype
    np.testing.assert_allclose(got, [[expected]], 2 * np.finfo(np.result_type(dtype, "f4")).eps)


@pytest.mark.parametrize(
    "image, weight, expected",
    [
        (np.float64([[1e-50]]), "1", np.float64([[1e-50]])),
        (np.int32([[2**24 + 1]]), "200", np.float64([[200 * (2**24 + 1)]])),
        (np.float32([[1]]), "1e50", np.float64([[1e50]])),
        (np.float32([[1000.5]]), "2", np.float32([[2001]])),
    ],
)
def test_a_tiff_keeps_its_values(gputune, image, weight, expected):
    tifffile.imwrite(gputune.folder / "in.tif", image)
    (gputune.folder / "w.txt").write_text(weight)
    assert_exact(conv(gputune, "in.tif", "w.txt", *PLAIN), expected.tolist(), expected.dtype)
    gputune(*words(gputune, "in.tif", "w.txt", "out.tif"), *PLAIN)
    assert_exact(tifffile.imread(gputune.folder / "out.tif"), expected.tolist(), expected.dtype)


def test_tf32_keeps_f32_under_a_filter_of_f64(gputune):
    got = conv(gputune, np.float32([[3]]), np.float64([[0.5]]), *PLAIN, "--math=tf32")
    assert_exact(got, [[1.5]], np.float32)


def test_a_depth_too_small_for_the_result_is_refused(gputune):
    start = words(gputune, np.float64([[1e50]]), np.float64([[1]]), "out.tif")
    assert "too large for f32" in gputune.refusal(*start, *PLAIN, "--depth=32")
