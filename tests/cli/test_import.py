"""Merging reports and databases. The results are made up, so nothing is compiled."""

import json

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
    assert not any(gputune.json("import", save(gputune, "bench.json", benched)).values())


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"time_us": 0}, "impossible time"),
        ({"time_us": -1}, '"time_us"'),
        ({"time_us": None}, '"time_us"'),
        ({"variant": 3}, '"variant"'),
        ({"variant": "x" * 2000}, "longer than"),
        ({"outcome": "estimate"}, "'estimate'"),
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
        (b"SQLite format 3\0" + bytes(200), "not a database"),
    ],
)
def test_files_of_other_kinds(gputune, content, cause):
    (gputune.folder / "other").write_bytes(content)
    assert cause in gputune.refusal("import", "other")
    assert "missing.db" in gputune.refusal("import", "missing.db")
