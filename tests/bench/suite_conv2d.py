"""Conv2d beside a copy kernel, NPP, cuDNN, scipy.ndimage and OpenCV."""

import ctypes as c
from ctypes.util import find_library
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from harness import Runner, check_close


@dataclass
class Row:
    """A square filter for each channel of NxCxHxW images, unpadded or with `same` zeros."""

    shape: tuple
    side: int
    same: bool

    @property
    def label(self):
        sizes = "x".join(str(size) for size in self.shape if size > 1)
        return f"conv2d {sizes} {self.side}x{self.side}" + " same" * self.same

    @property
    def pad(self):
        return self.side // 2 * self.same

    @property
    def fields(self):
        batch, channels, height, width = self.shape
        counts = dict.fromkeys(("in_channels", "out_channels", "groups"), channels)
        size = {"size": f"{height}x{width}", "batch": batch}
        return {**size, **counts, "filter": self.side, "pad": "same" if self.same else 0}

    @cached_property
    def arrays(self):
        random = np.random.default_rng(0)
        x = random.random(self.shape, np.float32) - 0.5
        w = random.random((self.shape[1], 1, self.side, self.side), np.float32) - 0.5
        sides = (size + 2 * self.pad - self.side + 1 for size in self.shape[2:])
        return x, w, np.zeros((*self.shape[:2], *sides), np.float32)

    def check(self, name, got, mode="constant"):
        """Through a random weight for each row, so that every element of the result counts."""
        x, w, y = self.arrays
        rows, columns = y.shape[2:]
        weights = np.random.default_rng(1).uniform(1, 2, rows)
        padded = np.pad(x, [(0, 0)] * 2 + [(self.pad, self.pad)] * 2, mode).astype(np.float64)
        expected = 0
        for r in range(self.side):
            line = weights @ padded[:, :, r : r + rows]
            expected += sum(w[:, :, r, s] * line[..., s : s + columns] for s in range(self.side))
        check_close(name, weights @ np.reshape(got, y.shape), expected, 1e-5)


class Pair(c.Structure):
    """NppiSize and NppiPoint."""

    _fields_ = [("x", c.c_int), ("y", c.c_int)]


class NppStreamContext(c.Structure):
    _fields_ = [
        ("stream", c.c_void_p),
        *((name, c.c_int) for name in ("device", "units", "unit_threads", "block_threads")),
        ("block_shared_bytes", c.c_size_t),
        *((name, c.c_int) for name in ("major", "minor", "stream_flags", "reserved")),
    ]


def npp_context(device):
    about = device.torch.cuda.get_device_properties(0)
    threads = about.multi_processor_count, about.max_threads_per_multi_processor, 1024
    non_blocking = 1
    return NppStreamContext(
        device.stream(), 0, *threads, 48 << 10, about.major, about.minor, non_blocking
    )


def npp(bench, row, sets):
    """Gets aligned rows for its region and its output, as it likes them. Its only border repeats
    the edge. Without padding there are three ways to call it, and the fastest right one counts:
    the plain filter's 3x3 and 5x5 kernels have given wrong results on a region."""
    library = c.CDLL(find_library("nppif") or "/usr/local/cuda/lib64/libnppif.so")
    x, w, y = (array[0, 0] for array in row.arrays)
    size, out_size = Pair(*x.shape[::-1]), Pair(*y.shape[::-1])
    flipped = bench.device.upload(w[::-1, ::-1])
    half = row.side // 2
    mask = Pair(row.side, row.side), Pair(half, half)
    context = npp_context(bench.device)
    replicate = 2

    def make(inset, with_border):
        """Filters the region that leaves `inset` pixels all round."""
        shifted = np.pad(x, ((0, inset), (128 - inset, inset)))
        start = inset * shifted.strides[0] + 128 * x.itemsize
        buffers = [[bench.device.upload(a) for a in (shifted, np.zeros_like(x))] for _ in sets]
        region = out_size if inset else size

        def run(i):
            source = c.c_void_p(buffers[i][0].data_ptr() + start), shifted.strides[0]
            target = c.c_void_p(buffers[i][1].data_ptr()), x.strides[0], region
            weights = c.c_void_p(flipped.data_ptr()), *mask
            if with_border:
                status = library.nppiFilterBorder_32f_C1R_Ctx(
                    *source, size, Pair(inset, inset), *target, *weights, replicate, context
                )
            else:
                status = library.nppiFilter_32f_C1R_Ctx(*source, *target, *weights, context)
            assert status == 0, f"NPP failed with {status}"

        skip = half - row.pad - inset  # of the whole image's result, the unpadded one is the inside
        try:
            run(0)
            result = bench.device.download(buffers[0][1])[skip:, skip:]
            row.check("NPP", result[: out_size.y, : out_size.x], "edge")
        except AssertionError as error:
            print(f"{row.label}: passing over {inset=}, {with_border=}: {error}")
            return None
        return Runner(run)

    ways = [(0, True)] + [(half, True), (half, False)] * (not row.same)
    runners = [runner for way in ways if (runner := make(*way))]
    assert runners, "NPP is wrong, however it is called"
    return bench.by_speed(runners, len(sets))[0]


