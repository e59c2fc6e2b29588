"""`denoise` and `run` on many files, and the metadata that their pictures keep."""

import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
BLUR = "1/16 1/8 1/16\n1/8 1/4 1/8\n1/16 1/8 1/16\n"
CONV2D = "run", "--op=conv2d", "--pad=same"


def save(path, **options):
    """Each name gets other pixels."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.random.default_rng(list(bytes(path))).integers(0, 256, (24, 32, 3), np.uint8)
    Image.fromarray(pixels).save(path, **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def photos(tmp_path):
    for name in "a.png", "b 10.JPG", "b 9.tif":
        save(tmp_path / "photos" / name)
    (tmp_path / "blur.txt").write_text(BLUR)
    return tmp_path / "photos"


@pytest.mark.parametrize("command, operands", [(["denoise"], []), (CONV2D, ["blur.txt"])])
def test_a_folder_gives_what_separate_runs_give(gputune, photos, tmp_path, command, operands):
    done = gputune(*command, "photos", *operands, "-o", "new/clean", "--jobs=3")
    names = ["a.png", "b 9.tif", "b 10.JPG"]
    assert [line.split(" (")[0] for line in done.stdout.splitlines()] == [
        f"Wrote new/clean/{name}" for name in names
    ]
    (tmp_path / "alone").mkdir()
    for name in names:
        gputune(*command, photos / name, *operands, "-o", f"alone/{name}")
    assert contents(tmp_path / "new/clean") == contents(tmp_path / "alone")


def test_files_and_folders_in_another_format(gputune, photos, tmp_path):
    save(tmp_path / "c.d.jpeg")
    report = gputune.json("denoise", "c.d.jpeg", "photos/", "-o", "out/", "--format=png")
    assert [(result["input"], result["output"]) for result in report["results"]] == [
        ("c.d.jpeg", "out/c.d.png"),
        ("photos/a.png", "out/a.png"),
        ("photos/b 9.tif", "out/b 9.png"),
        ("photos/b 10.JPG", "out/b 10.png"),
    ]
    assert report["failures"] == [] and all(len(r["sigma"]) == 3 for r in report["results"])
    assert {Image.open(path).format for path in (tmp_path / "out").iterdir()} == {"PNG"}


def test_one_file_into_a_folder_that_exists(gputune, photos, tmp_path):
    gputune("denoise", "photos/a.png", "-o", ".")
    assert Image.open(tmp_path / "a.png").size == (32, 24)


def test_coefficients_go_to_arrays(gputune, photos, tmp_path):
    gputune("run", "--op=haar", "photos", "-o", "bands/")
    gputune("run", "--op=haar", "--inverse", "bands", "-o", "back/", "--format=png")
    assert sorted(contents(tmp_path / "bands")) == ["a.npy", "b 10.npy", "b 9.npy"]
    assert np.array_equal(Image.open(tmp_path / "back/a.png"), Image.open(photos / "a.png"))


def test_shared_operands_are_read_once_and_are_no_inputs(gputune, tmp_path):
    (tmp_path / "in").mkdir()
    arrays = np.random.default_rng(0).integers(-3, 4, (4, 5, 5)).astype(np.float32)
    for name, array in zip("xybc", arrays, strict=True):
        np.save(tmp_path / "in" / name, array)
    read_end, write_end = os.pipe()
    os.write(write_end, b"1 2 3 4 5\n")
    os.close(write_end)
    operands = "in/b.npy", "--c=in/c.npy", "--bias-file=/dev/stdin"
    gputune("run", "--op=matmul", "in", *operands, "-o", "out/", stdin=read_end)
    os.close(read_end)
    assert sorted(contents(tmp_path / "out")) == ["x.npy", "y.npy"]
    for name, a in zip("xy", arrays, strict=False):
        expected = a @ arrays[2] + arrays[3] + [1, 2, 3, 4, 5]
        assert np.array_equal(np.load(tmp_path / f"out/{name}.npy"), expected)


def test_bad_files_are_reported_and_the_rest_go_on(gputune, photos, tmp_path):
    (photos / "0.jpg").write_bytes((photos / "b 10.JPG").read_bytes()[:700])
    (photos / "1.png").symlink_to("gone.png")
    np.save(photos / "2.npy", np.ones((2, 2, 2, 2)))
    (tmp_path / "3.txt").write_text(BLUR)
    done = gputune("denoise", "photos", "3.txt", "4", "-o", "out/", "--json", "--quiet", status=2)
    failures = json.loads(done.stdout)["failures"]
    causes = ["truncated", "No such file", "2x2x2x2", "--format", "No such file"]
    for failure, cause in zip(failures, causes, strict=True):
        assert failure["error"].startswith(failure["input"]) and cause in failure["error"]
    lines = [failure["error"] for failure in failures] + ["5 of 8 files failed"]
    assert done.stderr.splitlines() == [f"gputune: {line}" for line in lines]
    assert sorted(contents(tmp_path / "out")) == ["a.png", "b 10.JPG", "b 9.tif"]


def test_what_a_folder_holds_besides(gputune, photos, tmp_path):
    (photos / "._a.png").write_bytes(b"\0\5\x16\7")
    (photos / "a.xmp").write_text("<x/>")
    save(photos / "more/c.png")
    os.mkfifo(photos / "pipe.png")
    for _ in range(2):
        assert "skipping 3 " in gputune("denoise", "photos", "-o", "photos/clean").stderr
    assert len(contents(photos / "clean")) == 3


@pytest.mark.parametrize("folder", ["photos", "./photos/", "link", "new/../photos"])
def test_no_input_is_replaced_unasked(gputune, photos, tmp_path, folder):
    (tmp_path / "link").symlink_to("photos")
    before = contents(photos)
    assert "--overwrite" in gputune.refusal("denoise", "photos", "-o", folder)
    assert contents(photos) == before


def test_inputs_are_replaced_when_asked(gputune, photos, tmp_path):
    gputune("denoise", "photos", "-o", "out")
    gputune("denoise", "photos", "-o", "photos", "--overwrite")
    assert contents(photos) == contents(tmp_path / "out")


@pytest.mark.parametrize("victim", ["photos/b 9.tif", "blur.txt"])
def test_no_result_replaces_another_input(gputune, photos, tmp_path, victim):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.png").symlink_to(tmp_path / victim)
    line = gputune.refusal(*CONV2D, "photos", "blur.txt", "-o", "out", "--overwrite")
    assert f"photos/a.png would replace the input {victim}" in line


@pytest.mark.parametrize(
    "other, flags", [("more/a.png", []), ("more/A.PNG", []), ("a.jpg", ["--format=tif"])]
)
def test_two_inputs_never_share_an_output(gputune, photos, tmp_path, other, flags):
    save(tmp_path / other)
    line = gputune.refusal("denoise", "photos", other, "-o", "out/", *flags)
    assert f"photos/a.png and {other} would both" in line and not (tmp_path / "out").exists()


def test_nor_through_a_link(gputune, photos, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.png").symlink_to("b 9.tif")
    assert "would both" in gputune.refusal("denoise", "photos", "-o", "out")


@pytest.mark.parametrize(
    "words, cause, status",
    [
        ("denoise photos -o x.png", "photos is a folder", 2),
        ("denoise photos/a.png blur.txt -o x.png", "2 inputs", 2),
        ("denoise photos/a.png -o x.png --format jpg", "--format", 2),
        ("denoise photos -o out/ --format gif", "'gif'", 2),
        ("denoise photos -o out/ --jobs 0", "--jobs", 2),
        ("denoise photos -o out/ --sigma much", "'much'", 2),
        ("denoise photos -o out/ --device 63", "63", 2),
        ("denoise . -o out/", "holds no picture", 2),
        ("denoise photos -o blur.txt/", "blur.txt/: cannot be written", 1),
        ("run --op conv2d photos none.txt -o out/", "none.txt", 2),
        ("run --op conv2d photos blur.txt --pad wide -o out/", "wide", 2),
    ],
)
def test_what_concerns_all_files_is_refused_once(gputune, photos, tmp_path, words, cause, status):
    assert cause in gputune.refusal(*words.split(), status=status)
    assert not (tmp_path / "out").exists()


def start_held(gputune, tmp_path, **options):
    """A run that is reading the second of its five inputs, a pipe, and that pipe's other end."""
    os.mkfifo(tmp_path / "held.png")
    inputs = "photos/a.png", "held.png", "photos/b 9.tif", "photos/b 10.JPG", "last.png"
    process = gputune.start("denoise", *inputs, "-o", "out/", "--jobs=1", **options)
    return process, open(tmp_path / "held.png", "wb")


