"""A user's own kernel, from source and from a T1 file, on NumPy arrays and an OpenCL device."""

import os
import re
import shutil
from pathlib import Path

import gputune
import numpy as np
import pytest

DOCS = Path(__file__).parents[2] / "docs"
QUICK = {"device": "opencl:0", "strategy": "exhaustive", "budget": 1e5}

SCALE = """
kernel void NAME(int n, float a, global const float *x, global float *y) {
    int i = get_global_id(0);
    if (i < n - SHORT_BY)
        y[i] = a * x[i];
}"""


def tune(name, arguments=None, params=None, source=SCALE, size=100, **options):
    x = np.arange(1, 101, dtype=np.float32)
    arguments = [100, 2.0, x, np.zeros_like(x)] if arguments is None else arguments
    params = params or {"block_size_x": [16], "SHORT_BY": [0]}
    source = source.replace("NAME", name) if isinstance(source, str) else source
    return gputune.tune_kernel(name, source, size, arguments, params, **QUICK | options)


@pytest.fixture(scope="module")
def scale():
    params = {"block_size_x": [32], "SHORT_BY": [1, 0], "TAG": ["a b"], "RATE": [0.5]}
    return tune("scale", params=params, outputs=-1, reference=lambda n, a, x, y: a * x)


def test_the_manuals_example_runs():
    example = re.search(r"```python\n(.*?)```", (DOCS / "python-kernels.md").read_text(), re.S)[1]
    names = {}
    exec(example.replace("budget=10", "budget=2, device='opencl:0'"), names)
    assert np.array_equal(names["y"], 2 * names["x"])
    assert set(names["scale"].params) == {"GROUP", "PER_ITEM"}


def test_the_reference_rules_out_a_dropped_edge(scale):
    (result,) = scale.report["results"]
    assert (result["trials"]["ok"], result["trials"]["failed"]) == (1, 1)
    assert result["verification"]["reference"] == "file"
    expected = {"block_size_x": 32, "SHORT_BY": 0, "TAG": "a b", "RATE": 0.5}
    assert (scale.params, scale.origin) == (expected, "tuned")


def test_it_runs_with_other_numbers_and_on_strided_arrays(scale):
    x, y = np.arange(200, dtype=">f4")[::-2], np.zeros((10, 10), np.float32).T
    scale(100, 3, x, y)
    assert np.array_equal(y.ravel(), 3 * x)
    scale(50, -1.0, x, y)
    assert np.array_equal(y.ravel(), np.r_[-x[:50], 3 * x[50:]])


def test_another_length_needs_its_size_and_gets_the_nearest_winner(scale):
    x = np.arange(1, 301, dtype=np.float32)
    y = np.zeros_like(x)
    with pytest.raises(ValueError, match="arg2 has 1200 bytes, but the kernel takes 400.*size="):
        scale(300, 2.0, x, y)
    scale(300, 2.0, x, y, size=300)
    assert np.array_equal(y, 2 * x)


def test_a_run_refuses_what_the_kernel_cannot_take(scale):
    x = np.ones(100, np.float32)
    with pytest.raises(TypeError, match="arg2 is int32, but the kernel takes float"):
        scale(100, 1.0, x.view(np.int32), x.copy())
    with pytest.raises(ValueError, match="arg3 is an output, but is read-only"):
        scale(100, 1.0, x, np.broadcast_to(x[:1], 100))
    with pytest.raises(TypeError, match="arg0 is 0.5, but the kernel takes one int32"):
        scale(0.5, 1.0, x, x.copy())
    with pytest.raises(TypeError, match="takes 4 arguments, not 1"):
        scale(x)


