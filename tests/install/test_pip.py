"""Both ways of installing with pip, with the repository deleted before anything runs."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from conftest import BUILD, PRODUCT, check_main_job, commit_working_tree

PROGRAM = """
import numpy, gputune
a, b = numpy.float32([[1, 2], [3, 4]]), numpy.float32([[5, 6], [7, 8]])
assert gputune.tune(gputune.matmul, a, b, budget=1)["results"][0]["trials"]["ok"] > 0
print(*gputune.matmul(a, b).astype(int).flat)
"""


def check_nvrtc_of_a_wheel(run, environment, tmp_path):
    """A stand-in for NVIDIA's wheel serves the module, its workers and the command."""
    fake = BUILD / "CMakeFiles/fake_cuda"
    (packages,) = environment.glob("lib/python*/site-packages")
    folder, driver = packages / "nvidia/cuda_nvrtc/lib", tmp_path / "driver"
    for file, place in ("12/libnvrtc.so.12", folder), ("libcuda.so.1", driver):
        place.mkdir(parents=True)
        shutil.copy(fake / file, place)
    # Empty libraries hide any that the system has under these names.
    for name in "libnvrtc.so.12", "libnvrtc.so.13":
        run("cc", "-shared", "-xc", "/dev/null", "-o", driver / name)
    on_fake = {"LD_LIBRARY_PATH": driver, "GPUTUNE_DEVICE": "cuda:0", "GPUTUNE_NVRTC": ""}
    on_fake |= {"FAKE_NVRTC_VERSION": "12.99", "GPUTUNE_CACHE": tmp_path / "cache"}
    listed = json.loads(run(environment / "bin/gputune", "devices", "--json", **on_fake))
    assert listed["devices"][0]["compiler"] == "NVRTC 12.99"
    assert run(environment / "bin/python", "-c", PROGRAM, **on_fake) == PRODUCT


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_pip(run, tmp_path, way):
    repository, environment = tmp_path / "repository", tmp_path / "environment"
    commit_working_tree(run, repository)
    run(sys.executable, "-m", "venv", environment)
    pip, python = environment / "bin/pip", environment / "bin/python"
    if way == "wheel":
        run(pip, "wheel", "--no-deps", repository)
        (wheel,) = tmp_path.glob("gputune-*-cp310-abi3-linux_*.whl")
        run(pip, "install", wheel)
    else:
        run(pip, "install", f"git+{repository.as_uri()}")
    shutil.rmtree(repository)

    installed = {package["name"] for package in json.loads(run(pip, "list", "--format=json"))}
    assert installed - {"pip", "setuptools"} == {"gputune", "numpy"}
    package = Path(run(python, "-c", "import gputune; print(gputune.__file__)").strip()).parent
    assert (package / "py.typed").exists() and (package / "_native.pyi").exists()
    (entries,) = package.parent.glob("gputune-*.dist-info/entry_points.txt")
    assert "[torch_dynamo_backends]\ngputune = gputune.torch:backend" in entries.read_text()
    assert (package / "torch/__init__.py").exists()
    assert run(python, "-c", PROGRAM) == PRODUCT
    check_main_job(run, environment / "bin/gputune")
    if way == "wheel":
        check_nvrtc_of_a_wheel(run, environment, tmp_path)
