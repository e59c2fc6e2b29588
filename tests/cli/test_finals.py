"""Which winner is stored, on a device whose times and mishaps are made up."""

import json
import sqlite3
from contextlib import closing

import pytest

PROBLEM = "--op=haar", "--size=64"
# The search ends by itself long before this.
WHOLE_SEARCH = *PROBLEM, "--budget=1e5"


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def choice(program):
    (result,) = program.json("show", *PROBLEM)["results"]
    return result["source"], " ".join(f"{k}={v}" for k, v in result["best"]["params"].items())


@pytest.mark.parametrize("budget", ["0.001", "0.3", "1", "1e5"])
def test_lucky_trials_never_unseat_the_untuned_choice(instant, budget):
    _, untuned = choice(instant)
    instant(*PROBLEM, f"--budget={budget}", env={"FASTEST": untuned})
    assert sql(instant.db, "SELECT params FROM winners") == [(untuned,)]


@pytest.mark.parametrize("budget", ["1", "1e5"])
def test_a_lead_that_fades_under_sustained_load_does_not_count(instant, budget):
    _, untuned = choice(instant)
    instant(*PROBLEM, f"--budget={budget}", env={"THRIFTIEST": untuned})
    assert sql(instant.db, "SELECT params FROM winners") == [(untuned,)]


def test_a_card_that_warms_up_does_not_favour_the_untuned_choice(instant):
    _, untuned = choice(instant)
    instant(*WHOLE_SEARCH, env={"SLOWEST": untuned})
    source, winner = choice(instant)
    assert source == "tuned" and winner != untuned


def test_one_variant_is_not_stored_over_a_faster_untuned_choice(instant):
    _, untuned = choice(instant)
    report = instant.json(*WHOLE_SEARCH, "--variant=per-level", env={"FASTEST": untuned})
    assert report["results"][0]["best"]["variant"] == "per-level"
    assert choice(instant) == ("tuned", untuned)


def test_one_variant_does_not_displace_a_faster_winner(instant):
    instant(*WHOLE_SEARCH)
    winner = choice(instant)
    instant(*WHOLE_SEARCH, "--variant=per-level", env={"FASTEST": winner[1]})
    assert choice(instant) == winner


def test_a_run_too_short_to_search_still_races_the_untuned_choice(instant):
    _, untuned = choice(instant)
    instant(*WHOLE_SEARCH, "--variant=per-level")
    sql(instant.db, "DELETE FROM winners")
    sql(instant.db, "DELETE FROM trials WHERE variant != 'per-level'")
    steady = {"FASTEST": untuned, "NO_LUCK": 1}
    (result,) = instant.json(*PROBLEM, "--budget=0.001", env=steady)["results"]
    assert result["trials"]["reused"] > 0 and choice(instant)[1] == untuned


def test_a_slower_stored_winner_yields_to_the_untuned_choice(instant):
    _, untuned = choice(instant)
    instant(*WHOLE_SEARCH)
    assert choice(instant)[1] != untuned
    sql(instant.db, "DELETE FROM trials")
    instant(*WHOLE_SEARCH, env={"FASTEST": untuned})
    assert choice(instant) == ("tuned", untuned)


@pytest.mark.parametrize("runs_before", [0, 1])
def test_a_last_check_that_runs_out_of_time_is_repeated(instant, tmp_path, runs_before):
    instant(*WHOLE_SEARCH)
    best = sql(instant.db, "SELECT time_us FROM winners")
    if not runs_before:
        instant.db.unlink()
    (late := tmp_path / "late").touch()
    instant(*WHOLE_SEARCH, env={"LATE_ONCE": late})
    assert not late.exists()
    assert sql(instant.db, "SELECT time_us FROM winners") == best
    assert sql(instant.db, "SELECT DISTINCT outcome FROM trials WHERE time_us = 0") == []


def test_a_winner_that_finds_no_memory_stays(instant):
    _, untuned = choice(instant)
    instant(*WHOLE_SEARCH, env={"FASTEST": untuned})
    before = sql(instant.db, "SELECT * FROM winners")
    instant(*WHOLE_SEARCH, "--variant=per-level", env={"FASTEST": untuned, "NO_ROOM_FOR": untuned})
    assert sql(instant.db, "SELECT * FROM winners") == before


def test_a_database_with_blamed_trials_recovers(instant):
    instant(*WHOLE_SEARCH)
    best = sql(instant.db, "SELECT time_us FROM winners")
    sql(instant.db, "UPDATE trials SET outcome = 'crash', note = 'CUDA error 999', time_us = 0")
    sql(instant.db, "DELETE FROM winners")
    instant(*WHOLE_SEARCH)
    assert sql(instant.db, "SELECT time_us FROM winners") == best


def sources(report):
    return [result["source"] for result in report["results"]]


@pytest.fixture
def guessed(instant, tmp_path):
    """Two problems that have winners, though no search has run."""
    (tmp_path / "jobs.csv").write_text("op,size,count\nhaar,64,1000000000\nhaar,32,1\n")
    for size in 64, 32:
        table = instant("--op=haar", f"--size={size}", "--budget=0.001").stdout
        assert "Unsearched" in table
    return instant


def test_a_guess_is_shown_as_unsearched_everywhere(guessed, tmp_path):
    for words in ("show",), ("show", "--workload=jobs.csv"), ("bench", "--workload=jobs.csv"):
        assert sources(guessed.json(*words)) == ["unsearched"] * 2
    guessed("export", "-o", "all.json")
    assert sources(json.loads((tmp_path / "all.json").read_text())) == ["unsearched"] * 2
    guessed("import", "all.json", "--db=other.db")
    assert sources(guessed.json("show", "--db=other.db")) == ["unsearched"] * 2


def test_a_workload_with_no_time_to_search_says_so(guessed):
    guessed.db.unlink()
    done = guessed.start("--workload=jobs.csv", "--budget=0.9", "--json")
    assert "tuned" not in sources(json.loads(done.communicate()[0]))


@pytest.mark.parametrize("schedule", ["--budget=1e5", "--each=0.001"])
def test_the_next_run_searches_what_is_unsearched_however_light(guessed, schedule):
    report = guessed.json("--workload=jobs.csv", "--budget=1e5", schedule)
    assert sources(report) == sources(guessed.json("show")) == ["tuned"] * 2


def test_an_imported_guess_does_not_replace_a_tuned_winner(guessed):
    guessed(*WHOLE_SEARCH, "--db=tuned-elsewhere.db")
    sql(guessed.folder / "tuned-elsewhere.db", "UPDATE winners SET source = 'older'")
    guessed("import", guessed.db, "--db=tuned-elsewhere.db")
    assert sources(guessed.json("show", *PROBLEM, "--db=tuned-elsewhere.db")) == ["tuned"]
