"""A program gets what its own BLAS would give it, whatever that takes and however wide it is."""

import subprocess
import sys
from pathlib import Path

import pytest

LIBRARIES = {
    "netlib": ("blas/libblas.so.3", "int32_t"),
    "netlib64": ("blas64/libblas64.so.3", "int64_t"),
    "openblas": ("openblas-serial/libopenblas.so.0", "int32_t"),
    "openblas64": ("openblas64-serial/libopenblas64.so.0", "int64_t"),
}
SQUARES = "7 10 15 22\n" * 2
MODES = pytest.mark.parametrize("mode", ["auto", "always"])
SCOPES = pytest.mark.parametrize("scope", ["RTLD_LOCAL", "RTLD_GLOBAL"])


@pytest.fixture
def call(run, tmp_path):
    """Loads caller.c once for each BLAS named, and then calls one function of each."""

    def build(name):
        pattern, integer = LIBRARIES[name]
        found = sorted(Path("/usr/lib").glob(f"*/{pattern}"))
        if not found:
            pytest.skip(f"{pattern} is not installed")
        module, source = tmp_path / f"{name}.so", Path(__file__).with_name("caller.c")
        flags = "-shared", "-fPIC", f"-DINTEGER={integer}", f"-Wl,-rpath,{found[0].parent}"
        subprocess.run(["cc", *flags, source, found[0], "-o", module], check=True)
        return module

    def call(function, *names, scope="RTLD_LOCAL", **settings):
        script = f"""import ctypes, sys
for module in [ctypes.CDLL(path, ctypes.{scope}) for path in sys.argv[1:]]: module.{function}()"""
        return run(sys.executable, "-c", script, *map(build, names), **settings)

    return call


@MODES
@SCOPES
@pytest.mark.parametrize("name", LIBRARIES)
def test_integers_of_either_width(call, name, scope, mode):
    done = call("squares", name, scope=scope, GPUTUNE_BLAS=mode)
    assert done.stdout == SQUARES and len(done.routes) == 2
    assert all(("device" if mode == "always" else LIBRARIES[name][0]) in r for r in done.routes)


@MODES
@pytest.mark.parametrize("name", ["netlib64", "openblas64"])
def test_a_size_that_needs_64_bits(call, name, mode):
    assert call("beyond_32_bits", name, GPUTUNE_BLAS=mode).stdout == "7 10 15 22\n"


@pytest.mark.parametrize("names", [("netlib", "netlib64"), ("openblas64", "openblas")])
def test_each_module_of_a_process_keeps_its_own_blas(call, names):
    done = call("squares", *names)
    assert done.stdout == SQUARES * 2
    assert LIBRARIES[names[0]][0] in done.routes[0] and LIBRARIES[names[1]][0] in done.routes[3]


@pytest.mark.parametrize("name, chosen", [("netlib", "libblas64.so.3"), ("netlib64", "none")])
def test_the_chosen_blas_need_not_have_the_callers_width(call, name, chosen):
    assert call("squares", name, GPUTUNE_BLAS_LIBRARY=chosen).stdout == SQUARES


def test_a_size_that_the_chosen_blas_cannot_take_goes_to_the_host_code(call):
    done = call("beyond_32_bits", "netlib64", GPUTUNE_BLAS_LIBRARY="libblas.so.3")
    assert done.stdout == "7 10 15 22\n" and done.routes == ["host code (small)"] * 2


@MODES
@pytest.mark.parametrize("name", ["openblas", "openblas64"])
def test_what_the_reference_refuses_is_forwarded(call, name, mode):
    expected = "6 12 18 24\n11 -2 11 2\n"
    assert call("beyond_the_reference", name, preload=None).stdout == expected
    done = call("beyond_the_reference", name, GPUTUNE_BLAS=mode)
    assert done.stdout == expected and done.stderr.count("the reference BLAS refuses") == 5
