"""Tuning, and what it leaves for the other commands and for applications."""

import json
import os
import pty
import shutil
import signal
import sqlite3
import time
import xml.dom.minidom
from contextlib import closing

import numpy as np
import pytest
from conftest import Program

PROBLEM = ("--op", "matmul", "--size", "100", "--dtype", "i32")
KEY = "matmul m=100 n=100 k=100 dtype=i32"


def sql(path, statement):
    with closing(sqlite3.connect(path, timeout=10)) as db, db:
        return db.execute(statement).fetchall()


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("first"))
    for variant in "per-row", "per-element":  # the next run then has their trials on any machine
        program(*PROBLEM, "--variant", variant, "--budget=0.001")
    table = program(*PROBLEM, "--budget=4", "--report=report.json").stdout
    return program.db, table, json.loads((program.folder / "report.json").read_text())


@pytest.fixture
def tuned(gputune, first_run):
    shutil.copy(first_run[0], gputune.db)
    return gputune


def multiply(program, *flags, **options):
    a, b = np.random.default_rng(0).integers(-(2**31), 2**31, (2, 100, 100), np.int32)
    np.save(program.folder / "a.npy", a)
    np.save(program.folder / "b.npy", b)
    told = program.json("run", "--op=matmul", "a.npy", "b.npy", "-o", "c.npy", *flags, **options)
    assert np.array_equal(np.load(program.folder / "c.npy"), a @ b)
    return told


def test_table_and_report(first_run, device):
    db, table, report = first_run
    assert (report["format"], report["version"]) == ("gputune-report", 1)
    (result,) = report["results"]
    assert (result["problem"], result["m"], result["dtype"]) == (KEY, 100, "i32")
    assert result["device"]["name"] == device["name"] and result["source"] == "tuned"
    best = result["best"]
    assert best["gflops"] == pytest.approx(2e3 / best["time_us"], rel=0.01)
    assert best["params"] in [variant["params"] for variant in result["variants"]]
    assert result["trials"]["failed"] == 0
    assert sql(db, "SELECT count(*) FROM trials") == [(result["trials"]["ok"],)]
    assert f"* {best['variant']} " in table and f"stored in {db}" in table
    assert "per-row" in table and "per-element" in table


def test_the_winner_reaches_other_programs(tuned, first_run):
    best = first_run[2]["results"][0]["best"]
    told = multiply(tuned)
    assert (told["source"], told["variant"]) == ("tuned", best["variant"])
    before = tuned.db.read_bytes()
    for words in (("show",), ("show", *PROBLEM), ("bench", *PROBLEM)):
        (result,) = tuned.json(*words)["results"]
        assert (result["source"], result["best"]["params"]) == ("tuned", best["params"])
        assert result["best"]["time_us"] > 0 and "trials" not in result
    assert tuned.db.read_bytes() == before
    assert tuned.json("show", "--op=matmul", "--dtype=f64")["results"] == []


def test_export_holds_every_trial(tuned):
    tuned("export", "-o", "all.json")
    (result,) = json.loads((tuned.folder / "all.json").read_text())["results"]
    times = sql(tuned.db, "SELECT time_us FROM trials ORDER BY rowid")
    assert [(trial["time_us"],) for trial in result["log"]] == times


def test_a_new_driver_makes_results_stale_until_checked_again(tuned):
    for table in ("trials", "winners"):
        sql(tuned.db, f"UPDATE {table} SET driver = 'older'")
    assert tuned.json("show")["results"][0]["stale"]
    assert tuned.json(*PROBLEM, "--budget=1")["results"][0]["trials"]["reused"] == 0
    assert not tuned.json("show")["results"][0]["stale"]


