"""Matmul in the types that have tensor cores, and c64, beside cuBLAS's own choice and CuPy."""

from harness import Runner
from suite_matmul import cupy

CUBE, LARGE_CUBE, ODD = (4096,) * 3, (8192,) * 3, (4095, 4097, 4093)
TRANSPOSES = "NN", "NT", "TN", "TT"
ROWS = [
    *(
        (t, size, flags)
        for t in ("f16", "bf16")
        for size in (CUBE, LARGE_CUBE)
        for flags in TRANSPOSES
    ),
    ("f16", ODD, "NN"),
    *((t, CUBE, "NN") for t in ("tf32", "f64", "c64", "c128", "i32")),
]

# PyTorch's name for each type, and the relative error that it allows.
TYPES = {
    "f16": ("float16", 5e-4),
    "bf16": ("bfloat16", 4e-3),
    "tf32": ("float32", 5e-4),
    "f64": ("float64", 1e-13),
    "c64": ("complex64", 1e-5),
    "c128": ("complex128", 1e-13),
    "i32": ("int32", 0),
}


def check(torch, name, a, b, out, tolerance):
    """Through a random vector, which every element of the result bears on."""
    if out.dtype == torch.int32:
        weights = torch.randint(1 << 20, out.shape[1:], device="cuda") | 1
        expected = (a * (b * weights).sum(1)).sum(1).int()
        assert torch.equal((out * weights).sum(1).int(), expected), f"{name} is wrong"
        return
    wide = torch.complex128 if out.is_complex() else torch.float64
    weights = torch.randn(out.shape[1], dtype=wide, device="cuda")
    expected = a.to(wide) @ (b.to(wide) @ weights)
    error = float((out.to(wide) @ weights - expected).norm() / expected.norm())
    assert error <= tolerance, f"{name} is wrong: relative error {error:.3g}"


def run_row(bench, label, kind, size, transposes):
    torch = bench.device.torch
    dtype, tolerance = getattr(torch, TYPES[kind][0]), TYPES[kind][1]
    m, n, k = size
    turned = [flag == "T" for flag in transposes] + [False]

    def random(shape, turn):
        shape = shape[::-1] if turn else shape
        if kind == "i32":
            return torch.randint(-(2**31), 2**31, shape, dtype=dtype, device="cuda")
        return torch.randn(shape, dtype=dtype, device="cuda")

    count = bench.set_count((m * k + k * n + m * n) * dtype.itemsize)
    sets = [list(map(random, ((m, k), (k, n), (m, n)), turned)) for _ in range(count)]
    views = [[x.T if turn else x for x, turn in zip(s, turned, strict=True)] for s in sets]
    fields = {"size": f"{m}x{n}x{k}", "trans_a": int(turned[0]), "trans_b": int(turned[1])}
    fields |= {"math": kind} if kind == "tf32" else {"dtype": kind}
    runners = {"gputune": bench.tuned("matmul", fields, sets)}
    if kind == "i32":
        runners["CuPy"] = cupy(bench, sets, None)
    else:
        runners["cuBLAS"] = Runner(lambda i: torch.mm(*views[i][:2], out=views[i][2]))

    torch.backends.cuda.matmul.allow_tf32 = kind == "tf32"
    try:
        for name, runner in runners.items():
            sets[0][2].zero_()
            runner.run(0)
            check(torch, name, *views[0], tolerance)
        flops = (8 if dtype.is_complex else 2) * m * n * k
        bench.compare(label, runners.pop("gputune"), runners, count, flops=flops)
    finally:
        torch.backends.cuda.matmul.allow_tf32 = False


def run(bench):
    for kind, size, transposes in ROWS if bench.kind == "cuda" else []:
        label = f"matmul {kind} {'x'.join(map(str, size))} {transposes}"
        if bench.wants(label):
            bench.attempt(run_row, label, kind, size, transposes)
