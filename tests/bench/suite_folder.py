"""A folder of JPEGs denoised in one run, beside a run for each file."""

import filecmp
import shutil
import time

import numpy as np

# The number of files, how many of them are timed alone, and their size.
FOLDERS = {"gpu": (50, 3, (4000, 6000)), "cpu": (8, 3, (600, 900))}


def make_photograph(bench, shape):
    """Noise over ramps. gputune encodes it, since GPU hosts may lack Pillow."""
    ramps = np.add.outer(np.arange(shape[0]) // 7 % 100, np.arange(shape[1]) // 9 % 100)
    noise = np.random.default_rng(0).integers(0, 40, (*shape, 3), np.uint8)
    array, one, photograph = (bench.folder / n for n in ("photo.npy", "one.txt", "photo.jpg"))
    np.save(array, noise + ramps.astype(np.uint8)[..., None])
    one.write_text("1\n")
    bench.program("run", "--op=conv2d", array, one, "--channel-axis=last", "-o", photograph)
    return photograph


def seconds_of(bench, source, target):
    start = time.perf_counter()
    bench.program("denoise", source, "-o", target)
    return time.perf_counter() - start


def run_row(bench, label, count, timed, shape):
    photograph, alone = make_photograph(bench, shape), bench.folder / "alone.jpg"
    noisy, clean = bench.folder / "noisy", bench.folder / "clean"
    noisy.mkdir()
    for number in range(count):
        shutil.copy(photograph, noisy / f"{number}.jpg")
    seconds_of(bench, photograph, alone)  # fills the cache
    separate = count * min(seconds_of(bench, photograph, alone) for _ in range(timed))
    together = seconds_of(bench, noisy, clean)
    for number in range(count):
        assert filecmp.cmp(alone, clean / f"{number}.jpg", shallow=False), f"{number}.jpg differs"
    bench.add_row(
        label,
        time_us={"gputune": round(1e6 * together), "separate runs": round(1e6 * separate)},
        speed_over={"separate runs": round(separate / together, 3)},
        separate_runs_timed=timed,
    )


def run(bench):
    count, timed, shape = FOLDERS["cpu" if bench.kind == "cpu" else "gpu"]
    label = f"denoise a folder of {count} JPEGs of {shape[1]}x{shape[0]}"
    if bench.wants(label):
        bench.attempt(run_row, label, count, timed, shape)