def count_trials(db):
    try:
        return sql(db, "SELECT count(*) FROM trials")[0][0] if db.exists() else 0
    except sqlite3.OperationalError:
        return 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_keeps_its_trials(gputune, first_run, stop):
    with gputune.start(*PROBLEM, "--budget=300") as process:
        while count_trials(gputune.db) < 2 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
        assert process.wait(60) == (-stop if stop == signal.SIGKILL else 128 + stop)
    assert sql(gputune.db, "PRAGMA integrity_check") == [("ok",)]
    kept = count_trials(gputune.db)
    assert gputune.json(*PROBLEM, "--budget=0.1")["results"][0]["trials"]["reused"] == kept >= 2


def test_many_tuners_share_a_new_database(gputune, first_run):
    flags = "--op=matmul", "--dtype=i32", "--budget=0.1", "--quiet"
    processes = [gputune.start(*flags, f"--size=100x100x{100 + 4 * i}") for i in range(8)]
    assert [process.communicate()[1] for process in processes] == [""] * 8
    assert sql(gputune.db, "SELECT count(*) FROM winners") == [(8,)]


def test_a_locked_database_costs_an_application_only_speed(tuned):
    with closing(sqlite3.connect(tuned.db)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert multiply(tuned)["source"] == "heuristic"


@pytest.mark.parametrize(
    "change, cause",
    [("PRAGMA user_version = 99", "newer version"), ("PRAGMA application_id = 7", "other program")],
)
def test_a_database_that_is_not_ours_is_left_alone(tuned, change, cause):
    sql(tuned.db, change)
    before = tuned.db.read_bytes()
    assert cause in tuned.refusal(*PROBLEM)
    assert cause in tuned.refusal("show")
    assert multiply(tuned)["source"] == "heuristic"
    assert tuned.db.read_bytes() == before


def test_site_database_and_no_home(tuned):
    homeless = dict.fromkeys(("HOME", "XDG_DATA_HOME", "GPUTUNE_DB"))
    assert multiply(tuned, env=homeless)["source"] == "heuristic"
    assert multiply(tuned, env=homeless | {"GPUTUNE_SITE_DB": tuned.db})["source"] == "tuned"
    assert "--db" in tuned.refusal(*PROBLEM, env=homeless)


def test_precompile_leaves_nothing_to_compile(tuned):
    own = {"GPUTUNE_CACHE": tuned.folder / "kernels", "GPUTUNE_LOG": 1}
    assert "compiled a program" in tuned("precompile", *PROBLEM, env=own).stderr
    assert "compiled a program" not in tuned("precompile", *PROBLEM, env=own).stderr
    blocked = {"GPUTUNE_CACHE": tuned.db / "cache"}
    assert "cannot write" in tuned.refusal("precompile", *PROBLEM, env=blocked, status=1)
    assert multiply(tuned, env=blocked)["source"] == "tuned"


def test_progress_is_a_bar_only_on_a_terminal(tuned):
    ours, theirs = pty.openpty()
    tuned(*PROBLEM, "--budget=0.1", stderr=theirs, env={"TERM": "xterm", "NO_COLOR": 1})
    drawn = os.read(ours, 1 << 16)
    assert b"\r[" in drawn and b"\033" not in drawn
    assert "\r" not in tuned(*PROBLEM, "--budget=0.1").stderr


def test_crossover_stores_a_size_that_the_library_follows(tuned):
    sizes = "--size=100", "--size=8"
    report = tuned.json(
        "crossover", "--op=matmul", "--dtype=i32", *sizes, "--budget=300", "-o", "c.svg"
    )
    (measured,) = report["break_evens"]
    rows = measured.pop("sizes")
    assert [row["size"] for row in rows] == ["8", "100"]
    assert measured["reached"] == (rows[-1]["device_us"] < rows[-1]["host_us"])
    assert tuned.json("export")["break_evens"] == [measured]
    assert xml.dom.minidom.parse(str(tuned.folder / "c.svg")).getElementsByTagName("circle")

    for side, expected in ((101, "break-even"), (100, "tuned")):
        key = KEY.replace("100", str(side))
        sql(tuned.db, f"UPDATE break_evens SET reached = 1, problem = '{key}'")
        assert multiply(tuned)["source"] == expected
