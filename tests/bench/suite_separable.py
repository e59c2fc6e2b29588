"""Gaussian blurs beside a copy, NPP's row and column filters, and OpenCV's sepFilter2D."""

import ctypes as c
from ctypes.util import find_library

import numpy as np
from harness import Runner, check_close
from suite_conv2d import Pair, npp_context

ROWS = {"cuda": [(4096, 31), (4096, 15), (4096, 5)], "opencl": [(4096, 31)], "cpu": [(2048, 31)]}


def blur(x, taps):
    """With the edge repeated, which is NPP's only border."""
    x = np.pad(x, len(taps) // 2, "edge")
    for _ in range(2):
        length = len(x) - len(taps) + 1
        x = np.ascontiguousarray(sum(w * x[i : i + length] for i, w in enumerate(taps)).T)
    return x


def npp(bench, x, taps, expected, sets):
    library = c.CDLL(find_library("nppif") or "/usr/local/cuda/lib64/libnppif.so")
    size, context, replicate = Pair(*x.shape[::-1]), npp_context(bench.device), 2
    between = bench.device.upload(np.zeros_like(x))
    results = [bench.device.upload(np.zeros_like(x)) for _ in sets]

    def one_pass(function, source, target):
        source, target, weights = (c.c_void_p(t.data_ptr()) for t in (source, target, sets[0][1]))
        region = source, x.strides[0], size, Pair(0, 0), target, x.strides[0], size
        status = function(*region, weights, len(taps), len(taps) // 2, replicate, context)
        assert status == 0, f"NPP failed with {status}"

    def run(i):
        one_pass(library.nppiFilterRowBorder_32f_C1R_Ctx, sets[i][0], between)
        one_pass(library.nppiFilterColumnBorder_32f_C1R_Ctx, between, results[i])

    run(0)
    check_close("NPP", bench.device.download(results[0]), expected, 1e-5)
    return Runner(run)


def opencv(bench, x, taps, expected, sets):
    import cv2

    copies = [(x.copy(), np.zeros_like(x)) for _ in sets]

    def run(i):
        cv2.sepFilter2D(copies[i][0], -1, taps, taps, copies[i][1], borderType=cv2.BORDER_REPLICATE)

    run(0)
    check_close("OpenCV", copies[0][1], expected, 1e-5)
    return Runner(run, on_host=True)


PEERS = {"cuda": {"NPP": npp}, "opencl": {}, "cpu": {"OpenCV": opencv}}


def run_row(bench, label, side, length):
    x = np.random.default_rng(0).random((side, side), np.float32) - 0.5
    taps = np.exp(-(np.linspace(-3, 3, length, dtype=np.float32) ** 2) / 2)
    taps /= taps.sum()
    expected = blur(x, taps)
    count = bench.set_count(2 * x.nbytes)
    arrays = x, taps, taps, np.full_like(x, np.nan)
    sets = [[bench.device.upload(array) for array in arrays] for _ in range(count)]
    fields = {"size": side, "filter": length, "pad": "same", "border": "edge"}
    ours = bench.tuned("separable", fields, sets)
    ours.run(0)
    check_close("gputune", bench.device.download(sets[0][3]), expected, 1e-5)
    peers = {"copy": bench.copy_kernel(2 * x.nbytes)}
    for name, make in PEERS[bench.kind].items():
        peers[name] = bench.attempt(make, x, taps, expected, sets)
    bench.compare(label, ours, peers, count, bytes=2 * x.nbytes)


def run(bench):
    for side, length in ROWS[bench.kind]:
        if bench.wants(label := f"separable f32 {side}x{side} {length}x{length}"):
            bench.attempt_row(run_row, label, side, length)
