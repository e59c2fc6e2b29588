import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image


def noise(channels=1, dtype=np.uint8):
    shape = (21, 35) if channels == 1 else (21, 35, channels)
    return np.random.default_rng(1).integers(0, 65536, shape).astype(dtype)


def by_pillow(picture, kind, **options):
    file = io.BytesIO()
    picture = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    picture.save(file, kind, **options)
    return file.getvalue()


def by_tifffile(array, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


def decoded(content, mode=None):
    picture = Image.open(io.BytesIO(content))
    return np.asarray(picture.convert(mode) if mode else picture)


def png(width, height, bits, colour_type, rows, interlaced=False, last=()):
    header = struct.pack(">IIBBBBB", width, height, bits, colour_type, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    content = b"\x89PNG\r\n\x1a\n"
    for name, body in [(b"IHDR", header), (b"IDAT", data), *last, (b"IEND", b"")]:
        checksum = zlib.crc32(name + body)
        content += struct.pack(">I", len(body)) + name + body + struct.pack(">I", checksum)
    return content


def retagged(content, **values):
    file = io.BytesIO(content)
    with tifffile.TiffFile(file) as tiff:
        for name, value in values.items():
            tiff.pages[0].tags[name].overwrite(value)
    return file.getvalue()


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize(("channels", "colour_type"), [(1, 0), (2, 4), (3, 2), (4, 6)])
def test_png_and_its_round_trips(driver, channels, colour_type, dtype):
    array = noise(channels, dtype)
    rows = [row.astype(">" + dtype).tobytes() for row in array]
    content = png(35, 21, 8 * array.itemsize, colour_type, rows)
    driver.expect(content, array)
    driver.expect(driver.write(content, "a.png", "f32").read_bytes(), array)
    written = tifffile.imread(driver.write(content, "a.TIF", "f32"))
    np.testing.assert_array_equal(written, array, strict=True)


@pytest.mark.parametrize(
    ("bits", "byte", "row"),
    [(1, 0b10000000, [255, 0]), (2, 0b01100000, [85, 170]), (4, 0x1F, [17, 255])],
)
def test_png_of_few_bits(driver, bits, byte, row):
    driver.expect(png(2, 1, bits, 0, [bytes([byte])]), np.uint8([row]))


def test_interlaced_png(driver):
    array = noise(3)
    passes = [(0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4)]
    passes += [(2, 4, 0, 2), (0, 2, 1, 2), (1, 2, 0, 1)]
    rows = [row.tobytes() for y, dy, x, dx in passes for row in array[y::dy, x::dx]]
    driver.expect(png(35, 21, 8, 2, rows, interlaced=True), array)


def test_palettes(driver):
    picture = Image.fromarray(noise(3)).quantize(13)
    for kind in ("PNG", "TIFF"):
        driver.expect(by_pillow(picture, kind), np.asarray(picture.convert("RGB")))
    content = by_pillow(picture, "PNG", transparency=bytes([0, 100, 200]))
    driver.expect(content, decoded(content, "RGBA"))
    fine = np.arange(768, dtype=np.uint16).reshape(3, 256) * 85
    driver.expect(by_tifffile(noise(), photometric="palette", colormap=fine), fine.T[noise()])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(driver, orientation):
    def upright(a):
        turned = a.swapaxes(0, 1)
        views = [a, a[:, ::-1], a[::-1, ::-1], a[::-1]]
        views += [turned, turned[:, ::-1], turned[::-1, ::-1], turned[::-1]]
        return views[orientation - 1]

    exif = Image.Exif()
    exif[0x112] = orientation
    array = noise(3)
    driver.expect(by_pillow(array, "PNG", exif=exif), upright(array))
    driver.expect(by_pillow(array, "JPEG", exif=exif), upright(decoded(by_pillow(array, "JPEG"))))
    driver.expect(by_tifffile(array, extratags=[(0x112, "H", 1, orientation)]), upright(array))
    ycbcr = Image.fromarray(array).convert("YCbCr")
    stored = driver.read(by_pillow(ycbcr, "TIFF", compression="jpeg"))
    content = by_pillow(ycbcr, "TIFF", compression="jpeg", tiffinfo={0x112: orientation})
    driver.expect(content, upright(stored))


def test_little_endian_exif_after_the_pixels(driver):
    exif = b"II*\0" + struct.pack("<IHHHIII", 8, 1, 0x112, 3, 1, 8, 0)
    driver.expect(png(2, 1, 8, 0, [b"\1\2"], last=[(b"eXIf", exif)]), np.uint8([[2], [1]]))


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("channels", [1, 3])
def test_jpeg(driver, channels, progressive):
    content = by_pillow(noise(channels), "JPEG", progressive=progressive)
    driver.expect(content, decoded(content))
    driver.expect(content[:-2] + bytes(40) + content[-2:] + b"trailer", decoded(content))
    assert "truncated" in driver.refusal(content[:-30])
    assert "damaged" in driver.refusal(content[:-30] + content[-2:])


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk(driver, kind):
    content = by_pillow(Image.fromarray(noise(4), "CMYK"), kind)
    light = 255.0 - decoded(content)
    driver.expect(content, np.rint(light[..., :3] * light[..., 3:] / 255).astype(np.uint8))


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"])
def test_tiff_sample_types(driver, dtype):
    array = noise(1, np.int16).astype(dtype)
    driver.expect(by_tifffile(array, byteorder=">", rowsperstrip=4), array)


@pytest.mark.parametrize("options", [{"tile": (16, 16)}, {"compression": "zlib", "bigtiff": True}])
def test_tiff_layouts(driver, options):
    array = noise(3, np.uint16)
    driver.expect(by_tifffile(array, **options), array)
    planes = array.transpose(2, 0, 1)
    driver.expect(by_tifffile(planes, photometric="rgb", planarconfig="separate", **options), array)


def test_bilevel_and_min_is_white_tiff(driver):
    bits = noise() > 127
    driver.expect(by_pillow(bits, "TIFF", compression="group4"), bits * np.uint8(255))
    driver.expect(by_tifffile(bits, photometric="miniswhite"), ~bits * np.uint8(255))
    array = noise(1, np.uint16)
    driver.expect(by_tifffile(array, photometric="miniswhite"), 65535 - array)


def test_twelve_bit_tiff(driver):
    content = by_tifffile(np.uint8([[0x12, 0x34, 0x56]]))
    driver.expect(retagged(content, BitsPerSample=12, ImageWidth=2), np.uint16([[0x123, 0x456]]))


def test_premultiplied_tiff(driver):
    content = by_tifffile(np.uint8([[[10, 20, 51, 51]]]), photometric="rgb", extrasamples=[1])
    driver.expect(content, np.uint8([[[50, 100, 255, 51]]]))


def test_jpeg_compressed_ycbcr_tiff(driver):
    content = by_pillow(Image.fromarray(noise(3)).convert("YCbCr"), "TIFF", compression="jpeg")
    driver.expect(content, decoded(content, "RGB"))


def test_tiff_pages(driver):
    assert "several pages" in driver.refusal(by_tifffile(np.zeros((2, 8, 8), np.uint8)))
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as tiff:
        tiff.write(noise())
        tiff.write(noise()[::2, ::2], subfiletype=1)
    driver.expect(file.getvalue(), noise())


def test_stacks_behind_one_tiff_directory(driver):
    stack = np.stack([noise()] * 5)
    for options in {"imagej": True}, {"photometric": "minisblack"}:
        assert "stack" in driver.refusal(by_tifffile(stack, truncate=True, **options))
        driver.expect(by_tifffile(noise(), **options), noise())
    for planes in 1, 5:
        content = by_tifffile(noise(), extratags=[(33629, "2I", planes, (1, 1) * planes)])
        if planes == 1:
            driver.expect(content, noise())
        else:
            assert "stack" in driver.refusal(content)


@pytest.mark.parametrize(("kind", "single"), [("PNG", "PNG"), ("MPO", "JPEG")])
def test_frames(driver, kind, single):
    other = Image.fromarray(255 - noise(3))
    content = by_pillow(noise(3), kind, save_all=True, append_images=[other])
    assert "several frames" in driver.refusal(content)
    one = by_pillow(noise(3), single)
    assert "several frames" in driver.refusal(one + by_pillow(other, single))
    driver.expect(one + b"trailing bytes", decoded(one))


def test_a_jpeg_may_carry_a_preview_or_a_gain_map(driver):
    one = by_pillow(noise(3), "JPEG")
    driver.expect(one + bytes(9) + by_pillow(noise(3)[::2, ::2], "JPEG"), decoded(one))
    gain_map = by_pillow(noise(), "JPEG", comment='hdrgm:Version="1.0"')
    driver.expect(one + gain_map, decoded(one))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_lab_tiff(driver, dtype):
    """White, black, mid-grey and three colours, as Little CMS converts them from D50."""
    lab = np.array(
        [[[100, 0, 0], [0, 0, 0], [50.2, 0, 0], [60, 40, 30], [60, -30, 20], [40, 10, -50]]]
    )
    rgb = [[[255] * 3, [0] * 3, [119] * 3, [217, 114, 94], [94, 159, 108], [58, 92, 177]]]
    white = np.iinfo(dtype).max
    stored = np.rint(lab * [white / 100, (white + 1) / 256, (white + 1) / 256]).astype(int)
    got = driver.read(by_tifffile(stored.astype(dtype), photometric="cielab"))
    assert got.dtype == dtype and got[0, :2].tolist() == [[white] * 3, [0] * 3]
    np.testing.assert_allclose(got / white * 255, rgb, atol=1)


def test_tiff_through_a_pipe(driver):
    result = driver.run("/dev/stdin", "out.npy", input=by_tifffile(noise(3), compression="zlib"))
    assert result.returncode == 0
    assert np.array_equal(np.load(driver.folder / "out.npy"), noise(3))


def test_tiff_that_is_no_picture(driver):
    bands = by_tifffile(noise(5), photometric="minisblack", planarconfig="contig")
    assert "5 channels" in driver.refusal(bands)
    assert "complex" in driver.refusal(by_tifffile(noise(1, np.complex64)))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"P2\n# by hand\n2 1 # size\n255\n0 # dark\n200", np.uint8([[0, 200]])),
        (b"P2 2 1 15 1 15\n", np.uint8([[17, 255]])),
        (b"P3\r\n1 1\r\n1023\r\n1 2 1000\r\n", np.uint16([[[1, 2, 1000]]])),
        (b"P5 2 1 255\n\n#", np.uint8([[10, 35]])),
        (b"P5\r\n2 1\r\n255\r\n\1\2", np.uint8([[1, 2]])),
        (b"P6 1 1 65535\n\1\2\3\4\5\6", np.uint16([[[0x102, 0x304, 0x506]]])),
    ],
)
def test_pnm(driver, content, expected):
    driver.expect(content, expected)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"P2 1 1 255 256", "256 exceeds"),
        (b"P2 1 1 255 1 2", "more data"),
        (b"P2 1 1 255 -1", "whole number"),
        (b"P5 0 1 255 ", "no pixels"),
        (b"P5 1 1 0 a", "maximum is 0"),
    ],
)
def test_bad_pnm(driver, content, cause):
    assert cause in driver.refusal(content)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "PPM"])
