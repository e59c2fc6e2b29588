"""What the benchmark's suites share: libgputune, the two kinds of device, and fair timing.

A suite is a module with `run(bench)`. For each row it tunes a problem, wraps gputune and its peers
as `Runner`s over the same rotating buffers, checks their outputs, and calls `bench.compare`.
"""

import csv
import ctypes as c
import json
import math
import os
import random
import statistics
import subprocess
import tempfile
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np


class Buffer(c.Structure):
    _fields_ = [("handle", c.c_void_p), ("offset_bytes", c.c_int64), ("size_bytes", c.c_int64)]


@dataclass
class Runner:
    """`run(i)` enqueues the work on buffer set `i`."""

    run: Callable
    on_host: bool = False  # it has finished when it returns
    capturable: bool = True  # into a CUDA graph
    choice: dict = field(default_factory=dict)  # for a plan, its configuration


class Cuda:
    """Memory, graphs and events come from PyTorch. Buffers are tensors."""

    kind = where = "cuda"
    cache_bytes = 64 << 20

    def __init__(self):
        import torch

        self.torch = torch
        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True
        torch.cuda.set_stream(torch.cuda.Stream())

    def upload(self, array):
        return self.torch.from_numpy(np.ascontiguousarray(array)).cuda()

    def empty(self, nbytes):
        return self.torch.empty(nbytes, dtype=self.torch.uint8, device=self.where)

    def download(self, buffer):
        return buffer.cpu().numpy()

    def handle(self, buffer):
        return buffer.data_ptr()

    def stream(self):
        return self.torch.cuda.current_stream().cuda_stream

    def finish(self):
        self.torch.cuda.synchronize()

    def stopwatch(self, runner, repetitions, sets):
        def repeat():
            for i in range(repetitions):
                runner.run(i % sets)

        if runner.capturable:
            graph = self.torch.cuda.CUDAGraph()
            graph.capture_begin()  # torch.cuda.graph would first spend 0.2 s on freeing memory
            try:
                repeat()
            finally:
                graph.capture_end()
            repeat = graph.replay

        def measure():
            start, end = (self.torch.cuda.Event(enable_timing=True) for _ in range(2))
            start.record()
            repeat()
            end.record()
            end.synchronize()
            return start.elapsed_time(end) / 1e3

        return measure


class ClBuffer:
    def __init__(self, cl, context, array):
        copy_host_ptr = 1 << 5
        self.cl, self.shape, self.dtype = cl, array.shape, array.dtype
        size, data = c.c_size_t(array.nbytes), c.c_void_p(array.ctypes.data)
        self.mem = c.c_void_p(
            cl.clCreateBuffer(context, c.c_uint64(copy_host_ptr), size, data, None)
        )
        assert self.mem, "clCreateBuffer failed"

    def __del__(self):
        self.cl.clReleaseMemObject(self.mem)


def by_the_clock(runner, repetitions, sets, finish):
    def measure():
        start = time.perf_counter()
        for i in range(repetitions):
            runner.run(i % sets)
        finish()
        return time.perf_counter() - start

    return measure


class OpenCl:
    """Works in libgputune's own context and queue. `kind` is "opencl" on a GPU, else "cpu"."""

    cache_bytes = 64 << 20

    def __init__(self, context_handles, is_cpu):
        self.kind = "cpu" if is_cpu else "opencl"
        self.context, self.queue = context_handles
        self.cl = c.CDLL("libOpenCL.so.1")
        for name in ("clCreateBuffer", "clCreateProgramWithSource", "clCreateKernel"):
            getattr(self.cl, name).restype = c.c_void_p

    def upload(self, array):
        return ClBuffer(self.cl, self.context, np.ascontiguousarray(array))

    def empty(self, nbytes):
        return self.upload(np.zeros(nbytes, np.uint8))

    def download(self, buffer):
        array = np.empty(buffer.shape, buffer.dtype)
        span = c.c_size_t(0), c.c_size_t(array.nbytes), c.c_void_p(array.ctypes.data)
        assert self.cl.clEnqueueReadBuffer(self.queue, buffer.mem, 1, *span, 0, None, None) == 0
        return array

    def handle(self, buffer):
        return buffer.mem.value

    def stream(self):
        return self.queue.value

    def finish(self):
        assert self.cl.clFinish(self.queue) == 0

    def stopwatch(self, runner, repetitions, sets):
        return by_the_clock(runner, repetitions, sets, self.finish)


