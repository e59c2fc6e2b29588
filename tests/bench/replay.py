"""The share of the optimum that the search reaches on each recorded space in a folder."""

import argparse
import json
import statistics
import subprocess
from pathlib import Path


def share(options, space, evals, seed):
    flags = f"--evals={evals}", f"--seed={seed}", f"--strategy={options.strategy}", "--json"
    done = subprocess.run([options.build / "gputune", "replay", space, *flags], capture_output=True)
    if not done.stdout:
        raise SystemExit(done.stderr.decode().strip())
    told = json.loads(done.stdout)
    return told["optimum_ms"] / told["best_ms"] if told["best_ms"] else 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of KERNEL_DEVICE.csv files")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--evals", type=int, nargs="+", default=[50, 100])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--strategy", default="model")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)

    def print_row(label, cells):
        print(f"{label:28}" + "".join(f"{cell:>8}" for cell in cells), flush=True)

    print_row("evaluations", options.evals)
    kernels = {}
    for space in sorted(options.folder.glob("*.csv")):
        row = [statistics.mean(share(options, space, n, s) for s in seeds) for n in options.evals]
        kernels.setdefault(space.stem.split("_")[0], []).append(row)
        print_row(space.stem, (f"{mean:.3f}" for mean in row))
    for kernel, rows in kernels.items():
        print_row(f"{kernel}, mean", (f"{statistics.mean(c):.3f}" for c in zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