def test_truncation(driver, kind):
    content = by_pillow(noise(3), kind)
    for size in (6, 40, len(content) // 2, len(content) - 1):
        assert "truncated" in driver.refusal(content[:size])


def test_corrupt_png(driver):
    content = bytearray(by_pillow(noise(3), "PNG"))
    content[500] ^= 1
    assert "damaged PNG" in driver.refusal(content)


def test_huge_claims(driver):
    jpeg = bytearray(by_pillow(noise(), "JPEG"))
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 60000, 60000)
    tiff = retagged(by_pillow(noise(), "TIFF"), ImageWidth=10**7, ImageLength=99, RowsPerStrip=99)
    for content in (png(60000, 60000, 8, 0, [b""]), jpeg, tiff, b"P5 60000 60000 255 "):
        assert "beyond the limit" in driver.refusal(content)
    tiles = retagged(by_tifffile(noise(), tile=(48, 48)), TileWidth=32768, TileLength=32768)
    assert "tiles are far larger" in driver.refusal(tiles)


@pytest.mark.parametrize("name", ["a.png", "a.tiff", "a.pgm"])
def test_writing_rounds_and_clamps(driver, name):
    array = np.array([[np.nan, -np.inf, -3, 0.49, 1.5, 2.5, 254.6, 300, 1e9, np.inf]])
    for depth, most in [(8, 255), (16, 65535)]:
        row = [0, 0, 0, 0, 2, 2, 255, min(300, most), most, most]
        assert decoded(driver.write(array, name, depth).read_bytes()).tolist() == [row]


