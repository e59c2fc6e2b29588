"""What a short search finds beside a long one, each from an empty database and empty caches."""

import time

from harness import as_flags
from products import Operands, Product

ROWS = [Product(kind, (1536, 2560, 2048)) for kind in ("f32", "f16")]


def search(bench, label, product, seconds):
    """Returns a context that has the winner, and what the search took."""
    folder = bench.folder / f"{product.kind}-{seconds}"
    db, cache = folder / "tuned.db", folder / "cache"
    flags = "--op=matmul", *as_flags(product.fields), f"--budget={seconds}", f"--db={db}"
    bare = {"GPUTUNE_CACHE": cache, "GPUTUNE_SITE_DB": "", "CUDA_CACHE_DISABLE": 1}
    start = time.perf_counter()
    (result,) = bench.program("tune", *flags, "--no-shipped", **bare)["results"]
    took = {"wall_s": round(time.perf_counter() - start, 1), "trials": result["trials"]["ok"]}
    bench.tunings.append(result)
    bench.save()
    return bench.open(db=db, cache=cache, site_db="", shipped="no"), took


def run_row(bench, label, product):
    """Each short search has a row, in which its peer is the longest."""
    budgets = sorted(bench.options.searches)
    found = {seconds: bench.attempt(search, label, product, seconds) for seconds in budgets}
    operands = Operands(bench, product)
    context, long_took = found.pop(budgets[-1])
    peers = {f"{budgets[-1]:g} s": operands.ours(context)}
    for seconds, (context, took) in ((s, f) for s, f in found.items() if f):
        extra = {"search": took, "long_search": long_took}
        ours = operands.ours(context)
        bench.compare(f"{label} in {seconds:g} s", ours, peers, len(operands.sets), **extra)


def run(bench):
    for product in ROWS if bench.kind == "cuda" else ():
        if bench.wants(label := f"search {product.label}"):
            bench.attempt_row(run_row, label, product)
