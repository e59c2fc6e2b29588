"""What test_routes.py runs over the drop-in. Elements are small integers, so sums are exact."""

import ctypes
import os
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np

warnings.simplefilter("error")
random = np.random.default_rng(1)


def matrix(rows, columns, dtype):
    real, imaginary = random.integers(-3, 4, (2, rows, columns))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def product(a, b):
    """Without the BLAS."""
    return np.einsum("ik,kj->ij", a, b)


def multiply(m, n, k, dtype):
    a, b = matrix(m, k, dtype), matrix(k, n, dtype)
    assert np.array_equal(a @ b, product(a, b))


def each_type():
    for dtype in "fdFD":
        multiply(5, 7, 9, dtype)


def hidden_blas():
    """NumPy's BLAS is outside the global scope, which is all that RTLD_NEXT searches."""
    assert not hasattr(ctypes.CDLL(None), "dgemv_")
    each_type()


def update():
    """C = 2 A' B + 3 C, within a wider C."""
    for dtype, name in [("d", "dgemm_"), ("D", "zgemm_")]:
        a, b, whole = (np.asfortranarray(matrix(*s, dtype)) for s in [(9, 5), (9, 7), (8, 7)])
        expected = whole.copy()
        expected[:5] = 2 * product(a.T.conj(), b) + 3 * whole[:5]
        gemm = getattr(ctypes.CDLL(None), name)
        alpha, beta = np.array([2], dtype), np.array([3], dtype)
        arguments = [5, 7, 9, alpha, a, 9, b, 9, beta, whole, 8]
        arrays = [np.array([x], np.intc) if isinstance(x, int) else x for x in arguments]
        gemm(b"C", b"N", *(x.ctypes for x in arrays))
        assert np.array_equal(whole, expected)


def around_a_fork():
    multiply(5, 7, 9, "f")
    if (child := os.fork()) == 0:
        multiply(5, 7, 9, "f")
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
    multiply(5, 7, 9, "f")


def in_threads():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda m: multiply(m, 40, 30, "f"), range(2, 42)))


def repeatedly():
    a, b = matrix(200, 210, "d"), matrix(210, 220, "d")
    expected = product(a, b)
    for _ in range(8):
        assert np.array_equal(a @ b, expected)


def one_large(transposed):
    a, b = matrix(1300, 1300, "d"), matrix(1300, 1300, "d")
    a = a.T if transposed == "yes" else a
    probe = matrix(1300, 2, "d")
    assert np.array_equal(product(a @ b, probe), product(a, product(b, probe)))


globals()[sys.argv[1]](*sys.argv[2:])
