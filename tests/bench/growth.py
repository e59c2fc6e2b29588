"""Processor time and peak memory of each reader, at a usual size and at ten times it."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

DEVICE = {"name": "Model 1", "backend": "cuda", "driver": "1.0", "compiler": "2.0"}


def write_npy(count):
    with open("input", "wb") as file:
        np.save(file, np.zeros((1000, count // 1000), ">f4", order="F"))


def write_pgm(count):
    Path("input").write_bytes(b"P5 1000 %d 255\n" % (count // 1000) + bytes(count))


def write_table(count):
    Path("input").write_text(("0.125, " * 99 + "-1\n") * (count // 100))


def write_workload(count):
    rows = (f"{8 + i % 1000},{8 + i // 1000},64\n" for i in range(count))
    Path("input").write_text("m,n,k\n" + "".join(rows))


def write_space(count):
    rows = (f"{','.join(f'{i:06}')},ok,{1 + i * 7919 % 1000}\n" for i in range(count))
    Path("input").write_text("a,b,c,d,e,f,status,time_ms\n" + "".join(rows))


def write_report(results=(), break_evens=()):
    report = {"format": "gputune-report", "version": 1}
    Path("input").write_text(json.dumps(report | {"results": results, "break_evens": break_evens}))


def result(number, trials):
    log = [{"variant": "tiled", "params": {"block_m": i}, "time_us": 1 + i} for i in range(trials)]
    for trial in log[1::10]:
        trial |= {"outcome": "wrong", "time_us": 0, "note": f"element {trial['time_us']} of C"}
    subject = {"device": DEVICE, "op": "matmul", "problem": f"matmul m={8 + number} n=64 k=64"}
    return subject | {"source": "tuned", "best": log[0], "trials": {}, "log": log}


def write_problems(count):
    write_report([result(i, 10) for i in range(count)])


def write_trials(count):
    write_report([result(0, count)])


def write_break_evens(count):
    row = {"device": DEVICE, "op": "matmul", "problem": "matmul m=8 n=8 k=8", "reached": True}
    write_report(break_evens=[row | {"family": f"matmul x={i}"} for i in range(count)])


READ = {"read": "formats_driver input output.npy"}
STORE = {
    "import report": "gputune import input --db=a.db",
    "import database": "gputune import a.db --db=b.db",
    "export JSON": "gputune export --db=a.db -o output.json",
    "export HTML": "gputune export --db=a.db -o output.html",
}
CASES = [
    ("elements of .npy", 4_000_000, write_npy, READ),
    ("pixels of PGM", 4_000_000, write_pgm, READ),
    ("numbers in a table", 500_000, write_table, READ),
    ("workload rows", 2_000, write_workload, {"show": "gputune show --workload=input --db=a.db"}),
    ("rows of a space", 10_000, write_space, {"replay": "gputune replay input"}),
    ("problems of 10 trials", 500, write_problems, STORE),
    ("trials of one problem", 5_000, write_trials, STORE),
    ("break-even sizes", 1_000, write_break_evens, dict(list(STORE.items())[:1])),
]


def measure(build, command):
    """GNU time starts the program, which as a child of Python would inherit its peak."""
    program, *words = command.split()
    timer = "/usr/bin/time", "--format=%U %S %M", "--output=usage"
    quiet = ["--quiet"] * (program == "gputune")
    subprocess.run([*timer, build / program, *words, *quiet], stdout=subprocess.DEVNULL, check=True)
    user, system, kib = map(float, Path("usage").read_text().split())
    return f"{user + system:.2f} s, {kib / 1024:.0f} MiB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    build = parser.parse_args().build.resolve()
    print("| Input | Step | At that size | At ten times it |\n|---|---|---|---|")
    for name, usual, write, steps in CASES:
        figures = {step: [] for step in steps}
        for count in usual, 10 * usual:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                write(count)
                for step, command in steps.items():
                    figures[step].append(measure(build, command))
        for step, pair in figures.items():
            print(f"| {usual:,} {name} | {step} | {' | '.join(pair)} |", flush=True)


if __name__ == "__main__":
    main()
