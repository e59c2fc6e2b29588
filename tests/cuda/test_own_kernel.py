"""A user's CUDA kernel, in both dialects of T1. Here results are compared on the device."""

import shutil
from pathlib import Path

import pytest

FILES = Path(__file__).parents[1] / "fixtures/t1"
FLAGS = "--budget=600", "--strategy=exhaustive"


@pytest.mark.parametrize(
    "name, flags, reference",
    [("kernel_tuner", ["--size=1001"], "default"), ("ktt", [], "file")],
)
def test_both_dialects(gputune, name, flags, reference):
    result = gputune(f"--kernel={FILES / name}.json", *flags, *FLAGS)["results"][0]
    assert result["best"]["params"]["LOST_TAPS"] == 0
    assert result["trials"] == {"ok": 3, "failed": 3, "reused": 0}
    assert result["verification"]["reference"] == reference


@pytest.mark.parametrize("fault", ["y[-1] = 0", "y[n] = 0", "((float *)x)[3] = 0"])
def test_a_stray_write_is_found(gputune, tmp_path, fault):
    folder = shutil.copytree(FILES, tmp_path / "t1")
    source = (FILES / "smooth.cu").read_text().replace("TAPS - LOST_TAPS", "TAPS")
    at_the_end = f"y[i] = sum; if (LOST_TAPS && i == n - 1) {fault};"
    (folder / "smooth.cu").write_text(source.replace("y[i] = sum;", at_the_end))
    file = folder / "kernel_tuner.json"
    file.write_text(file.read_text().replace("[128, 256]", "[128]").replace("[1, 3]", "[1]"))
    result = gputune(f"--kernel={file}", "--size=1001", *FLAGS)["results"][0]
    assert result["best"]["params"]["LOST_TAPS"] == 0 and result["trials"]["failed"] == 1


def test_a_kernel_in_the_other_language_is_refused(gputune):
    example = Path(__file__).parents[2] / "docs/examples/axpy/axpy.json"
    message = gputune.finish(gputune.start(f"--kernel={example}"), status=2)[1]
    assert "its Language is OpenCL, and this is a CUDA device" in message
