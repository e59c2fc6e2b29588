"""A user's own kernel, from its T1 file to the use of its winner."""

import contextlib
import copy
import json
import os
import random
import subprocess
from pathlib import Path

import pytest
from conftest import Program
from own_kernel import describe, scalar, vector, write

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = DOCS / "examples/axpy/axpy.json"

SOURCE = """#include "inc/factor.h"
kernel void work(int n, global const float *x, global float *y) {
    if (get_global_id(0) < n) y[get_global_id(0)] = FACTOR * x[get_global_id(0)];
}
"""
ARGUMENTS = [
    scalar("n", "int32", "ProblemSize[0]"),
    vector("x", "ProblemSize[0]", "ReadOnly"),
    vector("y", "ProblemSize[0]", "WriteOnly"),
]
PLAIN = describe({"BLOCK": [16, 32]}, ARGUMENTS, {"BLOCK": 16}, LocalSize={"X": "BLOCK"})


@pytest.fixture
def gputune(gputune, tmp_path):
    """Each kernel finds a device of its language."""
    gputune.env.pop("GPUTUNE_DEVICE", None)
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc/factor.h").write_text('#pragma once\n#include "factor.h"\n#define FACTOR 2\n')
    return gputune


def tune(gputune, kernel, *flags, **options):
    words = kernel, "--budget=600", "--strategy=exhaustive", *flags
    return gputune.json(*words, **options)["results"]


