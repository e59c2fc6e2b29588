"""`--math split` in f32 and c64 by the variant `halves`, whose guard chooses among three ways."""

import numpy as np
import pytest
from numerics import normal, plain_f32, powers

M, N, K = 20, 27, 2100


@pytest.fixture
def multiply(gputune):
    def run(a, b, *flags, math="split", **settings):
        variant = f"--variant={'halves' if math == 'split' else 'tiled'}"
        kind = np.complex64 if np.iscomplexobj(a) else np.float32
        words = "--op=matmul", f"--math={math}", variant, *flags
        return gputune.compute([a.astype(kind), b.astype(kind)], *words, **settings)

    return run


def with_one(value):
    a = A.copy()
    a[3, -1] = value
    return a, B


A, B = normal(M, K), normal(K, N)
SPLIT = {
    "normal": (A, B),
    "positive": (abs(A), abs(B)),
    "rectified": (np.maximum(A, 0), B),
    "constant lines": (np.ones((M, K)) * A[:, :1], np.ones((K, N)) * B[0]),
    "lines of all sizes": (A * powers(45, M, 1), B * powers(45, 1, N)),
    "lines of zeros": (A * (np.arange(M) % 3)[:, None], B * (np.arange(N) % 2)),
    "elements of all sizes": (A * powers(25, M, K), B * powers(25, K, N)),
    "graded along k": (A * powers(25, K), B / powers(25, K)[:, None]),
    "cancelling": (np.hstack([A, A]), np.vstack([B, -B * (1 + 2.0**-12)])),
    "triangular": (np.triu(A, K - 2 * M), np.triu(B, 2 * M - K)),
    "sparse": (A * (abs(normal(M, K, seed=1)) > 1.5), B * (abs(normal(K, N, seed=1)) > 1.5)),
    "one spike": with_one(1e6),
}


@pytest.mark.parametrize("name", SPLIT)
def test_the_largest_error_is_at_most_twice_that_of_plain_f32(multiply, name):
    a, b = (x.astype(np.float32).astype(float) for x in SPLIT[name])
    size = np.maximum(abs(a) @ abs(b), np.finfo(float).tiny)
    split, plain = multiply(a, b), plain_f32(a, b)
    assert (abs(split - a @ b) / size).max() <= 2 * (abs(plain - a @ b) / size).max()
    assert (split != multiply(a, b, math="strict")).any()


def test_neighbours_that_cancel_leave_less_than_a_rounding_of_the_terms(multiply):
    a, b = np.repeat(A, 2, 1), np.repeat(B, 2, 0) * np.tile([1, -1], K)[:, None]
    assert (abs(multiply(a, b)) <= 2.0**-24 * (abs(a) @ abs(b))).all()


def test_repeated_values_that_cancel_stay_within_the_bound_for_a_term(multiply):
    x = 1 + 2.0**-11
    a, b = np.tile([x, x * x], (M, K // 2)), np.tile([[x], [-1]], (K // 2, N))
    assert (abs(multiply(a, b)) <= 2.0**-21 * (abs(a) @ abs(b))).all()


@pytest.mark.parametrize("k, terms, has_low_product", [(256, 256, 0), (255, 128, 1), (256, 16, 1)])
def test_only_sums_of_many_like_terms_take_three_products(multiply, k, terms, has_low_product):
    """Each value is 1 and a low part. The square of that is in no product of two planes."""
    low = 2.0**-11
    a = np.full((M, k), 1 + low) * (np.arange(k) < terms)
    expected = terms * (1 + 2 * low + has_low_product * low**2)
    np.testing.assert_allclose(multiply(a, a.T.copy()), expected, rtol=2.0**-24)


PLAIN = {
    "elements too far apart": (A * powers(48, M, K), B),
    "tiny": (A * 1e-20, B * 1e-20),
    "subnormal": (A * 1e-42, B * 1e30),
    "overflowing": (A * 1e19, B * 1e18),
    "infinity": with_one(np.inf),
    "NaN": with_one(np.nan),
}


@pytest.mark.parametrize("name", PLAIN)
def test_other_inputs_give_what_strict_does(multiply, name):
    np.testing.assert_array_equal(multiply(*PLAIN[name]), multiply(*PLAIN[name], math="strict"))


@pytest.mark.parametrize("spread", [0, 30])
def test_the_identity_changes_nothing(multiply, spread):
    a = ((1 + abs(A[:, :300])) * powers(spread, M, 300)).astype(np.float32)
    np.testing.assert_array_equal(multiply(a, np.eye(300)), a)
    np.testing.assert_array_equal(multiply(np.eye(300), a.T.copy()), a.T)


@pytest.mark.parametrize("k", [40, K])
@pytest.mark.parametrize("flags", [[], ["--conj-a", "--trans-b"], ["--conj-b", "--layout=col"]])
def test_each_part_of_a_complex_product_is_accurate(multiply, flags, k):
    a = (A + 1j * normal(M, K, seed=1))[:, :k].astype(np.complex64)
    b = (B + 1j * normal(K, N, seed=1))[:k].astype(np.complex64)
    stored = {"--conj-a": a.conj().T, "--trans-b": b.T, "--conj-b": b.conj().T}
    left = stored["--conj-a"] if "--conj-a" in flags else a
    right = next((stored[flag] for flag in flags if flag.endswith("b")), b)
    error = multiply(left, right, *flags) - a.astype(complex) @ b
    assert (abs(error) <= 2.0**-23 * (abs(a) @ abs(b))).all()


def test_blocks_bound_the_workspace_and_change_no_bit(multiply, gputune):
    a, b, memory = abs(normal(150, 256)), abs(normal(256, 70)), 4 << 20
    whole = multiply(a, b, "--alpha=-2")
    np.testing.assert_allclose(whole, -2 * a @ b, rtol=1e-6)
    np.testing.assert_array_equal(multiply(a, b, "--alpha=-2", FAKE_CUDA_MEMORY=memory), whole)
    problem = "--op=matmul", "--size=150x70x256", "--math=split", "--variant=halves"
    (plan,) = gputune("source", *problem, FAKE_CUDA_MEMORY=memory)["plans"]
    assert [launch["entry"] for launch in plan["launches"]].count("split_combine") > 1
