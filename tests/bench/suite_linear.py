"""The linear layers of language and vision models, in bf16 with the weight stored n x k.

The products of --shapes run beside the faster of cuBLAS and cuBLASLt, plain and batch_invariant.
Each fused layer runs beside gputune's own plain product of the whole weight, and beside the peer's
way to the same result."""

import math
from collections import defaultdict
from dataclasses import dataclass

import cublaslt
from harness import Runner
from products import PEER_SLACK, TYPES, Operands, Product, make_peers
from suite_shapes import read_products

CUBLAS = "cuBLAS", "cuBLASLt"
KIND = "bf16"
SMALL_M = 64
OTHERS = Product(KIND, (1, 4096, 128), "NT", batch=256), Product("tf32", (4096,) * 3)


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


def invariant_fields(product):
    return product.fields | {"batch_invariant": 1}


def run_product(bench, label, product, with_invariant):
    """Returns the speed over the faster cuBLAS, plain and batch_invariant."""
    operands = Operands(bench, product)
    peers, extra = make_peers(bench, label, operands), {}
    if with_invariant:
        runner = bench.planned("matmul", invariant_fields(product), operands.sets)
        peers["invariant"], extra["invariant"] = operands.check("invariant", runner), runner.choice
    sets = len(operands.sets)
    times = bench.compare(label, operands.ours(), peers, sets, flops=product.flops, **extra)
    rival = min(times[name] for name in CUBLAS if name in times)
    return rival / times["gputune"], with_invariant and rival / times["invariant"]


def run_file(bench):
    products = [row for row in read_products(bench, KIND).values() if bench.wants(row.label)]
    products.sort(key=lambda product: product.flops)
    forms = [form for row in products for form in (row.fields, invariant_fields(row))]
    bench.tune_all("matmul", forms)
    by_m, invariant = defaultdict(list), []
    for product in products:
        ratios = bench.attempt_row(run_product, product.label, product, True) or (None, None)
        by_m[max(product.size[0], SMALL_M)].append(ratios[0])
        invariant.append(ratios[1])
    for m, ratios in sorted(by_m.items()):
        rows = f"m up to {m}" if m == SMALL_M else f"m of {m}"
        bench.summarize(f"linear, {rows}, over the faster cuBLAS", ratios)
    bench.summarize("linear, batch_invariant, over the faster cuBLAS", invariant)


def run(bench):
    if bench.kind != "cuda":
        return
    layers = [layer for layer in LAYERS if bench.wants(layer.label)]
    others = [product for product in OTHERS if bench.wants(product.label)]
    rows = *dict.fromkeys(layer.plain for layer in layers), *layers, *others
    bench.tune_all("matmul", [row.fields for row in rows])
    for layer in layers:
        bench.attempt_row(run_layer, layer.label, layer)
    for product in others:
        bench.attempt_row(run_product, product.label, product, False)
    if bench.options.shapes:
        bench.attempt(run_file)