class Bench:
    def __init__(self, options):
        self.options = options
        self.build = Path(options.build)
        self.failures = 0
        self.plans = []
        self.scratch = tempfile.TemporaryDirectory(prefix="gputune-bench-")
        self.folder = Path(self.scratch.name)
        self.lib = c.CDLL(str(self.find("libgputune.so")))
        self.lib.gputune_last_error.restype = c.c_char_p
        self.context = self.open()
        handles = c.c_void_p(), c.c_void_p()
        self.call("context_handles", self.context, *map(c.byref, handles))
        self.about = {
            name: self.text("context_text", self.context, name)
            for name in ("name", "backend", "driver", "compiler")
        }
        if self.about["backend"] == "cuda":
            self.device = Cuda()
        else:
            listed = self.program("devices")["devices"]
            cpus = [device["name"] for device in listed if device["type"] == "cpu"]
            self.device = OpenCl(handles, self.about["name"] in cpus)
        self.kind = self.device.kind

    def open(self, **options):
        context = c.c_void_p()
        words = [f"{name}={value}".encode() for name, value in options.items()]
        array = (c.c_char_p * (len(words) + 1))(*words, None)
        self.call("open", c.byref(context), self.options.device.encode(), array)
        return context

    def begin(self, suite):
        self.suite, self.rows, self.tunings, self.failed = suite, [], [], []

    def save(self):
        if not self.options.out:
            return
        report = {"device": self.about, "budget_s": self.options.budget, "rows": self.rows}
        report |= {"failures": self.failed, "tunings": self.tunings}
        self.options.out.mkdir(parents=True, exist_ok=True)
        path = self.options.out / f"bench-{self.suite}-{self.about['backend']}.json"
        path.with_suffix(".part").write_text(json.dumps(report, indent=1) + "\n")
        path.with_suffix(".part").replace(path)

    def find(self, name):
        """A built file: in the build folder, or in bin/ or lib/ of an installed tree."""
        return next(p for sub in ("", "bin", "lib") if (p := self.build / sub / name).exists())

    def program(self, *words, on_device=True, **variables):
        command = [self.find("gputune"), *words, "--json", "--quiet"]
        command += ["--device", self.options.device] * on_device
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        done = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment)
        return json.loads(done.stdout)

    def call(self, name, *arguments):
        if getattr(self.lib, "gputune_" + name)(*arguments) != 0:
            raise RuntimeError(self.lib.gputune_last_error().decode())

    def text(self, function, handle, name):
        text = c.c_char_p()
        self.call(function, handle, name.encode(), c.byref(text))
        return text.value.decode()

    def wants(self, label):
        return not self.options.only or any(word in label for word in self.options.only)

    def attempt(self, function, *arguments):
        """Returns None after a failure, which is printed and fails the run when it has ended."""
        try:
            return function(self, *arguments)
        except Exception as error:
            traceback.print_exc(limit=-2)
            self.failures += 1
            about = [argument for argument in arguments if isinstance(argument, str)]
            self.failed.append(": ".join([*about, f"{type(error).__name__}: {error}"[:300]]))
            self.save()
            return None

    def attempt_row(self, function, label, *arguments):
        """The same for a whole row, whose plans it then frees."""
        result = self.attempt(function, label, *arguments)
        while self.plans:
            self.lib.gputune_plan_destroy(self.plans.pop())
        return result

    def set_count(self, nbytes):
        """How many sets of buffers, of `nbytes` each, are well past the last-level cache."""
        return min(64, math.ceil(3 * self.device.cache_bytes / nbytes))

    def problem(self, op, fields):
        """Fields are the command line's flags."""
        problem = c.c_void_p()
        self.call("problem_create", c.byref(problem), op.encode())
        for name, value in fields.items():
            self.call("problem_set_text", problem, name.encode(), str(value).encode())
        self.call("problem_operand_bytes", problem, 0, c.byref(c.c_int64()))  # checks it all
        return problem

    def workload(self, op, problems):
        """A file of the problems, but for any that this build refuses: it would stop the rest."""
        problems = [fields for fields in problems if self.attempt(Bench.problem, op, fields)]
        path = self.folder / "workload.csv"
        with path.open("w", newline="") as file:
            table = csv.DictWriter(file, list(dict.fromkeys(n for p in problems for n in p)))
            table.writeheader()
            table.writerows(problems)
        return f"--op={op}", f"--workload={path}"

    def tune_all(self, op, problems):
        """Tunes those not tuned yet, in order, in one run. If that fails, rows still say so in
        their origin."""

        def tune(bench):
            seconds = f"--each={self.options.budget}", f"--budget={self.options.limit}"
            self.tunings += self.program("tune", *workload, *seconds)["results"]

        if not problems:
            return
        start = time.perf_counter()
        workload = self.workload(op, problems)
        if self.options.budget > 0:
            self.attempt(tune)
        print(f"tuned {len(problems)} problems in {time.perf_counter() - start:.0f} s", flush=True)

    def tuned(self, op, fields, operand_sets):
        """Tunes one problem and runs it as a plan."""
        if self.options.budget > 0:
            budget = f"--budget={self.options.budget}"
            self.tunings += self.program("tune", f"--op={op}", *as_flags(fields), budget)["results"]
        return self.planned(op, fields, operand_sets)

    def planned(self, op, fields, operand_sets, context=None):
        """Runs what the library picks. Only under CUDA can another context use our buffers."""
        problem = self.problem(op, fields)
        plan, config, size = c.c_void_p(), c.c_void_p(), c.c_int64()
        self.call("plan_create", c.byref(plan), context or self.context, problem, None)
        self.plans.append(plan)
        self.call("plan_config", plan, c.byref(config))
        self.call("plan_workspace_bytes", plan, c.byref(size))
        choice = {
            name: self.text("config_text", config, name)
            for name in ("problem", "variant", "params", "origin")
        }
        handle = self.device.handle
        memory = self.device.empty(size.value + 1)
        sets = [(Buffer * len(s))(*(Buffer(handle(b)) for b in s)) for s in operand_sets]

        def run(i):
            stream, workspace = c.c_void_p(self.device.stream()), c.byref(Buffer(handle(memory)))
            count = len(operand_sets[i])  # naming them here keeps them alive
            self.call("plan_run_with", plan, sets[i], count, None, stream, workspace, None)

        return Runner(run, choice=choice)

    def copy_kernel(self, nbytes):
        """A plain kernel that reads half of `nbytes` and writes the other half, 16 bytes an item.
        It has its own buffers, as many sets as `set_count(nbytes)`."""
        groups = nbytes // 2 // 4096
        data = np.random.default_rng(0).random(groups * 1024, np.float32)
        sets = [[self.device.upload(data) for _ in "xy"] for _ in range(self.set_count(nbytes))]
        make = cuda_copy if self.kind == "cuda" else opencl_copy
        launch = make(self.device, groups)
        return Runner(lambda i: launch(*sets[i % len(sets)]))

    def stopwatch(self, runner, sets, effort=1):
        """A function that returns the seconds of one run, from about 20 ms of them; on a CPU,
        whose threads take a while to settle on their cores, 150 ms."""
        runner.run(0)
        self.device.finish()
        once = by_the_clock(runner, 1, sets, self.device.finish)()
        seconds = effort * (0.15 if self.kind == "cpu" else 0.02)
        repetitions = max(1, min(512, round(seconds / once)))
        if runner.on_host:
            measure = by_the_clock(runner, repetitions, sets, lambda: None)
        else:
            measure = self.device.stopwatch(runner, repetitions, sets)
        return lambda: measure() / repetitions

    def by_speed(self, runners, sets):
        """The runners, the fastest first, from short looks at each. The card rests before a look
        at a long one, so that all meet the same clock. Those far behind get no second look."""
        watches = [self.stopwatch(runner, sets, effort=0.2) for runner in runners]
        times = [watch() for watch in watches]
        near = [i for i, seconds in enumerate(times) if seconds < 1.3 * min(times)]
        for i in near[::-1] + near:
            time.sleep(0.04 if times[i] > 1e-3 else 0)
            times[i] = min(times[i], watches[i]())
        return [runners[i] for i in sorted(range(len(runners)), key=times.__getitem__)]

    def compare(self, label, ours, peers, sets, effort=1, **extra):
        """Times the runners in turns and adds a row with each peer's time over ours. A turn leaves
        its mark on the card's clock, so each round has another order."""
        peers = {name: runner for name, runner in peers.items() if runner}
        runners = {"gputune": ours, **peers}
        watches = {name: self.stopwatch(runner, sets, effort) for name, runner in runners.items()}
        samples = {name: [] for name in watches}
        for number in range(self.options.rounds):
            for name, watch in random.Random(number).sample(list(watches.items()), len(watches)):
                if self.kind == "cpu":
                    time.sleep(0.2)  # for the last runner's threads to stop spinning
                    watch()
                samples[name].append(watch())
        times = {name: round(1e6 * statistics.median(s), 3) for name, s in samples.items()}
        ratios = {name: round(times[name] / times["gputune"], 3) for name in peers}
        self.add_row(label, time_us=times, speed_over=ratios, **extra, **ours.choice)
        return times

    def summarize(self, label, ratios):
        """Adds a row about a list of ratios, in which None stands for a row that failed."""
        known = [ratio for ratio in ratios if ratio]
        if known:
            mean, least = round(statistics.geometric_mean(known), 3), round(min(known), 3)
            missing = len(ratios) - len(known)
            self.add_row(label, geometric_mean=mean, least=least, rows=len(known), missing=missing)

    def add_row(self, label, **figures):
        self.rows.append({"row": label, **figures})
        print(label, json.dumps(figures), flush=True)
        self.save()


