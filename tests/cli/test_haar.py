"""`gputune run --op haar` against PyWavelets.

A kernel is compiled for each variant, type, number of axes, direction and layout, so the tests vary
sizes and levels freely and those sparingly. `gputune selftest` draws from all of them.
"""

import numpy as np
import pytest
import pywt
from PIL import Image

VARIANTS = ["fused", "cpu", "per-level"]


def noise(shape, dtype=np.float32):
    return np.random.default_rng(0).uniform(-1, 1, shape).astype(dtype)


def packed(signal, levels, dims=2):
    """What PyWavelets gives for each signal of the batch."""
    if signal.ndim > dims:
        return np.stack([packed(one, levels, dims) for one in signal])
    transform = pywt.wavedec2 if dims == 2 else pywt.wavedec
    return pywt.coeffs_to_array(transform(signal.astype(np.float64), "haar", level=levels))[0]


def assert_close(got, expected, tolerance=3e-6):
    assert got.shape == np.shape(expected)
    np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance)


@pytest.fixture
def haar(gputune):
    def run(array, *flags):
        np.save(gputune.folder / "in.npy", array)
        gputune("run", "--op", "haar", "in.npy", "-o", "out.npy", *flags)
        return np.load(gputune.folder / "out.npy")

    return run


@pytest.mark.parametrize("variant", VARIANTS)
def test_two_axes_there_and_back(haar, variant):
    for shape, levels in [((128, 256), 7), ((2, 131, 2053), 7)]:
        signal = noise(shape)
        flags = "--variant", variant, "--levels", levels
        assert_close(haar(signal, *flags), packed(signal, levels))
        back = "--inverse", "--size", "{}x{}".format(*shape[-2:])
        assert_close(haar(np.float32(packed(signal, levels)), *flags, *back), signal)


@pytest.mark.parametrize("variant", ["fused", "cpu"])
def test_one_axis_there_and_back_in_f64(haar, variant):
    for shape in [(16384,), (2, 3, 20481)]:
        signal = noise(shape, np.float64)
        flags = "--variant", variant, "--levels", "all", "--dims", 1
        bands = haar(signal, *flags)
        assert bands.dtype == np.float64
        assert_close(bands, packed(signal, 14, dims=1), 1e-14)
        assert_close(haar(bands, *flags, "--inverse", "--size", shape[-1]), signal, 1e-14)


def test_an_odd_length_repeats_its_last_sample(haar):
    bands = haar(np.array([1, 2, 3]))
    assert_close(bands, [2.12132, 4.24264, -0.70711, 0], 1e-5)
    assert_close(haar(bands, "--inverse", "--size", 3), [1, 2, 3])


def test_odd_shapes_grow(haar):
    assert haar(noise((5, 7)), "--levels", 2).shape == (7, 8)
    for shape in [(2, 2), (3, 2), (5, 7), (17, 33), (63, 9)]:
        assert_close(haar(noise(shape), "--levels", "all"), packed(noise(shape), None))


def test_averages_and_interleaving(haar):
    signal = np.array([9, 7, 3, 5])
    flags = "--norm", "average", "--layout", "interleaved"
    assert haar(signal, *flags[:2]).tolist() == [8, 4, 1, -1]
    assert haar(signal, *flags).tolist() == [8, 1, 4, -1]
    assert haar(signal, *flags, "--levels", 2).tolist() == [6, 1, 2, -1]


def test_interleaved_squares(haar):
    signal = noise((64, 192))
    flags = "--norm", "average", "--layout", "interleaved", "--levels", 6
    expected = signal.astype(np.float64)
    for level in range(6):
        view = expected[:: 2**level, :: 2**level]
        a, (h, v, d) = pywt.dwt2(view / 2, "haar")
        view[::2, ::2], view[1::2, ::2], view[::2, 1::2], view[1::2, 1::2] = a, h, v, d
    assert_close(haar(signal, *flags), expected)
    assert_close(haar(np.float32(expected), *flags, "--inverse"), signal)


def test_nan_reaches_only_its_own_blocks(haar):
    signal = noise((37, 50))
    signal[36, 21] = np.nan
    assert_close(haar(signal, "--levels", 4), packed(signal, 4))


def test_empty_arrays(haar):
    assert haar(noise((0, 5, 7)), "--levels", 2).shape == (0, 7, 8)


