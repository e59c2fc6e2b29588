"""Tunes gputune and times it beside its peers, in one run. docs/performance.md has the method."""

import argparse
import importlib
from pathlib import Path

from harness import Bench

HERE = Path(__file__).parent
SUITES = sorted(path.stem.removeprefix("suite_") for path in HERE.glob("suite_*.py"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(SUITES)}; all by default")
    parser.add_argument("--device", default="0")
    parser.add_argument("--build", default=HERE.parents[1] / "build", help="the build folder")
    parser.add_argument("--before", help="an earlier build's folder, as a peer for `stalls`")
    parser.add_argument("--budget", type=float, default=60, help="seconds to tune a row; 0: none")
    parser.add_argument("--limit", type=float, default=600, help="seconds to tune a whole file")
    parser.add_argument(
        "--shapes", type=Path, help="a workload of products, for `shapes`, `linear`, `quantized`"
    )
    parser.add_argument("--layers", type=Path, help="a workload of convolutions, for `layers`")
    parser.add_argument(
        "--searches", type=float, nargs="+", default=[3, 10, 120], help="budgets, for `search`"
    )
    parser.add_argument(
        "--kernels", type=Path, nargs="+", default=[], help="T1 files, for `kernels`"
    )
    parser.add_argument(
        "--strategies",
        nargs="+",
        default=["bayes_opt", "dual_annealing", "genetic_algorithm", "hybrid_vndx"],
        help="Kernel Tuner's, for `kernels`",
    )
    parser.add_argument("--text", type=Path, help="English prose, for `perplexity`")
    parser.add_argument("--rounds", type=int, default=9, help="turns that each side gets")
    parser.add_argument("--only", action="append", help="only rows whose label has this in it")
    parser.add_argument("--out", type=Path, help="a folder for bench-SUITE-BACKEND.json")
    options = parser.parse_args()

    bench = Bench(options)
    for suite in options.suites or SUITES:
        bench.begin(suite)
        bench.attempt(importlib.import_module("suite_" + suite).run)
    return bench.failures > 0


if __name__ == "__main__":
    raise SystemExit(main())
