"""NumPy and SciPy from pip, each of which brings an OpenBLAS of its own with renamed symbols."""

import sys
from pathlib import Path

import pytest

WHEELS = sys.executable, Path(__file__).with_name("products.py"), "wheels"


def test_both_reach_the_device(run):
    done = run(*WHEELS, GPUTUNE_BLAS="always")
    assert done.routes[-16:] == ["device"] * 16 and done.stderr.count("syrk") == 8


def test_each_keeps_its_own_blas(run):
    routes = run(*WHEELS).routes[-16:]
    assert all("/numpy.libs/" in route for route in routes[:8]), routes
    assert all("/scipy.libs/" in route for route in routes[8:]) and len(routes) == 16, routes


@pytest.mark.parametrize("chosen, place", [("libblas.so.3", "/libblas.so.3"), ("none", "host")])
def test_a_chosen_blas_need_not_have_their_names(run, chosen, place):
    routes = run(*WHEELS, GPUTUNE_BLAS_LIBRARY=chosen).routes
    assert len(routes) >= 16 and all(place in route for route in routes), routes
