"""Times the configurations in the benchmark's reports under two builds, in turns on one device.

Both get the same parameters and inputs, so a difference is the change's and not the search's.
"""

import argparse
import copy
import ctypes as c
import json
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from harness import Bench, Buffer, Runner

HERE = Path(__file__).parent
POOL_BYTES = 1 << 31


def recorded_rows(folder, backend):
    rows = {}
    for path in sorted(folder.glob(f"bench-*-{backend}.json")):
        for row in json.loads(path.read_text())["rows"]:
            if "params" in row:
                rows.setdefault((row["problem"], row["variant"], row["params"]), row)
    return list(rows.values())


def random_elements(dtype, count):
    generator = np.random.default_rng(0)
    if dtype == "i32":
        return generator.integers(-(2**31), 2**31, count, np.int32)
    values = generator.uniform(-1, 1, count)
    if dtype == "bf16":
        return (values.astype(np.float32).view(np.int32) >> 16).astype(np.int16)
    return values.astype({"f16": np.float16, "f64": float, "c128": float}.get(dtype, np.float32))


@cache
def input_pool(device, dtype):
    """Random elements, in which every input of this type lies somewhere."""
    block = random_elements(dtype, 1 << 22)
    return device.upload(np.tile(block, POOL_BYTES // block.nbytes))


def fields_of(row):
    op, *pairs = row["problem"].split()
    return op, dict(pair.split("=") for pair in pairs)


def make_plan(build, row):
    plan = c.c_void_p()
    options = f"variant={row['variant']}".encode(), f"params={row['params']}".encode(), None
    problem = build.problem(*fields_of(row))
    build.call("plan_create", c.byref(plan), build.context, problem, (c.c_char_p * 3)(*options))
    return plan


def operand_sizes(bench, row):
    """The bytes of each operand, and which is the output."""
    problem, count, value = bench.problem(*fields_of(row)), c.c_int(), c.c_int64()
    bench.call("problem_operand_count", problem, c.byref(count))
    sizes, written = [], []
    for i in range(count.value):
        bench.call("problem_operand_bytes", problem, i, c.byref(value))
        sizes.append(-(-value.value // 1024) * 1024)
        bench.call("operand_get", problem, i, b"written", c.byref(value))
        written.append(value.value)
    return sizes, written.index(1)


def runner(build, plan, sets, choice):
    size = c.c_int64()
    build.call("plan_workspace_bytes", plan, c.byref(size))
    memory = build.device.empty(size.value + 1)

    def run(i):
        stream, workspace = c.c_void_p(build.device.stream()), Buffer(build.device.handle(memory))
        arguments = sets[i], len(sets[i]), None, stream, c.byref(workspace), None
        build.call("plan_run_with", plan, *arguments)

    return Runner(run, choice=choice)


def compare_row(bench, label, row, builds):
    device = bench.device
    sizes, output = operand_sizes(bench, row)
    pool = device.handle(input_pool(device, fields_of(row)[1].get("dtype", "f32")))
    count = bench.set_count(sum(sizes))
    outputs = device.empty(count * sizes[output])
    sets, offset = [], 0
    for i in range(count):
        buffers = []
        for operand, size in enumerate(sizes):
            if operand == output:
                buffers.append(Buffer(device.handle(outputs), i * size))
            else:
                buffers.append(Buffer(pool, offset))
                offset += size
        sets.append((Buffer * len(buffers))(*buffers))
    assert offset <= POOL_BYTES, "the inputs do not fit in the pool"

    choice = {name: row[name] for name in ("problem", "variant", "params")}
    plans = [make_plan(build, row) for build in builds]
    after, before = (runner(*pair, sets, choice) for pair in zip(builds, plans, strict=True))
    results = []
    for side in after, before:
        side.run(0)
        results.append(device.download(outputs)[: sizes[output]])
    same_bits = bool(np.array_equal(*results))
    times = bench.compare(label, after, {"before": before}, count, same_bits=same_bits)
    for build, plan in zip(builds, plans, strict=True):
        build.lib.gputune_plan_destroy(plan)
    return times["before"] / times["gputune"]


def earlier_build(bench, folder):
    """A view of the bench through another build's library, on the same queue or context."""
    before = copy.copy(bench)
    before.build = Path(folder)
    before.lib = c.CDLL(str(before.find("libgputune.so")))
    before.lib.gputune_last_error.restype = c.c_char_p
    if bench.kind == "cuda":
        before.context = before.open()
    else:
        before.context = c.c_void_p()
        before.call("open_opencl", c.byref(before.context), bench.device.queue, None)
    return before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", help="the earlier build's folder")
    parser.add_argument("reports", type=Path, help="a folder of results/")
    parser.add_argument("--device", default="0")
    parser.add_argument("--build", default=HERE.parents[1] / "build", help="the later build")
    parser.add_argument("--rounds", type=int, default=9, help="turns that each side gets")
    parser.add_argument("--only", action="append", help="only rows whose label has this in it")
    parser.add_argument("--out", type=Path, help="a folder for bench-before-after-BACKEND.json")
    parser.set_defaults(budget=0)
    options = parser.parse_args()

    bench = Bench(options)
    bench.begin("before-after")
    builds = bench, earlier_build(bench, options.before)
    rows = recorded_rows(options.reports, bench.about["backend"])
    rows = [row for row in rows if bench.wants(row["row"])]

    def compile_kernels(build, row):
        build.lib.gputune_plan_destroy(make_plan(build, row))

    with ThreadPoolExecutor() as threads:
        for row in rows:
            for build in builds:
                threads.submit(compile_kernels, build, row)
    ratios = [bench.attempt(compare_row, row["row"], row, builds) for row in rows]
    bench.summarize("speed over the earlier build", ratios)
    return bench.failures > 0


if __name__ == "__main__":
    raise SystemExit(main())
