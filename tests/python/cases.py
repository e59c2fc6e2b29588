"""Tests that every kind of array must pass. A test file imports them, and has the fixture `kind`.

Values are small whole numbers, so results are exact in every type and order of summing.
"""

import gc
import weakref
from functools import reduce

import gputune
import numpy as np
import pytest

random = np.random.default_rng(1)


def numbers(*shape, dtype="float32"):
    values = np.array(random.integers(-3, 4, shape), dtype)
    if values.dtype.kind == "c":
        values.imag = random.integers(-3, 4, shape)
    return values


def stored_as(order, *shape):
    """An array of that shape, whose axes lie in memory in that order."""
    return numbers(*(shape[axis] for axis in order)).transpose(np.argsort(order))


def channels_last(*shape):
    return stored_as((0, 2, 3, 1), *shape)


def check(kind, result, expected):
    assert type(result) is kind.array_type
    found = kind.get(result)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(found, expected)


def convolve(x, weight, stride=(1, 1), padding=((0, 0), (0, 0)), dilation=(1, 1), groups=1):
    reach = [(size - 1) * step + 1 for size, step in zip(weight.shape[2:], dilation, strict=True)]
    padded = np.pad(x, ((0, 0), (0, 0), *padding))
    windows = np.lib.stride_tricks.sliding_window_view(padded, reach, (2, 3))
    windows = windows[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]
    pairs = zip(np.split(windows, groups, 1), np.split(weight, groups), strict=True)
    return np.concatenate([np.einsum("ncijrs,kcrs->nkij", *pair) for pair in pairs], 1)


PRODUCTS = {
    "matrices": (numbers(40, 24), numbers(24, 32)),
    "transposed": (numbers(24, 40).T, numbers(32, 24).T),
    "padded rows": (numbers(40, 32)[:, :24], numbers(24, 40)[:, 8:]),
    "unaligned": (numbers(40, 28)[:, 1:25], numbers(24, 32)),
    "every other column": (numbers(40, 48)[:, ::2], numbers(24, 32)),
    "reversed": (numbers(40, 24)[::-1], numbers(24, 32)[:, ::-1]),
    "one row repeated": (np.broadcast_to(numbers(24), (40, 24)), numbers(24, 32)),
    "vector first": (numbers(24), numbers(24, 32)),
    "vector last": (numbers(3, 40, 24), numbers(24)),
    "two vectors": (numbers(24), numbers(48)[::2]),
    "vector and stack": (numbers(24), numbers(3, 24, 32)),
    "stacks": (numbers(2, 1, 40, 24), numbers(3, 24, 32)),
    "heads": (stored_as((0, 2, 1, 3), 2, 3, 40, 24), stored_as((0, 3, 1, 2), 2, 3, 24, 32)),
    "three axes of stacks": (numbers(2, 1, 3, 4, 4), numbers(4, 1, 4, 4)),
    "many small runs": (numbers(17, 1, 18, 4, 4), numbers(19, 1, 4, 4)),
    "no rows": (numbers(0, 24), numbers(24, 32)),
    "no terms": (numbers(40, 0), numbers(0, 32)),
    "no matrices": (numbers(0, 40, 24), numbers(1, 24, 32)),
}


@pytest.mark.parametrize("name", PRODUCTS)
def test_matmul_follows_numpy(kind, name):
    a, b = PRODUCTS[name]
    for _ in range(2):  # the second call finds its job ready
        check(kind, gputune.matmul(kind.put(a), kind.put(b)), np.asarray(a @ b))


@pytest.mark.parametrize("dtype", ["float16", "float64", "int32", "complex64"])
def test_types(kind, dtype):
    a, b = numbers(40, 24, dtype=dtype), numbers(24, 32, dtype=dtype)
    check(kind, gputune.matmul(kind.put(a), kind.put(b)), a @ b)


OUTPUTS = {
    "dense": numbers(40, 32),
    "by columns": numbers(32, 40).T,
    "padded rows": numbers(40, 48)[:, 8:40],
    "every other column": numbers(40, 64)[:, ::2],
    "reversed": numbers(40, 32)[::-1],
}


@pytest.mark.parametrize("name", OUTPUTS)
def test_out_of_any_layout(kind, name):
    x, weight, bias, out = numbers(40, 24), numbers(32, 24), numbers(32), kind.put(OUTPUTS[name])
    assert gputune.linear(*map(kind.put, (x, weight, bias)), out=out) is out
    check(kind, out, x @ weight.T + bias)


