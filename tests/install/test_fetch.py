"""FetchContent from a git URL, with the repository and the build deleted before anything runs."""

import json
import os
import shutil

from conftest import PRODUCT, SOURCE, check_main_job, commit_working_tree


def check_parent_is_untouched(build):
    assert "\nCMAKE_BUILD_TYPE:STRING=\n" in (build / "CMakeCache.txt").read_text()
    assert not (build / "CPackConfig.cmake").exists()
    compiled = json.loads((build / "compile_commands.json").read_text())
    (example,) = (c["command"].split() for c in compiled if c["file"].endswith("/host_arrays.c"))
    assert not [word for word in example if word.startswith(("-W", "-O", "-D", "-f", "-std"))]
    assert not [c for c in compiled if "-DNDEBUG" in c["command"]]


def test_fetch_build_install_and_run(run, tmp_path):
    repository, build, prefix = (tmp_path / name for name in ("repository", "build", "prefix"))
    commit_working_tree(run, repository)
    options = f"-DGPUTUNE_URL={repository.as_uri()}", "-DGPUTUNE_INSTALL=ON"
    parent = SOURCE / "tests/install/fetched"
    run("cmake", "-S", parent, "-B", build, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
    check_parent_is_untouched(build)
    run("cmake", "--build", build, "--parallel", str(len(os.sched_getaffinity(0))))
    run("cmake", "--install", build, "--prefix", prefix)
    shutil.rmtree(repository)
    shutil.rmtree(build)

    check_main_job(run, prefix / "bin/gputune")
    for name in "host_arrays", "opencl_queue":
        assert run(prefix / "bin" / name) == PRODUCT
