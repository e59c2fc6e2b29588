"""NumPy's arrays, on GPUTUNE_DEVICE or else device 0."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gputune
import kinds
import numpy as np
import pytest
from cases import *  # noqa: F403
from cases import numbers
from gputune._core import describe
from quantized_cases import *  # noqa: F403


@pytest.fixture
def kind():
    return kinds.NumPy()


def test_devices_are_the_commands():
    command = [Path(gputune.__file__).with_name("gputune"), "devices", "--json"]
    assert gputune.devices() == json.loads(subprocess.check_output(command))


def swapped(array):
    return array.astype(array.dtype.newbyteorder())


def in_records(array):
    records = np.zeros(array.shape, [("value", array.dtype), ("tag", "u1")])
    records["value"] = array
    return records["value"]


def at_an_odd_address(array):
    return np.ndarray(array.shape, array.dtype, bytearray(b"." + array.tobytes()), 1)


@pytest.mark.parametrize("disguise", [swapped, in_records, at_an_odd_address, np.asmatrix])
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_unusual_memory(disguise):
    a, b, out = numbers(40, 24), numbers(24, 32), disguise(numbers(40, 32))
    np.testing.assert_array_equal(gputune.matmul(disguise(a), b), a @ b)
    np.testing.assert_array_equal(gputune.matmul(a, disguise(b), out=out), a @ b)


def test_read_only_arrays_are_read_and_not_written():
    a, b = numbers(40, 32), numbers(32, 32)
    a.flags.writeable = False
    np.testing.assert_array_equal(gputune.matmul(a, b), a @ b)
    with pytest.raises(ValueError, match="out is read-only"):
        gputune.matmul(a.copy(), b, out=a)


@pytest.mark.parametrize("dtype", [object, bool, "uint32", "U1", "M8[s]", "longdouble"])
def test_other_types_are_refused(dtype):
    with pytest.raises(TypeError, match="but must be one of float32"):
        gputune.matmul(np.zeros((2, 2), dtype), np.zeros((2, 2), dtype))


@pytest.mark.parametrize("levels, shape", [(3, (21, 34)), ("all", (16, 16))])
def test_haar_is_pywavelets(levels, shape):
    pywt = pytest.importorskip("pywt")
    x = numbers(*shape)
    bands = gputune.haar(x, levels)
    expected = pywt.wavedec2(x, "haar", level=None if levels == "all" else levels)
    np.testing.assert_allclose(bands, pywt.coeffs_to_array(expected)[0], atol=1e-5)
    np.testing.assert_allclose(gputune.inverse_haar(bands, levels, shape), x, atol=1e-5)


def test_a_mask_is_not_dropped():
    with pytest.raises(TypeError, match="mask"):
        gputune.matmul(np.ma.masked_less(numbers(2, 2), 0), numbers(2, 2))


def test_threads_call_and_refresh_at_once():
    def work(rows):
        a, b = np.full((rows, 24), rows, "float32"), np.ones((24, 32), "float32")
        if rows % 5 == 0:
            gputune.refresh()
        return all((gputune.matmul(a, b) == 24 * rows).all() for _ in range(5))

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(work, range(36, 56)))


def test_a_forked_child_gets_an_error():
    script = """
import os, numpy, gputune
a = numpy.ones((40, 24), "float32")
gputune.matmul(a, a.T)
if os.fork() == 0:
    for rows in (40, 8):
        try:
            gputune.matmul(a[:rows], a.T)
        except gputune.Error as error:
            print(error, flush=True)
    os._exit(0)
os.wait()
print(gputune.matmul(a, a.T)[0, 0])
"""
    *child, parent = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert len(child) == 2 and all("fork" in line for line in child)
    assert parent == "24.0"


def test_describe_opens_no_device():
    script = """
import numpy, gputune
x, weight = numpy.ones((2, 5, 8), "float16"), numpy.ones((16, 8), "float16")
print(gputune._core.describe("linear", x, weight, weight[:, 0], activation="relu"))
try:
    gputune.linear(x, weight)
except (ValueError, gputune.Error) as error:
    print(error)
"""
    environment = dict(os.environ, GPUTUNE_DEVICE="no such card")
    lines = subprocess.check_output([sys.executable, "-c", script], text=True, env=environment)
    key, error = lines.splitlines()
    assert key == "matmul m=10 n=16 k=8 trans_b=1 bias=1 activation=relu dtype=f16"
    assert "no such card" in error


def test_a_transposed_weight_is_another_problem_and_no_copy():
    assert describe("linear", numbers(4, 8), numbers(8, 16).T) == "matmul m=4 n=16 k=8"
