"""Runs commands as a user would, in an empty folder."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUTUNE_BUILD", SOURCE / "build")).resolve()
PRODUCT = "19 22 43 50\n"


@pytest.fixture
def run(tmp_path):
    def run(*command, **variables):
        env = {k: v for k, v in os.environ.items() if k not in ("CFLAGS", "CMAKE_BUILD_TYPE")}
        # Tests share one binary cache, since compiling takes most of their time.
        env |= {"GPUTUNE_DB": tmp_path / "tuned.db", "GPUTUNE_CACHE": BUILD / "cache"} | variables
        done = subprocess.run(
            command, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    return run


def commit_working_tree(run, repository):
    for folder in "db", "docs", "runtime", "templates", "tuner":
        shutil.copytree(SOURCE / folder, repository / folder)
    for file in "CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml":
        shutil.copy(SOURCE / file, repository)
    git = "git", "-C", repository, "-c", "user.name=test", "-c", "user.email="
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message=Copy the working tree")


def check_main_job(run, program):
    problem = "--op=matmul", "--size=32", "--json"
    tuned = json.loads(run(program, *problem, "--budget=1"))["results"][0]
    assert tuned["trials"]["ok"] > 0
    shown = json.loads(run(program, "show", *problem))["results"][0]
    assert (shown["source"], shown["best"]["params"]) == ("tuned", tuned["best"]["params"])