def test_out_leaves_its_gaps_alone(kind):
    a, b, around = numbers(40, 24), numbers(24, 32), numbers(40, 48)
    whole = kind.put(around.copy())
    gputune.matmul(kind.put(a), kind.put(b), out=whole[:, 8:40])
    around[:, 8:40] = a @ b
    check(kind, whole, around)


@pytest.mark.parametrize("shift", [0, 8])
def test_out_may_overlap_an_input(kind, shift):
    rows, b = numbers(48, 32), numbers(32, 32)
    whole = kind.put(rows.copy())
    out = gputune.matmul(whole[:40], kind.put(b), out=whole[shift : shift + 40])
    check(kind, out, rows[:40] @ b)


LAYERS = {
    "batch": (numbers(2, 20, 24), numbers(32, 24), numbers(32)),
    "transposed weight": (numbers(40, 24), numbers(24, 32).T, numbers(32)),
    "sliced batch": (numbers(2, 48, 24)[:, :40], numbers(32, 24), numbers(64)[::2]),
    "unaligned bias": (numbers(40, 24), numbers(32, 24), numbers(33)[1:]),
    "one bias for all": (numbers(40, 24), numbers(32, 24), numbers(1)),
    "one row": (numbers(24), numbers(32, 24), numbers(32)),
    "no terms": (numbers(40, 0), numbers(32, 0), numbers(32)),
}


@pytest.mark.parametrize("name", LAYERS)
def test_linear(kind, name):
    x, weight, bias = LAYERS[name]
    result = gputune.linear(*map(kind.put, LAYERS[name]), activation="relu")
    check(kind, result, np.maximum(x @ weight.T + bias, 0))


@pytest.mark.parametrize("make_weight", [numbers, channels_last])
@pytest.mark.parametrize("make_x", [numbers, channels_last])
def test_conv2d_keeps_the_layout_of_x(kind, make_x, make_weight):
    x, weight, bias = make_x(2, 8, 9, 12), make_weight(16, 8, 3, 3), numbers(16)
    result = gputune.conv2d(*map(kind.put, (x, weight, bias)), padding=1, activation="relu")
    expected = convolve(x, weight, padding=((1, 1), (1, 1))) + bias[:, None, None]
    check(kind, result, np.maximum(expected, 0))
    strides = result.stride() if hasattr(result, "stride") else result.strides
    assert np.argmin(strides) == np.argmin(x.strides)


def test_conv2d_geometry(kind):
    x, weight = numbers(2, 4, 11, 12), numbers(6, 2, 3, 2)
    result = gputune.conv2d(kind.put(x), kind.put(weight), None, [2, 1], (0, 2), (1, 2), 2)
    check(kind, result, convolve(x, weight, (2, 1), ((0, 0), (2, 2)), (1, 2), 2))


def test_conv2d_of_one_image_with_the_same_size(kind):
    x, weight = numbers(1, 9, 16)[:, :, :12], numbers(1, 1, 2, 3)
    result = gputune.conv2d(kind.put(x), kind.put(weight), padding="same")
    check(kind, result, convolve(x[None], weight, padding=((0, 1), (1, 1)))[0])


@pytest.mark.parametrize("out", [numbers(2, 16, 7, 16)[..., :10], channels_last(2, 16, 7, 10)])
def test_conv2d_from_a_crop_into_out(kind, out):
    x, weight, out = numbers(2, 8, 11, 12)[:, :, 1:10], numbers(16, 8, 3, 3), kind.put(out)
    assert gputune.conv2d(kind.put(x), kind.put(weight), out=out) is out
    check(kind, out, convolve(x, weight))


def test_conv2d_of_no_images(kind):
    result = gputune.conv2d(kind.put(numbers(0, 8, 9, 12)), kind.put(numbers(16, 8, 3, 3)))
    check(kind, result, numbers(0, 16, 7, 10))


RESIDUALS = {
    "dense": (numbers(2, 20, 32), None),
    "broadcast": (np.broadcast_to(numbers(32), (2, 20, 32)), None),
    "like out": (numbers(2, 24, 48)[:, :20, 8:40], numbers(2, 24, 48)[:, :20, :32]),
    "unlike out": (numbers(2, 20, 32), numbers(2, 20, 48)[..., :32]),
    "unlike a dense out": (numbers(2, 20, 32), stored_as((1, 0, 2), 2, 20, 32)),
}


@pytest.mark.parametrize("name", RESIDUALS)
def test_residual(kind, name):
    x, weight, (residual, out) = numbers(2, 20, 24), numbers(32, 24), RESIDUALS[name]
    keywords = {"residual": kind.put(residual), "out": out if out is None else kind.put(out)}
    result = gputune.linear(kind.put(x), kind.put(weight), activation="relu", **keywords)
    check(kind, result, np.maximum(x @ weight.T + residual, 0))


