"""`--math split` in f64 and c128, beside the exact product and beside `strict`."""

from fractions import Fraction

import numpy as np
import pytest
from numerics import normal, powers

ROUNDOFF = 2.0**-53
M, N, K = 20, 27, 300


def exact_product(a, b):
    """As integers over one power of two, so that nothing is rounded."""
    scale = 2**1074
    a, b = (np.frompyfunc(lambda x: int(Fraction(x) * scale), 1, 1)(x) for x in (a, b))
    return (a @ b) * Fraction(1, scale**2)


def errors(result, exact):
    return abs(np.frompyfunc(Fraction, 1, 1)(result) - exact).astype(float)


def real_products(result, a, b):
    """Each part of a complex result, with the two real matrices whose product it should be."""
    wide = np.hstack([a.real, a.imag])
    yield result.real, wide, np.vstack([b.real, -b.imag])
    yield result.imag, wide, np.vstack([b.imag, b.real])


def assert_parts_are_exact_but_rounded(result, a, b):
    for part, wide, tall in real_products(result, a, b):
        exact = exact_product(wide, tall)
        assert (errors(part, exact) <= 1.5 * ROUNDOFF * abs(exact).astype(float)).all()


@pytest.fixture
def multiply(gputune):
    def run(a, b, *flags, math="split", **settings):
        variant = f"--variant={'modular' if math == 'split' else 'hopper'}"
        return gputune.compute([a, b], "--op=matmul", f"--math={math}", variant, *flags, **settings)

    return run


A, B = normal(M, K), normal(K, N)
TRIANGLES = np.triu(A[:, :M]), np.triu(B[:M])
SPLIT = {
    "normal": (A, B),
    "positive": (abs(A), abs(B)),
    "lines of all sizes": (A * powers(390, M, 1), B * powers(390, 1, N)),
    "elements of several sizes": (A * powers(4, M, K), B * powers(4, K, N)),
    "cancelling": (np.hstack([A, A]), np.vstack([B, -B * (1 + 2.0**-40)])),
    "lines of zeros": (A * (np.arange(M) % 3)[:, None], B * (np.arange(N) % 2)),
    "all at the top of their range": (1 - abs(A) / 2**30, abs(B) / 2**30 - 1),
}


@pytest.mark.parametrize("name", SPLIT)
def test_dense_inputs_are_split_with_less_error_than_strict(multiply, name):
    a, b = SPLIT[name]
    exact, size = exact_product(a, b), np.maximum(abs(a) @ abs(b), np.finfo(float).tiny)
    split, strict = (errors(multiply(a, b, math=math), exact) for math in ("split", "strict"))
    assert (split <= ROUNDOFF * (size + 1.5 * abs(exact).astype(float))).all()
    assert (split / size).max() < (strict / size).max()


@pytest.mark.parametrize("bits", [1, 8, 24, 45, 62])
def test_values_of_few_bits_give_the_exact_product_rounded(multiply, bits):
    """Nothing is cut from such lines, so even a triangular product needs no guard."""
    a, b = (np.trunc(x / abs(x).max() * 0.999 * 2.0**bits) for x in TRIANGLES)
    exact = exact_product(a, b)
    assert (errors(multiply(a, b), exact) <= 1.5 * ROUNDOFF * abs(exact).astype(float)).all()


def with_one(value):
    a = A.copy()
    a[3, 5] = value
    return a, B


PLAIN = {
    "triangular": [x**3 for x in TRIANGLES],
    "sparse": (
        A**3 * (abs(normal(M, K, seed=1)) > 2),
        B * (abs(normal(K, N, seed=1)) > 2) * powers(9, K, N),
    ),
    "graded along k": (A * powers(40, K), B / powers(40, K)[:, None]),
    "elements of all sizes": (A * powers(200, M, K), B * powers(200, K, N)),
    "tiny": (A * 1e-160, B * 1e-160),
    "subnormal": (A * 1e-310, B * 1e300),
    "overflowing": (A * 1e154, B * 1e154),
    "one spike": with_one(1e30),
    "infinity": with_one(np.inf),
    "NaN": with_one(np.nan),
}


@pytest.mark.parametrize("name", PLAIN)
def test_other_inputs_give_what_strict_does(multiply, name):
    np.testing.assert_array_equal(multiply(*PLAIN[name]), multiply(*PLAIN[name], math="strict"))


@pytest.mark.parametrize("spread", [0, 1, 30])
def test_the_identity_changes_nothing(multiply, spread):
    a = (1 + abs(A[:, :40])) * powers(spread, M, 40)
    np.testing.assert_array_equal(multiply(a, np.eye(40)), a)
    np.testing.assert_array_equal(multiply(np.eye(40), a.T.copy()), a.T)


