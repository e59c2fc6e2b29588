"""A matrix product of any type and layout under CUDA: its operands, its check and its peers."""

import math
from dataclasses import dataclass

import cublaslt
from harness import Runner
from suite_matmul import cupy

# PyTorch's name for each type, and the relative error that it allows in a sum of up to 8192 terms.
TYPES = {
    "f16": ("float16", 5e-4),
    "bf16": ("bfloat16", 4e-3),
    "f32": ("float32", 1e-5),
    "split": ("float32", 1e-5),
    "tf32": ("float32", 5e-4),
    "f64": ("float64", 1e-13),
    "c64": ("complex64", 1e-5),
    "c128": ("complex128", 1e-13),
    "i32": ("int32", 0),
}

# cuBLAS may round the parts of a split sum to the output's type, and is allowed to for its speed.
PEER_SLACK = 8

# With one, a single row would be judged by one number, which may happen to be near 0.
CHECK_VECTORS = 32


@dataclass(frozen=True)
class Product:
    kind: str  # a type, or a math of f32
    size: tuple
    transposes: str = "NN"
    layout: str = "row"
    batch: int = 1
    math: str = "strict"  # for the types but f32

    @property
    def label(self):
        words = ["matmul", self.kind, "x".join(map(str, self.size)), self.transposes]
        words += ["col"] * (self.layout == "col") + [f"batch {self.batch}"] * (self.batch > 1)
        return " ".join(words + [self.math] * (self.math != "strict"))

    @property
    def fields(self):
        is_math = self.kind in ("tf32", "split")
        return {
            "size": "x".join(map(str, self.size)),
            "batch": self.batch,
            "layout": self.layout,
            "trans_a": int(self.transposes[0] == "T"),
            "trans_b": int(self.transposes[1] == "T"),
            "dtype": "f32" if is_math else self.kind,
            "math": self.kind if is_math else self.math,
        }

    @property
    def flops(self):
        return (8 if self.kind in ("c64", "c128") else 2) * self.batch * math.prod(self.size)


class Operands:
    """Random sets of A, B and C as they are stored, made and checked on the device."""

    def __init__(self, bench, product):
        self.bench, self.product, self.torch = bench, product, bench.device.torch
        self.dtype = getattr(self.torch, TYPES[product.kind][0])
        m, n, k = product.size
        by_columns = product.layout == "col"
        self.transposed = [(flag == "T") != by_columns for flag in product.transposes + "N"]
        shapes = [
            (product.batch, *(shape[::-1] if flip else shape))
            for shape, flip in zip(((m, k), (k, n), (m, n)), self.transposed, strict=True)
        ]
        count = bench.set_count(sum(map(math.prod, shapes)) * self.dtype.itemsize)
        self.sets = [[self.random(shape, self.dtype) for shape in shapes] for _ in range(count)]

        a, b, _ = self.matrices(0)
        wide = self.torch.complex128 if self.dtype.is_complex else self.torch.float64
        if product.kind == "i32":
            self.weights = self.random((n, 1), self.dtype) | 1
        else:
            self.weights = self.random((n, CHECK_VECTORS), wide)
        self.expected = self.apply(a, self.apply(b, self.weights))

    def random(self, shape, dtype):
        where = self.bench.device.where
        if dtype == self.torch.int32:
            return self.torch.randint(-(2**31), 2**31, shape, dtype=dtype, device=where)
        return self.torch.randn(shape, dtype=dtype, device=where)

    def matrices(self, i):
        """op(A), op(B) and C of a set."""
        return [x.mT if flip else x for x, flip in zip(self.sets[i], self.transposed, strict=True)]

    def apply(self, matrices, vectors):
        if matrices.dtype == self.torch.int32:
            return (matrices * vectors.mT).sum(-1, keepdim=True).int()
        return matrices.to(vectors.dtype) @ vectors

    def check(self, name, runner, slack=1):
        """Through random vectors, which every element of the result bears on."""
        exact = self.product.kind == "i32"
        self.sets[0][2].fill_(0 if exact else math.nan)
        runner.run(0)
        got = self.apply(self.matrices(0)[2], self.weights)
        if exact:
            assert self.torch.equal(got, self.expected), f"{name} is wrong"
            return runner
        error = float((got - self.expected).norm() / self.expected.norm())
        allowed = TYPES[self.product.kind][1] * max(1, self.product.size[2] / 8192) ** 0.5
        assert error <= slack * allowed, f"{name} is wrong: relative error {error:.3g}"
        return runner

    def ours(self, context=None):
        runner = self.bench.planned("matmul", self.product.fields, self.sets, context)
        return self.check("gputune", runner)


def cublas(bench, label, operands):
    """Its default, through PyTorch, as a row-major product so that nothing is copied."""
    torch, product = operands.torch, operands.product
    views = [operands.matrices(i) for i in range(len(operands.sets))]
    if product.layout == "col":
        views = [[b.mT, a.mT, out.mT] for a, b, out in views]
    if product.batch == 1:
        views = [[matrices[0] for matrices in view] for view in views]
    multiply = torch.mm if product.batch == 1 else torch.bmm

    def run(i):
        torch.backends.cuda.matmul.allow_tf32 = product.kind == "tf32"
        try:
            multiply(*views[i][:2], out=views[i][2])
        finally:
            torch.backends.cuda.matmul.allow_tf32 = False

    return operands.check("cuBLAS", Runner(run), PEER_SLACK)


def cublas_lt(bench, label, operands):
    """The fastest of its top candidates that is right."""
    product, sets = operands.product, operands.sets
    transposed = [flag == "T" for flag in product.transposes]
    if product.layout == "row":
        sets, transposed = [[b, a, out] for a, b, out in sets], transposed[::-1]
    runners = cublaslt.candidates(bench.device, product.kind, sets, transposed)
    for runner in bench.by_speed(runners, len(sets)):
        try:
            return operands.check("cuBLASLt", runner, PEER_SLACK)
        except AssertionError as error:
            print(f"{label}: skipping a candidate: {error}")
    raise AssertionError(f"none of cuBLASLt's {len(runners)} candidates is right")


def cupy_matmul(bench, label, operands):
    views = [[matrices[0] for matrices in operands.matrices(i)] for i in range(len(operands.sets))]
    return operands.check("CuPy", cupy(bench, views, None))


def make_peers(bench, label, operands):
    """Those that work, by name."""
    exact = operands.product.kind == "i32"
    makers = {"CuPy": cupy_matmul} if exact else {"cuBLAS": cublas, "cuBLASLt": cublas_lt}
    peers = {name: bench.attempt(make, label, operands) for name, make in makers.items()}
    return {name: runner for name, runner in peers.items() if runner}