def test_a_residual_added_in_place(kind):
    x, weight, residual = numbers(40, 24), numbers(32, 24), numbers(40, 32)
    both = kind.put(residual.copy())
    gputune.linear(kind.put(x), kind.put(weight), residual=both, out=both)
    check(kind, both, x @ weight.T + residual)


@pytest.mark.parametrize("make_residual", [numbers, channels_last])
def test_conv2d_with_a_residual(kind, make_residual):
    x, weight, residual = (
        channels_last(2, 8, 9, 12),
        numbers(16, 8, 3, 3),
        make_residual(2, 16, 7, 10),
    )
    result = gputune.conv2d(kind.put(x), kind.put(weight), residual=kind.put(residual))
    check(kind, result, convolve(x, weight) + residual)


@pytest.mark.parametrize("weight", [numbers(64, 24), numbers(24, 64).T, numbers(2, 24)])
def test_gated(kind, weight):
    x, bias = numbers(40, 24), numbers(len(weight))
    result = gputune.linear(*map(kind.put, (x, weight, bias)), activation="relu", gated=True)
    gate, up = np.split(x @ weight.T + bias, 2, axis=1)
    check(kind, result, np.maximum(gate, 0) * up)


@pytest.mark.parametrize("x", [numbers(24), numbers(24, 5).T, numbers(3, 5, 24).swapaxes(0, 1)])
def test_a_weight_in_parts(kind, x):
    parts = numbers(16, 24), numbers(24, 8).T, numbers(1, 24)
    expected = x @ np.concatenate(parts).T + (bias := numbers(25))
    residual = numbers(*expected.shape[::-1]).T
    weights, keywords = tuple(map(kind.put, parts)), {"residual": kind.put(residual)}
    result = gputune.linear(kind.put(x), weights, kind.put(bias), **keywords)
    check(kind, result, expected + residual)


def test_a_gate_and_its_values_apart(kind):
    x, gate, up = numbers(40, 24), numbers(32, 24), numbers(32, 24)
    weights = kind.put(gate), kind.put(up)
    result = gputune.linear(kind.put(x), weights, activation="relu", gated=True)
    check(kind, result, np.maximum(x @ gate.T, 0) * (x @ up.T))


@pytest.mark.parametrize(
    "rows, gated, words",
    [((6, 6, 6, 6), False, "4 arrays"), ((6, 0), False, r"\(0, 8\)"), ((6, 2), True, "halves")],
)
def test_parts_that_do_not_fit_are_refused(kind, rows, gated, words):
    weights = tuple(kind.put(numbers(n, 8)) for n in rows)
    with pytest.raises(ValueError, match=words):
        gputune.linear(kind.put(numbers(4, 8)), weights, gated=gated)


def test_float32_from_halves(kind):
    x, weight = 33 * numbers(40, 24, dtype="float16"), 17 * numbers(32, 24, dtype="float16")
    result = gputune.linear(kind.put(x), kind.put(weight), out_dtype=np.float32)
    check(kind, result, x.astype("float32") @ weight.T.astype("float32"))


def test_batch_invariant(kind):
    x, weight = (random.standard_normal((rows, 1024), "float32") for rows in (40, 32))
    all_rows, one_row = (
        kind.get(gputune.linear(kind.put(x[:rows]), kind.put(weight), batch_invariant=True))
        for rows in (40, 1)
    )
    np.testing.assert_array_equal(one_row, all_rows[:1])
    np.testing.assert_allclose(all_rows, x @ weight.T, atol=1e-3)


def halve(x, axis):
    """One level along an axis, with the norm "average"."""
    if x.shape[axis] % 2:
        x = np.concatenate([x, x.take([-1], axis)], axis)
    even, odd = (x.take(range(start, x.shape[axis], 2), axis) for start in (0, 1))
    return np.concatenate([even + odd, even - odd], axis) / np.float32(2)


SIGNALS = {
    "vector": (numbers(15), {}, [0]),
    "column": (numbers(16, 3)[:, :1], {}, [0]),
    "rows": (numbers(3, 20)[:, :16], {"dims": 1}, [1]),
    "picture": (numbers(9, 16)[:, :13], {}, [0, 1]),
    "batch": (numbers(2, 3, 10, 12)[:, :2], {}, [2, 3]),
    "colours": (numbers(9, 12, 3), {"channel_axis": "last"}, [0, 1]),
}


