"""Whole models through the backend, beside plain torch.compile. It needs the Python package."""

import copy
import os
import time
from collections import Counter
from unittest import mock

from harness import Runner, check_close


def first_run(compiled, x):
    """The output, and the seconds that went on our kernels and on racing them."""
    import gputune.torch

    choose_routes, seconds = gputune.torch.choose_routes, []

    def timed(*arguments):
        start = time.perf_counter()
        routes = choose_routes(*arguments)
        seconds.append(time.perf_counter() - start)
        return routes

    with mock.patch.object(gputune.torch, "choose_routes", timed):
        return compiled(x), round(sum(seconds), 2)


def round_weights(model, kind):
    """A copy with the values that the quantized model stands for."""
    import gputune
    import torch

    model = copy.deepcopy(model)
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.weight.copy_(gputune.quantize(layer.weight, kind).dequantize())
    return model


def compare_model(bench, label, make, kind=None):
    import gputune.torch
    import torch

    torch.compiler.reset()
    torch.manual_seed(0)
    model, x = make()
    plain = torch.compile(model, fullgraph=True)
    options = {"budget": bench.options.budget, "quantize": kind}
    ours = torch.compile(model, fullgraph=True, backend=gputune.torch.backend, options=options)
    reference = round_weights(model, kind) if kind else plain
    expected = reference(x).float().cpu()
    output, seconds = first_run(ours, x)
    check_close(label, output.float().cpu(), expected, 4 * torch.finfo(x.dtype).eps)
    layers = Counter(
        "; ".join([entry["runs_on"], entry["problem"], entry["why"]])
        for entry in gputune.torch.explain()
    )
    for suffix, captured in ("", True), (", with no CUDA graph", False):
        first, second = (
            Runner(lambda i, side=side: side(x), capturable=captured) for side in (ours, plain)
        )
        extra = {"our_first_run_s": seconds, "layers": layers} if captured else {}
        bench.compare(label + suffix, first, {"torch.compile": second}, 1, effort=3, **extra)


def run(bench):
    if bench.kind != "cuda":
        return
    import torch
    from models import MODELS

    os.environ["GPUTUNE_CACHE"] = str(bench.folder / "empty-cache")
    rows = [(label, make, None) for label, make in MODELS.items()]
    rows.append(("Decoder, 16 tokens, int4", MODELS["Decoder, 16 tokens"], "int4"))
    for label, make, kind in rows:
        if bench.wants(label):
            with torch.no_grad():
                bench.attempt(compare_model, label, make, kind)
