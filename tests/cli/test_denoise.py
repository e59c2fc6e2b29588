"""`gputune denoise`: the plain transform against scikit-image's denoise_wavelet, and the default
against its formulas in NumPy."""

import numpy as np
import pytest
from PIL import Image
from skimage import data
from skimage.restoration import denoise_wavelet

PLAIN = "--shifts=1", "--colour=rgb", "--method=bayes"
OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])


def scene(height=150, width=203):
    """A disc on a flat ground, from 0 to 1."""
    y, x = np.mgrid[:height, :width]
    return np.where(np.hypot(y - 70, x - 90) < 50, 0.7, 0.2)


def noisy(clean, sigma=0.08, seed=0):
    return clean + np.random.default_rng(seed).normal(0, sigma, clean.shape)


def whole(picture, dtype=np.uint8):
    return np.round(picture.clip(0, 1) * np.iinfo(dtype).max).astype(dtype)


@pytest.fixture
def denoise(gputune):
    """Runs on a file with the ending `given`, and reads one with the ending `wanted`."""

    def run(array, *flags, given="npy", wanted="npy", base=PLAIN):
        source, result = gputune.folder / f"in.{given}", gputune.folder / f"out.{wanted}"
        if given == "npy":
            np.save(source, array)
        else:
            Image.fromarray(array).save(source)
        run.report = gputune.json("denoise", source, "-o", result, *base, *flags)
        got = np.load(result) if wanted == "npy" else np.array(Image.open(result))
        assert got.shape == array.shape
        return got

    return run


def assert_within(got, expected, tolerance):
    np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("sigma", [0.003, 0.02, 0.1])
def test_grey_picture(denoise, sigma):
    picture = whole(noisy(scene(), sigma))
    expected = 255 * denoise_wavelet(picture)
    assert_within(denoise(picture, given="png"), expected, 0.01)
    assert_within(denoise(picture, given="png", wanted="png"), expected, 0.51)
    assert denoise.report["levels"] == 4
    assert denoise.report["sigma"] == [pytest.approx(255 * sigma, abs=0.8)]


def test_colours_apart_and_alpha_kept(denoise):
    channels = [noisy(scene(), 0.03 * (i + 1), seed=i) for i in range(4)]
    picture = whole(np.stack(channels, -1))
    got = denoise(picture, given="png", wanted="png")
    assert_within(got[..., :3], 255 * denoise_wavelet(picture[..., :3], channel_axis=-1), 0.51)
    assert np.array_equal(got[..., 3], picture[..., 3])


def test_sixteen_bits(denoise):
    picture = whole(noisy(scene()), np.uint16)
    expected = 65535 * denoise_wavelet(picture, sigma=4000)
    assert_within(denoise(picture, "--sigma", 4000, given="png", wanted="png"), expected, 0.6)


@pytest.mark.parametrize(
    "flags, options",
    [
        ("", {}),
        ("--sigma 0.05", {"sigma": 0.05}),
        ("--sigma 0.5", {"sigma": 0.5}),
        ("--levels 2", {"wavelet_levels": 2}),
        ("--levels all", {"wavelet_levels": 7}),
        ("--threshold hard", {"mode": "hard"}),
        ("--method visu", {"method": "VisuShrink"}),
        ("--method visu --threshold hard", {"method": "VisuShrink", "mode": "hard"}),
    ],
)
def test_options_on_floats(denoise, flags, options):
    array = np.float32(noisy(scene()) - 0.3)
    assert_within(denoise(array, *flags.split()), denoise_wavelet(array, **options), 2e-5)


def test_a_vector_in_f64(denoise):
    vector = noisy(np.sin(np.arange(1001) / 40))
    assert_within(denoise(vector), denoise_wavelet(vector), 1e-12)


@pytest.mark.parametrize("separator, shape", [("\n", (-1, 1)), (" ", (1, -1))])
def test_one_row_or_column_is_a_signal(gputune, denoise, separator, shape):
    vector = noisy(np.sin(np.arange(300) / 40))
    expected = denoise_wavelet(vector)
    assert_within(denoise(vector.reshape(shape)), expected.reshape(shape), 1e-12)
    (gputune.folder / "in.txt").write_text(separator.join(map(str, vector)))
    gputune("denoise", "in.txt", "-o", "out.npy", *PLAIN)
    assert_within(np.load(gputune.folder / "out.npy"), expected, 1e-12)


