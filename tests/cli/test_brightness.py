"""White in is white out, at any depth and in any format, from `run` and from `denoise`."""

import numpy as np
import pytest
import tifffile
from PIL import Image

# Flat blocks of 8x8, which JPEG and denoising leave alone: white, a third, and black.
SHADES = np.kron([[1, 1 / 3, 0]], np.ones((8, 8)))
COMMANDS = {
    "conv2d": ["run", "--op=conv2d", "--variant=per-element", "{}", "one.txt"],
    "matmul": ["run", "--op=matmul", "--variant=per-element", "{}", "eye.npy"],
    "denoise": ["denoise", "{}"],
}
SOURCES = [
    ("in.png", "u1", 255),
    ("in.png", "u2", 65535),
    ("in.pgm", "u2", 1023),
    ("in.pgm", "u1", 15),
    ("in.tif", "f4", 1),
    ("in.tif", "f4", 255),
    ("in.tif", "i2", 32767),
    ("in.tif", "u4", 2**32 - 1),
    ("in.npy", "u2", 65535),
    ("in.npy", "f4", 1),
    ("in.npy", "f8", 255),
    ("in.npy", "f4", 65535),
]


def save(gputune, name, dtype, white, shades=SHADES):
    path = gputune.folder / name
    samples = (shades * white if dtype[0] == "f" else np.rint(shades * white)).astype(dtype)
    if name.endswith("pgm"):
        header = f"P5 {samples.shape[1]} {samples.shape[0]} {white}\n"
        path.write_bytes(header.encode() + samples.astype(">" + dtype).tobytes())
    elif name.endswith("png"):
        Image.fromarray(samples).save(path)
    else:
        (np.save if name.endswith("npy") else tifffile.imwrite)(path, samples)
    return name


def load(gputune, name):
    """The picture from 0 to 1, and its bits."""
    path = gputune.folder / name
    samples = tifffile.imread(path) if name.endswith("tif") else np.array(Image.open(path))
    if samples.dtype.kind == "f":
        return samples, 8 * samples.itemsize
    bits = 8 if samples.itemsize == 1 else 16
    return samples / (2**bits - 1), bits


def convert(gputune, command, source, output, *flags):
    (gputune.folder / "one.txt").write_text("1")
    np.save(gputune.folder / "eye.npy", np.eye(SHADES.shape[1], dtype=np.float32))
    gputune(*(word.format(source) for word in COMMANDS[command]), "-o", output, *flags)
    return load(gputune, output)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("source", SOURCES, ids=str)
def test_every_source(gputune, command, source):
    name = save(gputune, *source)
    got, bits = convert(gputune, command, name, "out.png")
    np.testing.assert_allclose(got, SHADES, atol=1e-6 + 0.5 / 32767)
    assert bits == (16 if source[2] > 255 or name.endswith("tif") else 8)


@pytest.mark.parametrize("source", SOURCES[:3], ids=str)
@pytest.mark.parametrize(
    "output, depth",
    [("out.jpg", None), ("out.png", 8), ("out.png", 16), ("out.pgm", 16), ("out.tif", 32)],
)
def test_every_depth(gputune, source, output, depth):
    flags = [f"--depth={depth}"] if depth else []
    got, bits = convert(gputune, "conv2d", save(gputune, *source), output, *flags)
    np.testing.assert_allclose(got, SHADES, atol=1e-6)
    assert bits == (depth or 8)


def test_booleans(gputune):
    np.save(gputune.folder / "in.npy", SHADES > 0)
    assert np.array_equal(convert(gputune, "conv2d", "in.npy", "out.png")[0], SHADES > 0)


@pytest.mark.parametrize("gain", [1, 3 / 255])
@pytest.mark.parametrize("source", [*SOURCES[:3], SOURCES[4]], ids=str)
def test_haar_there_and_back(gputune, source, gain):
    """A dark picture's values suggest the wrong range, so its bands must carry the right one."""
    name = save(gputune, *source, SHADES * gain)
    haar = "run", "--op=haar", "--levels=3"
    gputune(*haar, name, "-o", "bands.npy")
    assert np.load(gputune.folder / "bands.npy").shape == SHADES.shape
    if gain == 1 and source[2] != 1023:
        assert b"#" not in (gputune.folder / "bands.npy").read_bytes()[:128]
    gputune(*haar, "bands.npy", "--inverse", "-o", "back.png")
    got, bits = load(gputune, "back.png")
    np.testing.assert_allclose(got, SHADES * gain, atol=0.5 / max(source[2], 255))
    assert bits == (16 if source[2] > 255 else 8)


@pytest.mark.parametrize(
    "command, flags", [("denoise", []), ("denoise", ["--contrast=1"]), ("conv2d", [])]
)
@pytest.mark.parametrize("depth", [16, 32])
def test_alpha(gputune, command, flags, depth):
    shades = np.dstack([SHADES, SHADES, SHADES, 1 - SHADES])
    name = save(gputune, "in.png", "u1", 255, shades)
    got, _ = convert(gputune, command, name, "out.tif", f"--depth={depth}", *flags)
    np.testing.assert_allclose(got, shades, atol=1e-6)


@pytest.mark.parametrize("source", SOURCES, ids=str)
def test_contrast_reaches_black_and_white(gputune, source):
    name = save(gputune, *source, 0.2 + 0.6 * SHADES)
    got, _ = convert(gputune, "denoise", name, "out.png", "--contrast=1", "--depth=8")
    np.testing.assert_allclose(got, SHADES, atol=1e-6)
    assert (got.min(), got.max()) == (0, 1)
