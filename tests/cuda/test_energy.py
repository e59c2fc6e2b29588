"""Tuning for energy: the meter on the fake NVML, and the choices on a device of made-up figures."""

import csv
import ctypes
import json
import shutil
import subprocess
import sys
from ctypes import byref, c_char_p, c_void_p
from pathlib import Path

import pytest
from conftest import BUILD, Program

FIXTURES = Path(__file__).parents[1] / "fixtures"
PROBLEM = "--op=matmul", "--size=16"
QUICK = *PROBLEM, "--variant=per-element", "--budget=0.001"
ENERGY = "--objective=energy"

# See tests/faults/instant_device.c: 10 us at 200 W, 11 us at 100 W, and the rest 11 us at 200 W.
FASTEST, COOLEST = {"group_m": 2, "group_n": 32}, {"group_m": 4, "group_n": 16}
SEARCH = *PROBLEM, "--variant=per-element", "--strategy=exhaustive", "--budget=1e5"


def spelled(params):
    return " ".join(f"{name}={value}" for name, value in params.items())


def plain(program, *words):
    """The standard output of a command that is given no --json and no --device."""
    env = {name: str(value) for name, value in program.env.items()}
    return subprocess.run(
        [program.path, *words], env=env, check=True, capture_output=True, text=True
    ).stdout


def refusal(program, *words, **settings):
    return program.finish(program.start(*QUICK, *words, **settings), status=2)[1]


def winners(report):
    return {each["objective"]: each["best"]["params"] for each in report["results"] if each["best"]}


def made_up(folder):
    program = Program(folder, "gputune_instant")
    program.env |= {"FASTEST": spelled(FASTEST), "COOLEST": spelled(COOLEST), "NO_LUCK": 1}
    program.env["GPUTUNE_CACHE"] = folder / "cache"
    return program


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """One problem, tuned for time and then for energy."""
    program = made_up(tmp_path_factory.mktemp("both"))
    program(*SEARCH)
    program.table = plain(program, *SEARCH, ENERGY)
    return program


def test_energy_is_read_from_the_device_with_the_same_uuid(gputune):
    """The second device draws 1000 times the power of the first."""
    (first,) = gputune(*QUICK, ENERGY)["results"]
    (second,) = gputune("bench", *PROBLEM, ENERGY, device="cuda:1", FAKE_CUDA_DEVICES=2)["results"]
    watts = [each["best"]["energy_uj"] / each["best"]["time_us"] for each in (first, second)]
    assert 0 < watts[0] < 3000 < watts[1]
    assert (second["objective"], second["best"]["params"]) == ("energy", first["best"]["params"])


@pytest.mark.parametrize(
    "fault, cause",
    [
        ("nvmlInit_v2:1:9", "NVML does not start"),
        ("nvmlDeviceGetHandleByUUID:1:6", "no whole GPU with its UUID (Not Found)"),
        ("nvmlDeviceGetTotalEnergyConsumption:1:3", "cannot read it (Not Supported)"),
    ],
)
def test_a_device_without_a_counter_is_refused_before_any_work(gputune, fault, cause):
    message = refusal(gputune, ENERGY, FAKE_CUDA_FAIL=fault)
    assert "energy counter, and Fake GPU has none" in message and cause in message
    assert not gputune.db.exists()


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"FAKE_NVML_WATTS": 0}, "does not move"),
        ({"FAKE_CUDA_FAIL": "nvmlDeviceGetTotalEnergyConsumption:2+:15"}, "cannot be read"),
    ],
)
def test_a_broken_counter_is_no_candidates_fault(gputune, settings, cause):
    message = gputune.failure(*QUICK, ENERGY, **settings)
    assert "no candidate is blamed" in message and cause in message
    assert json.loads(plain(gputune, "export", "--json"))["results"] == []


def test_each_objective_has_its_own_winner(both):
    assert winners(both("show")) == {"time": FASTEST, "energy": COOLEST}
    assert winners(both("show", ENERGY)) == {"energy": COOLEST}
    assert winners(both("show", *PROBLEM)) == {"time": FASTEST}
    assert winners(both("show", *PROBLEM, ENERGY)) == {"energy": COOLEST}
    assert winners(both("show", *PROBLEM, GPUTUNE_OBJECTIVE="energy")) == {"energy": COOLEST}


def test_a_second_search_reuses_the_trials(both):
    (result,) = both(*SEARCH, ENERGY)["results"]
    assert result["trials"]["reused"] == result["trials"]["ok"] - 1 > 2  # but for the heuristic
    assert (result["best"]["energy_uj"], result["fastest"]["energy_uj"]) == (1100, 2000)


def test_only_the_winner_by_time_stands_in_for_the_other(tmp_path):
    program = made_up(tmp_path)
    program(*SEARCH)
    assert winners(program("show", *PROBLEM, ENERGY)) == {"time": FASTEST}
    program.db.unlink()
    program(*SEARCH, ENERGY)
    assert program("show", *PROBLEM)["results"][0]["source"] == "heuristic"


