"""The PSNR of `gputune denoise` on scikit-image's sample photographs, beside its own denoisers."""

from pathlib import Path

import numpy as np

SIDE = 512
SIGMAS = 8, 15, 25
# The method's constants were fitted to the first group.
PICTURES = {
    "fitted": "astronaut.png motorcycle_left.png ihc.png rocket.jpg retina.jpg camera.png moon.png "
    "gravel.png coins.png",
    "other": "coffee.png chelsea.png hubble_deep_field.jpg brick.png grass.png page.png text.png "
    "cell.png clock_motion.png",
}
PEERS = "denoise_wavelet", "non-local means"


def middle_of(name):
    from skimage import data, io

    picture = io.imread(Path(data.__file__).with_name(name))
    top, left = (max(0, side - SIDE) // 2 for side in picture.shape[:2])
    return picture[top : top + SIDE, left : left + SIDE]


def by_peers(noisy):
    """Each estimates the noise. Non-local means has the settings of scikit-image's example."""
    from skimage import restoration

    axis = {"channel_axis": -1 if noisy.ndim == 3 else None}
    sigma = restoration.estimate_sigma(noisy / 255, average_sigmas=True, **axis)
    means = restoration.denoise_nl_means(noisy / 255, 5, 6, 0.6 * sigma, sigma=sigma, **axis)
    return 255 * restoration.denoise_wavelet(noisy, **axis), 255 * means


def measure(bench, label, clean, sigma):
    noise = np.random.default_rng(sigma).normal(0, sigma, clean.shape)
    noisy = (clean + noise).round().clip(0, 255).astype(np.uint8)
    np.save(bench.folder / "noisy.npy", noisy)
    bench.program("denoise", bench.folder / "noisy.npy", "-o", bench.folder / "clean.npy")
    results = np.load(bench.folder / "clean.npy"), *by_peers(noisy)
    psnr = [10 * np.log10(255**2 / np.mean((np.float64(y) - clean) ** 2)) for y in results]
    bench.add_row(label, psnr_db=by_name(("gputune", *PEERS), psnr))
    return psnr


def by_name(names, figures):
    return {name: round(float(figure), 2) for name, figure in zip(names, figures, strict=True)}


def run(bench):
    groups = {}
    for group, names in PICTURES.items():
        for name in names.split():
            clean = middle_of(name)
            for sigma in SIGMAS:
                if bench.wants(label := f"{name} sigma {sigma}"):
                    psnr = measure(bench, label, clean, sigma)
                    for key in "all", group, "colour" if clean.ndim == 3 else "grey":
                        groups.setdefault(key, []).append(psnr)
    for key, rows in groups.items():
        gains = np.array(rows)[:, :1] - np.array(rows)[:, 1:]
        bench.add_row(
            f"{key} pictures",
            mean_psnr_db=by_name(("gputune", *PEERS), np.mean(rows, 0)),
            mean_gain_db=by_name(PEERS, gains.mean(0)),
            least_gain_db=by_name(PEERS, gains.min(0)),
            rows=len(rows),
        )
