"""Users' kernels, tuned by gputune and by Kernel Tuner for the same wall time from empty caches.

Kernel Tuner gets that time once for each of `--strategies`, and its best for a kernel counts.
All configurations are then timed here, by one method. `--kernels` adds T1 files to our own two.
"""

import ctypes as c
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import Buffer, Runner, check_close
from t1_peer import T1, read_trials

HERE = Path(__file__).parent
NEAR_BEST = 1.05
MOST_STEPS = 8  # of a search's improvements, the last so many are timed again


def array(name, size, access="ReadOnly"):
    fill = {"FillType": "Random" if access == "ReadOnly" else "Constant"}
    fill["FillValue"] = int(access == "ReadOnly")
    kind = {"MemoryType": "Vector", "Type": "float", "AccessType": access}
    return {"Name": name, "Size": size, **kind, **fill}


def own_kernel(bench, name, n, params, conditions, arrays):
    """Writes the T1 file. Both kernels cover n x n with groups of ITEMS, each ROWS x COLUMNS."""
    source = "".join((HERE / f"kernels/{part}.cl").read_text() for part in ("portable", name))
    (bench.folder / f"{name}.cl").write_text(source)
    space = {
        "TuningParameters": [{"Name": key, "Values": str(each)} for key, each in params.items()],
        "Conditions": [{"Expression": each} for each in conditions],
    }
    side = {"Name": "n", "MemoryType": "Scalar", "Type": "int32", "FillValue": n}
    specification = {
        "Language": "CUDA" if bench.kind == "cuda" else "OpenCL",
        "KernelName": name,
        "KernelFile": f"{name}.cl",
        "ProblemSize": [n, n],
        "LocalSize": {"X": "ITEMS_X", "Y": "ITEMS_Y"},
        "GridDivX": ["ITEMS_X", "COLUMNS"],
        "GridDivY": ["ITEMS_Y", "ROWS"],
        "Arguments": [*arrays, side],
    }
    path = bench.folder / f"{name}.json"
    path.write_text(json.dumps({"ConfigurationSpace": space, "KernelSpecification": specification}))
    return path


def product(bench):
    n = 512 if bench.kind == "cpu" else 2048
    params = {"ITEMS_X": [16, 4, 8, 32, 64], "ITEMS_Y": [16, 2, 4, 8, 32]}
    params |= {"ROWS": [1, 2, 4, 8, 16], "COLUMNS": [1, 2, 4, 8, 16], "DEPTH": [16, 4, 8, 32, 64]}
    params |= {"STRIDED": [0, 1], "PAD": [0, 1, 4]}
    conditions = [
        "32 <= ITEMS_X * ITEMS_Y <= 1024",
        "ROWS * COLUMNS <= 128",
        "ITEMS_X * COLUMNS <= 256 and ITEMS_Y * ROWS <= 256",
        "DEPTH * (ITEMS_X * COLUMNS + ITEMS_Y * ROWS + PAD) * 4 <= 49152",
    ]
    arrays = array("c", n * n, "WriteOnly"), array("a", n * n), array("b", n * n)
    return own_kernel(bench, "product", n, params, conditions, arrays)


def blur(bench):
    n = 500 if bench.kind == "cpu" else 4000
    params = {"ITEMS_X": [*range(16, 257, 16)], "ITEMS_Y": [1, 2, 4, 8, 16]}
    params |= {"ROWS": [*range(1, 9)], "COLUMNS": [1, 2, 3, 4], "STAGED": [0, 1], "PAD": [0, 1]}
    conditions = [
        "ITEMS_X * ITEMS_Y <= 1024",
        "STAGED == 1 or PAD == 0",
        "STAGED * (ITEMS_Y * ROWS + 8) * (ITEMS_X * COLUMNS + 8 + PAD) * 4 <= 49152",
    ]
    arrays = array("y", n * n, "WriteOnly"), array("x", (n + 8) ** 2), array("filter", 81)
    return own_kernel(bench, "blur", n, params, conditions, arrays)


@dataclass
class Search:
    trials: list  # (seconds since its start, its own figure for the time, parameters as text)
    winner: str
    wall_s: float
    status: int = 0

    def steps(self):
        """When each best so far was found, and the winner at the end."""
        best, steps = np.inf, []
        for seconds, figure, params in self.trials:
            if figure < best:
                best = figure
                steps.append((seconds, params))
        return [*steps[-MOST_STEPS:], (self.wall_s, self.winner)]


def spell(params):
    return " ".join(f"{name}={value}" for name, value in params.items())


def empty_caches(bench):
    folder = tempfile.mkdtemp(dir=bench.folder)
    caches = {f"{name}_CACHE_DIR": f"{folder}/{name}" for name in ("POCL", "CUPY")}
    caches |= {"GPUTUNE_CACHE": f"{folder}/cache", "GPUTUNE_DB": f"{folder}/tuned.db"}
    others = {"CUDA_CACHE_DISABLE": "1", "PYOPENCL_NO_CACHE": "1", "GPUTUNE_SITE_DB": ""}
    return {"env": os.environ | caches | others, "cwd": folder, "text": True}


