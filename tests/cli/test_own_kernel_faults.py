"""A user's kernel whose configurations are faulty on purpose. None of those may win."""

import json

import numpy as np
import pytest
from own_kernel import describe, scalar, vector, write

# These kernels write out of bounds, fault and hang, which only a CPU device takes safely.
DEVICE = "--device=opencl:0"

FAULTY = """
kernel void work(int n, global float *x, global float *y, global float *z) {
    int i = get_global_id(0);
    if (i >= n && FAULT != 1) {
        if (FAULT == 2) z[i] *= 2;
        return;
    }
    if (FAULT == 3 && i == 0) y[-1] = 0;
    if (FAULT == 4 && i == 7) x[i] = 0;
    if (FAULT == 5 && i == 0) return;
    if (FAULT == 6 && i == 0) y[(long)n << 36] = 1;
    while (FAULT == 7 && ((volatile global float *)x)[0] == x[0]) {}
    y[i] = i == 0 ? 0 : 2 * x[i] + (FAULT == 8 && i == n - 1 ? 0.01f : 0);
    z[i] *= i == 0 ? 1 : 2;
}
"""
ARGUMENTS = [
    scalar("n", "int32", "ProblemSize[0]"),
    vector("x", "ProblemSize[0]", "ReadOnly"),
    vector("y", "ProblemSize[0]", "WriteOnly"),
    vector("z", "ProblemSize[0]", "ReadWrite"),
]


@pytest.fixture(autouse=True)
def only_on_a_cpu(gputune):
    opencl = [d for d in gputune.json("devices")["devices"] if d["backend"] == "opencl"]
    if not opencl or opencl[0]["type"] != "cpu":
        pytest.skip("the first OpenCL device is no CPU, and these kernels fault on purpose")


def tune(gputune, kernel, *flags):
    """The result, and its trials by the value of the first parameter."""
    result = gputune.json(kernel, DEVICE, "--budget=600", "--strategy=exhaustive", *flags)
    gputune("export", kernel, "-o", "all.json")
    log = json.loads((gputune.folder / "all.json").read_text())["results"][0]["log"]
    return result["results"][0], {next(iter(t["params"].values())): t for t in log}


def test_each_fault_is_recorded_and_the_search_goes_on(gputune, tmp_path):
    faults = [0, 1, 2, 3, 4, 5, 6, 8]
    kernel = write(tmp_path, FAULTY, describe({"FAULT": faults}, ARGUMENTS, {"FAULT": 0}))
    result, trials = tune(gputune, kernel)
    assert result["best"]["params"] == {"FAULT": 0}
    assert result["verification"]["reference"] == "default"
    assert trials.pop(0)["outcome"] == "ok" and trials.pop(6)["outcome"] == "crash"
    assert {trial["outcome"] for trial in trials.values()} == {"wrong"}
    assert "wrote outside y, at element 1000" in trials[1]["note"]
    assert "wrote outside z, at element 1000" in trials[2]["note"]
    assert "wrote outside y, at element -1" in trials[3]["note"]
    assert "changed the read-only x, at element 7" in trials[4]["note"]
    assert "element 0 of y is left as it was, but must become 0" in trials[5]["note"]
    assert "element 999 of y is" in trials[8]["note"]


def test_a_configuration_that_never_ends(gputune, tmp_path):
    kernel = write(tmp_path, FAULTY, describe({"FAULT": [0, 7]}, ARGUMENTS, {"FAULT": 0}))
    result, trials = tune(gputune, kernel, "--timeout=15")
    assert result["best"]["params"] == {"FAULT": 0} and trials[7]["outcome"] == "timeout"


def test_without_a_default_the_majority_is_right(gputune, tmp_path):
    kernel = write(tmp_path, FAULTY, describe({"FAULT": [8, 6, 1, 0, 10, 11]}, ARGUMENTS))
    result, trials = tune(gputune, kernel)
    verification = result["verification"]
    assert [verification[k] for k in ("reference", "agreed", "compared")] == ["agreement", 3, 4]
    assert {fault for fault, trial in trials.items() if trial["outcome"] == "ok"} == {0, 10, 11}


def test_a_vote_that_one_parameter_splits_goes_by_its_values(gputune, tmp_path):
    """By configurations it is three against three, but by values of FAULT two against one."""
    condition = "UNUSED == 1 or FAULT == 8 or FAULT == UNUSED == 0"
    params = {"FAULT": [8, 0, 10], "UNUSED": [0, 1, 2]}
    document = describe(params, ARGUMENTS, conditions=[condition])
    result, _ = tune(gputune, write(tmp_path, FAULTY, document))
    assert result["best"]["params"]["FAULT"] != 8
    assert result["verification"]["note"] == "the output depends on FAULT"


