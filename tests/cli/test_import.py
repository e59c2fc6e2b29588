"""Merging reports and databases. The results are made up, so nothing is compiled."""

import json
import sqlite3
from contextlib import closing

import pytest

KEY = "matmul m=64 n=64 k=64"


@pytest.fixture
def result(gputune):
    """Makes a result, as tune reports it, for the device under test."""
    (shown,) = gputune.json("show", "--op=matmul", "--size=64")["results"]

    def make(group=8, time_us=5, measured_at=100, **changes):
        best = shown["best"] | {"time_us": time_us, "measured_at": measured_at}
        best |= {"variant": "per-element", "params": {"group_m": 1, "group_n": group}} | changes
        return shown | {"source": "tuned", "best": best, "trials": {}}

    return make


def save(program, name, *results, **more):
    report = {"format": "gputune-report", "version": 1, "results": results} | more
    (program.folder / name).write_text(json.dumps(report))
    return name


def winners(program):
    return [result["best"]["params"]["group_n"] for result in program.json("show")["results"]]


def test_round_trips_lose_nothing_and_repeats_change_nothing(gputune, result):
    first = result(time_us=1234.567)
    failed = result(16, 0, outcome="compile", note='no "good"\né', compile_ms=12)["best"]
    first["log"] = [failed, first["best"], result(32, 9e4, outcome="estimate")["best"]]
    unknown = result() | {"op": "fft", "problem": "fft n=8", "source": None, "log": [failed]}
    size = {key: first[key] for key in ("device", "op", "problem")}
    size |= {"family": "matmul", "reached": True, "host_cores": 4, "measured_at": 7}
    added = gputune.json("import", save(gputune, "in.json", first, unknown, break_evens=[size]))
    assert added == {"winners": 1, "trials": 4, "break_evens": 1}
    exported = gputune.json("export", "-o", "out.json")
    assert exported["results"][1]["log"][0]["note"] == failed["note"]
    assert exported["break_evens"][0]["host_cores"] == 4
    assert gputune.json("show", "--op=matmul", "--size=64")["results"][0]["source"] == "tuned"

    for source in ("out.json", "tuned.db"):
        assert gputune.json("import", source, f"--db={source}.db") == added
        assert gputune.json("export", f"--db={source}.db") == exported
    again = gputune.json("import", "in.json", "out.json", "out.json.db", "tuned.db")
    assert not any(again.values()) and gputune.json("export") == exported


def test_which_winner_stays(gputune, result):
    steps = [
        (result(8, 5, 100), 8),
        (result(16, 6, 200), 8),  # later, but slower
        (result(32, 4, 50), 32),
        (result(7, 1, 300), 32),  # no value of the parameter
        (result(16, 9, 400, driver="newer"), 16),
        (result(64, 8, 500), 64),
    ]
    for i, (offer, expected) in enumerate(steps):
        gputune("import", save(gputune, f"{i}.json", offer))
        assert winners(gputune) == [expected]
    assert not any(gputune.json("import", *(f"{i}.json" for i in range(len(steps)))).values())

    wrong = result() | {"source": None, "log": [result(64, 0, 600, outcome="wrong")["best"]]}
    gputune("import", save(gputune, "wrong.json", wrong), "5.json")
    assert winners(gputune) == []


def test_a_bench_figure_is_no_winner(gputune, result):
    benched = result()
    del benched["trials"]
    report = save(gputune, "bench.json", benched, benched | {"trials": None})
    assert not any(gputune.json("import", report).values())


def test_a_winner_that_this_build_cannot_use_is_stale(gputune, result):
    gputune("import", save(gputune, "in.json", result(7)))
    assert gputune.json("show")["results"][0]["stale"]


