"""The linear layers of language and vision models, in bf16 with the weight stored n x k.

The products of --shapes run beside the faster of cuBLAS and cuBLASLt: tuned, untuned, and
batch_invariant with no tuning of its own. Each fused layer runs beside gputune's own plain product
of the whole weight, and beside the peer's way to the same result."""

import math
from collections import defaultdict
from dataclasses import dataclass

import cublaslt
from harness import Runner, speeds
from products import PEER_SLACK, TYPES, Operands, Product, make_peers
from suite_shapes import read_products
from suite_stalls import UNTUNED

CUBLAS = "cuBLAS", "cuBLASLt"
KIND = "bf16"
SMALL_M = 64
OTHERS = Product(KIND, (1, 4096, 128), "NT", batch=256), Product("tf32", (4096,) * 3)

# Neither the profile nor the timings behind the guesses have these widths.
UNSEEN = [
    Product(KIND, (m, n, k), "NT")
    for m in (24, 300, 2500)
    for n, k in ((1152, 4304), (5376, 2688), (18944, 3584))
]


@dataclass(frozen=True)
class Layer:
    epilogue: str
    size: tuple  # of the whole product

    @property
    def plain(self):
        return Product(KIND, self.size, "NT")

    @property
    def label(self):
        return f"fused {self.epilogue} {'x'.join(map(str, self.size))}"

    @property
    def fields(self):
        m, n, k = self.size
        return (
            self.plain.fields
            | {
                "gelu": {"bias": 1, "activation": "gelu"},
                "gelu_tanh": {"bias": 1, "activation": "gelu_tanh"},
                "residual": {"residual": 1},
                "gated": {"gated": 1, "activation": "silu", "size": f"{m}x{n // 2}x{k}"},
            }[self.epilogue]
        )


LAYERS = [
    Layer("gelu", (12608, 3072, 768)),
    *(Layer("gelu_tanh", (m, 3072, 768)) for m in (512, 12608)),
    Layer("gelu_tanh", (4096, 14336, 4096)),
    *(Layer("gated", (m, 28672, 4096)) for m in (16, 4096)),
    *(Layer("residual", size) for size in ((200704, 256, 64), (2048, 4096, 4096))),
]


class Fused:
    """A plain product's operands, with the result and the extra operand of a layer."""

    def __init__(self, operands, layer):
        self.operands, self.layer, self.torch = operands, layer, operands.torch
        m, n, _ = layer.size
        extra = {"gated": [], "residual": [(1, m, n)]}.get(layer.epilogue, [(n,)])
        shapes = (1, m, n // 2 if layer.epilogue == "gated" else n), *extra
        self.sets = [
            [x, weight, *(operands.random(shape, operands.dtype) for shape in shapes)]
            for x, weight, _ in operands.sets
        ]

    def finish(self, sums, extra=None):
        functional = self.torch.nn.functional
        if self.layer.epilogue == "gated":
            gate, up = sums.chunk(2, -1)
            return functional.silu(gate) * up
        if self.layer.epilogue == "residual":
            return sums + extra
        form = "tanh" if self.layer.epilogue == "gelu_tanh" else "none"
        return functional.gelu(sums + extra, approximate=form)

    def check(self, name, runner, slack=1):
        x, weight, out, *extra = self.sets[0]
        out.fill_(math.nan)
        runner.run(0)
        expected = self.finish(x.float() @ weight.float().mT, *(one.float() for one in extra))
        error = float((out - expected).norm() / expected.norm())
        assert error <= slack * TYPES[KIND][1], f"{name} is wrong: relative error {error:.3g}"
        return runner


def fused_cublas_lt(bench, label, fused):
    """Its GELU is the tanh form, which is within bf16's rounding of the other."""
    sets = [[weight, x, out] for x, weight, out, _ in fused.sets]
    runners = cublaslt.candidates(bench.device, KIND, sets, (True, False), fused.sets[0][3])
    return fused.check("cuBLASLt", bench.by_speed(runners, len(sets))[0], PEER_SLACK)


def eager(bench, label, fused):
    def run(i):
        x, weight, _, *extra = fused.sets[i]
        fused.finish(x @ weight.mT, *extra)

    return Runner(run)


def run_layer(bench, label, layer):
    operands = Operands(bench, layer.plain)
    fused = Fused(operands, layer)
    ours = fused.check("gputune", bench.planned("matmul", layer.fields, fused.sets))
    peers = {"plain": operands.ours(), "PyTorch": bench.attempt(eager, label, fused)}
    if layer.epilogue.startswith("gelu"):
        peers["cuBLASLt"] = bench.attempt(fused_cublas_lt, label, fused)
    bench.compare(label, ours, peers, len(fused.sets), flops=layer.plain.flops)


def run_product(bench, label, product, untuned):
    """Returns the times. `untuned` is a context with no database."""
    operands = Operands(bench, product)
    runners = {"untuned": operands.ours(untuned)}
    if product.kind == KIND and product.batch == 1:
        invariant = bench.planned("matmul", product.fields | {"batch_invariant": 1}, operands.sets)
        runners["invariant"] = operands.check("invariant", invariant)
    choices = {name: runner.choice for name, runner in runners.items()}
    peers, sets = make_peers(bench, label, operands) | runners, len(operands.sets)
    return bench.compare(label, operands.ours(), peers, sets, flops=product.flops, **choices)


def run_products(bench, products, untuned):
    products = sorted((row for row in products if bench.wants(row.label)), key=lambda p: p.flops)
    bench.tune_all("matmul", [row.fields for row in products])
    return {row: bench.attempt_row(run_product, row.label, row, untuned) for row in products}


def run_file(bench, untuned):
    times = run_products(bench, read_products(bench, KIND).values(), untuned)
    by_m = defaultdict(list)
    for product, row in times.items():
        by_m[max(product.size[0], SMALL_M)].append(row)
    for m, rows in sorted(by_m.items()):
        name = f"linear, m up to {m}" if m == SMALL_M else f"linear, m of {m}"
        bench.summarize(f"{name}, over the faster cuBLAS", speeds(rows, "gputune", *CUBLAS))
        bench.summarize(f"{name}, the same untuned", speeds(rows, "untuned", *CUBLAS))
    invariant = speeds(times.values(), "invariant", *CUBLAS)
    bench.summarize("linear, batch_invariant, over the faster cuBLAS", invariant)


def run(bench):
    if bench.kind != "cuda":
        return
    layers = [layer for layer in LAYERS if bench.wants(layer.label)]
    rows = *dict.fromkeys(layer.plain for layer in layers), *layers
    bench.tune_all("matmul", [row.fields for row in rows])
    for layer in layers:
        bench.attempt_row(run_layer, layer.label, layer)
    untuned = bench.open(**UNTUNED)
    run_products(bench, OTHERS, untuned)
    if bench.options.shapes:
        bench.attempt(run_file, untuned)
    unseen = run_products(bench, UNSEEN, untuned).values()
    bench.summarize("unseen widths, untuned over tuned", speeds(unseen, "untuned", "gputune"))
    bench.summarize("unseen widths, over the faster cuBLAS", speeds(unseen, "gputune", *CUBLAS))
