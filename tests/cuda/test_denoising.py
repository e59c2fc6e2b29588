"""The denoiser's kernels as a GPU runs them, with many work-items to a group."""

import json

import numpy as np
import pytest
from skimage.restoration import denoise_wavelet


def test_a_dim_picture(gputune, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.08, (24, 40))
    picture = np.float32(noise + np.tri(24, 40))
    np.save(tmp_path / "in.npy", picture * np.float32(1e-10))
    plain = "--shifts=1", "--colour=rgb", "--method=bayes"
    gputune("denoise", tmp_path / "in.npy", "-o", tmp_path / "out.npy", "--contrast=0", *plain)
    got = np.load(tmp_path / "out.npy") * 1e10
    np.testing.assert_allclose(got, denoise_wavelet(picture), atol=2e-5)


def test_random_problems(gputune):
    report = gputune("selftest", "--op=denoise", "--dtype=f32", "--cases=3", "--max-flops=3e6")
    assert report["failures"] == [] and report["passed"] == 3


@pytest.mark.parametrize(
    "flags, settings, on_device",
    [
        ((), {"FAKE_CUDA_MEMORY": 1 << 20}, True),
        (("--contrast=1",), {"FAKE_CUDA_FAIL": "cuMemAlloc_v2:2:2"}, True),
        (("--method=bayes",), {"FAKE_CUDA_MEMORY": 1 << 20}, False),
    ],
)
def test_too_little_memory_leaves_no_seams(gputune, tmp_path, flags, settings, on_device):
    """The noise grows to the right, so a tile's own estimate would show."""
    y, x = np.mgrid[:139, :231]
    noise = np.random.default_rng(0).normal(0, 1, (139, 231, 3)) * (4 + x / 20)[..., None]
    picture = (noise + (128 + 60 * np.sin(x * y / 300))[..., None]).round().astype(np.uint8)
    np.save(tmp_path / "in.npy", picture)
    words = "denoise", tmp_path / "in.npy", "--levels=2", *flags, "-o"
    whole = gputune(*words, tmp_path / "whole.npy")
    counts = tmp_path / "counts.json"
    tiled = gputune(*words, tmp_path / "tiled.npy", FAKE_CUDA_REPORT=counts, **settings)
    assert tiled["sigma"] == pytest.approx(whole["sigma"], rel=1e-6)
    got, expected = np.load(tmp_path / "tiled.npy"), np.load(tmp_path / "whole.npy")
    np.testing.assert_allclose(got, expected, rtol=0, atol=1e-3)
    assert (json.loads(counts.read_text())["launches"] >= 10) == on_device
