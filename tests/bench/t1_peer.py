"""Kernel Tuner on a T1 file of either dialect, in its own process, which a candidate may kill.

Its own T1 reader takes neither OpenCL devices nor KTT's files, so this passes their content to its
`tune_kernel`. Like that reader, it evaluates the file's expressions as Python: give it only files
that you trust. It prints when it starts, and keeps its trials in TRIALS.
"""

import json
import math
import sys
import time
from datetime import datetime
from pathlib import Path

import numpy as np

TYPES = {"float": "float32", "double": "float64", "half": "float16", "int": "int32"}
TRIALS = "trials.json"


class T1:
    def __init__(self, path):
        document = json.loads(Path(path).read_text())
        self.folder = Path(path).parent
        self.spec, space = document["KernelSpecification"], document["ConfigurationSpace"]
        self.params = {p["Name"]: [*self.value(p["Values"])] for p in space["TuningParameters"]}
        self.conditions = [each["Expression"] for each in space.get("Conditions", [])]

    def value(self, formula, **names):
        return eval(str(formula), {"ProblemSize": self.spec.get("ProblemSize"), **names})

    def groups(self, config):
        sizes = [*np.atleast_1d(self.spec.get("ProblemSize", [])), 1, 1, 1]
        counts = []
        for axis, size in zip("XYZ", sizes, strict=False):
            group = self.value(self.spec["LocalSize"].get(axis, 1), **config)
            divisors = self.spec.get(f"GridDiv{axis}") or [group]
            if "ProblemSize" not in self.spec:
                size = self.value(self.spec["GlobalSize"].get(axis, 1), **config)
                in_items = self.spec.get("GlobalSizeType", self.spec["Language"]) == "OpenCL"
                divisors = [group if in_items else 1]
            counts.append(math.ceil(size / math.prod(self.value(d, **config) for d in divisors)))
        return tuple(counts)

    def argument(self, about, random):
        dtype = np.dtype(TYPES.get(about["Type"], about["Type"]))
        if about["MemoryType"] == "Scalar":
            return dtype.type(self.value(about["FillValue"]))
        size, fill = int(self.value(about["Size"], **self.params)), about.get("FillType")
        if fill == "BinaryRaw":
            return np.fromfile(self.folder / about["DataSource"], dtype)
        if fill == "Generator":
            return np.array([self.value(about["DataSource"], i=i) for i in range(size)], dtype)
        if fill == "Random":
            return (random.random(size) * (about.get("FillValue") or 1)).astype(dtype)
        return np.full(size, about.get("FillValue", 0), dtype)

    def arguments(self):
        random = np.random.default_rng(0)
        return [self.argument(about, random) for about in self.spec["Arguments"]]


def find_opencl_device(name):
    import pyopencl

    return next(
        {"platform": p, "device": d}
        for p, platform in enumerate(pyopencl.get_platforms())
        for d, device in enumerate(platform.get_devices())
        if device.name.strip() == name
    )


def tune(path, device, strategy, seconds):
    import kernel_tuner

    t1 = T1(path)
    spec, params, arguments = t1.spec, dict(t1.params), t1.arguments()
    sides = [str(spec["LocalSize"].get(axis, 1)) for axis in "XYZ"]
    for axis, side in enumerate(sides):
        if side not in params:  # its groups are parameters, so a constant one must become one
            sides[axis] = f"constant_group_{axis}"
            params[sides[axis]] = [int(side)]

    # Its solver takes an equation with a rounded quotient for a plain product, and fails.
    def meets_conditions(config):
        return all(t1.value(each, **config) for each in t1.conditions)

    has_quotient = any("//" in each for each in t1.conditions)
    is_cuda = spec["Language"] == "CUDA"
    backend = {"device": int(device[5:])} if is_cuda else find_opencl_device(device)
    options = [option for option in spec.get("CompilerOptions", []) if option]
    symbols = {
        about["Name"]: array
        for about, array in zip(spec["Arguments"], arguments, strict=True)
        if is_cuda and about.get("MemType") == "Constant"
    }
    # The default of bayes_opt is to stop after 100 evaluations.
    limits = {"time_limit": float(seconds)} | (
        {"max_fevals": 10**6} if strategy == "bayes_opt" else {}
    )
    kernel_tuner.interface.strategy_map[strategy].tune  # noqa: B018 (imports it before the clock starts)
    print(time.time(), flush=True)
    kernel_tuner.tune_kernel(
        spec["KernelName"],
        (t1.folder / spec["KernelFile"]).read_text(),
        t1.groups,
        arguments,
        params,
        grid_div_x=["1"],
        grid_div_y=["1"],
        grid_div_z=["1"],
        block_size_names=sides,
        restrictions=meets_conditions if has_quotient else t1.conditions or None,
        cmem_args=symbols or None,
        compiler_options=[*options, f"-I{t1.folder}"],
        lang="cupy" if is_cuda else "OpenCL",
        strategy=strategy,
        strategy_options=limits,
        seed=0,
        cache=TRIALS,
        quiet=True,
        **backend,
    )


def read_trials(path, folder, start):
    """For each that worked: the seconds since the start, its time, and its parameters."""
    text, names = Path(folder, TRIALS).read_text().rstrip(), T1(path).params
    was_cut_short = text.endswith((",", "{"))
    trials = json.loads(text.rstrip(",") + "}}" * was_cut_short)["cache"].values()
    return [
        (
            datetime.fromisoformat(trial["timestamp"]).timestamp() - start,
            trial["time"],
            {name: trial[name] for name in names},
        )
        for trial in trials
        if isinstance(trial.get("time"), float)
    ]


if __name__ == "__main__":
    tune(*sys.argv[1:])
