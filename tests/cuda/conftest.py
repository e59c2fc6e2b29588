"""The fake CUDA libraries, under the program or called directly."""

import ctypes
import json
import os
import shutil
import subprocess
from ctypes import byref, c_char_p, c_size_t, c_uint, c_void_p
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("GPUTUNE_BUILD", Path(__file__).parents[2] / "build"))
LIBRARIES = BUILD / "fake_cuda"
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


@pytest.fixture
def gputune(tmp_path):
    """Runs a command on the fake device, with settings as keywords, and returns its JSON."""

    def run(*words, **settings):
        env = dict(
            os.environ,
            LD_LIBRARY_PATH=str(LIBRARIES),
            GPUTUNE_DB=str(tmp_path / "tuned.db"),
            GPUTUNE_CACHE=str(BUILD / "cache"),
            **{name: str(value) for name, value in settings.items()},
        )
        env.pop("GPUTUNE_NVRTC", None)
        command = [BUILD / "gputune", *words, "--device=cuda:0", "--json"]
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run
