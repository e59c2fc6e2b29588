"""Matmul in every type but plain f32, and batches of small f32 matrices, beside cuBLAS and CuPy."""

import split_accuracy
from products import Operands, Product, make_peers

CUBE, LARGE_CUBE, ODD = (4096,) * 3, (8192,) * 3, (4095, 4097, 4093)

# Turns so many times as long let the card settle on the clock that each side's own power allows.
SUSTAINED = 20

# The smaller cubes come first, so that tuning the larger starts from their winners.
ROWS = [
    *(Product(kind, CUBE) for kind in ("tf32", "split", "f64", "c64", "c128", "i32")),
    *(Product("f32", (side,) * 3, batch=10000) for side in (6, 10, 20, 100)),
    *(
        Product(kind, size, transposes)
        for size in (CUBE, LARGE_CUBE)
        for kind in ("f16", "bf16")
        for transposes in ("NN", "NT", "TN", "TT")
    ),
    Product("f16", ODD),
]


def run_row(bench, label, product):
    operands = Operands(bench, product)
    ours, peers = operands.ours(), make_peers(bench, label, operands)
    bench.compare(label, ours, peers, len(operands.sets), flops=product.flops)
    if product.kind in ("f64", "c128"):
        sets = len(operands.sets)
        bench.compare(f"{label}, sustained", ours, peers, sets, SUSTAINED, flops=product.flops)


def run(bench):
    products = [row for row in ROWS if bench.kind == "cuda" and bench.wants(row.label)]
    bench.tune_all("matmul", [product.fields for product in products])
    for product in products:
        bench.attempt_row(run_row, product.label, product)
        if product.kind == "split":
            split_accuracy.run(bench, product)