def search_with_gputune(bench, path):
    options, trials, place = bench.options, [], empty_caches(bench)
    place["env"]["GPUTUNE_LOG"] = "1"
    report = Path(place["cwd"], "report.json")
    words = f"--kernel={path}", f"--budget={options.budget}", f"--device={options.device}"
    command = bench.find("gputune").resolve(), *words, f"--report={report}", "--quiet"
    start, line = time.perf_counter(), ""
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **place
    ) as run:
        for line in run.stderr:
            if found := re.match(r"gputune: kernel (.*): ok ([\d.]+) us", line):
                trials.append((time.perf_counter() - start, float(found[2]), found[1]))
    assert run.returncode == 0, line
    (result,) = json.loads(report.read_text())["results"]
    bench.tunings.append(result)
    return Search(trials, spell(result["best"]["params"]), time.perf_counter() - start)


def search_with_peer(bench, path, strategy):
    """Its time starts once Python has imported it. If it dies or hangs, its trials so far count."""
    budget = bench.options.budget
    device = bench.text("context_text", bench.context, "id" if bench.kind == "cuda" else "name")
    command = sys.executable, HERE / "t1_peer.py", path, device, strategy, str(budget)
    place = empty_caches(bench)
    with subprocess.Popen(command, stdout=subprocess.PIPE, **place) as run:
        try:
            start = float(run.stdout.readline())
            with suppress(subprocess.TimeoutExpired):
                run.communicate(timeout=2 * budget + 30)
        finally:
            run.kill()
    found = read_trials(path, place["cwd"], start)
    trials = [(seconds, figure, spell(params)) for seconds, figure, params in found]
    winner = min(trials, key=lambda trial: trial[1])[2]
    return Search(trials, winner, time.time() - start, run.returncode)


class Judge:
    """Runs any configuration of a kernel, as a plan on rotating buffers."""

    def __init__(self, bench, path):
        self.bench, self.problem, self.times = bench, c.c_void_p(), {}
        bench.call("problem_from_t1_file", c.byref(self.problem), os.fsencode(path))
        self.arrays = [each for each in T1(path).arguments() if isinstance(each, np.ndarray)]
        count = bench.set_count(sum(each.nbytes for each in self.arrays))
        self.sets = [self.upload() for _ in range(count)]

    def upload(self):
        return [self.bench.device.upload(each) for each in self.arrays]

    def runner(self, params, sets=None):
        bench, plan = self.bench, c.c_void_p()
        options = (c.c_char_p * 3)(b"variant=kernel", f"params={params}".encode())
        bench.call("plan_create", c.byref(plan), bench.context, self.problem, options)
        bench.plans.append(plan)
        handle, count = bench.device.handle, len(self.arrays)
        bound = [(Buffer * count)(*(Buffer(handle(b)) for b in s)) for s in sets or self.sets]

        def run(i):
            bench.call("plan_run", plan, bound[i], count, None, c.c_void_p(bench.device.stream()))

        return Runner(run, choice={"params": params})

    def time(self, params):
        if params not in self.times:
            watch = self.bench.stopwatch(self.runner(params), len(self.sets))
            self.times[params] = statistics.median(watch() for _ in range(3))
        return self.times[params]

    def results(self, params):
        buffers = self.upload()
        self.runner(params, [buffers]).run(0)
        return [self.bench.device.download(each) for each in buffers]

    def agree(self, ours, theirs):
        """Ours has passed the tuner's checks. Kernel Tuner was given no reference."""
        try:
            for got, expected in zip(self.results(theirs), self.results(ours), strict=True):
                if not np.array_equal(got, expected):
                    check_close("its winner", got, expected, 1e-3)
        except AssertionError:
            return False
        return True

    def seconds_to_reach(self, search, best):
        near = (at for at, params in search.steps() if self.time(params) <= NEAR_BEST * best)
        return next((round(at, 1) for at in near), None)


def run_row(bench, label, path):
    ours = search_with_gputune(bench, path)
    peers = {each: bench.attempt(search_with_peer, path, each) for each in bench.options.strategies}
    peers = {name: search for name, search in peers.items() if search}
    assert peers, "Kernel Tuner failed with every strategy"
    judge, searches = Judge(bench, path), {"gputune": ours, **peers}
    best = min(judge.time(params) for each in searches.values() for _, params in each.steps())
    about = {
        name: {
            "wall_s": round(search.wall_s, 1),
            "configurations": len({params for _, _, params in search.trials}),
            "seconds_to_5_percent": judge.seconds_to_reach(search, best),
            "exit_status": search.status,
            "winner": search.winner,
            "agrees": judge.agree(ours.winner, search.winner),
        }
        for name, search in searches.items()
    }
    rivals = {name: judge.runner(search.winner) for name, search in peers.items()}
    times = bench.compare(label, judge.runner(ours.winner), rivals, len(judge.sets), searches=about)
    # A search that never came near is charged only the budget, and ours then counts as missing.
    own, *others = (each["seconds_to_5_percent"] for each in about.values())
    quickest = min(bench.options.budget if each is None else each for each in others)
    return min(times[name] for name in peers) / times["gputune"], own and quickest / own


def run(bench):
    if bench.options.budget <= 0:
        return
    paths = [product(bench), blur(bench), *(path.resolve() for path in bench.options.kernels)]
    rows = [
        bench.attempt_row(run_row, label, path) or (None, None)
        for path in paths
        if bench.wants(label := f"kernel {path.stem}")
    ]
    bench.summarize("kernels: our winner's speed over its best", [row[0] for row in rows])
    bench.summarize("kernels: its least time to within 5% over ours", [row[1] for row in rows])