def wait_until_handled(process, number):
    """A signal is pending, and then blocked while its handler runs."""
    status = Path(f"/proc/{process.pid}/status")
    while any(
        int(mask, 16) >> (number - 1) & 1
        for mask in re.findall(r"(?:ShdPnd|SigBlk):\s+(\w+)", status.read_text())
    ):
        os.sched_yield()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_leaves_only_whole_files(gputune, photos, tmp_path, number):
    process, pipe = start_held(gputune, tmp_path)
    with process:
        with pipe:
            process.send_signal(number)
            wait_until_handled(process, number)
            pipe.write((photos / "a.png").read_bytes())
        _, errors = process.communicate()
    assert process.returncode == 128 + number and "stopped with 1 of 5 files written" in errors
    assert os.listdir(tmp_path / "out") == ["a.png"]
    assert np.asarray(Image.open(tmp_path / "out/a.png")).shape == (24, 32, 3)


def test_a_terminal_shows_a_bar(gputune, photos, tmp_path):
    screen, terminal = pty.openpty()
    options = {"stderr": terminal, "stdout": subprocess.DEVNULL, "env": {"TERM": "xterm"}}
    process, pipe = start_held(gputune, tmp_path, **options)
    os.close(terminal)
    with process, pipe:
        shown = b""
        while b"20% 1 of 5 files" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert b"####" in shown


@pytest.mark.parametrize("output", ["out/a.png", "out/"])
@pytest.mark.parametrize("command, operands", [(["denoise"], []), (CONV2D, ["blur.txt"])])
def test_metadata_is_kept_unless_stripped(gputune, photos, tmp_path, command, operands, output):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Model: "One", ExifTags.Base.Orientation: 3})
    save(photos / "a.png", icc_profile=PROFILE, dpi=(254, 254), exif=exif)
    (tmp_path / "out").mkdir()
    gputune(*command, "photos/a.png", *operands, "-o", output)
    kept = Image.open(tmp_path / "out/a.png").copy()
    assert (kept.info["icc_profile"], kept.info["dpi"]) == (PROFILE, (254, 254))
    assert dict(kept.getexif()) == {ExifTags.Base.Model: "One", ExifTags.Base.Orientation: 1}
    gputune(*command, "photos/a.png", *operands, "-o", output, "--strip")
    stripped = Image.open(tmp_path / "out/a.png").copy()
    assert stripped.info == {} and np.array_equal(stripped, kept)


def test_a_filter_lends_no_metadata(gputune, tmp_path):
    Image.new("L", (3, 3), 1).save(tmp_path / "filter.png", dpi=(72, 72))
    np.save(tmp_path / "x.npy", np.ones((8, 8), np.uint8))
    gputune(*CONV2D, "x.npy", "filter.png", "-o", "y.png")
    assert Image.open(tmp_path / "y.png").info == {}
