"""`math split` in f64 and c128 beside cuBLAS's plain product: its speed, its errors on hard inputs,
and what it costs beside `strict` on inputs that fall back."""

import numpy as np
import split_accuracy
from products import Operands, Product, cublas, make_peers

CUBE, LARGE_CUBE = (4096,) * 3, (8192,) * 3
ROWS = [
    Product(kind, size, math="split")
    for kind, size in (("f64", CUBE), ("f64", LARGE_CUBE), ("c128", LARGE_CUBE))
]

# So many rows and columns are judged, against a product in the host's extended precision.
SAMPLED = 96


def normal(torch, a, b):
    for factor in a, b:
        factor.normal_()


def cancelling(torch, a, b):
    normal(torch, a, b)
    half = len(b) // 2
    a[:, half:], b[half:] = a[:, :half].clone(), b[:half] * (-1 - 2.0**-30)


def triangular(torch, a, b):
    for factor in a, b:
        factor.normal_().triu_()


def sparse(torch, a, b):
    for factor in a, b:
        factor.normal_().mul_(torch.rand_like(factor) < 0.01)


def identity(torch, a, b):
    a.normal_()
    b.zero_().fill_diagonal_(1)


FILLS = (
    *(normal, cancelling, triangular, sparse, identity),
    *(split_accuracy.positive, split_accuracy.varying_lines, split_accuracy.varying_elements),
)


def run_speed(bench, label, product):
    operands = Operands(bench, product)
    ours, peers = operands.ours(), make_peers(bench, label, operands)
    bench.compare(label, ours, peers, len(operands.sets), flops=product.flops)


def run_fallback(bench, label, product):
    operands = Operands(bench, product)
    strict = bench.planned("matmul", product.fields | {"math": "strict"}, operands.sets)
    ours = operands.ours()
    for a, b, _ in operands.sets:
        a[0, 0, 0] = b[0, 0, 0] = 1e200
    bench.compare(label, ours, {"strict": strict}, len(operands.sets), flops=product.flops)


def run_errors(bench, label, product, fill):
    torch, operands = bench.device.torch, Operands(bench, product)
    runners = {"gputune": operands.ours(), "cuBLAS": cublas(bench, label, operands)}
    a, b, out = (matrices[0] for matrices in operands.matrices(0))
    fill(torch, a, b)
    some = slice(None, None, max(1, len(a) // SAMPLED))
    left, right = (x.cpu().numpy().astype(np.longdouble) for x in (a[some], b[:, some]))
    exact, size = left @ right, np.maximum(abs(left) @ abs(right), np.finfo(float).tiny)
    largest = {}
    for name, runner in runners.items():
        out.zero_()
        runner.run(0)
        largest[name] = float((abs(out[some, some].cpu().numpy() - exact) / size).max())
    bench.add_row(label, largest_error=largest, **runners["gputune"].choice)
    assert largest["gputune"] <= 2 * largest["cuBLAS"], f"the errors are {largest}"


def run(bench):
    products = [row for row in ROWS if bench.kind == "cuda" and bench.wants(row.label)]
    bench.tune_all("matmul", [product.fields for product in products])
    for product in products:
        bench.attempt_row(run_speed, product.label, product)
        bench.attempt_row(run_fallback, f"{product.label}, falling back", product)
    for product in products[:1] if ROWS[0] in products else ():
        for fill in FILLS:
            label = f"{product.label} error, {fill.__name__.replace('_', ' ')}"
            bench.attempt_row(run_errors, label, product, fill)
