"""The tuner through the CUDA backend, and against a driver or database that lets it down."""

import math
import os
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
from conftest import BUILD, Program

# One small kernel, and no time to search for another.
QUICK = "--op=matmul", "--variant=per-element", "--budget=0.001"


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def test_a_winner_is_stored_and_serves_a_twin(gputune):
    problem = "--op=matmul", "--size=32"
    (tuned,) = gputune(*problem, "--budget=2")["results"]
    assert tuned["device"]["backend"] == "cuda" and tuned["trials"]["failed"] == 0
    (used,) = gputune("bench", *problem, device="cuda:1", FAKE_CUDA_DEVICES=2)["results"]
    assert (used["source"], used["best"]["params"]) == ("tuned", tuned["best"]["params"])


def test_each_broken_candidate_alone_is_blamed(tmp_path):
    faulty = Program(tmp_path, "gputune_faulty")
    os.mkfifo(pipe := tmp_path / "pipe")
    words = "--op=matmul", "--size=16", "--budget=1e7", "--timeout=1e5"
    settings = {"FAULTY_GPU_IS_FAKE": 1, "FAULTY_PIPE": pipe, "TMPDIR": tmp_path, "GPUTUNE_LOG": 1}
    _, log = faulty.finish(faulty.start(*words, **settings))
    assert sql(faulty.db, "SELECT params FROM winners") == [("fault=0",)]
    # Only the one that ignores beta may pass until the finals.
    assert set(re.findall(r"fault=(\d): ok", log)) == {"0", "5"}
    expected = [
        ("ok", ""),
        ("wrong", "element 0 of C is nan"),
        ("wrong", "element 5 of C is nan"),
        ("wrong", "element 5 of C"),
        ("wrong", "outside C, at element 256"),
        ("wrong", "in the check on"),
        ("timeout", "the worker had not finished"),
        ("crash", "CUDA error 700"),
        ("compile", "does not compile"),
        ("timeout", "the compiler had not finished"),
    ]
    trials = sql(faulty.db, "SELECT outcome, note FROM trials ORDER BY params")
    for trial, (outcome, note) in zip(trials, expected, strict=True):
        assert trial[0] == outcome and note in trial[1], trial
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            assert bytes(pipe) not in environment.read_bytes(), "a worker or compiler is left"


@pytest.mark.parametrize(
    "failure", ["cuLaunchKernelEx:1+:999", "cuModuleLoadData:2+:999", "cuGraphLaunch:1+:719"]
)
def test_a_failing_device_is_not_blamed_on_candidates(gputune, failure):
    gputune(*QUICK, "--size=64")
    before = [sql(gputune.db, f"SELECT * FROM {table}") for table in ("winners", "trials")]
    words = "--op=matmul", "--variant=per-element", "--size=64", "--budget=1e5"
    said = gputune.failure(*words, FAKE_CUDA_FAIL=failure)
    assert "no candidate is blamed" in said and failure[-3:] in said
    assert [sql(gputune.db, f"SELECT * FROM {table}") for table in ("winners", "trials")] == before


def test_groups_too_large_for_their_kernel_are_skipped(gputune):
    (result,) = gputune(*QUICK, "--size=64", FAKE_CUDA_KERNEL_THREADS=128)["results"]
    assert math.prod(result["best"]["params"].values()) <= 128
    refused = sql(gputune.db, "SELECT outcome, note FROM trials WHERE outcome != 'ok'")
    assert refused and all(o == "refused" and "allows groups of 128" in n for o, n in refused)


def test_a_timer_that_reads_0_gives_finite_rates(gputune):
    (result,) = gputune(*QUICK, "--size=1", FAKE_CUDA_TIMER_STUCK=1)["results"]
    assert 0 < result["best"]["time_us"] < 0.1 and 0 < result["best"]["gflops"] < math.inf


@pytest.mark.parametrize("column", ["driver", "compiler", "source"])
def test_stale_trials_are_run_again(gputune, column):
    gputune(*QUICK, "--size=64")
    assert gputune(*QUICK, "--size=64")["results"][0]["trials"]["reused"] == 1
    for table in ("trials", "winners"):
        sql(gputune.db, f"UPDATE {table} SET {column} = 'older'")
    assert gputune(*QUICK, "--size=64")["results"][0]["trials"]["reused"] == 0
    assert sql(gputune.db, f"SELECT {column} = 'older' FROM winners") == [(0,)]


@pytest.mark.parametrize("lock, message", [("EXCLUSIVE", "tuned.db"), ("", "could not save")])
def test_a_locked_database_is_reported(gputune, lock, message):
    gputune(*QUICK, "--size=64")
    with closing(sqlite3.connect(gputune.db)) as holder:
        holder.execute(f"BEGIN {lock}")
        holder.execute("SELECT * FROM winners")
        said = gputune.failure(*QUICK, "--size=60", LD_PRELOAD=BUILD / "libno_sleep.so")
    assert message in said and "locked" in said


def test_16_tuners_share_a_new_database_and_cache(gputune, tmp_path):
    cache = tmp_path / "cache"
    sizes = [f"--size=64x64x{k}" for k in range(1, 17)]
    tuners = [gputune.start(*QUICK, size, "--quiet", GPUTUNE_CACHE=cache) for size in sizes]
    assert [gputune.finish(tuner)[1] for tuner in tuners] == [""] * 16
    assert sql(gputune.db, "SELECT count(*) FROM winners") == [(16,)]
    assert sql(gputune.db, "SELECT DISTINCT outcome FROM trials") == [("ok",)]
    assert list(cache.glob("*.cuda")) and not list(cache.glob("*.part"))


def test_crossover_times_the_pinned_path(gputune):
    words = "crossover", "--op=matmul", "--size=1536x1536x1", "--budget=0.1"
    (row,) = gputune(*words)["break_evens"][0]["sizes"]
    assert row["device_us"] > 0 and row["unpinned_us"] > 0
    # This shows that it did pin.
    said = gputune.failure(*words, FAKE_CUDA_FAIL="cuMemAllocHost_v2:1:719")
    assert "CUDA error 719" in said