@pytest.mark.parametrize(
    "dtype, scales",
    [(np.float32, [1e-3, 1e-10, 1e-23, 1e-35, 1e22, 2e38]), (np.float64, [1e-10, 1e-200, 1e200])],
)
def test_the_scale_plays_no_part(denoise, dtype, scales):
    array = noisy(scene()).astype(dtype)
    for scale in scales:
        scaled = array * dtype(scale)
        assert_within(denoise(scaled) / dtype(scale), denoise_wavelet(array), 5e-5)
        got = denoise(scaled, "--sigma", 0.1 * scale) / dtype(scale)
        assert_within(got, denoise_wavelet(array, sigma=0.1), 5e-5)


def test_masked_parts_do_not_count_as_quiet(denoise):
    array = np.float32(noisy(scene()))
    array[:100] = 0
    with np.errstate(invalid="ignore"):
        assert_within(denoise(array), denoise_wavelet(array), 2e-5)


@pytest.mark.parametrize("base", [PLAIN, ()])
def test_noiseless_pictures_come_back_unchanged(denoise, base):
    ramp = np.add.outer(np.arange(100), np.arange(151)).astype(np.uint8)
    for picture in whole(scene()), ramp, np.dstack([ramp] * 3), np.zeros((9, 9), np.uint8):
        assert np.array_equal(denoise(picture, given="png", wanted="png", base=base), picture)
    assert np.array_equal(denoise(np.float32(scene()), base=base), np.float32(scene()))
    assert denoise.report["sigma"] == [0]


@pytest.mark.parametrize("percent", [0, 2.5])
def test_contrast(denoise, percent):
    floats = np.float32(noisy(np.stack([scene() * gain for gain in (0.3, 0.5, 0.7)], -1)) - 0.1)
    for array in floats, whole(floats + 0.3):
        plain = denoise(array)
        ordered = np.sort(plain, axis=None)
        clipped = int(percent / 100 * (plain.size - 1))
        ends = (0, 255) if array.dtype == np.uint8 else ordered[[0, -1]]
        expected = np.interp(plain, ordered[[clipped, -1 - clipped]], ends)
        got = denoise(array, "--contrast", percent)
        assert_within(got, expected, 1e-6 * np.ptp(ends))
        assert np.array_equal(denoise(array, "--contrast", percent), got)


def test_contrast_leaves_a_flat_picture(denoise):
    assert np.all(denoise(np.full((8, 8), 90, np.uint8), "--contrast", 1) == 90)


def by_the_formulas(picture, sigma, level=1):
    """The default on an HxWx3 picture in opponent colours, as an undecimated transform with wrapped
    edges."""
    if level > 5:
        return picture
    step = 2 ** (level - 1)
    corners = [(step, step), (step, 0), (0, step), (0, 0)]
    signs = np.array([[1, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]])
    bands = np.tensordot(signs / 4, [np.roll(picture, at, (0, 1)) for at in corners], 1)
    bands[0] = averages = by_the_formulas(bands[0], sigma, level + 1)
    luminance, difference = {1: (2.85, 3.05), 2: (2.35, 2.6)}.get(level, (2.1, 2.25))
    for band, axis in (1, 1), (2, 0), (3, None):
        threshold = np.array([luminance, difference, difference]) * sigma / 2**level
        threshold *= 0.875 if level > 1 and band == 3 else 1
        slope = np.roll(averages, step, axis) - np.roll(averages, -step, axis)
        predicted = slope / 4 * (band < 3)
        near = -step, 0, step
        squares = np.mean(
            [np.roll(bands[band] ** 2, (y, x), (0, 1)) for y in near for x in near], 0
        )
        energy = (squares + [3, 5, 5] * predicted**2) / threshold**2
        energy[..., 1:] += 0.02 * energy[..., :1]
        prior = [0.5, 0, 0] * predicted
        bands[band] = prior + (bands[band] - prior) * energy**4 / (1 + energy**4)
    blocks = zip(np.tensordot(signs, bands, 1), corners, strict=True)
    return np.mean([np.roll(corner, np.negative(at), (0, 1)) for corner, at in blocks], 0)


def psnr(got, clean):
    return -10 * np.log10(np.mean((got - clean) ** 2))