def keep_to_one_core():
    """With a single compiler, trials keep their order."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def shown(gputune, kernel, *flags):
    return gputune.json("show", kernel, *flags)["results"][0]


def changed(document, **members):
    document = copy.deepcopy(document)
    document["KernelSpecification"] |= members
    return document


def test_the_manuals_example(gputune, tmp_path):
    page = (DOCS / "own-kernels.md").read_text()
    assert EXAMPLE.read_text() in page and EXAMPLE.with_suffix(".cl").read_text() in page
    printed = Program(tmp_path, "example_own_kernel")(EXAMPLE).stdout
    result = shown(gputune, f"--kernel={EXAMPLE}", "--size=5000")
    params = result["best"]["params"]
    assert printed == f"y[4999] = 14997, with GROUP={params['GROUP']} ({result['source']})\n"
    assert result["source"] == "tuned"
    benched = gputune.json("bench", "--kernel", EXAMPLE)["results"][0]
    assert (benched["source"], benched["best"]["params"]) == ("neighbour", params)

    gputune("source", "--kernel", EXAMPLE, "-o", "tuned.h")
    checks = f"GROUP == {params['GROUP']} && GPUTUNE_GRID_X == 99999 / (GROUP * PER_ITEM) + 1"
    (tmp_path / "use.c").write_text(f'#include "tuned.h"\n_Static_assert({checks}, "");\n')
    subprocess.run(["cc", "-fsyntax-only", "use.c"], cwd=tmp_path, check=True)


def test_an_edit_makes_trials_stale(gputune, tmp_path):
    kernel = write(tmp_path, SOURCE, PLAIN)
    assert tune(gputune, kernel)[0]["trials"] == {"ok": 2, "failed": 0, "reused": 0}

    wider = copy.deepcopy(PLAIN)
    wider["ConfigurationSpace"]["TuningParameters"][0]["Values"] = "[8, 16, 32]"
    write(tmp_path, "\ufeff" + SOURCE.replace("\n", "\r\n"), wider)
    assert tune(gputune, kernel)[0]["trials"] == {"ok": 3, "failed": 0, "reused": 2}

    for source, document in [
        (SOURCE.replace("FACTOR *", "FACTOR +"), PLAIN),
        (SOURCE, changed(PLAIN, CompilerOptions=["", "-cl-mad-enable"])),
    ]:
        write(tmp_path, source, document)
        assert shown(gputune, kernel)["stale"]
        assert "is stale" in gputune("source", kernel).stderr
    write(tmp_path, SOURCE, PLAIN | {"ConfigurationSpace": wider["ConfigurationSpace"]})
    old = shown(gputune, kernel)
    assert not old["stale"]
    (tmp_path / "inc/factor.h").write_text("#define FACTOR 3\n")
    (result,) = tune(gputune, kernel, preexec_fn=keep_to_one_core)
    assert result["trials"] == {"ok": 3, "failed": 0, "reused": 0}
    gputune("export", kernel, "-o", "all.json")
    log = json.loads((tmp_path / "all.json").read_text())["results"][0]["log"]
    anew = [trial for trial in log if trial["source_hash"] != old["best"]["source_hash"]]
    assert anew[0]["params"] == old["best"]["params"]


def test_on_a_cpu_the_compilers_stop_while_a_candidate_is_timed(gputune, device, tmp_path):
    if device["type"] != "cpu":
        pytest.skip("compilers share no cores with a GPU")
    states = set()
    with gputune.start(write(tmp_path, SOURCE, PLAIN), "--budget=600", "--quiet") as process:
        while process.poll() is None:
            for path in Path("/proc").glob("[0-9]*/stat"):
                with contextlib.suppress(OSError):
                    state, parent = path.read_text().rpartition(")")[2].split()[:2]
                    states |= {state} if int(parent) == process.pid else set()
    assert process.returncode == 0 and "T" in states


def test_a_winner_from_before_an_edit_is_not_used_but_is_tried_first(gputune, tmp_path):
    def blocks(values):
        return describe({"BLOCK": values}, ARGUMENTS, {"BLOCK": 16}, LocalSize={"X": "BLOCK"})

    def choice(*flags):
        result = shown(gputune, kernel, *flags)
        return result["best"]["params"]["BLOCK"], result["source"]

    tune(gputune, write(tmp_path, SOURCE, blocks([32])))
    kernel = write(tmp_path, SOURCE, blocks([16, 32]))
    assert (choice(), choice("--size=7")) == ((32, "tuned"), (32, "neighbour"))
    write(tmp_path, SOURCE.replace("FACTOR *", "16 / BLOCK *"), blocks([16, 32]))
    assert choice() == choice("--size=7") == (16, "heuristic")
    assert shown(gputune, kernel)["stale"]
    assert "#define BLOCK 16" in gputune("source", kernel).stdout
    (result,) = tune(gputune, kernel, preexec_fn=keep_to_one_core)
    assert result["trials"] == {"ok": 1, "failed": 1, "reused": 0}
    assert choice() == (16, "tuned") and not shown(gputune, kernel)["stale"]
    log = gputune.json("export")["results"][0]["log"]
    assert [trial["params"]["BLOCK"] for trial in log] == [32, 32, 16]


def test_import_keeps_the_winner_of_the_later_edit_though_it_is_slower(gputune, tmp_path):
    kernel = write(tmp_path, SOURCE, PLAIN)
    report = gputune.json(kernel, "--budget=600", "--strategy=exhaustive")
    best = report["results"][0]["best"]
    best |= {"source_hash": "0" * 16, "time_us": best["time_us"] / 2, "measured_at": 1}
    best["params"]["BLOCK"] = 8
    (tmp_path / "earlier.json").write_text(json.dumps(report))
    assert gputune.json("import", "earlier.json")["winners"] == 0
    assert shown(gputune, kernel)["source"] == "tuned"


def test_an_untuned_size_gets_the_nearest_winner(gputune, tmp_path):
    def at(n, blocks):
        arguments = [
            scalar("n", "int32", n),
            vector("x", n, "ReadOnly"),
            vector("y", n, "WriteOnly"),
        ]
        launch = {"ProblemSize": None, "GlobalSize": {"X": str(n)}, "LocalSize": {"X": "BLOCK"}}
        return write(tmp_path, SOURCE, describe({"BLOCK": blocks}, arguments, **launch))

    assert tune(gputune, at(100, [16]))[0]["problem"] == "work.cl:work n=100 x=100 y=100"
    tune(gputune, at(10000, [32]))
    for n, block, source in [(100, 16, "tuned"), (300, 16, "neighbour"), (10**8, 32, "neighbour")]:
        result = shown(gputune, at(n, [8, 16, 32]))
        assert (result["best"]["params"], result["source"]) == ({"BLOCK": block}, source)
    assert "has no ProblemSize" in gputune.refusal("show", at(100, [8]), "--size=5")


def test_several_sizes_are_several_problems(gputune, tmp_path):
    kernel = write(tmp_path, SOURCE, PLAIN)
    results = tune(gputune, kernel, "--size=50", "--size=700")
    assert [result["size_x"] for result in results] == [50, 700]
    (tmp_path / "sizes.csv").write_text("size,count\n50,1\n700,2\n")
    header = gputune("source", kernel, "--workload=sizes.csv").stdout
    assert "#if GPUTUNE_PROBLEM == 1\n/* work.cl:work size_x=700 (tuned) */" in header
    assert "a part of the kernel" in gputune.refusal("source", kernel, "-o", "inc/factor.h")
    assert "a part of the kernel" in gputune.refusal("export", kernel, "-o", kernel.split("=")[1])


def test_a_recording_may_hold_kernels_beside_built_in_ops(gputune, tmp_path):
    kernel = write(tmp_path, SOURCE.replace("work", "Work"), changed(PLAIN, KernelName="Work"))
    rows = "op,size_x,m,n,k,count\nwork.cl:Work,50,,,,1\nmatmul,,1,2,3,1\nb.cl:b,9,,,,1\n"
    (tmp_path / "used.csv").write_text(rows)
    for flags, skipped, problems in [([], "2, 4", []), ([kernel], "4", ["work.cl:Work size_x=50"])]:
        done = gputune("show", "--workload=used.csv", "--json", *flags)
        found = [result["problem"] for result in json.loads(done.stdout)["results"]]
        assert found == [*problems, "matmul m=1 n=2 k=3"]
        assert f"skipping lines {skipped}, whose" in done.stderr
    assert (
        "line 3 is of matmul" in gputune("source", kernel, "--workload=used.csv", status=2).stderr
    )


def test_values_of_every_type_keep_their_spelling_and_no_code_is_stored(gputune, tmp_path):
    source = """kernel void work(global int *y) {
        Type secret_name = (Type)(1 / scale * (Flag ? 1 : 0));
        y[get_global_id(0)] = secret_name * 0 + 1 + (Big > 0);
    }"""
    params = {"Type": ["unsigned int"], "scale": [0.25], "Flag": [True], "Big": [2**33]}
    document = describe(params, [vector("y", 1024, "WriteOnly", "int32")])
    kernel = write(tmp_path, source, document)
    wanted = {name: values[0] for name, values in params.items()}
    best = tune(gputune, kernel, "--report=report.json")[0]["best"]["params"]
    assert best == wanted and best["Flag"] is True
    header = gputune("source", kernel).stdout
    assert "#define Type unsigned int\n#define scale 0.25\n#define Flag 1\n" in header

    for name in ("all.html", "all.csv"):
        gputune("export", "-o", name)
    assert "<span>unsigned int</span>" in (tmp_path / "all.html").read_text()
    assert " scale=0.25" in (tmp_path / "all.csv").read_text()
    for name in ("report.json", "tuned.db"):
        assert b"secret_name" not in (tmp_path / name).read_bytes()
        gputune("import", name, f"--db={name}.db")
        result = shown(gputune, kernel, f"--db={name}.db")
        assert (result["source"], result["best"]["params"]) == ("tuned", wanted)

    report = (tmp_path / "report.json").read_text().replace("unsigned int", "int x; int")
    (tmp_path / "forged.json").write_text(report)
    gputune("import", "forged.json", "--db=forged.db")
    assert "int x" not in gputune("source", kernel, "--db=forged.db").stdout


def test_arguments_of_every_kind(gputune, tmp_path):
    source = """kernel void work(char c, ushort s, long l, global const float4 *v, local int *spare,
                     global const short *raw, global uchar *y, local float *last) {
        int i = get_global_id(0);
        spare[i] = raw[i], last[i] = v[i].w;
        y[i] = c + s + (l >> 40) + spare[i] + (int)last[i];
    }"""
    (tmp_path / "raw.bin").write_bytes(bytes([5, 0] * 7))
    arguments = [
        scalar("c", "int8", -3),
        scalar("s", "uint16", "2 * N"),
        scalar("l", "int64", 2**41),
        vector("v", "max(N)", "ReadOnly", "float4", FillType="Generator", DataSource="i"),
        {"MemoryType": "Local", "Type": "int32", "Size": "N"},
        vector("raw", None, "ReadOnly", "int16", FillType="BinaryRaw", DataSource="raw.bin"),
        vector("y", 7, "ReadOnly", "uint8", Output=1),
    ]
    expected = {"TargetName": "y", "FillType": "Generator", "DataSource": "18 + 4 * i + 3"}
    launch = {"ProblemSize": 7, "LocalSize": {"X": "N"}, "SharedMemory": 28}
    document = describe({"N": [7]}, arguments, ReferenceArguments=[expected], **launch)
    kernel = write(tmp_path, source, document)
    assert tune(gputune, kernel)[0]["verification"]["reference"] == "file"
    (tmp_path / "raw.bin").write_bytes(bytes([6, 0] * 7))
    assert "element 0 of y is 22, not 21" in gputune.refusal(kernel, status=1)


def random_expression(draw, depth):
    if depth == 0:
        return draw.choice(["0", "1", "2", "3", "7", "12", "2.5", "True"])
    a, b, c = (random_expression(draw, draw.randrange(depth)) for _ in range(3))
    operator = draw.choice("+ - * / // % & | ^ >> < <= == != > and or".split())
    forms = [f"{a} {operator} {b}"] * 6 + [f"({a}) {operator} {b}", f"-{a}", f"(not {a})"]
    forms += [
        f"({a} if {b} else {c})",
        f"max({a}, {b})",
        f"({a}) ** -2 ** 1",
        f"({a} in [{b}, {c}])",
    ]
    return draw.choice([*forms, f"sum(i * {a} for i in range(5, 0, -2) if i != ({b}))"])


def test_expressions_mean_what_they_do_in_python(gputune, tmp_path):
    draw = random.Random(0)
    for _ in range(20):
        cases = {}
        while len(cases) < 32:
            text = random_expression(draw, 4)
            with contextlib.suppress(ZeroDivisionError, TypeError, ValueError):
                cases[f"P{len(cases)}"] = text, eval(text)
        document = describe({name: f"[{text}]" for name, (text, _) in cases.items()}, ARGUMENTS)
        params = shown(gputune, write(tmp_path, SOURCE, document))["best"]["params"]
        for name, (text, value) in cases.items():
            assert float(params[name]) == pytest.approx(float(value), rel=1e-12), text


def test_a_narrow_space_of_many_parameters(gputune, tmp_path):
    params = {f"P{i}": list(range(8, 0, -1)) for i in range(20)}
    document = describe(params, ARGUMENTS, conditions=[" + ".join(params) + " <= 21"])
    chosen = shown(gputune, write(tmp_path, SOURCE, document))["best"]["params"]
    assert sum(chosen.values()) <= 21


@pytest.mark.parametrize(
    "source, members, words",
    [
        (SOURCE.replace("FACTOR *", "oops *"), {}, ["work.cl:3:", "oops"]),
        ("#if 0\n" + SOURCE + '#endif\n#include "inc/bad.h"\n', {}, ["inc/bad.h:2:"]),
        ("#if 0\n" + SOURCE + "#endif\nint = 1;\n", {}, ["work.cl:7:"]),
        (SOURCE, {"KernelName": "other"}, ["no kernel named other"]),
        (SOURCE, {"Arguments": ARGUMENTS[1:]}, ["takes 3 arguments, but its Arguments give 2"]),
    ],
)
def test_a_compile_error_has_the_users_line(gputune, tmp_path, source, members, words):
    (tmp_path / "inc/bad.h").write_text("\nint = 1;\n")
    message = gputune.refusal(write(tmp_path, source, changed(PLAIN, **members)), status=1)
    assert all(word in message for word in ["work.json", *words]), message


def with_argument(**members):
    return {"Arguments": [ARGUMENTS[0], ARGUMENTS[1] | members, ARGUMENTS[2]]}


@pytest.mark.parametrize(
    "members, words",
    [
        ({"Language": "Vulkan"}, "KernelSpecification.Language is 'Vulkan'"),
        ({"Arguments": None}, "KernelSpecification.Arguments is missing"),
        ({"Arguments": ARGUMENTS[:2]}, "Arguments has no output"),
        ({"LocalSize": {"X": "BLOK"}}, "LocalSize.X is 'BLOK': the name 'BLOK' is not known"),
        ({"LocalSize": {"X": "2 *"}}, "LocalSize.X is '2 *': a value is missing at the end"),
        ({"GridDivX": ["__import__('os')"]}, "GridDivX[0] is '__import__('os')': there is no func"),
        (with_argument(Type="quad"), "Arguments[1].Type is 'quad'"),
        (with_argument(Size=None), "Arguments[1].Size is missing"),
        (with_argument(Size="2 * BLOCK"), "Arguments[1].Size is '2 * BLOCK': in a Size"),
        (with_argument(FillType="Script"), "Arguments[1].FillType is 'Script'"),
        (with_argument(FillType="BinaryRaw", DataSource="x.bin"), "x.bin: No such file"),
        (with_argument(FillType="Generator", DataSource="1 / (i - 5)"), "by zero, at element 5"),
        ({"ReferenceArguments": [{"TargetName": "x"}]}, "[0].TargetName is 'x', but no output"),
    ],
)
def test_a_mistake_names_the_file_the_member_and_the_cause(gputune, tmp_path, members, words):
    message = gputune.refusal(write(tmp_path, SOURCE, changed(PLAIN, **members)))
    assert "work.json: " in message and words in message


def test_files_that_cannot_be_used(gputune, tmp_path):
    kernel = write(tmp_path, SOURCE, describe({"A": [1, 2]}, ARGUMENTS, conditions=["A > 2"]))
    assert "Conditions[0].Expression does not hold" in gputune.refusal(kernel)
    assert "takes the place of --op" in gputune.refusal(kernel, "--op=matmul")
    write(tmp_path, SOURCE, describe({"A": "range(65)"}, ARGUMENTS))
    assert "[0].Values has 65 values, more than the limit of 64" in gputune.refusal(kernel)
    (tmp_path / "work.cl").unlink()
    assert "KernelFile: cannot read" in gputune.refusal(kernel)
    (tmp_path / "work.json").write_text('{\n"a": 1,\n}')
    assert "work.json: line 3" in gputune.refusal(kernel)
    (tmp_path / "work.json").write_text("{}", encoding="utf-16")
    assert "save it as UTF-8" in gputune.refusal(kernel)
