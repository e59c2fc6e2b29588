"""How long untuned calls wait for the compiler from an empty cache, and how fast they then run."""

import ctypes as c
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from before_after import earlier_build
from harness import Buffer

WIDTH, MOST_ROWS = 4096, 8192
SWEEP = [1, 3, 12, 24, 48, 80, 150, 200, 300, 450, 600, 700, 1000, 1100, 1400, 1900, 2300, 2900]
SWEEP += [3700, 4500, 6000, 7700]
UNTUNED = {"db": "", "site_db": ""}


def linear(m):
    return {"size": f"{m}x{WIDTH}x{WIDTH}", "trans_b": 1, "dtype": "bf16"}


def resnet_50(batch):
    """Its different layers."""
    layers, channels, side = [(3, 224, 64, 7, 2)], 64, 56
    for width, stride in (64, 1), (128, 2), (256, 2), (512, 2):
        layers += [(channels, side, width, 1, 1), (width, side, width, 3, stride)]
        layers += [(channels, side, 4 * width, 1, stride)]
        channels, side = 4 * width, side // stride
        layers += [(width, side, channels, 1, 1), (channels, side, width, 1, 1)]
        layers += [(width, side, width, 3, 1)]
    names = "in_channels", "size", "out_channels", "filter", "stride"
    common = {"batch": batch, "layout": "nhwc", "dtype": "f16", "bias": 1, "activation": "relu"}
    return [
        dict(zip(names, layer, strict=True), pad=layer[3] // 2, **common)
        for layer in dict.fromkeys(layers)
    ]


def cold_context(bench):
    return bench.open(cache=tempfile.mkdtemp(dir=bench.folder), **UNTUNED)


def many_sizes(bench, label, shuffled):
    """The host's time for 80 different m, and then for each of 200 others."""
    device, generator, sizes = bench.device, random.Random(0), set()
    while len(sizes) < 80:
        sizes.add(round(MOST_ROWS ** generator.random()))
    first = generator.sample(sorted(sizes), 80) if shuffled else sorted(sizes)
    later = generator.sample(sorted(set(range(1, MOST_ROWS + 1)) - sizes), 200)
    memory = [device.empty(2 * MOST_ROWS * WIDTH) for _ in range(4)]
    buffers = [Buffer(device.handle(buffer), 0, 2 * MOST_ROWS * WIDTH) for buffer in memory]
    arguments = (Buffer * 3)(*buffers[:3]), 3, None, c.c_void_p(device.stream())
    context = cold_context(bench)

    def wait_for(m):
        problem = bench.problem("matmul", linear(m))
        start = time.perf_counter()
        bench.call("compute_with", context, problem, *arguments, c.byref(buffers[3]))
        seconds = time.perf_counter() - start
        device.finish()
        bench.lib.gputune_problem_destroy(problem)
        return seconds

    waits = [wait_for(m) for m in first]
    new = [wait_for(m) for m in later]
    bench.lib.gputune_close(context)
    bench.add_row(
        label,
        total_s=round(sum(waits), 3),
        calls_over_10_ms=sum(wait > 0.01 for wait in waits),
        new_m_median_ms=round(1e3 * statistics.median(new), 3),
        new_m_most_ms=round(1e3 * max(new), 3),
    )


def whole_model(bench, label):
    context = cold_context(bench)
    problems = [bench.problem("conv2d", fields) for fields in resnet_50(64)]

    def prepare(problem):
        bench.call("compute_workspace_bytes", context, problem, c.byref(c.c_int64()))

    start = time.perf_counter()
    with ThreadPoolExecutor(len(problems)) as threads:
        list(threads.map(prepare, problems))
    bench.add_row(label, total_s=round(time.perf_counter() - start, 3), layers=len(problems))
    bench.lib.gputune_close(context)


def sweep_row(bench, label, m, builds):
    """Returns the speed over each peer."""
    from products import Operands, Product, cublas

    operands = Operands(bench, Product("bf16", (m, WIDTH, WIDTH), "NT"))
    runners = {
        name: operands.check(name, build.planned("matmul", linear(m), operands.sets, context))
        for name, (build, context) in builds.items()
    }
    ours = runners.pop("gputune")
    runners["cuBLAS"] = cublas(bench, label, operands)
    times = bench.compare(label, ours, runners, len(operands.sets), effort=0.25)
    return {name: times[name] / times["gputune"] for name in runners}


def sweep(bench, label):
    builds = {"gputune": bench}
    if bench.options.before:
        builds["before"] = earlier_build(bench, bench.options.before)
        builds["before"].plans = []
    builds = {name: (build, build.open(**UNTUNED)) for name, build in builds.items()}
    with ThreadPoolExecutor() as threads:
        for build, context in builds.values():
            for m in SWEEP:
                problem, size = build.problem("matmul", linear(m)), c.byref(c.c_int64())
                threads.submit(build.call, "compute_workspace_bytes", context, problem, size)
    rows = [bench.attempt_row(sweep_row, f"{label}, m={m}", m, builds) or {} for m in SWEEP]
    for peer in "cuBLAS", "before":
        bench.summarize(f"{label}, over {peer}", [row.get(peer) for row in rows])


def run(bench):
    rows = [
        ("cold: 80 rising m on one weight", many_sizes, False),
        ("cold: 80 shuffled m on one weight", many_sizes, True),
        ("cold: ResNet-50's layers from a thread pool", whole_model),
        ("untuned sweep", sweep),
    ]
    for label, function, *arguments in rows if bench.kind == "cuda" else ():
        if bench.wants(label):
            bench.attempt(function, label, *arguments)
