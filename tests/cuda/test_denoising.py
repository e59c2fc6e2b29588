"""The denoiser's kernels as a GPU runs them, with many work-items to a group."""

import numpy as np
from skimage.restoration import denoise_wavelet


def test_a_dim_picture(gputune, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.08, (24, 40))
    picture = np.float32(noise + np.tri(24, 40))
    np.save(tmp_path / "in.npy", picture * np.float32(1e-10))
    gputune("denoise", tmp_path / "in.npy", "-o", tmp_path / "out.npy", "--contrast=0")
    got = np.load(tmp_path / "out.npy") * 1e10
    np.testing.assert_allclose(got, denoise_wavelet(picture), atol=2e-5)