def test_same_padding_finds_its_winner(gputune):
    flags = "--op=conv2d", "--pad=same"
    (shown,) = gputune.json("show", *flags, "--size=64")["results"]
    assert shown["pad_top"] == 1 and "pad_same" not in shown
    shown["best"]["time_us"] = 5
    gputune("import", save(gputune, "in.json", shown | {"source": "tuned", "trials": {}}))
    assert len(gputune.json("show", *flags)["results"]) == 1
    assert gputune.json("show", "--op=conv2d", "--pad=2")["results"] == []


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"time_us": 0}, "impossible time"),
        ({"time_us": -1}, '"time_us"'),
        ({"time_us": None}, '"time_us"'),
        ({"variant": 3}, '"variant"'),
        ({"variant": "x" * 2000}, "longer than"),
        ({"outcome": "estimate"}, "'estimate'"),
        ({"outcome": "banana"}, "must be one of ok"),
        ({"params": {"group_n": "8 -DX"}}, '"group_n"'),
        ({"params": {"group_n": 1.5}}, '"group_n"'),
    ],
)
def test_one_bad_row_stops_everything(gputune, result, change, cause):
    gputune("import", save(gputune, "old.json", result()))
    before = gputune.json("export")
    good = save(gputune, "good.json", result(16, 1))
    bad = save(gputune, "bad.json", result(32, 2), result(**change))
    message = gputune.refusal("import", good, bad)
    assert "bad.json: results[1]: " in message and cause in message
    assert gputune.json("export") == before


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "neither a database"),
        (b'{"format": "gputune-report",\n"version": 1, "resu', "line 2"),
        (b"[]", "no gputune report"),
        (b'{"format": "gputune-report", "version": 2, "results": []}', "version is 2"),
        (b'{"format": "gputune-report", "version": "1", "results": []}', "not a number"),
        (b"SQLite format 3\0" + bytes(200), "not a database"),
    ],
)
def test_files_of_other_kinds(gputune, content, cause):
    (gputune.folder / "other").write_bytes(content)
    assert cause in gputune.refusal("import", "other")
    assert "missing.db" in gputune.refusal("import", "missing.db")


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ('"time_us": 5', '"time_us": 1e999', '"time_us"'),
        ('"time_us": 5', '"time_us": 5, "time_us": 6', "two members"),
        ('"version": 1', '"version": 1, "results": []', "two members"),
        ('"backend": ', '"name": "Another", "backend": ', "two members"),
        ('"group_n": 8', '"group_n": 8, "group_n": 16', "two values"),
        ('"group_n": 8', '"group_n": 4294967304', '"group_n"'),
        ('"measured_at": 100', '"measured_at": 1.9', "whole number"),
        ('"measured_at": 100', '"measured_at": 9007199254740991', '"measured_at"'),
        ('"per-element"', r'"per-element\u0000 and more"', r"\u0000"),
        ('"op": "matmul"', '"op": "haar"', "no problem of the op 'haar'"),
        ('"op": "matmul"', '"op": ""', "has no name"),
        ('"variant"', '"Variant"', '"variant" is missing'),
        ('"trials": {}}]}', '"trials": {}}]} {}', "whole JSON"),
        ('"op": ', "".join(f'"{i}": 0, ' for i in range(256)) + '"op": ', "limit of 256"),
    ],
    ids=lambda text: text[:30],
)
def test_what_the_json_parser_would_let_through(gputune, result, old, new, cause):
    path = gputune.folder / save(gputune, "odd.json", result())
    path.write_text(path.read_text().replace(old, new))
    assert cause in gputune.refusal("import", path)


def test_marks_escapes_and_the_largest_figures_survive(gputune, result):
    note = "\\u0000 " + "[" * 100 + '"' + "{" * 100
    figures = {"measured_at": 999_999_999_999_999, "source_hash": "9007199254740991", "note": note}
    path = gputune.folder / save(gputune, "marked.json", result(**figures))
    path.write_text(path.read_text(), "utf-8-sig")
    gputune("import", path)
    assert gputune.json("export")["results"][0]["log"][0].items() >= figures.items()


def test_a_row_chooses_among_built_in_kernels_and_brings_nothing(gputune, result):
    """`source` shows all that would be compiled and launched."""

    def kernels(db):
        told = gputune.json("source", "--op=matmul", "--size=64", "--db", db)
        return told["plans"][0].pop("source"), told

    cargo = dict.fromkeys(("source", "options", "binary", "defines"), "STOWAWAY")
    texts = dict.fromkeys(("source_hash", "driver", "compiler", "note"), "-DX=1 */ #error")
    gputune("import", save(gputune, "plain.json", result()), "--db=plain.db")
    gputune("import", save(gputune, "laden.json", cargo | result(**cargo, **texts)))
    gputune("import", gputune.db, "--db=second-hand.db")
    assert b"STOWAWAY" not in gputune.db.read_bytes()
    assert kernels(gputune.db) == kernels("second-hand.db") == ("tuned", kernels("plain.db")[1])

    untuned = kernels("none.db")
    for number, change in enumerate(
        [
            {"variant": "../per-element"},
            {"params": {"group_m": 1, "group_n": 7}},
            {"params": {"group_m": 1, "group_n": 8, "T": 1}},
        ]
    ):
        gputune("import", save(gputune, "odd.json", result(**change)), f"--db={number}.db")
        assert kernels(f"{number}.db") == untuned


