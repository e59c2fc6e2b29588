"""Profiles, resolution and EXIF data, from each format to each, as Pillow writes and reads them."""

import io
import struct

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageCms
from PIL.TiffImagePlugin import IFDRational as Ratio

Tag, Gps = ExifTags.Base, ExifTags.GPS
FORMATS = {"jpg": "JPEG", "png": "PNG", "tif": "TIFF"}
SOURCES = pytest.mark.parametrize("source", FORMATS)
TARGETS = pytest.mark.parametrize("target", FORMATS)

RGB_PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
TEXTS = {Tag.Make: "Maker", Tag.Model: "One", Tag.Copyright: "Free", Tag.ImageDescription: "A cat"}
SHOT = {
    Tag.ExposureTime: Ratio(1, 250),
    Tag.FNumber: Ratio(28, 10),
    Tag.ExposureBiasValue: Ratio(-2, 3),
    Tag.ISOSpeedRatings: 6400,
    Tag.DateTimeOriginal: "2020:01:02 03:04:05",
    Tag.ExifVersion: b"0232",
    Tag.LensSpecification: (Ratio(24), Ratio(70), Ratio(28, 10), Ratio(4)),
}
PLACE = {Gps.GPSLatitudeRef: "N", Gps.GPSLatitude: (Ratio(51), Ratio(28), Ratio(401234, 10000))}


def profile_of(space):
    return RGB_PROFILE[:16] + space + RGB_PROFILE[20:]


def exif_of(main=(), shot=()):
    exif = Image.Exif()
    exif.update(TEXTS | {Tag.ExifOffset: SHOT | dict(shot), Tag.GPSInfo: PLACE} | dict(main))
    return exif


def saved(ending, mode="RGB", **options):
    """A picture 12 wide and 8 high."""
    pixels = np.random.default_rng(1).integers(0, 256, (8, 12, 3), np.uint8)
    file = io.BytesIO()
    if ending == "tif" and "exif" in options:
        options["tiffinfo"] = dict(options.pop("exif")._data)
    Image.fromarray(pixels).convert(mode).save(file, FORMATS[ending], **options)
    return file.getvalue()


def with_block(block):
    return saved("jpg", exif=b"Exif\0\0" + block)


@SOURCES
@TARGETS
def test_all_is_kept(driver, source, target):
    given = saved(source, icc_profile=RGB_PROFILE, dpi=(300, 150), exif=exif_of())
    result = Image.open(driver.write(given, f"out.{target}"))
    exif = result.getexif()
    assert result.info["icc_profile"] == RGB_PROFILE
    assert [float(x) for x in result.info["dpi"]] == pytest.approx([300, 150], abs=0.02)
    assert {tag: exif[tag] for tag in TEXTS} == TEXTS
    assert exif.get_ifd(Tag.ExifOffset) == SHOT and exif.get_ifd(Tag.GPSInfo) == PLACE
    if target != "jpg":
        assert np.array_equal(result, Image.open(io.BytesIO(given)))


@SOURCES
@TARGETS
def test_nothing_is_made_up(driver, source, target):
    result = Image.open(driver.write(saved(source), f"out.{target}"))
    assert not {"icc_profile", "exif"} & set(result.info)
    assert not {Tag.XResolution, Tag.ExifOffset, Tag.Orientation} & set(result.getexif())


@SOURCES
@TARGETS
def test_a_turned_picture_is_described_upright(driver, source, target):
    stored = {Tag.ExifImageWidth: 12, Tag.ExifImageHeight: 8, Tag.SubjectLocation: (10, 2)}
    given = saved(source, dpi=(300, 150), exif=exif_of({Tag.Orientation: 6}, stored))
    result = Image.open(driver.write(given, f"out.{target}"))
    exif = result.getexif()
    assert result.size == (8, 12) and exif.get(Tag.Orientation, 1) == 1
    assert [float(x) for x in result.info["dpi"]] == pytest.approx([150, 300], abs=0.02)
    # libtiff ignores these, which a TIFF should not have.
    size = {} if source == "tif" else {Tag.ExifImageWidth: 8, Tag.ExifImageHeight: 12}
    assert exif.get_ifd(Tag.ExifOffset) == SHOT | size


@TARGETS
def test_a_cameras_resolution_is_in_its_exif(driver, target):
    given = saved("jpg", exif=exif_of({Tag.XResolution: Ratio(350), Tag.YResolution: Ratio(350)}))
    dpi = Image.open(driver.write(given, f"out.{target}")).info["dpi"]
    assert [float(x) for x in dpi] == pytest.approx([350, 350], abs=0.02)


