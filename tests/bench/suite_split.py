"""`math split` beside cuBLAS's and cuDNN's plain arithmetic: its speed, its errors on hard inputs,
what it costs beside `strict` on inputs that fall back, and a job through the BLAS drop-in."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import split_accuracy
import suite_layers
from products import Operands, Product, cublas, make_peers

CUBE, LARGE_CUBE = (4096,) * 3, (8192,) * 3
JUDGED = Product("split", CUBE), Product("f64", CUBE, math="split")
ROWS = [
    *JUDGED,
    Product("c64", CUBE, math="split"),
    *(Product(kind, LARGE_CUBE, math="split") for kind in ("f64", "c128")),
]

# So many rows and columns are judged, against a product in the host's extended precision.
SAMPLED = 96

JOB_SIDES = defaultdict(lambda: 512, cuda=4096)


def normal(torch, a, b):
    for factor in a, b:
        factor.normal_()


def cancelling(torch, a, b):
    normal(torch, a, b)
    half = len(b) // 2
    a[:, half:], b[half:] = a[:, :half].clone(), b[:half] * (-1 - torch.finfo(b.dtype).eps ** 0.5)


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
        a[0, 0, 0] = b[0, 0, 0] = bench.device.torch.finfo(a.dtype).max ** 0.4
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


def run_job(bench, label):
    job = sys.executable, Path(__file__).with_name("least_squares.py"), str(JOB_SIDES[bench.kind])
    drop_in = {"LD_PRELOAD": str(bench.find("libgputune_blas.so")), "GPUTUNE_BLAS": "any"}
    drop_in["GPUTUNE_DEVICE"] = bench.options.device
    ways = {"CPU": {}} | {
        math: drop_in | {"GPUTUNE_BLAS_MATH": math} for math in ("strict", "split")
    }
    found = {
        name: json.loads(subprocess.check_output(job, env=os.environ | variables))
        for name, variables in ways.items()
    }
    bench.add_row(label, **found)
    assert found["split"]["residual"] <= 2 * found["CPU"]["residual"], f"the fits are {found}"


def is_dense_3x3(layer):
    return layer.family == "dense" and layer.filter == (3, 3)


def run(bench):
    products = [row for row in ROWS if bench.kind == "cuda" and bench.wants(row.label)]
    bench.tune_all("matmul", [product.fields for product in products])
    for product in products:
        bench.attempt_row(run_speed, product.label, product)
        bench.attempt_row(run_fallback, f"{product.label}, falling back", product)
    for product in (row for row in products if row in JUDGED):
        for fill in FILLS:
            label = f"{product.label} error, {fill.__name__.replace('_', ' ')}"
            bench.attempt_row(run_errors, label, product, fill)
    if bench.kind == "cuda" and bench.options.layers:
        peer = "cuDNN", suite_layers.cudnn
        bench.attempt(suite_layers.run_type, "split", "nchw", *peer, is_dense_3x3)
    if bench.wants("least squares"):
        bench.attempt_row(run_job, "least squares")
