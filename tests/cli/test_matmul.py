"""`gputune run --op matmul`, against NumPy."""

import numpy as np
import pytest

RANDOM = np.random.default_rng(0)


def floats(*shape, dtype=np.float32):
    return RANDOM.uniform(-1, 1, shape).astype(dtype)


def command(gputune, a, b):
    np.save(gputune.folder / "a.npy", a)
    np.save(gputune.folder / "b.npy", b)
    return "run", "--op", "matmul", "a.npy", "b.npy", "-o", "out.npy"


def multiply(gputune, a, b, *flags):
    gputune(*command(gputune, a, b), *flags)
    return np.load(gputune.folder / "out.npy")


def test_i32_wraps_exactly(gputune):
    a, b = RANDOM.integers(-(2**31), 2**31, (2, 100, 100), np.int32)
    result = multiply(gputune, a, b)
    assert result.dtype == np.int32 and np.array_equal(result, a @ b)


def test_f64_in_fortran_order(gputune):
    a, b = floats(33, 70, dtype=np.float64), floats(70, 19, dtype=np.float64)
    np.testing.assert_allclose(multiply(gputune, np.asfortranarray(a), b), a @ b, atol=1e-13)


@pytest.mark.parametrize("layout", ["row", "col"])
def test_transposes_scalars_and_batches(gputune, layout):
    a, b, c = floats(3, 20, 7), floats(3, 9, 20), floats(3, 7, 9)
    np.save(gputune.folder / "c.npy", c)
    flags = "--trans-a", "--trans-b", "--alpha", "-1.5", "--beta=2", "--c=c.npy", "--layout", layout
    expected = -1.5 * a.transpose(0, 2, 1) @ b.transpose(0, 2, 1) + 2 * c
    np.testing.assert_allclose(multiply(gputune, a, b, *flags), expected, atol=1e-5)


@pytest.mark.parametrize(
    "left, right",
    [
        ((5,), (5,)),
        ((4, 5), (5,)),
        ((5,), (2, 5, 3)),
        ((2, 3, 4, 5), (5, 6)),
        ((1, 1, 4, 5), (3, 5, 6)),
        ((2, 4, 3, 3), (4, 3, 3)),
        ((2, 1, 4, 5), (3, 5, 6)),
        ((2, 1, 4, 5), (1, 2, 5, 6)),
        ((3, 1, 2, 4, 5), (2, 1, 5, 6)),
        ((0, 1, 4, 5), (3, 5, 6)),
        ((3, 0), (0, 2)),
        ((0, 3), (3, 2)),
    ],
)
def test_shapes_follow_numpy(gputune, left, right):
    a, b = floats(*left), floats(*right)
    result = multiply(gputune, a, b)
    assert result.shape == (a @ b).shape
    np.testing.assert_allclose(result, a @ b, atol=1e-5)


def test_broadcasting_with_transposes_in_either_layout(gputune):
    a, b = floats(2, 1, 5, 4), floats(3, 5, 6)
    for layout in "row", "col":
        got = multiply(gputune, a, b, "--trans-a", "--layout", layout, "--variant=per-element")
        np.testing.assert_allclose(got, a.swapaxes(-1, -2) @ b, atol=1e-5)


def test_complex_with_conjugates_and_scalars(gputune):
    a, b, c = (floats(*s) + 1j * floats(*s) for s in ((20, 7), (20, 9), (7, 9)))
    np.save(gputune.folder / "c.npy", c)
    result = multiply(
        gputune, a.astype(">c8"), b, "--conj-a", "--alpha=1-2j", "--beta=3j", "--c=c.npy"
    )
    assert result.dtype == np.complex64
    np.testing.assert_allclose(result, (1 - 2j) * a.conj().T @ b + 3j * c, atol=2e-5)
    assert "complex" in gputune.refusal(*command(gputune, a.T, b), "--dtype=f32")
    assert "are real" in gputune.refusal(*command(gputune, a.T.real, b.real), "--alpha=2j")


def test_halves_are_summed_in_f32_and_rounded_once(gputune):
    a, b = (RANDOM.integers(0, 8, s).astype(np.float16) for s in ((5, 1200), (1200, 6)))
    exact = a.astype(np.float32) @ b.astype(np.float32)
    result = multiply(gputune, a, b)
    assert result.dtype == np.float16 and np.array_equal(result, exact.astype(np.float16))
    spacing = 2 ** (np.floor(np.log2(exact)) - 7)
    assert np.array_equal(
        multiply(gputune, a, b, "--dtype=bf16"), np.round(exact / spacing) * spacing
    )


def test_nothing_is_narrowed_unasked_or_past_its_range(gputune):
    one = np.ones((1, 1), np.float32)
    np.save(gputune.folder / "c.npy", np.array([[1e300]]))
    assert multiply(gputune, one, one, "--c=c.npy").tolist() == [[1e300]]
    words = command(gputune, one, one)
    assert "too large for f32" in gputune.refusal(*words, "--c=c.npy", "--dtype=f32")
    for alpha in "1e40", "1e-50":
        assert "range of f32" in gputune.refusal(*words, "--alpha", alpha)
    assert np.isinf(multiply(gputune, np.float64([[np.inf]]), one, "--dtype=f32")).all()


def test_ragged_tiles(gputune):
    ones = np.ones((10, 64), np.float32), np.ones((64, 500), np.float32)
    assert (multiply(gputune, *ones, "--variant=tiled") == 64).all()


def test_refusals_keep_the_old_output(gputune):
    output = gputune.folder / "out.npy"
    output.write_text("kept")
    assert "A is 2x3 and B is 4x2" in gputune.refusal(*command(gputune, floats(2, 3), floats(4, 2)))
    assert "batch" in gputune.refusal(*command(gputune, floats(2, 3, 3), floats(4, 3, 3)))
    assert "batch 1" in gputune.refusal(
        *command(gputune, floats(2, 3, 3), floats(3, 3)), "--batch=1"
    )
    words = command(gputune, floats(8, 8), floats(8, 8))
    assert "--c FILE" in gputune.refusal(*words, "--beta=1")
    assert "the files make it 8" in gputune.refusal(*words, "--size=9")
    a = gputune.folder / "a.npy"
    a.write_bytes(a.read_bytes()[:-9])
    assert "a.npy" in gputune.refusal(*words)
    assert output.read_text() == "kept"
