"""Matmul beside cuBLAS, CuPy, CLBlast and OpenBLAS."""

import ctypes as c

import numpy as np
from harness import Runner, check_close

ROW_MAJOR, NO_TRANSPOSE = 101, 111


def cublas(bench, sets, arrays):
    return Runner(lambda i: bench.device.torch.mm(*sets[i][:2], out=sets[i][2]))


def cupy(bench, sets, arrays):
    import cupy

    views = [[cupy.from_dlpack(tensor) for tensor in operands] for operands in sets]

    def run(i):
        with cupy.cuda.ExternalStream(bench.device.stream()):
            cupy.matmul(*views[i][:2], out=views[i][2])

    return Runner(run, capturable=False)


def clblast(bench, sets, arrays):
    library = c.CDLL("libclblast.so.1")
    (m, k), n = arrays[0].shape, arrays[1].shape[1]

    def view(buffer, ld):
        return buffer.mem, c.c_size_t(0), c.c_size_t(ld)

    def run(i):
        a, b, out = sets[i]
        shape = ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, *map(c.c_size_t, (m, n, k))
        operands = c.c_float(1), *view(a, k), *view(b, n), c.c_float(0), *view(out, n)
        assert library.CLBlastSgemm(*shape, *operands, c.byref(bench.device.queue), None) == 0

    return Runner(run)


def openblas(bench, sets, arrays):
    library = c.CDLL("libopenblas.so.0")
    (m, k), n = arrays[0].shape, arrays[1].shape[1]
    copies = [[array.copy() for array in arrays] for _ in sets]

    def run(i):
        a, b, out = (c.c_void_p(array.ctypes.data) for array in copies[i])
        shape = ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k
        library.cblas_sgemm(*shape, c.c_float(1), a, k, b, n, c.c_float(0), out, n)
        return copies[i][2]

    return Runner(run, on_host=True)


ROWS = {
    "cuda": [
        ("f32", (4096, 4096, 4096), {"cuBLAS": cublas}),
        ("f32", (1024, 1024, 1024), {"cuBLAS": cublas}),
        ("f32", (4095, 4097, 4093), {"cuBLAS": cublas}),
        ("i32", (4096, 4096, 4096), {"CuPy": cupy}),
    ],
    "opencl": [("f32", (4096, 4096, 4096), {"CLBlast": clblast})],
    "cpu": [("f32", (1024, 1024, 1024), {"CLBlast": clblast, "OpenBLAS": openblas})],
}


def check(name, got, a, b):
    """Through a random vector, which every element of the result bears on."""
    weights = np.random.default_rng(1).integers(1, 1 << 20, b.shape[1]) | 1
    if got.dtype == np.int32:
        weights = weights.astype(np.int32)
        assert np.array_equal(got @ weights, a @ (b @ weights)), f"{name} is wrong"
    else:
        weights = weights.astype(np.float64)
        check_close(name, got @ weights, a @ (b @ weights), 1e-5)


def run_row(bench, label, dtype, size, peers):
    m, n, k = size
    random = np.random.default_rng(0)
    if dtype == "i32":
        a, b = (random.integers(-(2**31), 2**31, s, np.int32) for s in ((m, k), (k, n)))
    else:
        a, b = (random.standard_normal(s, np.float32) for s in ((m, k), (k, n)))
    arrays = a, b, np.zeros((m, n), a.dtype)
    count = bench.set_count(sum(array.nbytes for array in arrays))
    sets = [[bench.device.upload(array) for array in arrays] for _ in range(count)]
    ours = bench.tuned("matmul", {"size": f"{m}x{n}x{k}", "dtype": dtype}, sets)
    ours.run(0)
    check("gputune", bench.device.download(sets[0][2]), a, b)

    runners = {}
    for name, make in peers.items():
        sets[0][2], kept = bench.device.upload(arrays[2]), sets[0][2]
        runners[name] = make(bench, [list(operands) for operands in sets], arrays)
        result = runners[name].run(0)
        check(name, result if runners[name].on_host else bench.device.download(sets[0][2]), a, b)
        sets[0][2] = kept
    bench.compare(label, ours, runners, count, flops=2 * m * n * k)


def run(bench):
    for dtype, size, peers in ROWS[bench.kind]:
        label = f"matmul {dtype} {'x'.join(map(str, size))}"
        if bench.wants(label):
            bench.attempt(run_row, label, dtype, size, peers)
