"""`run --op conv2d` with filters that are outer products, against numpy.pad and scipy.signal."""

import numpy as np
import pytest
from PIL import Image
from scipy import signal
from test_conv2d import BORDERS, numbers, words

WHOLE = np.outer([3, -1, 0, 7, 2], [6, 9, -3, 0, 12, 3, 15]).astype(np.float32)


def gaussian(side, sigma, dtype):
    y, x = np.ogrid[:side, :side]
    bell = np.exp(dtype(((x - side // 2) ** 2 + (y - side // 2) ** 2) / (-2 * sigma**2)))
    return bell / bell.sum()


def run(gputune, x, w, *flags):
    """The op that ran, and its result."""
    report = gputune.json(*words(gputune, x, w), *flags)
    return report["problem"].split()[0], np.load(gputune.folder / "y.npy")


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("shape", [(70, 1100), (3, 4)])
def test_whole_numbers_stay_exact_at_every_border(gputune, border, shape):
    x = numbers(*shape)
    op, y = run(gputune, x, WHOLE, "--pad=4,1,2,9", "--border", border, "--flip")
    padded = np.pad(x, ((4, 1), (2, 9)), BORDERS[border])
    assert op == "separable"
    np.testing.assert_array_equal(y, signal.convolve2d(padded, WHOLE, "valid"))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_rounded_gaussian(gputune, dtype):
    x, w = numbers(60, 90, dtype=dtype), gaussian(31, 5, dtype)
    op, y = run(gputune, x, w, "--pad=same")
    assert op == "separable"
    expected = signal.correlate2d(np.float64(x), np.float64(w), "same")
    np.testing.assert_allclose(y, expected, rtol=0, atol=20 * np.finfo(dtype).eps)


def test_colours_are_blurred_and_alpha_is_kept(gputune):
    picture = np.random.default_rng(0).integers(0, 256, (20, 30, 4), np.uint8)
    Image.fromarray(picture).save(gputune.folder / "in.png")
    op, y = run(gputune, "in.png", np.full((5, 5), 0.04, np.float32), "--pad=same")
    assert op == "separable" and np.array_equal(y[..., 3], picture[..., 3])
    expected = signal.correlate(picture[..., :3] * 1.0, np.full((5, 5, 1), 0.04), "same")
    np.testing.assert_allclose(y[..., :3], expected, rtol=0, atol=1e-3)


def test_the_first_filter_overflows_nothing(gputune):
    op, y = run(gputune, np.full((9, 9), 3e38, np.float32), np.full((5, 5), 0.04, np.float32))
    assert op == "separable"
    np.testing.assert_allclose(y, 3e38, rtol=1e-6)


def test_what_stays_with_conv2d(gputune):
    x, nearly = numbers(12, 14), WHOLE.copy()
    nearly[2, 3] = 1 / 256
    for w, flags in (nearly, ()), (0 * WHOLE, ()), (WHOLE, ("--variant=per-element",)):
        op, y = run(gputune, x, w, *flags)
        assert op == "conv2d"
        np.testing.assert_array_equal(y, signal.correlate2d(x, w, "valid"))
    op, y = run(gputune, x, WHOLE, "--activation=relu")
    assert op == "conv2d" and y.min() == 0


def test_several_pictures_in_one_run(gputune):
    pictures = {"a.npy": numbers(9, 11), "b.npy": numbers(20, 8)}
    for name, array in (*pictures.items(), ("w.npy", WHOLE)):
        np.save(gputune.folder / name, array)
    gputune("run", "--op=conv2d", *pictures, "w.npy", "-o", "out/")
    for name, x in pictures.items():
        y = np.load(gputune.folder / "out" / name)
        np.testing.assert_array_equal(y, signal.correlate2d(x, WHOLE, "valid"))
