"""Making a profile: `tune --each` over a grid, and `--profile`."""

from pathlib import Path

GRID = Path(__file__).parents[2] / "runtime/profiles/grid.csv"


def test_every_row_of_the_grid_is_a_distinct_problem(gputune):
    rows = [line for line in GRID.read_text().splitlines() if not line.startswith("#")]
    results = gputune.json("show", "--workload", GRID, "--no-shipped")["results"]
    assert len(results) == len(rows) - 1
    assert {result["source"] for result in results} == {"heuristic"}


def test_a_run_that_was_cut_short_goes_on_and_the_profile_grows(gputune, device):
    (gputune.folder / "grid.csv").write_text("size\n64\n128\n")
    words = "tune", "--op=matmul", "--workload=grid.csv", "--each=0.001", "--profile=made.profile"
    words += ("--budget=1e5",)

    def read_profile():
        lines = (gputune.folder / "made.profile").read_text().splitlines()
        return [line for line in lines if not line.startswith("#")]

    (first,) = gputune.json(*words, "--shard=1/2")["results"]
    assert len([line for line in read_profile() if line.startswith("matmul")]) == 1
    (second,) = gputune.json(*words)["results"]
    assert gputune.json(*words)["results"] == []

    lines = read_profile()
    assert lines[0].startswith(f"device {device['backend']} ") and lines[0].endswith(device["name"])
    for result in first, second:
        best = result["best"]
        params = " ".join(f"{name}={value}" for name, value in best["params"].items())
        winner = f" {round(1e3 * best['time_us'])} {best['variant']} {params}"
        assert lines[lines.index(result["problem"]) + 1] == winner


def test_a_profile_cannot_replace_the_database(gputune):
    assert "is a database" in gputune.refusal("--op=matmul", "--profile", gputune.db)