def cudnn(bench, row, sets):
    """In the faster layout, and not through conv2d, which has a depthwise kernel of its own."""
    torch = bench.device.torch

    def in_layout(layout):
        operands = [[t.clone(memory_format=layout) for t in each[:2]] for each in sets]
        geometry = (row.pad, row.pad), (1, 1), (1, 1), row.shape[1]
        search, deterministic, tf32 = True, False, False
        outputs = [None] * len(sets)  # kept, so that the outputs rotate too

        def run(i):
            outputs[i] = torch.cudnn_convolution(
                *operands[i], *geometry, search, deterministic, tf32
            )

        run(0)
        row.check("cuDNN", bench.device.download(outputs[0]))
        return Runner(run)

    runners = map(in_layout, (torch.contiguous_format, torch.channels_last))
    return min(runners, key=lambda runner: bench.stopwatch(runner, len(sets))())


def copy(bench, row, sets):
    x, _, y = row.arrays
    return bench.copy_kernel(x.nbytes + y.nbytes)


def on_host(name, row, sets, correlate):
    copies = [[array[0, 0].copy() for array in row.arrays] for _ in sets]
    correlate(*copies[0])
    row.check(name, copies[0][2])
    return Runner(lambda i: correlate(*copies[i]), on_host=True)


def ndimage(bench, row, sets):
    from scipy.ndimage import correlate

    return on_host("scipy.ndimage", row, sets, lambda x, w, y: correlate(x, w, y, "constant"))


def opencv(bench, row, sets):
    import cv2

    def correlate(x, w, y):
        cv2.filter2D(x, -1, w, y, borderType=cv2.BORDER_CONSTANT)

    return on_host("OpenCV", row, sets, correlate)


LARGE = [Row((1, 1, 4096, 4096), side, same) for side in (3, 5, 7, 15) for same in (False, True)]
NVIDIA = {"copy": copy, "NPP": npp, "cuDNN": cudnn}
ROWS = {
    "cuda": [
        *((row, NVIDIA) for row in LARGE),
        (Row((1, 1, 1024, 1024), 3, False), NVIDIA),
        (Row((32, 144, 56, 56), 3, True), {"copy": copy, "cuDNN": cudnn}),
    ],
    "opencl": [(row, {"copy": copy}) for row in LARGE],
    "cpu": [
        (Row((1, 1, 2048, 2048), side, True), {"scipy.ndimage": ndimage, "OpenCV": opencv})
        for side in (3, 7)
    ],
}


def run_row(bench, row, peers):
    x, w, y = row.arrays
    count = bench.set_count(x.nbytes + y.nbytes)
    sets = [[bench.device.upload(array) for array in row.arrays] for _ in range(count)]
    ours = bench.tuned("conv2d", row.fields, sets)
    ours.run(0)
    row.check("gputune", bench.device.download(sets[0][2]))
    runners = {name: bench.attempt(make, row, sets) for name, make in peers.items()}
    work = {"flops": 2 * y.size * row.side**2, "bytes": x.nbytes + w.nbytes + y.nbytes}
    bench.compare(row.label, ours, runners, count, **work)


def run(bench):
    for row, peers in ROWS[bench.kind]:
        if bench.wants(row.label):
            bench.attempt(run_row, row, peers)
