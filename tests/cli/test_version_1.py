"""Every release must open the database and the report of format version 1 whole.

gputune 0.1.0 wrote both fixtures, and they never change: a new format gets new ones. The PoCL rows
come from tune and crossover, the failures among them from the variant in tests/faults/ops.c. The
H200's winners and the two rows of "Made-up GPU" came in by import. Only stored facts are compared,
so nothing here depends on today's kernels, parameters or variants.
"""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from conftest import Program

FIXTURES = Path(__file__).parents[1] / "fixtures"
DATABASE, REPORT = FIXTURES / "version-1.db", FIXTURES / "version-1.json"
MEASURED = "variant params source_hash driver compiler time_us compile_ms measured_at".split()
BREAK_EVEN = "family reached host_cores measured_at".split()
STORED_PARAMS = {
    (result["op"], trial["variant"], name)
    for result in json.loads(REPORT.read_bytes())["results"]
    for trial in [*result["log"], *filter(None, [result["best"]])]
    for name in trial["params"]
}


def row(subject, source, names):
    """Without the parameters that a variant has gained since, which are shown at their defaults."""
    if "params" in names:
        variant = subject["op"], source["variant"]
        kept = {k: v for k, v in source["params"].items() if (*variant, k) in STORED_PARAMS}
        source = source | {"params": kept}
    device = subject["device"]
    place = [device["name"], device["backend"], subject["op"], subject["problem"]]
    return json.dumps(place + [source[name] for name in names], sort_keys=True)


def winners(report):
    return sorted(row(each, each["best"], MEASURED) for each in report["results"] if each["best"])


def facts(report):
    names = [*MEASURED, "outcome", "note"]
    trials = [row(each, trial, names) for each in report["results"] for trial in each["log"]]
    break_evens = [row(each, each, BREAK_EVEN) for each in report["break_evens"]]
    return winners(report), sorted(trials), sorted(break_evens)


@pytest.fixture(scope="module")
def stored():
    return json.loads(REPORT.read_bytes())


@pytest.fixture(params=["gputune", "gputune_faulty"])
def release(tmp_path, request):
    """The faulty build stands for one that has lost the other ops and variants."""
    return Program(tmp_path, request.param)


def test_the_fixtures_are_unchanged_and_hold_every_kind_of_row(stored):
    sums = [hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in (DATABASE, REPORT)]
    assert sums == ["892c351312994699", "3c431d3ab411349d"]
    results = stored["results"]
    outcomes = {trial["outcome"] for result in results for trial in result["log"]}
    assert outcomes == {"ok", "estimate", "refused", "compile", "wrong", "timeout", "crash"}
    assert {result["op"] for result in results} == {"matmul", "conv2d", "haar"}
    assert {result["source"] for result in results} == {"tuned", None}
    assert {size["reached"] for size in stored["break_evens"]} == {True, False}


def test_the_database_is_read_and_written_in_place(release, stored):
    shutil.copy(DATABASE, release.db)
    assert facts(release.json("export")) == facts(stored)
    assert winners(release.json("show")) == winners(stored)
    assert not any(release.json("import", REPORT).values())
    assert facts(release.json("export")) == facts(stored)


@pytest.mark.parametrize("source", [DATABASE, REPORT], ids=["database", "report"])
def test_import_loses_nothing(release, stored, source):
    release("import", shutil.copy(source, release.folder))
    assert facts(release.json("export")) == facts(stored)
