"""The search on a recorded space."""

import itertools
import math

import pytest

LEVELS = (1, 2, 4, 8, 16, 32, 64)


@pytest.fixture
def space(gputune):
    """A bowl whose bottom takes 2 ms, with a corner that fails."""
    lines = ["a,b,c,fixed,path,status,time_ms,compile_ms"]
    for a, b, c, path in itertools.product(LEVELS, LEVELS, LEVELS, ("slow", "fast")):
        time = 2 + sum(math.log2(x) ** 2 for x in (a / 4, b / 16, c / 8)) / 4 + (path == "slow")
        lines.append(f"{a},{b},{c},7,{path}," + ("Failed,," if a * b > 1024 else f"ok,{time},1"))
    (gputune.folder / "space.csv").write_text("\n".join(lines))
    return "replay", "space.csv"


def test_the_model_beats_chance_and_a_seed_fixes_both(gputune, space):
    def results(*flags):
        return [gputune.json(*space, "--evals=40", f"--seed={s}", *flags) for s in range(5)]

    told = {"evals": 40, "best_ms": 2, "optimum_ms": 2, "configurations": 686}
    assert results() == [told] * 5
    by_chance = results("--strategy=random")
    assert len({result["best_ms"] for result in by_chance}) > 1
    assert results("--strategy=random") == by_chance


@pytest.mark.parametrize("flags", [("--strategy=exhaustive",), ("--evals=999",)])
def test_failures_cost_an_evaluation_and_the_space_ends(gputune, space, flags):
    told = gputune.json(*space, *flags)
    assert (told["evals"], told["best_ms"]) == (686, 2)


@pytest.mark.parametrize(
    "text",
    [
        "Runs\na;status;time_ms\n#1 small;ok;1,5\n# old;ok;1\ntotal;OK;2\n",
        "a,status,time_ms\n1,ok,1.5\na,status,time_ms\n2,ok,2\n",
        ",a,time_ms\n0,1,1.5\n1,2,2\n",
    ],
)
def test_forms_of_one_space(gputune, text):
    (gputune.folder / "s.csv").write_text(text)
    told = gputune.json("replay", "s.csv")
    assert (told["configurations"], told["optimum_ms"]) == (2, 1.5)


def test_only_failures_give_no_best(gputune):
    (gputune.folder / "s.csv").write_text("a,status,time_ms\n1,Failed,\n2,ok,3\n")
    told = gputune.json("replay", "s.csv", "--strategy=exhaustive", "--evals=1", status=1)
    assert (told["best_ms"], told["optimum_ms"]) == (None, 3)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "no line names the columns"),
        ("a,status\n1,ok\n", "line 1: the columns must be"),
        ("a,status,time_ms\n1,ok,2\n2,ok,fast\n", "line 3: time_ms is 'fast'"),
        ("a,status,time_ms\n1,ok,2\nTotal,,2\n", "line 3: the status is empty"),
        ('a,time_ms\n1,"1,234"\n', "may have decimals or thousands"),
        ("a,time_ms\n1,2\n#2,3\n", "line 3: '#2' may be a value or begin a comment"),
        ("a,time_ms\n1,2\nb,time_ms\n2,3\n", "line 3: a second table"),
        ("a,status,time_ms\n1,Failed,\n", "no row has the status ok"),
        ("a,time_ms\n" + "".join(f"{i},1\n" for i in range(300)), "a has more than"),
    ],
)
def test_bad_spaces(gputune, text, cause):
    (gputune.folder / "s.csv").write_text(text)
    assert "s.csv: " in (message := gputune.refusal("replay", "s.csv")) and cause in message


def test_bad_flags(gputune, space):
    assert "'best'" in gputune.refusal(*space, "--strategy=best")
    assert "--evals" in gputune.refusal(*space, "--evals=0")
    assert "one file" in gputune.refusal("replay")
