"""Runs programs over the drop-in, and reads from its log where their calls went."""

import os
import re
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("GPUTUNE_BUILD", Path(__file__).parents[2] / "build"))


@pytest.fixture(scope="session")
def netlib():
    """The folder of Debian's libblas-test, which holds the reference BLAS too."""
    found = sorted(Path("/usr/lib").glob("*/blas/xblat3s"))
    if not found:
        pytest.skip("libblas-test is not installed")
    return found[0].parent


@pytest.fixture
def run(tmp_path):
    def run(*command, preload="libgputune_blas.so", stdin=None, **variables):
        env = {k: v for k, v in os.environ.items() if not k.startswith("GPUTUNE_BLAS")}
        env |= {"GPUTUNE_DB": tmp_path / "none.db", "GPUTUNE_CACHE": BUILD / "cache"}
        env |= {"GPUTUNE_LOG": "1", "LD_PRELOAD": BUILD / preload if preload else ""} | variables
        if "LD_LIBRARY_PATH" in variables and os.environ.get("LD_LIBRARY_PATH"):
            env["LD_LIBRARY_PATH"] = f"{env['LD_LIBRARY_PATH']}:{os.environ['LD_LIBRARY_PATH']}"
        done = subprocess.run(
            command, input=stdin, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stderr[-2000:]
        done.routes = re.findall(r"^gputune: \w+ \w\w \w+x\w+: (.*)$", done.stderr, re.MULTILINE)
        return done

    return run
