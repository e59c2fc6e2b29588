"""Where calls go, under the system's unchanged NumPy and in a linked program."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD

NUMPY = sys.executable, Path(__file__).with_name("products.py")
SLOW = {"preload": "libgputune_blas_faulty.so", "GPUTUNE_FAULT": "slow-blas"}
COLD = {"GPUTUNE_BLAS": "always", "GPUTUNE_CACHE": "cache", "POCL_KERNEL_CACHE": "0"}
FAULTY = {"preload": "libgputune_blas_faulty.so", "GPUTUNE_BLAS": "always"}
UPDATES = pytest.mark.parametrize("update", ["update", "triangles"])


def places(done):
    return [route.split()[0] for route in done.routes]


def test_small_calls_go_to_the_blas_that_numpy_loaded(run):
    done = run(*NUMPY, "hidden_blas")
    assert places(done) == ["system"] * 4
    assert all("blas" in route and route.endswith("(small)") for route in done.routes)
    assert "libgputune" not in done.stderr


def test_forwarding_to_the_reference_blas_does_not_come_back(run, netlib):
    done = run(*NUMPY, "each_type", LD_LIBRARY_PATH=netlib)
    assert done.routes == [f"system BLAS {netlib}/libblas.so.3 (small)"] * 4


def test_it_is_silent_without_the_log(run):
    assert run(*NUMPY, "each_type", GPUTUNE_LOG="").stderr == ""


def test_numpy_on_the_device(run):
    assert run(*NUMPY, "each_type", GPUTUNE_BLAS="always").routes == ["device"] * 4


@pytest.mark.parametrize("math, count", [("split", 4), ("strict", 0), ("fast", 0)])
def test_math_is_split_only_when_asked(run, tmp_path, math, count):
    record = tmp_path / "problems.csv"
    done = run(
        *NUMPY, "each_type", GPUTUNE_BLAS="always", GPUTUNE_BLAS_MATH=math, GPUTUNE_RECORD=record
    )
    assert done.routes == ["device"] * 4
    assert record.read_text().count("split") == count
    assert ("not strict or split" in done.stderr) == (math == "fast")


def test_threads_share_the_device(run):
    assert run(*NUMPY, "in_threads", GPUTUNE_BLAS="always").routes == ["device"] * 40


def test_a_fork_forwards_and_its_parent_goes_on(run):
    done = run(*NUMPY, "around_a_fork", GPUTUNE_BLAS="always")
    assert places(done) == ["device", "system", "device"] and "fork" in done.routes[1]


def test_with_no_device(run):
    done = run(*NUMPY, "each_type", GPUTUNE_BLAS="always", GPUTUNE_DEVICE="63")
    assert places(done) == ["system"] * 4 and "no device" in done.routes[3]


def test_a_syrk_keeps_to_its_triangle(run):
    assert run(*NUMPY, "triangles", GPUTUNE_BLAS="always").routes == ["device"] * 2


def test_a_large_syrk_goes_in_panels(run):
    assert run(*NUMPY, "in_panels", "L", "N", GPUTUNE_BLAS="always").routes == ["device"]


def test_after_a_failure_only_the_panels_left_are_forwarded(run):
    done = run(*NUMPY, "in_panels", "U", "T", GPUTUNE_FAULT="even-downloads", **FAULTY)
    assert places(done) == ["system"] and "zsyrk_ TN 205x205x2" in done.stderr


@UPDATES
@pytest.mark.parametrize("fault, why", [("device-memory", "memory"), ("download", "broke off")])
def test_c_is_intact_after_a_failure(run, update, fault, why):
    done = run(*NUMPY, update, GPUTUNE_FAULT=fault, **FAULTY)
    assert places(done) == ["system"] * 2 and all(why in route for route in done.routes)


@UPDATES
@pytest.mark.parametrize("fault", ["none", "host-memory"])
def test_the_host_code_stands_in_for_a_blas(run, update, fault):
    settings = FAULTY | {"GPUTUNE_BLAS": "never", "GPUTUNE_BLAS_LIBRARY": "none"}
    assert places(run(*NUMPY, update, GPUTUNE_FAULT=fault, **settings)) == ["host"] * 2


def test_the_device_takes_over_from_a_slow_blas(run):
    went = places(run(*NUMPY, "repeatedly", GPUTUNE_BLAS="any", **SLOW))
    assert went[0] == "system" and went[1:] == ["device"] * 7


@pytest.mark.parametrize("transposed", ["no", "yes"])
def test_a_part_of_one_large_call_measures_the_blas(run, transposed):
    done = run(*NUMPY, "one_large", transposed, GPUTUNE_BLAS="any", **SLOW)
    assert places(done) == ["system", "device"]


@pytest.mark.parametrize("trans", "NT")
def test_some_terms_of_one_large_syrk_measure_the_blas(run, trans):
    done = run(*NUMPY, "one_large_triangle", trans, GPUTUNE_BLAS="any", **SLOW)
    assert places(done) == ["system", "device"]


def test_a_cpu_is_no_gpu(run):
    listed = json.loads(subprocess.check_output([BUILD / "gputune", "devices", "--json"]))
    cpus = [device["id"] for device in listed["devices"] if device["type"] == "cpu"]
    if not cpus:
        pytest.skip("there is no CPU device")
    done = run(*NUMPY, "one_large", "no", GPUTUNE_DEVICE=cpus[0], GPUTUNE_BLAS="alwys", **SLOW)
    assert places(done) == ["system"] * 2 and "not a GPU" in done.routes[1]
    assert "GPUTUNE_BLAS is 'alwys'" in done.stderr


def test_a_linked_program_finds_the_system_blas(run):
    done = run(BUILD / "blas_linked", preload=None)
    assert done.stdout == "19 22 43 50\n" and places(done) == ["system"]


def test_a_call_from_an_exit_handler_is_forwarded(run):
    done = run(BUILD / "blas_linked", "at exit", preload=None, **COLD)
    assert done.stdout == "19 22 43 50\n19 43 22 50\n"
    assert places(done) == ["device", "system"] and "exiting" in done.routes[1]


def test_the_first_call_on_a_small_stack(run):
    done = run(BUILD / "blas_linked", "small stack", preload=None, **COLD)
    assert done.stdout == "19 22 43 50\n" and places(done) == ["device"]


def test_a_linked_program_with_no_blas_but_this_one(run, tmp_path):
    for name in "libblas.so.3", "libopenblas.so.0":
        (tmp_path / name).symlink_to(BUILD / "libgputune_blas.so")
    done = run(BUILD / "blas_linked", "with errors", preload=None, LD_LIBRARY_PATH=tmp_path)
    assert done.stdout == "'DGEMM ' 8\n19 22 43 50\n" and places(done) == ["host"]
    assert "parameter 9 to cblas_dgemm had an illegal value" in done.stderr
