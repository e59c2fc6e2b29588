"""A job for the BLAS drop-in, which knows nothing of gputune: a linear fit of SIDE outputs to SIDE
features, by the normal equations. It prints the time and the residual of its last run."""

import json
import sys
import time

import numpy as np

# The drop-in measures both routes on its first calls.
RUNS = 4

side = int(sys.argv[1])
x, y = np.random.default_rng(0).standard_normal((2, 3 * side, side))
for _ in range(RUNS):
    start = time.perf_counter()
    weights = np.linalg.solve(x.T @ x, x.T @ y)
    seconds = time.perf_counter() - start

# The errors of a best fit are orthogonal to every feature. A vector keeps this check on the CPU.
mix = np.ones(side)
residual = np.linalg.norm(x.T @ (y @ mix - x @ (weights @ mix))) / np.linalg.norm(x.T @ (y @ mix))
print(json.dumps({"seconds": seconds, "residual": residual}))
