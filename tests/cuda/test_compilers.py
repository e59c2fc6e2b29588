"""Which NVRTC compiles for which GPU and driver, and what serves where none does."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from conftest import LIBRARIES

BENCH = "bench", "--op=matmul", "--variant=per-element", "--size=64"
ONLY_13 = {"GPUTUNE_NVRTC": LIBRARIES / "libnvrtc.so.13"}
ONLY_12 = {"GPUTUNE_NVRTC": LIBRARIES / "12" / "libnvrtc.so.12"}


# NVRTC 12.8 knows sm_101, whose cubins sm_103 cannot load.
@pytest.mark.parametrize("arch", [87, 103, 121])
def test_a_card_newer_than_nvrtc_gets_a_cubin_of_its_family(gputune, tmp_path, arch):
    report = gputune(*BENCH, GPUTUNE_CACHE=tmp_path, FAKE_CUDA_ARCH=arch, **ONLY_12)
    assert report["results"][0]["best"]["time_us"] > 0


def test_a_cluster_sums_without_what_nvrtc_12_0_lacks(gputune, tmp_path):
    a, b = np.random.default_rng(0).integers(-2, 3, (2, 64, 4096)).astype("f2")
    old = {"GPUTUNE_CACHE": tmp_path / "cache", "FAKE_NVRTC_VERSION": "12.0", **ONLY_12}
    result = gputune.compute((a, b), "--op=matmul", "--trans-b", "--variant=hopper", **old)
    np.testing.assert_array_equal(result, a @ b.T)
    binaries = b"".join(path.read_bytes() for path in (tmp_path / "cache").rglob("*.cuda"))
    assert b"st.shared::cluster" in binaries and b"st.async" not in binaries


def test_a_card_too_old_for_nvrtc_is_named_with_it(gputune):
    old = {"FAKE_CUDA_NAME": "Fake sm_70", "FAKE_CUDA_ARCH": 70, "FAKE_NVRTC_VERSION": "13.1"}
    assert "NVRTC 13.1 cannot compile for sm_70" in gputune.failure(*BENCH, **old, **ONLY_13)


def test_a_driver_too_old_for_nvrtc_is_named_with_it(gputune, tmp_path):
    said = gputune.failure(
        *BENCH,
        GPUTUNE_CACHE=tmp_path,
        FAKE_NVRTC_VERSION="13.1",
        FAKE_CUDA_DRIVER_VERSION=12040,
        FAKE_CUDA_FAIL="cuModuleLoadData:1+:200",
        **ONLY_13,
    )
    assert "driver CUDA 12.4 did not load a cubin from NVRTC 13.1" in said


@pytest.mark.parametrize("driver, compiler", [(12040, "NVRTC 12.9.1"), (13000, "NVRTC 13.")])
def test_nvrtc_is_chosen_to_suit_the_driver(gputune, tmp_path, driver, compiler):
    shutil.copy(LIBRARIES / "libnvrtc.so.13", tmp_path / "libnvrtc.so.12.9.1")
    (tmp_path / "libnvrtc.so.12").symlink_to("libnvrtc.so.12.9.1")
    settings = {"LD_LIBRARY_PATH": f"{tmp_path}:{LIBRARIES}", "FAKE_CUDA_DRIVER_VERSION": driver}
    (result,) = gputune("show", "--op=matmul", "--size=8", **settings)["results"]
    assert result["device"]["compiler"].startswith(compiler)


def test_an_nvrtc_named_by_its_path_finds_its_builtins(gputune, tmp_path):
    builtins = "libnvrtc-builtins.so.13.99"
    named = {"FAKE_NVRTC_VERSION": "13.99", "FAKE_NVRTC_BUILTINS": builtins}
    named |= {"GPUTUNE_NVRTC": shutil.copy(ONLY_13["GPUTUNE_NVRTC"], tmp_path)}
    named |= {"GPUTUNE_CACHE": tmp_path / "cache"}
    assert "did not compile" in gputune.failure(*BENCH, **named)
    empty_library = "cc", "-shared", f"-Wl,-soname,{builtins}", "-xc", "/dev/null"
    subprocess.run([*empty_library, "-o", tmp_path / builtins], check=True)
    assert gputune(*BENCH, **named)["results"][0]["best"]["time_us"] > 0


def test_an_old_card_gets_an_older_nvrtc_that_is_installed(gputune, tmp_path):
    both = {"LD_LIBRARY_PATH": f"{LIBRARIES}:{LIBRARIES}/12", "GPUTUNE_CACHE": tmp_path}
    (result,) = gputune(*BENCH, FAKE_CUDA_ARCH=70, **both)["results"]
    assert result["device"]["compiler"].startswith("NVRTC 12.") and result["best"]["time_us"] > 0


def test_a_card_of_a_family_unknown_to_nvrtc_gets_ptx(gputune, tmp_path):
    old = ONLY_12 | {"FAKE_NVRTC_VERSION": "12.1", "FAKE_NVRTC_ARCHS": "70,80,87,90"}
    old |= {"FAKE_CUDA_ARCH": 120, "GPUTUNE_CACHE": tmp_path}
    said = gputune.failure(*BENCH, FAKE_CUDA_DRIVER_VERSION=12000, **old)
    assert "NVRTC 12.1 cannot compile for sm_120" in said  # a driver takes no newer PTX
    assert gputune(*BENCH, **old)["results"][0]["best"]["time_us"] > 0


@pytest.mark.parametrize(
    "settings, backend",
    [
        ({"FAKE_CUDA_ARCH": 70}, "opencl"),
        ({"FAKE_CUDA_DRIVER_VERSION": 12040}, "opencl"),
        ({"FAKE_CUDA_ARCH": 70, "GPUTUNE_DEVICE": "cuda:0"}, "cuda"),
        ({"FAKE_CUDA_ARCH": 70, "GPUTUNE_DEVICE": "0"}, "cuda"),  # OpenCL has only other devices
        ({"GPUTUNE_NVRTC": "absent.so"}, "cuda"),  # the cache may have been filled elsewhere
        ({}, "cuda"),
    ],
)
def test_the_default_device_is_opencls_where_no_nvrtc_suits(gputune, settings, backend):
    env = gputune.env | {"GPUTUNE_DEVICE": ""} | ONLY_13 | settings
    env = {name: str(value) for name, value in env.items()}
    command = gputune.path, "show", "--op=matmul", "--size=8", "--json"
    (result,) = json.loads(subprocess.check_output(command, env=env))["results"]
    assert result["device"]["backend"] == backend
