"""Denoising a colour picture that is on the device, beside a copy of the same size."""

import numpy as np

SIGMA = 0.05
SHAPES = {"cuda": (4000, 6000, 3), "opencl": (4000, 6000, 3), "cpu": (1000, 1500, 3)}


def run_row(bench, label, shape):
    y, x, colour = (axis.astype(np.float32) for axis in np.ogrid[tuple(map(slice, shape))])
    clean = np.sin(x / 90 + colour) * np.cos(y / 70) / 4 + (x // 200 + y // 300) % 2 / 2
    noisy = clean + SIGMA * np.random.default_rng(0).standard_normal(shape, np.float32)
    arrays = noisy, np.full_like(noisy, np.nan), np.zeros(3, np.float32)
    count = bench.set_count(2 * noisy.nbytes)
    sets = [[bench.device.upload(array) for array in arrays] for _ in range(count)]
    ours = bench.tuned("denoise", {"size": "x".join(map(str, shape))}, sets)
    ours.run(0)
    result, sigma = map(bench.device.download, sets[0][1:])
    left = np.sqrt(np.mean((result - clean) ** 2))
    assert left < SIGMA / 5, f"gputune is wrong: it leaves a noise of {left:.3g}"
    np.testing.assert_allclose(sigma, SIGMA, rtol=0.03)
    bench.compare(label, ours, {"copy": bench.copy_kernel(2 * noisy.nbytes)}, count)


def run(bench):
    shape = SHAPES[bench.kind]
    if bench.wants(label := f"denoise f32 {'x'.join(map(str, shape))}"):
        bench.attempt_row(run_row, label, shape)
