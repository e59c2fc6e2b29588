"""`gputune source`: kernels that build and run without the library."""

import json

import numpy as np
import pytest
from made_up_database import make_database
from stand_alone import Kernels

SPLIT_K = "block_m=32 block_n=32 block_k=8 tile_m=4 tile_n=4 lanes_n=8 order=2 split_k=4"


@pytest.fixture
def opencl(gputune):
    """The name of the OpenCL device that the program now uses."""
    gputune.env["GPUTUNE_DEVICE"] = "opencl:0"
    return gputune.json("source", "--op=matmul", "--size=8")["device"]


def whole_numbers(*shapes):
    random = np.random.default_rng(0)
    return [random.integers(-9, 10, shape).astype(np.float32) for shape in shapes]


def test_a_tuned_split_k_plan_runs_from_its_folder(gputune, opencl):
    key = "matmul m=36 n=44 k=1024"
    winner = {"device": opencl, "backend": "opencl", "problem": key, "params": SPLIT_K}
    make_database(gputune.db, winners=[winner])
    told = gputune.json("source", "--op=matmul", "--size=36x44x1024", "-o", "new/kernels")
    folder = gputune.folder / "new/kernels"
    assert told == json.loads((folder / "kernels.json").read_text())
    (plan,) = told["plans"]
    assert (plan["problem"], plan["source"], plan["params"]["split_k"]) == (key, "tuned", 4)
    assert plan["workspace"]["bytes"] == 4 * 36 * 44 * 4
    assert [operand["alignment"] for operand in plan["operands"]] == [16] * 3

    kernels = Kernels(told, [(folder / each["file"]).read_text() for each in told["programs"]])
    a, b, c = whole_numbers((36, 1024), (1024, 44), (36, 44))
    assert np.array_equal(kernels.run(plan, (a, b, c), alpha=2, beta=-3), 2 * a @ b - 3 * c)
    assert np.array_equal(kernels.run(plan, (a * np.nan, b, c), alpha=0, beta=5), 5 * c)


def test_a_convolution_runs_from_standard_output(gputune, opencl):
    text = gputune("source", "--op=conv2d", "--size=20x30", "--variant=per-element").stdout
    told = json.loads(text[: text.index("\n\n")].replace("// ", ""))
    texts = [f"#define GPUTUNE_PROGRAM {i}\n{text}" for i in range(len(told["programs"]))]
    x, w, y = whole_numbers((20, 30), (3, 3), (18, 28))
    result = Kernels(told, texts).run(told["plans"][0], (x, w, y), alpha=1, beta=0)
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape)
    assert np.array_equal(result, np.einsum("ijrs,rs->ij", windows, w))


def test_problems_share_programs_and_get_what_show_says(gputune):
    problems = "--op=matmul", "--size=101", "--size=103", "--unaligned"
    told = gputune.json("source", *problems)
    for plan, shown in zip(told["plans"], gputune.json("show", *problems)["results"], strict=True):
        assert plan["params"] == shown["best"]["params"]
        assert [operand["alignment"] for operand in plan["operands"]] == [4] * 3
        for launch in plan["launches"]:
            assert launch["entry"] in told["programs"][launch["program"]]["text"]
    first, second = ({launch["program"] for launch in p["launches"]} for p in told["plans"])
    assert first & second and first | second == set(range(len(told["programs"])))


def test_rows_that_differ_only_in_strides_get_a_plan_each(gputune):
    (gputune.folder / "rows.csv").write_text("size,lda\n64,64\n64,128\n64,64\n")
    plans = gputune.json("source", "--op=matmul", "--workload=rows.csv")["plans"]
    assert [(plan["op"], plan["fields"]["lda"]) for plan in plans] == [
        ("matmul", 64),
        ("matmul", 128),
    ]
    assert [plan["operands"][0]["strides"][2] for plan in plans] == [64, 128]


def test_haar_names_its_operands(gputune):
    (plan,) = gputune.json("source", "--op=haar", "--size=64")["plans"]
    assert [operand["name"] for operand in plan["operands"]] == ["input", "output"]


def test_a_refusal_leaves_no_files(gputune):
    (gputune.folder / "file").touch()
    for folder in "file", "file/below":
        assert folder in gputune.refusal("source", "--op=matmul", "-o", folder, status=1)
    assert "cannot run" in gputune.refusal(
        "source", "--op=matmul", "--dtype=i32", "--variant=hopper", "-o", "kernels"
    )
    assert [path.name for path in gputune.folder.iterdir()] == ["file"]