@TARGETS
@pytest.mark.parametrize("order", "<>")
def test_the_thumbnail_goes(driver, target, order):
    thumbnail = saved("jpg", "L")
    block = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8)
    block += struct.pack(f"{order}HHHI4sI", 1, Tag.Make, 2, 4, b"Cam\0", 26)
    pointers = Tag.JpegIFOffset, 4, 1, 56, Tag.JpegIFByteCount, 4, 1, len(thumbnail)
    block += struct.pack(f"{order}HHHIIHHIII", 2, *pointers, 0) + thumbnail
    assert Image.open(io.BytesIO(with_block(block))).getexif().get_ifd(ExifTags.IFD.IFD1)
    path = driver.write(with_block(block), f"out.{target}")
    assert Image.open(path).getexif()[Tag.Make] == "Cam"
    assert thumbnail[-40:] not in path.read_bytes()


@pytest.mark.parametrize(
    "note, is_kept",
    [
        (b"Nikon\0\2\x10\0\0MM\0*\0\0\0\x08\0\0\0\0\0\0", True),
        (b"Nikon\0\2\x10\0\0MM\0*\0\0\0\x08\0\0\0\0\0\0\xff\xd8\xff\xdb a preview", False),
        (b"SONY DSC \0\0\0 with offsets from the TIFF header", False),
    ],
)
def test_a_makers_note_stays_only_if_it_can_move(driver, note, is_kept):
    path = driver.write(saved("jpg", exif=exif_of(shot={Tag.MakerNote: note})), "out.jpg")
    shot = Image.open(path).getexif().get_ifd(Tag.ExifOffset)
    assert shot == SHOT | ({Tag.MakerNote: note} if is_kept else {})


@TARGETS
@pytest.mark.parametrize(
    "source, mode, profile, is_kept",
    [
        ("jpg", "L", profile_of(b"GRAY"), True),
        ("png", "P", RGB_PROFILE, True),
        ("jpg", "L", RGB_PROFILE, False),
        ("tif", "RGB", profile_of(b"GRAY"), False),
        ("jpg", "CMYK", profile_of(b"CMYK"), False),
        ("jpg", "CMYK", RGB_PROFILE, False),
        ("tif", "CMYK", RGB_PROFILE, False),
        ("jpg", "RGB", b"no profile" * 20, False),
        ("png", "RGB", b"no profile" * 20, False),
    ],
    ids=lambda value: value[16:20].decode() if isinstance(value, bytes) else None,
)
def test_a_profile_stays_only_if_it_fits(driver, source, mode, profile, is_kept, target):
    result = Image.open(driver.write(saved(source, mode, icc_profile=profile), f"out.{target}"))
    assert result.info.get("icc_profile") == (profile if is_kept else None)


def test_a_profile_of_several_markers(driver):
    profile = struct.pack(">I", 200000) + RGB_PROFILE[4:].ljust(199996, b"\1")
    given = saved("jpg", icc_profile=profile)
    assert Image.open(driver.write(given, "out.jpg")).info["icc_profile"] == profile
    misnumbered = given.replace(b"ICC_PROFILE\0\2", b"ICC_PROFILE\0\1")
    assert "icc_profile" not in Image.open(driver.write(misnumbered, "out.jpg")).info


def test_a_profile_that_libpng_refuses_is_left_out(driver):
    given = saved("jpg", icc_profile=RGB_PROFILE[:-8])
    assert "icc_profile" not in Image.open(driver.write(given, "out.png")).info


@TARGETS
def test_damaged_exif_spoils_no_picture(driver, target):
    block, random = exif_of().tobytes()[6:], np.random.default_rng(2)
    for _ in range(20):
        damaged = np.frombuffer(block, np.uint8).copy()
        damaged[random.integers(4, len(block), 8)] = random.integers(0, 256, 8)
        path = driver.write(with_block(damaged.tobytes()), f"out.{target}")
        assert driver.read(path.read_bytes()).size == 8 * 12 * 3


def test_a_description_of_the_old_samples_goes(driver):
    file = io.BytesIO()
    tifffile.imwrite(file, np.zeros((8, 12), np.uint8), extratags=[(Tag.Orientation, 3, 1, 6)])
    assert b'{"shape": [8, 12]}' in file.getvalue()
    path = driver.write(file.getvalue(), "out.tif")
    assert b"shape" not in path.read_bytes() and tifffile.imread(path).shape == (12, 8)