@pytest.mark.parametrize("flags", [[], ["--conj-a", "--trans-b"], ["--conj-b", "--layout=col"]])
def test_each_part_of_a_complex_product_is_accurate(multiply, flags):
    a, b = A + 1j * normal(M, K, seed=1), B + 1j * normal(K, N, seed=1)
    stored = {"--conj-a": a.conj().T, "--trans-b": b.T, "--conj-b": b.conj().T}
    left = stored["--conj-a"] if "--conj-a" in flags else a
    right = next((stored[flag] for flag in flags if flag.endswith("b")), b)
    for part, wide, tall in real_products(multiply(left, right, *flags), a, b):
        size = abs(wide) @ abs(tall)
        assert (errors(part, exact_product(wide, tall)) <= ROUNDOFF * size / 2).all()


@pytest.mark.parametrize("bits", [1, 20, 45, 53])
def test_complex_values_of_few_bits_give_the_exact_product_rounded(multiply, bits):
    ar, ai, br, bi = (
        np.trunc(np.random.default_rng(seed).uniform(-1, 1, shape) * 2.0**bits)
        for seed, shape in enumerate([(M, K), (M, K), (K, N), (K, N)])
    )
    a, b = ar + 1j * ai, br + 1j * bi
    assert_parts_are_exact_but_rounded(multiply(a, b), a, b)


def test_complex_blocks_change_no_bit(multiply):
    a, b = (normal(*shape) + 1j * normal(*shape, seed=1) for shape in ((90, 200), (200, 75)))
    whole = multiply(a, b)
    np.testing.assert_allclose(whole, a @ b, atol=1e-12)
    np.testing.assert_array_equal(multiply(a, b, FAKE_CUDA_MEMORY=16 << 20), whole)


def test_blocks_bound_the_workspace_and_change_no_bit(multiply, gputune, tmp_path):
    a, b, c = normal(150, 256), normal(256, 70), normal(150, 70)
    np.save(tmp_path / "old.npy", c)
    flags, memory = (f"--c={tmp_path / 'old.npy'}", "--alpha=-2"), 12 << 20
    whole = multiply(a, b, *flags)
    np.testing.assert_allclose(whole, c - 2 * a @ b, atol=1e-12)
    np.testing.assert_array_equal(multiply(a, b, *flags, FAKE_CUDA_MEMORY=memory), whole)
    problem = "--op=matmul", "--size=150x70x256", "--dtype=f64", "--math=split"
    text = gputune("source", *problem, "--variant=modular", FAKE_CUDA_MEMORY=memory)
    assert [launch["entry"] for launch in text["plans"][0]["launches"]].count("split_combine") > 2


def test_copies_for_the_plain_product_may_lie_over_the_planes(multiply):
    """An odd k makes `hopper` repack."""
    a, b = A[:, :-1].copy(), B[:-1]
    np.testing.assert_allclose(multiply(a, b), a @ b, atol=1e-13)
    a[0, 0] = np.inf
    np.testing.assert_array_equal(multiply(a, b), multiply(a, b, math="strict"))


def choice(gputune, *flags):
    card = {"FAKE_CUDA_NAME": "NVIDIA H200", "FAKE_CUDA_MEMORY": 80 << 30, "GPUTUNE_SHIPPED": "yes"}
    card["FAKE_CUDA_MULTIPROCESSORS"] = 132
    (result,) = gputune("show", "--op=matmul", "--dtype=f64", *flags, **card)["results"]
    return {name: (result | result["best"])[name] for name in ("variant", "params", "source")}


@pytest.mark.parametrize(
    "flags", [["--size=8192"], ["--size=8193"], ["--size=8192", "--unaligned"]]
)
def test_large_products_are_split_untuned(gputune, flags):
    assert choice(gputune, "--math=split", *flags)["variant"] == "modular"


def test_a_small_product_gets_the_winner_for_strict(gputune):
    split, strict = (
        choice(gputune, "--size=512", f"--math={math}") for math in ("split", "strict")
    )
    assert split == strict and strict["source"] == "shipped"


def test_the_widest_complex_values_take_all_the_moduli(multiply):
    """Lines of 62 bits that are full of their largest, under a guard that asks for all those."""
    a = np.full((3, 8192), (1 + 1j) * (2.0**62 - 2.0**9))
    b = a.T.copy()
    a[0], b[:, 0], a[1, 0], b[0, 1] = 0, 0, 1, 1
    a[0, 1], b[2, 0] = 1 + 2.0**61 * 1j, 1 + 2.0**61 * 1j
    assert_parts_are_exact_but_rounded(multiply(a, b), a, b)
