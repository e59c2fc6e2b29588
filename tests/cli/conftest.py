"""Runs the program with a database of each test's own, on GPUTUNE_DEVICE or else device 0."""

import json
import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("GPUTUNE_BUILD", Path(__file__).parents[2] / "build"))


class Program:
    def __init__(self, folder, name="gputune"):
        self.path = BUILD / name
        self.folder = folder
        self.db = folder / "tuned.db"
        # Tests share one cache, since compiling takes most of their time.
        self.env = dict(os.environ, GPUTUNE_DB=str(self.db), GPUTUNE_CACHE=str(BUILD / "cache"))
        self.env.pop("GPUTUNE_SITE_DB", None)

    def start(self, *words, env=None, **options):
        merged = {k: str(v) for k, v in {**self.env, **(env or {})}.items() if v is not None}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [self.path, *map(str, words)]
        return subprocess.Popen(command, cwd=self.folder, env=merged, text=True, **pipes | options)

    def __call__(self, *words, status=0, **options):
        with self.start(*words, **options) as process:
            try:
                out, err = process.communicate(timeout=600)
            finally:
                process.kill()
        assert process.returncode == status, err
        return subprocess.CompletedProcess(process.args, status, out, err)

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)

    def refusal(self, *words, status=2, **options):
        """The one line that a failing command prints."""
        done = self(*words, "--quiet", status=status, **options)
        assert done.stdout == ""
        assert done.stderr.startswith("gputune: ") and done.stderr.count("\n") == 1, done.stderr
        return done.stderr


@pytest.fixture(scope="session")
def device(tmp_path_factory):
    """The device under test, as `devices` describes it."""
    program = Program(tmp_path_factory.mktemp("device"))
    used = program.json("show", "--op=matmul", "--size=8")["results"][0]["device"]
    listed = program.json("devices")["devices"]
    return next(d for d in listed if (d["name"], d["backend"]) == (used["name"], used["backend"]))


@pytest.fixture
def gputune(tmp_path):
    return Program(tmp_path)


@pytest.fixture
def fake_cuda(gputune):
    """The program on the fake CUDA driver (tests/cuda/README.md)."""
    libraries = BUILD / "CMakeFiles" / "fake_cuda"
    if not (libraries / "libcuda.so.1").exists():
        pytest.skip("this build has no fake CUDA driver")
    gputune.env |= {
        "LD_LIBRARY_PATH": libraries,
        "GPUTUNE_DEVICE": "cuda:0",
        "GPUTUNE_NVRTC": None,
    }
    return gputune


@pytest.fixture(params=["gputune", "fake_cuda"])
def program(request):
    """On the device under test, and on the fake CUDA driver."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def instant(tmp_path):
    """The program on a device whose trials take no time (tests/faults/instant_device.c)."""
    program = Program(tmp_path, "gputune_instant")
    program.env["GPUTUNE_CACHE"] = str(tmp_path / "cache")
    return program
