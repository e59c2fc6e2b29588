"""What the benchmark's suites share: libgputune, the two kinds of device, and fair timing.

A suite is a module with `run(bench)`. For each row it tunes a problem, wraps gputune and its peers
as `Runner`s over the same rotating buffers, checks their outputs, and calls `bench.compare`.
"""

import ctypes as c
import json
import math
import statistics
import subprocess
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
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


class Cuda:
    """Memory, graphs and events come from PyTorch. Buffers are tensors."""

    kind = "cuda"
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
            with self.torch.cuda.graph(graph, stream=self.torch.cuda.current_stream()):
                repeat()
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
        self.rows = []
        self.tunings = []
        self.failures = 0
        self.lib = c.CDLL(str(self.find("libgputune.so")))
        self.lib.gputune_last_error.restype = c.c_char_p
        self.context = c.c_void_p()
        self.call("open", c.byref(self.context), options.device.encode(), None)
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

    def find(self, name):
        """A built file: in the build folder, or in bin/ or lib/ of an installed tree."""
        return next(p for sub in ("", "bin", "lib") if (p := self.build / sub / name).exists())

    def program(self, *words):
        command = [self.find("gputune"), *words, "--device", self.options.device, "--json"]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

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
        except Exception:
            traceback.print_exc(limit=-2)
            self.failures += 1
            return None

    def set_count(self, nbytes):
        """How many sets of buffers, of `nbytes` each, are well past the last-level cache."""
        return min(64, math.ceil(3 * self.device.cache_bytes / nbytes))

    def tuned(self, op, fields, operand_sets):
        """Tunes a problem, given as the command line's flags, and runs it as a plan."""
        if self.options.budget > 0:
            flags = [f"--{name.replace('_', '-')}={value}" for name, value in fields.items()]
            budget = f"--budget={self.options.budget}"
            self.tunings += self.program("tune", f"--op={op}", *flags, budget, "--quiet")["results"]
        problem, plan, config, size = c.c_void_p(), c.c_void_p(), c.c_void_p(), c.c_int64()
        self.call("problem_create", c.byref(problem), op.encode())
        for name, value in fields.items():
            self.call("problem_set_text", problem, name.encode(), str(value).encode())
        self.call("plan_create", c.byref(plan), self.context, problem, None)
        self.call("plan_config", plan, c.byref(config))
        self.call("plan_workspace_bytes", plan, c.byref(size))
        self.choice = {
            name: self.text("config_text", config, name)
            for name in ("problem", "variant", "params", "origin")
        }
        handle = self.device.handle
        memory = self.device.upload(np.zeros(size.value + 1, np.uint8))
        sets = [(Buffer * len(s))(*(Buffer(handle(b)) for b in s)) for s in operand_sets]

        def run(i):
            stream, workspace = c.c_void_p(self.device.stream()), c.byref(Buffer(handle(memory)))
            self.call("plan_run_with", plan, sets[i], len(sets[i]), None, stream, workspace, None)

        return Runner(run)

    def copy_kernel(self, nbytes):
        """A plain kernel that reads half of `nbytes` and writes the other half, 16 bytes an item.
        It has its own buffers, as many sets as `set_count(nbytes)`."""
        groups = nbytes // 2 // 4096
        data = np.random.default_rng(0).random(groups * 1024, np.float32)
        sets = [[self.device.upload(data) for _ in "xy"] for _ in range(self.set_count(nbytes))]
        make = cuda_copy if self.kind == "cuda" else opencl_copy
        launch = make(self.device, groups)
        return Runner(lambda i: launch(*sets[i % len(sets)]))

    def stopwatch(self, runner, sets):
        """A function that returns the seconds of one run, from about 20 ms of them; on a CPU,
        whose threads take a while to settle on their cores, 150 ms."""
        runner.run(0)
        self.device.finish()
        once = by_the_clock(runner, 1, sets, self.device.finish)()
        repetitions = max(1, min(512, round((0.15 if self.kind == "cpu" else 0.02) / once)))
        if runner.on_host:
            measure = by_the_clock(runner, repetitions, sets, lambda: None)
        else:
            measure = self.device.stopwatch(runner, repetitions, sets)
        return lambda: measure() / repetitions

    def compare(self, label, ours, peers, sets, **extra):
        """Times the runners in turns and adds a row with each peer's time over ours."""
        peers = {name: runner for name, runner in peers.items() if runner}
        watches = {name: self.stopwatch(r, sets) for name, r in {"gputune": ours, **peers}.items()}
        samples = {name: [] for name in watches}
        for _ in range(self.options.rounds):
            for name, watch in watches.items():
                if self.kind == "cpu":
                    time.sleep(0.2)  # for the last runner's threads to stop spinning
                    watch()
                samples[name].append(watch())
        times = {name: round(1e6 * statistics.median(s), 3) for name, s in samples.items()}
        ratios = {name: round(times[name] / times["gputune"], 3) for name in peers}
        self.add_row(label, time_us=times, speed_over=ratios, **extra, **self.choice)
        return times

    def add_row(self, label, **figures):
        self.rows.append({"row": label, **figures})
        print(label, json.dumps(figures), flush=True)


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