def test_a_colour_picture_is_a_batch_of_channels(gputune):
    picture = np.random.default_rng(0).integers(0, 256, (21, 30, 3), np.uint8)
    Image.fromarray(picture).save(gputune.folder / "in.png")
    command = "run", "--op", "haar", "--levels", 3
    gputune(*command, "in.png", "-o", "bands.npy")
    assert_close(np.load(gputune.folder / "bands.npy"), packed(picture.transpose(2, 0, 1), 3), 1e-9)
    gputune(*command, "bands.npy", "--inverse", "--size", "21x30", "-o", "back.png")
    assert np.array_equal(Image.open(gputune.folder / "back.png"), picture)


def test_an_array_may_hold_a_colour_picture(haar):
    picture = noise((21, 30, 3))
    bands = haar(picture, "--channel-axis=last")
    assert_close(bands, packed(picture.transpose(2, 0, 1), 1).transpose(1, 2, 0))
    assert_close(haar(bands, "--channel-axis=last", "--inverse", "--size=21x30"), picture)
    for flag in "--channel-axis=first", "--size=30x3":
        assert_close(haar(picture, flag), packed(picture, 1))
    assert_close(haar(noise((9, 4, 4))), packed(noise((9, 4, 4)), 1))


@pytest.mark.parametrize("separator, shape", [("\n", (-1, 1)), (" ", (1, -1))])
def test_one_row_or_column_is_a_signal(gputune, haar, separator, shape):
    signal = np.array([9, 7, 3, 5, 2.5])
    expected = packed(signal, 2, dims=1)
    (gputune.folder / "in.txt").write_text(separator.join(map(str, signal)))
    gputune("run", "--op=haar", "in.txt", "--levels=2", "-o", "out.npy")
    assert_close(np.load(gputune.folder / "out.npy"), expected)
    bands = haar(signal.reshape(shape), "--levels=2")
    assert_close(bands, expected.reshape(shape))
    assert_close(haar(bands, "--levels=2", "--inverse", "--size=5"), signal.reshape(shape))


@pytest.mark.parametrize(
    "flags, key",
    [
        ("--size 64x32", "haar height=64 width=32"),
        ("--size 100 --levels 1 --norm ortho", "haar width=100 dims=1"),
        ("--levels all --size 64x40", "haar height=64 width=40 levels=5"),
        ("--height 64 --width 40 --levels 2", "haar height=64 width=40 levels=2"),
        ("--size 64x40 --levels all", "haar height=64 width=40 levels=5"),
    ],
)
def test_keys(gputune, flags, key):
    shown = gputune.json("show", "--op", "haar", *flags.split())
    assert [result["problem"] for result in shown["results"]] == [key]


@pytest.mark.parametrize(
    "shape, flags, words",
    [
        ((5, 7), "--levels 3", "levels is 3, but a size of 5x7 allows at most 2"),
        ((1,), "--levels all", "a size of 1 allows at most 0"),
        ((8,), "--levels 0", "levels is '0'"),
        ((8, 12), "--levels 3 --layout interleaved", "divides by 2^levels = 8, and 8x12"),
        ((7, 8), "--levels 2 --inverse", "give the original size with --size"),
        ((7, 8), "--levels 2 --inverse --size 8x8", "are 7x8, but that size and those levels give"),
        ((8, 8), "--size 8x9", "the flags make width 9, but the files make it 8"),
        ((8,), "--dims 2", "too few axes"),
        ((), "", "a scalar"),
        ((128, 128, 3), "", "a picture of 3 channels or a batch of signals 3 wide"),
        ((2, 16, 16, 4), "--inverse", "--channel-axis last"),
        ((8, 8), "--channel-axis last", "needs HxWxC"),
        ((8, 8), "--dims 1 --size 8x8", "dims is 1"),
        ((8, 8), "--dims 2 --size 8", "--size 8 makes dims 1"),
        ((8, 8), "--dtype i32", "must be one of f32, f64"),
        ((8, 8), "--alpha 2", "--alpha is not for haar"),
    ],
)
def test_refusals(gputune, shape, flags, words):
    np.save(gputune.folder / "in.npy", noise(shape))
    assert words in gputune.refusal("run", "--op=haar", "in.npy", "-o", "out.npy", *flags.split())
    assert not (gputune.folder / "out.npy").exists()
