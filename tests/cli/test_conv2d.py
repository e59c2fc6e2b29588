"""Conv2d against scipy.signal, numpy.pad and a plain network convolution.

Compiling takes the time, so tests of the definition use `per-element`, which has no filter compiled
in, and the rest share a 3x3 filter where they can. `gputune selftest` covers the other shapes.
"""

import numpy as np
import pytest
from PIL import Image
from scipy import signal

BORDERS = {"zero": "constant", "edge": "edge", "reflect": "reflect", "symmetric": "symmetric"}
PLAIN = "--variant", "per-element"
NHWC_ONLY = "depthwise", "interleaved"
NINE = np.arange(1, 10, dtype=np.float32).reshape(3, 3)
A = np.array([[1, 2], [3, 4]], np.float32)
LOPSIDED = np.array([[0, 0.25, 0], [-0.5, 1, 0.5], [0, 0, 0.25]])


def numbers(*shape, dtype=np.float32):
    """Small whole numbers, whose sums are exact in any order."""
    return np.random.default_rng(shape).integers(-9, 10, shape).astype(dtype)


def words(gputune, x, w, output="y.npy"):
    """The start of a command. Arrays are saved first; other inputs are names of files."""
    files = []
    for name, given in (("x.npy", x), ("w.npy", w)):
        if not isinstance(given, str):
            np.save(gputune.folder / name, given)
        files.append(given if isinstance(given, str) else name)
    return "run", "--op", "conv2d", *files, "-o", output


def conv(gputune, x, w, *flags):
    gputune(*words(gputune, x, w), *flags)
    return np.load(gputune.folder / "y.npy")


def network(x, w, pad=((0, 0), (0, 0)), stride=(1, 1), dilation=(1, 1), border="zero"):
    """NxCxHxW with KxC/GxRxS."""
    x = np.pad(x, ((0, 0), (0, 0), *pad), BORDERS[border])
    reach = [(taps - 1) * step + 1 for taps, step in zip(w.shape[2:], dilation, strict=True)]
    windows = np.lib.stride_tricks.sliding_window_view(x, reach, (2, 3))
    windows = windows[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]
    groups = x.shape[1] // w.shape[1]
    pairs = zip(np.split(windows, groups, 1), np.split(w, groups), strict=True)
    return np.concatenate([np.einsum("nchwrs,kcrs->nkhw", *pair) for pair in pairs], 1)


def assert_same(got, expected):
    assert got.shape == np.shape(expected)
    np.testing.assert_array_equal(got, expected)


def test_known_values(gputune):
    assert_same(conv(gputune, NINE, A), [[37, 47], [67, 77]])
    assert_same(conv(gputune, NINE, A, "--flip"), [[23, 33], [53, 63]])
    row, even = np.float32([[1, 2, 3, 4]]), np.float32([[1, 10]])
    assert_same(conv(gputune, row, even, *PLAIN, "--flip", "--pad=same"), [[1, 12, 23, 34]])


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (6, 1), (4, 4), (5, 2), (19, 23)])
def test_agrees_with_scipy(gputune, shape):
    x, w = numbers(19, 23), numbers(*shape)
    full = "--pad", f"{shape[0] - 1}x{shape[1] - 1}"
    assert_same(conv(gputune, x, w, *PLAIN), signal.correlate2d(x, w, "valid"))
    assert_same(conv(gputune, x, w, *PLAIN, *full, "--flip"), signal.convolve2d(x, w, "full"))
    assert_same(conv(gputune, x, w, *PLAIN, "--pad=same"), signal.correlate2d(x, w, "same"))
    assert_same(
        conv(gputune, x, w, *PLAIN, "--pad=same", "--flip"), signal.convolve2d(x, w, "same")
    )


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("shape", [(40, 70), (2, 3), (1, 1)])
@pytest.mark.parametrize("variant", ["per-element", "cpu"])
def test_borders_are_those_of_numpy_pad(gputune, border, shape, variant):
    x, w = numbers(*shape), numbers(3, 3)
    got = conv(gputune, x, w, "--pad=7,2,0,9", "--border", border, "--variant", variant)
    padded = np.pad(x, ((7, 2), (0, 9)), BORDERS[border])
    assert_same(got, signal.correlate2d(padded, w, "valid"))