@pytest.mark.parametrize("name", SIGNALS)
def test_haar_and_back(kind, name):
    x, keywords, axes = SIGNALS[name]
    bands = gputune.haar(kind.put(x), norm="average", **keywords)
    check(kind, bands, reduce(halve, axes, x))
    check(kind, gputune.inverse_haar(bands, 1, x.shape, norm="average", **keywords), x)


X, W, IMAGES, FILTERS = numbers(4, 8), numbers(6, 8), numbers(1, 4, 5, 5), numbers(2, 4, 3, 3)
REFUSALS = [
    ("matmul", (X, W), {}, ValueError, r"\(4, 8\) and b has shape \(6, 8\)"),
    ("matmul", (numbers(), W), {}, ValueError, "at least one axis"),
    ("matmul", (numbers(2, 4, 8), numbers(3, 8, 4)), {}, ValueError, "do not broadcast"),
    ("matmul", (X, W.T), {"math": "fast"}, ValueError, "math .* is 'fast'"),
    ("matmul", (X, W.T.astype("float64")), {}, TypeError, "b is float64, but a is float32"),
    ("matmul", (X.astype("int64"), W.T), {}, TypeError, "a is .*int64, but must be one of"),
    ("matmul", (X, None), {}, TypeError, "b is None"),
    ("matmul", (X, [1.0] * 8), {}, TypeError, "got a list"),
    ("linear", (X, W.T), {}, ValueError, r"weight has shape \(8, 6\)"),
    ("linear", (X, W, numbers(4)), {}, ValueError, r"bias has shape \(4,\)"),
    ("linear", (X, W), {"activation": "tanhh"}, ValueError, "activation .* is 'tanhh'"),
    ("linear", (X, W), {"activation": {}}, ValueError, "activation .* is '{}'"),
    ("linear", (X, W), {"out": numbers(6, 4)}, ValueError, r"out has shape \(6, 4\)"),
    ("linear", (X, W), {"out": numbers(4, 6, dtype="float64")}, TypeError, "out is float64"),
    ("linear", (X, W), {"out": np.broadcast_to(numbers(6), (4, 6))}, ValueError, "^out "),
    ("linear", (X, W), {"residual": numbers(6)}, ValueError, r"residual has shape \(6,\)"),
    ("linear", (X, W[:5]), {"gated": True}, ValueError, r"weight has shape \(5, 8\)"),
    ("linear", (X, W), {"out_dtype": "float64"}, TypeError, "out_dtype is float64"),
    ("haar", (X,), {"levels": 3}, ValueError, "levels is 3"),
    ("haar", (X.astype("int32"),), {}, ValueError, "i32"),
    ("haar", (numbers(8, 8, 3),), {}, ValueError, "pass channel_axis"),
    ("haar", (numbers(8),), {"dims": 2}, ValueError, "too few axes"),
    ("inverse_haar", (W,), {"levels": 2}, ValueError, "pass the original shape"),
    ("inverse_haar", (W,), {"shape": (1, 6, 8)}, ValueError, r"shape is \(1, 6, 8\)"),
    ("conv2d", (X, FILTERS), {}, ValueError, r"x has shape \(4, 8\)"),
    ("conv2d", (IMAGES, FILTERS), {"groups": 2}, ValueError, "x has 4 channels"),
    ("conv2d", (IMAGES, FILTERS), {"stride": 0}, ValueError, "stride_height is 0"),
    ("conv2d", (IMAGES, FILTERS), {"stride": 1.5}, TypeError, "stride is 1.5"),
    ("conv2d", (IMAGES, FILTERS), {"padding": "full"}, ValueError, "padding is 'full'"),
    ("conv2d", (IMAGES, FILTERS), {"dilation": 3}, ValueError, "larger than the image"),
]


@pytest.mark.parametrize("name, arrays, keywords, error, message", REFUSALS)
def test_refusals(kind, name, arrays, keywords, error, message):
    def put(value):
        return kind.put(value) if isinstance(value, np.ndarray) else value

    with pytest.raises(error, match=message):
        getattr(gputune, name)(*map(put, arrays), **{k: put(v) for k, v in keywords.items()})


def test_calls_keep_no_array_alive(kind):
    gputune.refresh()  # so that this call makes the job
    arrays = [kind.put(numbers(40, 24)), kind.put(numbers(24, 64)[:, ::2])]
    arrays.append(gputune.matmul(*arrays))
    references = list(map(weakref.ref, arrays))
    del arrays
    gc.collect()
    assert [reference() is None for reference in references] == [True] * 3