def test_float_tiff_is_not_clamped(driver):
    array = noise(3, np.float32) / 7 - 100
    for floats in array, array.astype(np.float64) * 1e-50:
        written = tifffile.imread(driver.write(floats, "a.tif"))
        np.testing.assert_array_equal(written, floats, strict=True)


def test_writing_ppm(driver):
    assert np.array_equal(decoded(driver.write(noise(3), "a.ppm").read_bytes()), noise(3))
    assert driver.write(np.int32([[[7]]]), "a.ppm", 8).read_bytes() == b"P6\n1 1\n255\n\7\7\7"


@pytest.mark.parametrize("shape", [(9, 9), (300, 300, 3)])
def test_writing_jpeg(driver, shape):
    array = np.random.default_rng(1).integers(0, 256, shape, np.uint8)
    expected = decoded(by_pillow(array, "JPEG", quality=95, subsampling=0))
    assert np.array_equal(decoded(driver.write(array, "a.jpg", "f64").read_bytes()), expected)


@pytest.mark.parametrize(
    ("shape", "name", "depth", "cause"),
    [
        ((2, 2, 4), "a.jpg", 8, "alpha"),
        ((2, 2), "a.jpeg", 16, "16-bit"),
        ((1, 65501), "a.jpg", 8, "65500"),
        ((2, 2), "a.png", 32, "32-bit"),
        ((2, 2), "a.png", 12, "not 12"),
        ((2, 2, 3), "a.pgm", 8, "colour"),
        ((2, 2, 5), "a.tif", 8, "not 2x2x5"),
        ((0, 2), "a.png", 8, "not 0x2"),
        ((), "a.png", 8, "not a scalar"),
    ],
)
def test_what_a_format_cannot_hold(driver, shape, name, depth, cause):
    assert cause in driver.refusal(np.zeros(shape), depth, name=name)
