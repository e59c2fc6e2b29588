"""Haar beside a copy of the same size on GPUs, and beside PyWavelets on CPUs."""

import numpy as np
from harness import Runner, check_close

SQUARES = [
    ((side, side), levels, inverse)
    for side in (4096, 8192)
    for levels in (5, "all")
    for inverse in (False, True)
]
OTHERS = [
    (shape, levels, inverse)
    for shape, levels in (((2**26,), "all"), ((4095, 4097), 5))
    for inverse in (False, True)
]
ROWS = {
    "cuda": SQUARES + OTHERS,
    "opencl": SQUARES,
    "cpu": [((2048, 2048), 5, False), ((2048, 2048), 5, True)],
}


def split(bands, axis):
    """Each band's sums and differences along an axis. Names are those of pywt.wavedecn."""
    halves = {}
    for name, band in bands.items():
        if band.shape[axis] % 2:
            band = np.concatenate([band, band.take([-1], axis)], axis)
        even, odd = (band[(slice(None),) * axis + (slice(start, None, 2),)] for start in (0, 1))
        halves[name + "a"], halves[name + "d"] = (even + odd) * 0.5**0.5, (even - odd) * 0.5**0.5
    return halves


def transform(signal, levels):
    """The packed coefficients by NumPy alone, since GPU hosts may lack PyWavelets."""
    if levels == 0:
        return signal
    bands = {"": signal}
    for axis in range(signal.ndim):
        bands = split(bands, axis)
    averages = bands["a" * signal.ndim]
    deeper = bands["a" * signal.ndim] = transform(averages, levels - 1)
    packed = np.zeros(np.add(deeper.shape, averages.shape), signal.dtype)
    for name, band in bands.items():
        starts = [side * (letter == "d") for letter, side in zip(name, deeper.shape, strict=True)]
        packed[tuple(slice(s, s + n) for s, n in zip(starts, band.shape, strict=True))] = band
    return packed


def pywavelets(signal, levels, inverse):
    """At its best: its own list of bands, without the copy into one array."""
    import pywt

    bands = pywt.wavedec2(signal, "haar", level=levels)
    check_close("PyWavelets", pywt.coeffs_to_array(bands)[0], transform(signal, levels), 1e-6)
    if inverse:
        return Runner(lambda i: pywt.waverec2(bands, "haar"), on_host=True)
    return Runner(lambda i: pywt.wavedec2(signal, "haar", level=levels), on_host=True)


def run_row(bench, label, size, shape, levels, inverse):
    depth = min(shape).bit_length() - 1 if levels == "all" else levels
    signal = np.random.default_rng(0).random(shape, np.float32) - 0.5
    source, expected = (signal, transform(signal, depth))[:: -1 if inverse else 1]
    nbytes = source.nbytes + expected.nbytes
    arrays = source, np.full_like(expected, np.nan)
    count = bench.set_count(nbytes)
    sets = [[bench.device.upload(array) for array in arrays] for _ in range(count)]
    ours = bench.tuned("haar", {"size": size, "levels": levels, "inverse": int(inverse)}, sets)
    ours.run(0)
    check_close("gputune", bench.device.download(sets[0][1]), expected, 2e-6)
    if bench.kind == "cpu":
        peers = {"PyWavelets": pywavelets(signal, depth, inverse)}
    else:
        peers = {"copy": bench.copy_kernel(nbytes)}
    bench.compare(label, ours, peers, count, bytes=nbytes)


def run(bench):
    for shape, levels, inverse in ROWS[bench.kind]:
        size = "x".join(map(str, shape))
        label = f"haar f32 {size} {levels} levels {'inverse' if inverse else 'forward'}"
        if bench.wants(label):
            bench.attempt(run_row, label, size, shape, levels, inverse)
