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


def fortran(name, first_letter, second_letter, *arguments):
    arrays = [np.array([x], np.intc) if isinstance(x, int) else x for x in arguments]
    routine = getattr(ctypes.CDLL(None), name)
    routine(first_letter.encode(), second_letter.encode(), *(x.ctypes for x in arrays))


def update():
    """C = 2 A' B + 3 C, within a wider C."""
    for dtype, name in [("d", "dgemm_"), ("D", "zgemm_")]:
        a, b, whole = (np.asfortranarray(matrix(*s, dtype)) for s in [(9, 5), (9, 7), (8, 7)])
        expected = whole.copy()
        expected[:5] = 2 * product(a.T.conj(), b) + 3 * whole[:5]
        alpha, beta = np.array([2], dtype), np.array([3], dtype)
        fortran(name, "C", "N", 5, 7, 9, alpha, a, 9, b, 9, beta, whole, 8)
        assert np.array_equal(whole, expected)


def syrk(dtype, n, k, uplo, trans):
    """C = 2 A A' + 3 C in one triangle of a wider C. A NaN in the other shows if that is read."""
    a, whole = (np.asfortranarray(matrix(*s, dtype)) for s in [(n, k), (n + 2, n)])
    ours = np.tri(n, dtype=bool) if uplo == "L" else np.tri(n, dtype=bool).T
    whole[(0, n - 1) if uplo == "L" else (n - 1, 0)] = np.nan
    columns = np.unique([0, n - 1, *random.integers(0, n, 30 if k > n else 300)])
    expected = whole[:, columns]
    updated = 2 * product(a, a[columns].T) + 3 * expected[:n]
    np.copyto(expected[:n], updated, where=ours[:, columns])
    stored = a if trans == "N" else np.asfortranarray(a.T)
    arguments = [
        n,
        k,
        np.array([2], dtype),
        stored,
        len(stored),
        np.array([3], dtype),
        whole,
        n + 2,
    ]
    fortran("sdcz"["fdFD".index(dtype)] + "syrk_", uplo, trans, *arguments)
    assert np.array_equal(whole[:, columns], expected, equal_nan=True)


def triangles():
    syrk("d", 7, 9, "U", "T")
    syrk("D", 7, 9, "L", "N")


def in_panels(uplo, trans):
    """C has a little more than 256 MB."""
    syrk("D", 4200, 2, uplo, trans)


def one_large_triangle(trans):
    syrk("f", 260, 60000, "U", trans)


def wheels():
    """Each of NumPy and SciPy, with a GEMM and then a SYRK of every type."""
    from scipy.linalg import get_blas_funcs

    for dtype in "fdFD":
        multiply(5, 7, 9, dtype)
        a = matrix(5, 9, dtype)
        assert np.array_equal(a @ a.T, product(a, a.T))
    for dtype in "fdFD":
        a, b, c = (matrix(*shape, dtype) for shape in [(5, 9), (9, 7), (5, 5)])
        gemm, syrk = get_blas_funcs(["gemm", "syrk"], dtype=dtype)
        assert np.array_equal(gemm(2, a, b), 2 * product(a, b))
        assert np.array_equal(syrk(2, a, 1, c, lower=True), c + np.tril(2 * product(a, a.T)))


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