def speeds(rows, side, *over):
    """For each row's times, one side's speed over the fastest of the others that ran, or None."""
    others = ([times[name] for name in over if name in (times or ())] for times in rows)
    return [
        min(known) / row[side] if known else None for row, known in zip(rows, others, strict=True)
    ]


def as_flags(fields):
    return [f"--{name.replace('_', '-')}={value}" for name, value in fields.items()]


def cuda_copy(device, groups):
    import cupy

    kernel = cupy.RawKernel(
        'extern "C" __global__ void copy(const float4 *x, float4 *y) {'
        "size_t i = blockIdx.x * 256ul + threadIdx.x; y[i] = x[i]; }",
        "copy",
    )

    def launch(x, y):
        with cupy.cuda.ExternalStream(device.stream()):
            kernel((groups,), (256,), (np.uint64(x.data_ptr()), np.uint64(y.data_ptr())))

    return launch


def opencl_copy(device, groups):
    cl = device.cl
    source = c.c_char_p(
        b"kernel void copy(global const float4 *x, global float4 *y) {"
        b"y[get_global_id(0)] = x[get_global_id(0)]; }"
    )
    program = c.c_void_p(
        cl.clCreateProgramWithSource(device.context, 1, c.byref(source), None, None)
    )
    assert cl.clBuildProgram(program, 0, None, None, None, None) == 0
    kernel = c.c_void_p(cl.clCreateKernel(program, b"copy", None))
    sizes = c.byref(c.c_size_t(256 * groups)), c.byref(c.c_size_t(256))

    def launch(*buffers):
        for i, buffer in enumerate(buffers):
            cl.clSetKernelArg(kernel, i, c.c_size_t(8), c.byref(buffer.mem))
        assert cl.clEnqueueNDRangeKernel(device.queue, kernel, 1, None, *sizes, 0, None, None) == 0

    return launch


def check_close(name, got, expected, tolerance):
    """Fails unless the error's norm is within `tolerance` of the expected norm. NaN fails."""
    got, expected = np.asarray(got, np.float64), np.asarray(expected, np.float64)
    error = np.linalg.norm(got - expected) / np.linalg.norm(expected)
    assert error <= tolerance, f"{name} is wrong: relative error {error:.3g}"
