"""Products in 8 and 4 bits, with the weight stored n x k, beside PyTorch's ways to them. The shapes
are those of --shapes, and a cube. It needs the Python package, which packs the weights."""

import math
from dataclasses import dataclass

from harness import Runner, speeds
from products import CHECK_VECTORS, PEER_SLACK, TYPES, Operands, Product, make_peers
from suite_shapes import read_products

CUBE = (4096,) * 3
GROUP_SIZE = 128
THIN_M, MANY_WEIGHTS = 16, 50e6
FP8 = {"a_dtype": "e4m3", "b_dtype": "e4m3"}
FIELDS = {
    "fp8 by rows": FP8 | {"scale_a": "row", "scale_b": "column"},
    "fp8": FP8 | {"scale_a": "tensor", "scale_b": "tensor"},
    "int8": {"a_dtype": "i8", "b_dtype": "i8", "dtype": "i32"},
    "int4": {"b_dtype": "i4", "group_size": GROUP_SIZE, "zero_points": 1},
}


@dataclass(frozen=True)
class Row:
    kind: str
    size: tuple

    @property
    def label(self):
        return f"{self.kind} {'x'.join(map(str, self.size))}"

    @property
    def plain(self):
        return Product("bf16", self.size, "NT")

    @property
    def fields(self):
        return self.plain.fields | FIELDS[self.kind]

    @property
    def weight_bytes(self):
        return self.size[1] * self.size[2] // (2 if self.kind == "int4" else 1)


class Quantized:
    """Random sets of the problem's operands in its own order, and what the first must give."""

    def __init__(self, bench, row):
        self.row, self.torch, self.where = row, bench.device.torch, bench.device.where
        m, n, k = row.size
        first, a, b = self.make_int4() if row.kind == "int4" else self.make_bytes()
        count = bench.set_count(row.weight_bytes + m * (k + 2 * n))
        self.sets = [first, *([array.clone() for array in first] for _ in range(count - 1))]
        self.vectors = self.torch.randint(-9, 10, (n, CHECK_VECTORS), device=self.where).double()
        self.expected = a.double() @ (b.double().T @ self.vectors)

    def random(self, *shape):
        return self.torch.randn(shape, device=self.where)

    def make_int4(self):
        import gputune

        m, n, k = self.row.size
        weight = gputune.quantize(self.random(n, k).bfloat16(), "int4", GROUP_SIZE)
        x, out = self.random(m, k).bfloat16(), self.random(m, n).bfloat16()
        return [x, weight.codes, out, weight.scales, weight.zero_points], x, weight.dequantize()

    def make_bytes(self):
        torch, (m, n, k) = self.torch, self.row.size
        if self.row.kind == "int8":
            a, b = ((40 * self.random(side, k)).clamp(-127, 127).char() for side in (m, n))
            return [a, b, self.random(m, n).int()], a, b
        a, b = (self.random(side, k).to(torch.float8_e4m3fn) for side in (m, n))
        counts = (1, 1) if self.row.kind == "fp8" else (m, n)
        scales = [self.random(count, 1).abs() + 0.5 for count in counts]
        operands = [a, b, self.random(m, n).bfloat16(), *scales]
        return operands, a.float() * scales[0], b.float() * scales[1]

    def verify(self, name, result, slack=1):
        got = result.double() @ self.vectors
        error = float((got - self.expected).norm() / self.expected.norm())
        allowed = 0 if self.row.kind == "int8" else slack * TYPES["bf16"][1]
        assert error <= allowed, f"{name} is wrong: relative error {error:.3g}"

    def peer(self, name, compute):
        self.verify(name, compute(0), PEER_SLACK)
        return Runner(compute)


def scaled_mm(bench, label, operands):
    """With one scale this is cuBLASLt. It sums in its accurate mode."""
    torch = operands.torch

    def compute(i):
        a, b, out, scale_a, scale_b = operands.sets[i]
        return torch._scaled_mm(a, b.T, scale_a, scale_b.T, out_dtype=out.dtype, out=out)

    return operands.peer("_scaled_mm", compute)