def outcomes(program):
    return [trial["outcome"] for each in program.json("export")["results"] for trial in each["log"]]


def test_the_order_of_members_does_not_matter(gputune, result):
    """group_n=7 and "retired" are configurations that this build does not know."""
    first = result(params={"group_n": 8, "group_m": 1})
    first["log"] = [
        first["best"],
        result(params={"group_n": 7, "group_m": 1})["best"],
        result(variant="retired", params={"z": 1, "a": 2})["best"],
    ]
    path = gputune.folder / save(gputune, "in.json", first)
    gputune("import", path)
    before = gputune("export", "--json").stdout
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True))
    assert not any(gputune.json("import", path).values())
    gputune("import", path, "--db=new.db")
    assert gputune("export", "--json", "--db=new.db").stdout == before

    wrong = result() | {"source": None, "log": [result(8, 0, 100, outcome="wrong")["best"]]}
    gputune("import", save(gputune, "wrong.json", wrong))
    assert (winners(gputune), outcomes(gputune)) == ([], ["wrong", "ok", "ok"])


def test_a_database_that_spells_one_trial_in_two_ways(gputune, result):
    first = result()
    first["log"] = [first["best"], result(16, 7)["best"], result(32, 6, 200)["best"]]
    gputune("import", save(gputune, "in.json", first))
    with closing(sqlite3.connect(gputune.db)) as db, db:
        db.execute("UPDATE winners SET params = 'group_n=8 group_m=1'")
        db.execute("UPDATE trials SET params = 'group_n=8 group_m=1' WHERE time_us = 5")
        db.execute("UPDATE trials SET params = 'group_n=16 group_m=1' WHERE time_us = 6")
    assert gputune.json("show", "--op=matmul", "--size=64")["results"][0]["best"]["time_us"] == 5
    assert "group_m=1 group_n=8" in gputune("show").stdout
    exported = gputune.json("export")
    assert [trial["time_us"] for trial in exported["results"][0]["log"]] == [5, 6]
    assert not any(gputune.json("import", save(gputune, "again.json", result())).values())
    assert gputune.json("export") == exported
    with closing(sqlite3.connect(gputune.db)) as db:
        assert db.execute("SELECT count(*) FROM trials").fetchone() == (2,)


@pytest.mark.parametrize("outcome", ["crash", "timeout", "refused", "compile", "estimate"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_later_failure_to_run_costs_no_winner_and_no_time(gputune, result, outcome, order):
    """As a failing device leaves them: the fast kernel failed, and a slow one won."""
    failing = result(16, 9400, 200)
    failing["log"] = [result(8, 0, 200, outcome=outcome)["best"], failing["best"]]
    reports = save(gputune, "good.json", result(8, 111)), save(gputune, "failing.json", failing)
    for report in reports[::order]:
        gputune("import", report)
    assert (winners(gputune), outcomes(gputune)) == ([8], ["ok", "ok"])
    assert not any(gputune.json("import", *reports).values())


def test_a_crash_does_not_clear_a_wrong_result(gputune, result):
    log = [result(8, 0, at, outcome=word)["best"] for at, word in [(200, "wrong"), (300, "crash")]]
    failures = save(gputune, "failures.json", result() | {"source": None, "log": log})
    gputune("import", failures, save(gputune, "old.json", result()))
    assert (winners(gputune), outcomes(gputune)) == ([], ["wrong"])


def test_a_parameter_that_is_left_out_has_its_default(gputune, result):
    """As in a row that was stored before its variant gained the parameter."""
    gputune("import", save(gputune, "whole.json", result()))
    before = gputune.json("export"), gputune.json("show", "--op=matmul", "--size=64")
    short = save(gputune, "short.json", result(params={"group_n": 8}))
    assert not any(gputune.json("import", short).values())
    with closing(sqlite3.connect(gputune.db)) as db, db:
        for table in "trials", "winners":
            db.execute(f"UPDATE {table} SET params = 'group_n=8'")
    assert (gputune.json("export"), gputune.json("show", "--op=matmul", "--size=64")) == before
    assert not any(gputune.json("import", "whole.json").values())
    assert outcomes(gputune) == ["ok"]