def test_a_wrong_result_removes_the_other_objectives_winner(tmp_path):
    program = made_up(tmp_path)
    program(*SEARCH)
    program(*SEARCH, ENERGY, WRONG=spelled(FASTEST))
    assert winners(program("show")) == {"energy": COOLEST}


def test_every_report_shows_time_against_energy(both, tmp_path):
    assert "11.00 us    1.100 mJ   100 W" in both.table
    assert "1.10x the time and 0.55x the energy of the fastest" in both.table
    for name in "all.csv", "all.t4", "all.html":
        plain(both, "export", "-o", tmp_path / name)
    rows = csv.DictReader((tmp_path / "all.csv").read_text("utf-8-sig").splitlines())
    found = [(r["objective"], r["time_us"], r["energy_uj"]) for r in rows if r["kind"] == "winner"]
    assert found == [("time", "10", ""), ("energy", "11", "1100")]
    measured = {
        (*each["objectives"], *((m["name"], m["value"], m["unit"]) for m in each["measurements"]))
        for each in json.loads((tmp_path / "all.t4").read_text())["results"]
        if each["configuration"] == COOLEST | {"variant": "per-element"}
    }
    time = "time", 0.011, "ms"
    assert measured == {("time", time), ("energy", time, ("energy", 0.0011, "J"))}
    page = (tmp_path / "all.html").read_text()
    assert page.count("<h3>Time against energy") == 1
    assert "The fastest takes 10.00 us and 2.000 mJ" in page


@pytest.mark.parametrize("name", ["all.json", "all.db"])
def test_import_keeps_the_objectives_apart(both, tmp_path, name):
    shutil.copy(both.db, tmp_path / "all.db")
    plain(both, "export", "-o", tmp_path / "all.json")
    other = made_up(tmp_path)
    plain(other, "import", tmp_path / name)
    assert plain(other, "export", "--json") == plain(both, "export", "--json")


def test_the_releases_database_is_read_as_it_is_and_upgraded_for_energy(tmp_path):
    program = made_up(tmp_path)
    shutil.copy(FIXTURES / "version-1.db", program.db)
    before = plain(program, "export", "--json")
    assert program("show", *PROBLEM, ENERGY)["results"][0]["source"] == "heuristic"
    assert program.db.read_bytes() == (FIXTURES / "version-1.db").read_bytes()
    program(*SEARCH, ENERGY)
    after = json.loads(plain(program, "export", "--json", "--objective=time"))
    assert after == json.loads(before) and winners(program("show")) == {"energy": COOLEST}


def test_bad_settings_are_refused(gputune, tmp_path):
    assert "--objective is 'power'" in refusal(gputune, "--objective=power")
    assert "GPUTUNE_OBJECTIVE is 'Energy'" in refusal(gputune, GPUTUNE_OBJECTIVE="Energy")
    assert "winners by time" in refusal(gputune, ENERGY, f"--profile={tmp_path / 'made.profile'}")


def tune_through_the_library():
    """Prints the report, and where the choice of a context of each objective then comes from."""
    core, tuner = (ctypes.CDLL(BUILD / f"libgputune{name}.so") for name in ("", "_tune"))
    core.gputune_last_error.restype = c_char_p

    def call(function, *arguments):
        assert function(*arguments) == 0, core.gputune_last_error()

    def options(*texts):
        return (c_char_p * (len(texts) + 1))(*(text.encode() for text in texts))

    def origin(objective):
        gpu, config, text = c_void_p(), c_void_p(), c_char_p()
        call(core.gputune_open, byref(gpu), b"cuda:0", options(f"objective={objective}"))
        call(core.gputune_lookup, byref(config), gpu, problem, None)
        call(core.gputune_config_text, config, b"origin", byref(text))
        return text.value.decode()

    gpu, problem, report = c_void_p(), c_void_p(), c_char_p()
    call(core.gputune_open, byref(gpu), b"cuda:0", None)
    call(core.gputune_problem_from_key, byref(problem), b"matmul m=16 n=16 k=16")
    asked = options("objective=energy", "variant=per-element", "budget=0.001")
    call(tuner.gputune_tune, gpu, byref(problem), None, 1, asked, None, None, byref(report))
    print(json.dumps([json.loads(report.value), origin("time"), origin("energy")]))


def test_a_program_tunes_for_energy_and_asks_for_that_winner(gputune):
    gputune.path = sys.executable
    report, by_time, by_energy = json.loads(plain(gputune, __file__))
    assert report["results"][0]["best"]["energy_uj"] > 0
    assert (by_time, by_energy) == ("heuristic", report["results"][0]["source"])


if __name__ == "__main__":
    tune_through_the_library()