def test_the_default_follows_its_formulas_at_any_shift(denoise):
    picture = np.float32(noisy(data.astronaut()[20:220, 130:350] / 255))
    expected = by_the_formulas(picture @ OPPONENT.T, 0.08) @ OPPONENT
    for y, x in (0, 0), (3, 13):
        got = denoise(picture[y:, x:], "--sigma=0.08", base=())
        assert_within(got[80:-80, 80:-80], expected[y:, x:][80:-80, 80:-80], 1e-5)


@pytest.mark.parametrize("name, gain", [("chelsea", 2.5), ("camera", 2), ("moon", 0.3)])
def test_the_default_beats_the_plain_transform_up_to_the_edges(denoise, name, gain):
    clean = getattr(data, name)()[80:272, 160:352] / 255
    picture = whole(noisy(clean))
    got = denoise(picture, base=()) / 255
    plain = denoise_wavelet(picture, channel_axis=-1 if clean.ndim == 3 else None)
    assert psnr(got, clean) > psnr(plain, clean) + gain
    for edge in np.s_[:2], np.s_[-2:], np.s_[:, :2], np.s_[:, -2:]:
        assert psnr(got[edge], clean[edge]) > psnr(picture[edge] / 255, clean[edge]) + 3


def test_no_rim_of_noise_is_left(denoise):
    got = denoise(np.float32(noisy(np.zeros((200, 301)), 1)), base=())
    assert max(edge.std() for edge in (got[0], got[-1], got[:, 0], got[:, -1])) < 0.15


def test_shifts_average_the_plain_transform(denoise):
    picture = np.float32(noisy(scene()))
    flags = "--method=visu", "--sigma=0.05", "--levels=2"
    padded = np.pad(picture, ((3, 0), (3, 0)))
    plain = [
        denoise(padded[y : y + 150, x : x + 203], *flags)[3 - y :, 3 - x :][:147, :200]
        for y in range(4)
        for x in range(4)
    ]
    got = denoise(picture, *flags, "--shifts=4")[:147, :200]
    assert_within(got[4:-4, 4:-4], np.mean(plain, 0)[4:-4, 4:-4], 1e-5)


def test_the_default_on_a_signal_and_at_any_scale(denoise):
    clean = np.sin(np.arange(2000) / 60) + (np.arange(2000) > 900)
    signal = noisy(clean)
    got = denoise(signal, base=())
    assert psnr(got, clean) > psnr(denoise_wavelet(signal), clean)
    for scale in 1e-200, 1e200:
        assert_within(denoise(signal * scale, base=()) / scale, got, 1e-12)


def test_smoothed_colour_noise_goes_too(denoise):
    """JPEG keeps colour at half the size, so its noise misses the finest details."""
    noise = noisy(np.zeros((96, 96, 3)), 0.04)
    noise[..., 1:] = noise[::2, ::2, 1:].repeat(2, 0).repeat(2, 1) / 2
    got = denoise(np.float32(0.5 + noise @ OPPONENT), base=()) @ OPPONENT.T
    assert got[..., 1:].std() < noise[..., 1:].std() / 4


@pytest.mark.parametrize(
    "array, flags, words",
    [
        (np.ones((8, 8)), "--levels 4", "allows at most 3"),
        (np.ones((8, 8)), "--sigma -1", "--sigma is -1"),
        (np.ones((8, 8)), "--contrast 50", "--contrast is 50"),
        (np.ones((8, 8)), "--method sure", "one of local, bayes, visu"),
        (np.ones((8, 8)), "--colour lab", "one of opponent, rgb"),
        (np.ones((8, 8)), "--shifts 3", "shifts is 3, but must be a power of 2"),
        (np.ones((8, 8)), "--shifts 0", "shifts is 0"),
        (np.ones((8, 8)), "--threshold firm", "soft"),
        (np.ones((8, 8)), "other.npy", "must name a folder"),
        (np.ones((8, 8, 5)), "", "is 8x8x5"),
        (np.ones((0, 8)), "", "is 0x8"),
        (np.full((8, 8), 1e308), "--sigma 1", "overflows"),
        (np.full((8, 8), np.nan), "", "needs finite values"),
    ],
)
def test_refusals(gputune, array, flags, words):
    np.save(gputune.folder / "in.npy", array)
    assert words in gputune.refusal("denoise", "in.npy", "-o", "out.npy", *flags.split())
    assert not (gputune.folder / "out.npy").exists()


def test_run_leaves_it_to_the_command(gputune):
    assert "does not take denoise" in gputune.refusal("run", "--op=denoise", "a.npy", "-o", "b.npy")