def test_a_default_that_writes_out_of_bounds_is_no_reference(gputune, tmp_path):
    kernel = write(tmp_path, FAULTY, describe({"FAULT": [0, 1]}, ARGUMENTS, {"FAULT": 1}))
    result, trials = tune(gputune, kernel)
    assert result["best"]["params"] == {"FAULT": 0} and trials[1]["outcome"] == "wrong"
    assert "wrote outside y" in result["verification"]["note"]


def test_a_tie_is_refused_unless_one_side_leaves_elements_unwritten(gputune, tmp_path):
    document = describe({"FAULT": [8, 0], "UNUSED": [1, 2]}, ARGUMENTS)
    message = gputune.refusal(write(tmp_path, FAULTY, document), DEVICE)
    assert "no clear majority: the output depends on FAULT" in message and "Default" in message
    skips_the_last = FAULTY.replace("FAULT == 5 && i == 0", "FAULT == 5 && i == n - 1")
    kernel = write(tmp_path, skips_the_last, describe({"FAULT": [5, 0]}, ARGUMENTS))
    assert tune(gputune, kernel)[0]["best"]["params"] == {"FAULT": 0}


@pytest.mark.parametrize("fill", ["Generator", "BinaryRaw"])
def test_the_files_reference_outvotes_the_default_and_the_majority(gputune, tmp_path, fill):
    source = """kernel void work(global const float *x, global float *y) {
        int i = get_global_id(0);
        if (WAY != 3 || i > 0) y[i] = 2 * x[i] + (WAY < 2 ? 1 : i / 1e4f);
    }"""
    (2 * np.arange(64, dtype=np.float32)).tofile(tmp_path / "y.bin")
    reference = {"TargetName": "y", "FillType": fill, "ValidationThreshold": 0.1}
    reference["DataSource"] = "2 * i" if fill == "Generator" else "y.bin"
    x = vector("x", 64, "ReadOnly", FillType="Generator", DataSource="i")
    document = describe(
        {"WAY": [0, 1, 2, 3]},
        [x, vector("y", 64, "WriteOnly")],
        {"WAY": 0},
        ProblemSize=64,
        ReferenceArguments=[reference],
    )
    result, trials = tune(gputune, write(tmp_path, source, document))
    assert [trials[way]["outcome"] for way in range(4)] == ["wrong", "wrong", "ok", "wrong"]
    verification = result["verification"]
    assert (verification["reference"], verification["tolerance"]) == ("file", 0.1)
    assert verification["largest_difference"] == pytest.approx(63e-4, rel=0.01)


@pytest.mark.parametrize("problem_size", [[64], None], ids=["signed", "positive"])
def test_another_order_of_a_sum_passes_and_a_dropped_term_does_not(gputune, tmp_path, problem_size):
    source = """kernel void work(global const float *x, global float *y) {
        float sums[4] = {0};
        for (int k = 0; k < 8192 - (WAY == 3); k++)
            sums[WAY == 1 ? k % 4 : 0] += x[get_global_id(0) * 8192 + (WAY == 2 ? 8191 - k : k)];
        y[get_global_id(0)] += sums[0] + sums[1] + sums[2] + sums[3];
    }"""
    arguments = [vector("x", 64 * 8192, "ReadOnly"), vector("y", 64, "WriteOnly")]
    grid = {"ProblemSize": problem_size, "GlobalSize": {"X": "64"}}
    document = describe({"WAY": [0, 1, 2, 3]}, arguments, {"WAY": 0}, **grid)
    result, trials = tune(gputune, write(tmp_path, source, document))
    assert [trials[way]["outcome"] for way in range(4)] == ["ok", "ok", "ok", "wrong"]
    assert 0 < result["verification"]["largest_difference"] < result["verification"]["tolerance"]


def test_a_border_may_stay_unwritten_but_not_a_whole_output(gputune, tmp_path):
    source = (
        "kernel void work(global float *y) { if (get_global_id(0) < END) y[get_global_id(0)] = 1; }"
    )
    arguments = [vector("y", 1000, "WriteOnly")]
    result, _ = tune(gputune, write(tmp_path, source, describe({"END": [990]}, arguments)))
    assert result["verification"]["left_alone"] == 10
    kernel = write(tmp_path, source, describe({"END": [0]}, arguments))
    assert "leaves the outputs as they were" in gputune.refusal(kernel, DEVICE, status=1)