def test_same_padding_follows_the_other_flags(gputune):
    x, w = numbers(1, 1, 10, 11), numbers(1, 1, 3, 4)
    expected = network(x, w, ((1, 2), (1, 1)), (2, 3), (2, 1))
    assert expected.shape == (1, 1, 5, 4)
    flags = ["--pad=same", "--stride=2x3", "--dilation=2x1"]
    assert_same(conv(gputune, x, w, *PLAIN, *flags), expected)
    assert_same(conv(gputune, x, w, *PLAIN, *flags[::-1]), expected)
    assert_same(conv(gputune, NINE, [[2]], *PLAIN, "--pad=same", "--border=edge"), 2 * NINE)


@pytest.mark.parametrize("layout", ["nchw", "nhwc"])
@pytest.mark.parametrize("channels, filters, groups", [(3, 5, 1), (6, 4, 2), (4, 8, 4), (1, 3, 1)])
def test_network_layers(gputune, layout, channels, filters, groups):
    x, w = numbers(2, channels, 13, 17), numbers(filters, channels // groups, 3, 2)
    expected = network(x, w, ((1, 1), (2, 2)), (2, 1), (1, 3), "reflect")
    order = (0, 2, 3, 1) if layout == "nhwc" else (0, 1, 2, 3)
    flags = "--pad=1x2", "--stride=2x1", "--dilation=1x3", "--border=reflect", f"--groups={groups}"
    got = conv(gputune, x.transpose(order), w.transpose(order), *PLAIN, *flags, "--layout", layout)
    assert_same(got, expected.transpose(order))


@pytest.mark.parametrize("variant", ["registers", "tiled", *NHWC_ONLY, "cpu", "per-element"])
def test_nan_and_infinity_reach_only_their_own_windows(gputune, variant):
    """Rows of 70 outputs, in planes of 21 rows, start at every other vector boundary."""
    x, w = numbers(2, 4, 21, 72), numbers(4, 1, 3, 3)
    x[0, 0, 0, 0], x[0, 1, -1, -1], x[1, 2, 9, 0], x[1, 3, 0, -1] = np.nan, np.inf, np.nan, -np.inf
    order = (0, 2, 3, 1) if variant in NHWC_ONLY else (0, 1, 2, 3)
    flags = "--groups=4", "--pad=1x0", "--layout", "nhwc" if variant in NHWC_ONLY else "nchw"
    got = conv(gputune, x.transpose(order), w.transpose(order), *flags, "--variant", variant)
    assert_same(got, network(x, w, ((1, 1), (0, 0))).transpose(order))


@pytest.mark.parametrize("side, stride, channels", [(7, 1, 40), (5, 2, 67)])
def test_depthwise_strips_with_an_epilogue(gputune, side, stride, channels):
    """The last slab of channels is not full. An infinite weight over the padding gives NaN."""
    x, w, bias = numbers(2, channels, 23, 17), numbers(channels, 1, side, side), numbers(channels)
    w[1, 0, 0, 0] = w[2, 0, -1, -1] = np.inf
    sums = network(x, w, [(side // 2, side // 2)] * 2, (stride, stride)).transpose(0, 2, 3, 1)
    residual = numbers(*sums.shape)
    np.save(gputune.folder / "bias.npy", bias)
    np.save(gputune.folder / "residual.npy", residual)
    layer = f"--groups={channels}", f"--pad={side // 2}", f"--stride={stride}", "--layout=nhwc"
    epilogue = "--bias-file=bias.npy", "--residual-file=residual.npy", "--activation=relu"
    x, w = x.transpose(0, 2, 3, 1), w.transpose(0, 2, 3, 1)
    got = conv(gputune, x, w, *layer, *epilogue, "--variant=depthwise")
    assert_same(got, np.maximum(sums + bias + residual, 0))


def test_batches_past_the_grid_limit_and_empty(gputune):
    x, w = numbers(65536, 1, 3, 4), numbers(1, 1, 3, 3)
    assert_same(conv(gputune, x, w), network(x, w))
    assert conv(gputune, x[:0], w).shape == (0, 1, 1, 2)


def test_types(gputune):
    random = np.random.default_rng(0)
    x, w = random.random((9, 8)), random.random((3, 3), np.float32)
    got = conv(gputune, x, w, *PLAIN)
    np.testing.assert_allclose(got, signal.correlate2d(x, w.astype(np.float64), "valid"), 1e-14)
    assert conv(gputune, x, w, *PLAIN, "--dtype=f32").dtype == np.float32
    assert conv(gputune, numbers(4, 4, dtype=np.int16), w, *PLAIN).dtype == np.float32
    x, w = (random.integers(-(2**31), 2**31, (1, 1, side, side), np.int32) for side in (6, 3))
    assert_same(conv(gputune, x, w, *PLAIN), network(x, w))


@pytest.mark.parametrize(
    "x, w, flags, message",
    [
        (NINE, numbers(4, 4), [], "filter (4x4) is larger than the image (3x3)"),
        (NINE, numbers(2, 6), ["--pad=1"], "larger than the padded image (5x5)"),
        (NINE, A, ["--dilation=3"], "dilated filter (4x4)"),
        (NINE, A, ["--border=edge"], "no padding"),
        (NINE, A, ["--border=wrap", "--pad=1"], "zero, edge, reflect, symmetric"),
        (NINE, A, ["--pad=1,2"], "T,B,L,R"),
        (NINE, A, ["--pad=-1"], "pad -1"),
        (NINE, A, ["--pad-same", "--pad-top=1"], "both"),
        (NINE, A, ["--stride=0"], "stride 0"),
        (NINE, A, ["--filter=3"], "is 2x2"),
        (NINE, A, ["--size=4"], "the files make it 3"),
        (NINE, A, ["--x-pitch=4"], "dense"),
        (NINE, A, ["--alpha=2"], "not for conv2d"),
        (NINE, numbers(3), [], "X is 3x3 and W is 3"),
        (numbers(0, 3), A, [], "height is 0"),
        (NINE.astype(int), LOPSIDED, ["--dtype=i32"], "does not fit in i32"),
        (NINE * 1j, A, [], "conv2d needs real ones"),
        (numbers(5, 5, 3), A, [], "--channel-axis last"),
        (numbers(1, 3, 4, 4), numbers(2, 1, 2, 2), ["--groups=2"], "3, which does not divide"),
        (numbers(1, 4, 4, 4), numbers(3, 2, 2, 2), ["--groups=2"], "out_channels is 3"),
        (numbers(1, 4, 4, 4), numbers(2, 2, 2, 2), [], "channels do not match"),
    ],
)
def test_refusals(gputune, x, w, flags, message):
    assert message in gputune.refusal(*words(gputune, x, w), *flags)
    assert not (gputune.folder / "y.npy").exists()


def test_keys_hold_each_option_and_no_default(gputune):
    def key(*flags):
        return gputune.json("show", "--op=conv2d", "--size=64x48", *flags)["results"][0]["problem"]

    assert key("--filter=3", "--stride=1", "--pad=0", "--x-pitch=52") == "conv2d height=64 width=48"
    assert key("--pad=same", "--filter=2", "--flip") == key("--filter=2", "--pad=1,0,1,0", "--flip")
    assert key("--pad=same", "--filter=5") == key("--filter=5x5", "--pad=2,2,2,2")
    others = "--stride=2", "--dilation=2", "--pad=1", "--dtype=f64", "--filter=3x5", "--x-pitch=49"
    assert len({key(), *map(key, others)}) == 1 + len(others)


def test_the_host_agrees_on_runs_and_blocks_of_every_kind(gputune):
    """`bench` checks the host's result against the reference, and the device's against that."""
    wide = "--size=5x1100", "--pad=2", "--border=symmetric", "--filter=4x3"
    deep = "--size=30x21", "--in-channels=30", "--out-channels=134", "--groups=2", "--flip"
    for flags in (wide, deep, (*deep, "--layout=nhwc", "--stride=2", "--y-pitch=1400")):
        result = gputune.json("bench", "--op=conv2d", *PLAIN, *flags)["results"][0]
        assert result["best"]["time_us"] > 0


def filtered(pixels, mode=None):
    """Each channel of HxWxC under LOPSIDED, whose products are exact."""
    padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), mode) if mode else pixels
    return np.dstack([signal.correlate2d(p, LOPSIDED, "valid") for p in padded.transpose(2, 0, 1)])


def pixels(channels, dtype=np.uint8):
    shape = 14, 18, channels
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def filter_picture(gputune, source, *flags, w=LOPSIDED, name="in.png", output="out.png"):
    Image.fromarray(source.squeeze()).save(gputune.folder / name)
    gputune(*words(gputune, name, w, output), *flags)
    return np.atleast_3d(Image.open(gputune.folder / output))


@pytest.mark.parametrize(
    "channels, dtype, name",
    [
        (1, np.uint8, "in.pgm"),
        (3, np.uint8, "in.png"),
        (3, np.uint8, "in.jpg"),
        (1, np.uint16, "in.png"),
        (1, np.uint16, "in.tif"),
    ],
)
def test_pictures_are_rounded_and_clamped_only_when_written(gputune, channels, dtype, name):
    flags = "--pad=same", "--border=reflect"
    got = filter_picture(gputune, pixels(channels, dtype), *flags, name=name)
    exact = filtered(np.atleast_3d(Image.open(gputune.folder / name)), "reflect")
    assert exact.max() > np.iinfo(dtype).max
    assert_same(got, np.rint(exact).clip(0, np.iinfo(dtype).max))
    assert_same(conv(gputune, name, LOPSIDED, *flags), exact.squeeze())


@pytest.mark.parametrize("channels", [2, 4])
def test_alpha_stays_over_its_colours(gputune, channels):
    source = pixels(channels)
    alpha = source[..., -1]
    got = filter_picture(gputune, source)
    assert_same(got[..., :-1], np.rint(filtered(source[..., :-1])).clip(0, 255))
    assert_same(got[..., -1], alpha[1:-1, 1:-1])
    assert_same(filter_picture(gputune, source, "--pad=3")[..., -1], np.pad(alpha, 2, "edge"))
    for flip in [], ["--flip"]:
        got = filter_picture(gputune, source, *PLAIN, "--pad=same", *flip, w=A)
        assert_same(got[..., -1], alpha)
    assert_same(
        filter_picture(gputune, source, *PLAIN, "--stride=2")[..., -1], alpha[1:-1:2, 1:-1:2]
    )


def test_arrays_with_channels(gputune):
    x, w = np.float32(pixels(3)), np.float32(LOPSIDED)
    assert_same(conv(gputune, x, w, *PLAIN, "--channel-axis=last"), filtered(x))
    got = conv(gputune, x.transpose(2, 0, 1), w, *PLAIN, "--channel-axis=first")
    assert_same(got, filtered(x).transpose(2, 0, 1))


@pytest.mark.parametrize("text", ["0 .25 0\n-.5 1 .5\n0 0 .25\n", "0,1/4,0\n-1/2,1,1/2\n0,0,1/4"])
def test_typed_filters(gputune, text):
    (gputune.folder / "filter.txt").write_text(text)
    x = numbers(6, 7)
    assert_same(conv(gputune, x, "filter.txt"), signal.correlate2d(x, LOPSIDED, "valid"))


def test_a_damaged_picture_is_refused(gputune):
    path = gputune.folder / "in.png"
    Image.fromarray(pixels(3)).save(path)
    path.write_bytes(path.read_bytes()[:300])
    assert "in.png" in gputune.refusal(*words(gputune, "in.png", LOPSIDED, "out.png"))
    assert not (gputune.folder / "out.png").exists()