def test_the_default_is_the_reference_and_a_budget_of_0_loads_the_winner(tmp_path):
    (source := tmp_path / "my kernel.cl").write_text(SCALE.replace("NAME", "plain"))
    params = {"block_size_x": [16], "SHORT_BY": [0, 1]}
    x, y = np.ones(100, np.float32), np.zeros(100, np.float32)
    given = {"n": 100, "a": np.float32(2), "x": x, "y": y}, params, source
    assert tune("plain", *given, budget=0).origin == "heuristic"
    (result,) = tune("plain", *given, default={"SHORT_BY": 0}).report["results"]
    assert (result["verification"]["reference"], result["trials"]["failed"]) == ("default", 1)
    assert not y.any()
    loaded = tune("plain", *given, budget=0)
    assert (loaded.origin, loaded.report, loaded.params["SHORT_BY"]) == ("tuned", None, 0)
    source.write_text(source.read_text().replace("a * x", "a + x"))
    assert tune("plain", *given, budget=0).origin == "heuristic"


def test_types_and_a_reference_that_works_in_place():
    source = """
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    kernel void NAME(float f, double d, long big, global const uchar *x, global ulong *y,
                     global float2 *z) {
        int i = get_global_id(1) * 4 + get_global_id(0);
        y[i] += big + x[i];
        z[i] = (float2)(f, d);
    }"""

    def reference(f, d, big, x, y, z):
        y += np.uint64(big) + x.astype(np.uint64)
        z[:] = complex(f, d)

    x, y = np.arange(12, dtype=np.uint8).reshape(3, 4), np.ones((3, 4), np.uint64)
    arguments = [0.5, np.float64(0.25), np.int64(2**60 + 1), x, y, np.zeros(12, np.complex64)]
    kernel = tune("mixed", arguments, {"X": [2]}, source, (4, 3), group="X", reference=reference)
    kernel(*arguments)
    assert y[2, 3] == 2**60 + 13 and arguments[-1][11] == 0.5 + 0.25j


def test_a_compile_error_has_the_users_line():
    with pytest.raises(gputune.Error, match=r"kernel.cl:5:.*absent"):
        tune("broken", source=SCALE.replace("a * x", "absent * x"))


@pytest.mark.parametrize(
    "options, error, message",
    [
        ({"conditions": ["SHORT < 2"]}, ValueError, "Conditions.0..*SHORT"),
        ({"conditions": lambda p: True}, TypeError, "must be a string"),
        ({"params": {"SHORT_BY": [0]}}, TypeError, "group is missing"),
        ({"params": {"block_size_x": 16}}, TypeError, "must be a list"),
        ({"default": {"SHORT_BY": 7}}, ValueError, "not among its values"),
        ({"outputs": [0]}, ValueError, "outputs has 0"),
        ({"size": 1.5}, TypeError, "size is 1.5"),
        ({"arguments": [1, [2.0]]}, TypeError, "got a list"),
        ({"reference": lambda n, a, x, y: x}, ValueError, "1 of the 2 outputs"),
        ({"reference": lambda n, a, x, y: x[:1], "outputs": 3}, ValueError, r"shape \(1,\)"),
        ({"objective": "power"}, ValueError, "objective is 'power'"),
        ({"budget": -1}, ValueError, "budget is '-1'"),
        ({"source": Path("absent.cl")}, FileNotFoundError, "absent.cl"),
    ],
)
def test_a_mistake_is_named(options, error, message):
    with pytest.raises(error, match=message):
        tune("mistaken", **options)


def test_a_t1_file_is_tuned_loaded_and_run(tmp_path):
    path = Path(shutil.copytree(DOCS / "examples/axpy", tmp_path / "axpy")) / "axpy.json"
    path.write_text(path.read_text().replace("range(5, 9)", "[6]").replace("1, 4, 16", "1, 4"))
    axpy = gputune.load_kernel(path, 500, device="opencl:0")
    assert axpy.origin == "heuristic"
    (result,) = axpy.tune(1e5)["results"]
    assert (axpy.origin, axpy.params) == ("tuned", result["best"]["params"])
    near = gputune.load_kernel(os.fspath(path), 700, device="opencl:0")
    assert (near.origin, near.params) == ("neighbour", axpy.params)

    x, y = np.arange(700, dtype=np.float32), np.ones(700, np.float32)
    near(x, y)
    axpy(x, y, a=2, size=700)
    assert np.array_equal(y, 1 + 2.5 * x)
    with pytest.raises(TypeError, match="n is no scalar that a run can set; those are: a"):
        near(x, y, n=3)
