"""The fake CUDA libraries, under the program or called directly."""

import ctypes
import json
import os
import shutil
import subprocess
from ctypes import byref, c_char_p, c_size_t, c_uint, c_void_p
from pathlib import Path

import numpy as np
import pytest

BUILD = Path(os.environ.get("GPUTUNE_BUILD", Path(__file__).parents[2] / "build"))
LIBRARIES = BUILD / "CMakeFiles" / "fake_cuda"
POISON = 0xFFFFFFFF


class CudaError(Exception):
    def __init__(self, code, text):
        super().__init__(f"{code}: {text}")


class Cuda:
    """A private copy of the driver, since a fault lasts, with device 0's context current."""

    def __init__(self, folder):
        self.driver = ctypes.CDLL(shutil.copy(LIBRARIES / "libcuda.so.1", folder))
        self.nvrtc = ctypes.CDLL(str(LIBRARIES / "libnvrtc.so.13"))
        self.call("cuInit", 0)
        self.context = self.create("cuDevicePrimaryCtxRetain", 0)
        self.call("cuCtxPushCurrent_v2", self.context)

    def call(self, function, *arguments):
        if code := getattr(self.driver, function)(*arguments):
            text = c_char_p()
            self.driver.cuGetErrorString(code, byref(text))
            raise CudaError(code, (text.value or b"").decode())

    def create(self, function, *arguments):
        handle = c_void_p()
        self.call(function, byref(handle), *arguments)
        return handle

    def count(self, name):
        return self.driver.fake_cuda_count(name.encode())

    def compile(self, source, arch="90a"):
        program, size = c_void_p(), c_size_t()
        self.nvrtc.nvrtcCreateProgram(byref(program), source.encode(), None, 0, None, None)
        code = self.nvrtc.nvrtcCompileProgram(
            program, 1, byref(c_char_p(f"-arch=sm_{arch}".encode()))
        )
        part = "ProgramLog" if code else "CUBIN"
        getattr(self.nvrtc, f"nvrtcGet{part}Size")(program, byref(size))
        result = ctypes.create_string_buffer(size.value)
        getattr(self.nvrtc, f"nvrtcGet{part}")(program, result)
        self.nvrtc.nvrtcDestroyProgram(byref(program))
        if code:
            raise CudaError(code, result.value.decode())
        return result

    def kernel(self, body, threads=32, arch="90a"):
        """The body sees `data`, `shared`, its address `base`, and its thread `t`."""
        source = f"""extern "C" __global__ void __launch_bounds__({threads}) test(unsigned *data) {{
            extern __shared__ unsigned shared[];
            const unsigned t = threadIdx.x, base = __cvta_generic_to_shared(shared);
            {body}
        }}"""
        module = self.create("cuModuleLoadData", self.compile(source, arch))
        return self.create("cuModuleGetFunction", module, b"test")

    def upload(self, words):
        host = (c_uint * len(words))(*words)
        size = c_size_t(ctypes.sizeof(host))
        data = self.create("cuMemAlloc_v2", size)
        self.call("cuMemcpyHtoDAsync_v2", data, host, size, None)
        return data

    def download(self, data, count):
        host = (c_uint * count)()
        self.call("cuMemcpyDtoHAsync_v2", host, data, c_size_t(ctypes.sizeof(host)), None)
        return list(host)

    def launch(self, kernel, data, threads=32, shared_bytes=0, stream=None):
        arguments = ctypes.pointer(ctypes.pointer(data))
        sizes = (1, 1, 1, threads, 1, 1, shared_bytes)
        self.call("cuLaunchKernel", kernel, *sizes, stream, arguments, None)

    def run(self, body, words, threads=32, shared_bytes=1024):
        data = self.upload(words)
        self.launch(self.kernel(body, threads), data, threads, shared_bytes)
        return self.download(data, len(words))


@pytest.fixture
def cuda(tmp_path):
    return Cuda(tmp_path)


class Program:
    """Runs commands on the fake device, with settings as keywords. A call returns the JSON."""

    def __init__(self, folder, name="gputune"):
        self.path = BUILD / name
        self.db = folder / "tuned.db"
        self.env = dict(
            os.environ, LD_LIBRARY_PATH=LIBRARIES, GPUTUNE_DB=self.db, GPUTUNE_CACHE=BUILD / "cache"
        )
        self.env.pop("GPUTUNE_NVRTC", None)

    def start(self, *words, device="cuda:0", **settings):
        env = {name: str(value) for name, value in (self.env | settings).items()}
        command = [self.path, *words, f"--device={device}", "--json"]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, env=env, stdout=pipe, stderr=pipe, text=True)

    def finish(self, process, status=0):
        with process:
            try:
                out, err = process.communicate(timeout=600)
            finally:
                process.kill()
        assert process.returncode == status, err
        return out, err

    def __call__(self, *words, **settings):
        return json.loads(self.finish(self.start(*words, **settings))[0])

    def compute(self, arrays, *flags, **settings):
        *inputs, output = (self.db.with_name(f"{i}.npy") for i in range(len(arrays) + 1))
        for path, array in zip(inputs, arrays, strict=True):
            np.save(path, array)
        self("run", *flags, *inputs, "-o", output, **settings)
        return np.load(output)

    def failure(self, *words, **settings):
        return self.finish(self.start(*words, **settings), status=1)[1]


@pytest.fixture
def gputune(tmp_path):
    return Program(tmp_path)