def int_mm(bench, label, operands):
    def compute(i):
        a, b, out = operands.sets[i]
        return operands.torch._int_mm(a, b.T, out=out)

    return operands.peer("_int_mm", compute)


def pytorch_int4(bench, label, operands):
    """Its weight is (code - 8) * scale + offset, and its first code of two is the upper half."""
    import gputune

    torch = operands.torch
    _, packed, _, scales, zeros = operands.sets[0]
    steps = gputune.QuantizedWeight("int4", packed, torch.ones_like(scales)).dequantize()
    codes = (steps + 8).byte()
    stored = torch._convert_weight_to_int4pack(codes[:, ::2] << 4 | codes[:, 1::2], 8)
    groups = torch.stack([scales.T, ((8 - zeros.bfloat16()) * scales).T], -1).contiguous()
    copies = [(stored.clone(), groups.clone()) for _ in operands.sets]

    def compute(i):
        x, (weight, of_groups) = operands.sets[i][0], copies[i]
        return torch._weight_int4pack_mm(x, weight, GROUP_SIZE, of_groups)

    return operands.peer("PyTorch's int4", compute)


def bf16_peers(bench, label, row):
    """These have fewer sets, since their weights are larger."""
    plain = Operands(bench, row.plain)
    return {
        name: Runner(lambda i, run=runner.run: run(i % len(plain.sets)))
        for name, runner in make_peers(bench, label, plain).items()
    }


def run_row(bench, label, row):
    operands = Quantized(bench, row)
    ours = bench.planned("matmul", row.fields, operands.sets)
    operands.sets[0][2].fill_(0 if row.kind == "int8" else math.nan)
    ours.run(0)
    operands.verify("gputune", operands.sets[0][2])
    if row.kind == "int4":
        peers = bf16_peers(bench, label, row)
        if row.size[0] <= THIN_M:
            peers["PyTorch"] = bench.attempt(pytorch_int4, label, operands)
    else:
        peer = int_mm if row.kind == "int8" else scaled_mm
        peers = {"PyTorch": bench.attempt(peer, label, operands)}
    return bench.compare(label, ours, peers, len(operands.sets), flops=row.plain.flops)


def summarize(bench, label, times, rows, *peers):
    bench.summarize(label, speeds([times[row] for row in rows], "gputune", *peers))


def run(bench):
    if bench.kind != "cuda":
        return
    products = read_products(bench, "bf16").values() if bench.options.shapes else []
    sizes = sorted({product.size for product in products}, key=math.prod)
    rows = [Row("fp8", CUBE), Row("int8", CUBE), *(Row("fp8 by rows", size) for size in sizes)]
    rows += [Row("int4", size) for size in sizes if size[2] % GROUP_SIZE == 0]
    rows = [row for row in rows if bench.wants(row.label)]
    bench.tune_all("matmul", [row.fields for row in rows])
    times = {row: bench.attempt_row(run_row, row.label, row) for row in rows}

    by_rows = [row for row in rows if row.kind == "fp8 by rows"]
    int4 = [row for row in rows if row.kind == "int4"]
    thin = [row for row in int4 if row.size[0] <= THIN_M and 2 * row.weight_bytes >= MANY_WEIGHTS]
    wide = [row for row in int4 if row.size[0] > THIN_M]
    summarize(bench, "fp8 by rows, over _scaled_mm", times, by_rows, "PyTorch")
    summarize(bench, "int4, thin and large, over PyTorch's", times, thin, "PyTorch")
    summarize(bench, "int4, thin and large, over bf16", times, thin, "cuBLAS", "cuBLASLt")
    summarize(bench, "int4, larger m, over bf16", times, wide, "cuBLAS", "cuBLASLt")
