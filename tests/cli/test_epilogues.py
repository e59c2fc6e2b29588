"""A residual, gating and f32 results, against NumPy. Small whole numbers keep every sum exact."""

import numpy as np
import pytest
from test_conv2d import PLAIN, assert_same, conv, network, numbers, words
from test_matmul import command, multiply

TENSOR_LOOPS = ["hopper", "mma"]


def save(program, **arrays):
    """Saves each array, and gives the flags that name the files."""
    for name, array in arrays.items():
        np.save(program.folder / f"{name}.npy", array)
    return [f"--{name}{'' if name == 'c' else '-file'}={name}.npy" for name in arrays]


def signs(*shape):
    return np.sign(numbers(*shape, dtype=np.float16))


def gated(values, added=0):
    first, last = np.split(values, 2, -1)
    return np.maximum(first + added, 0) * last


@pytest.mark.parametrize("layout", ["row", "col"])
def test_the_residual_comes_before_the_activation(gputune, layout):
    a, b, c, bias = numbers(2, 5, 7), numbers(2, 7, 3), numbers(2, 5, 3), numbers(3)
    residual = 9 * c[::-1]
    flags = *save(gputune, c=c, bias=bias, residual=residual), *PLAIN, "--layout", layout
    for alpha in (2, 0):
        got = multiply(gputune, a, b, *flags, "--activation=relu", f"--alpha={alpha}", "--beta=-1")
        assert_same(got, np.maximum(alpha * a @ b - c + bias + residual, 0))


@pytest.mark.parametrize("variant", TENSOR_LOOPS)
@pytest.mark.parametrize("m, n", [(600, 328), (70, 37)])
def test_a_residual_on_tensor_cores(fake_cuda, variant, m, n):
    a, b, residual = signs(m, 72), signs(n, 72), numbers(m, n, dtype=np.float16)
    flags = *save(fake_cuda, residual=residual), "--trans-b", "--variant", variant
    assert_same(multiply(fake_cuda, a, b, *flags), a @ b.T + residual)


@pytest.mark.parametrize("layout", ["nchw", "nhwc"])
def test_a_block_of_a_residual_network_is_one_pass(program, layout):
    x, w, bias = signs(2, 16, 9, 8), signs(24, 16, 3, 3), signs(24)
    residual = numbers(2, 24, 9, 8, dtype=np.float16)
    expected = np.maximum(network(x, w, ((1, 1), (1, 1))) + bias[:, None, None] + residual, 0)
    axes = (0, 1, 2, 3) if layout == "nchw" else (0, 2, 3, 1)
    flags = *save(program, bias=bias, residual=residual.transpose(axes)), "--layout", layout
    got = conv(
        program, x.transpose(axes), w.transpose(axes), *flags, "--pad=1", "--activation=relu"
    )
    assert_same(got, expected.transpose(axes))


@pytest.mark.parametrize("variant", ["registers", "tiled", "interleaved", "cpu"])
def test_a_residual_in_a_depthwise_layer(gputune, variant):
    x, w, residual = numbers(2, 4, 21, 40), numbers(4, 1, 3, 3), numbers(2, 4, 19, 38)
    layout, axes = ("nhwc", (0, 2, 3, 1)) if variant == "interleaved" else ("nchw", (0, 1, 2, 3))
    flags = *save(gputune, residual=residual.transpose(axes)), "--groups=4", "--layout", layout
    got = conv(gputune, x.transpose(axes), w.transpose(axes), *flags, "--variant", variant)
    assert_same(got, (network(x, w) + residual).transpose(axes))


def test_a_residual_has_the_channels_where_the_result_has(gputune):
    x = numbers(6, 7, 3)
    flags = *save(gputune, residual=x), "--channel-axis=last", *PLAIN
    assert_same(conv(gputune, x, np.float32([[2]]), *flags), 3 * x)


@pytest.mark.parametrize("layout", ["row", "col"])
def test_gating_multiplies_the_halves(gputune, layout):
    a, b, bias, residual = numbers(2, 5, 7), numbers(2, 7, 6), numbers(6), numbers(2, 5, 3)
    flags = *save(gputune, bias=bias, residual=residual), "--gated", "--activation=relu", *PLAIN
    for alpha in (2, 0):
        got = multiply(gputune, a, b, *flags, "--layout", layout, f"--alpha={alpha}")
        assert_same(got, gated(alpha * a @ b + bias, residual))


@pytest.mark.parametrize("variant", TENSOR_LOOPS)
@pytest.mark.parametrize("weight_has_rows", [True, False])
def test_gating_on_tensor_cores(fake_cuda, variant, weight_has_rows):
    a, b, bias = signs(300, 72), signs(72, 400), signs(400)
    flags = *save(fake_cuda, bias=bias), "--gated", "--activation=relu", "--variant", variant
    weight = (b.T.copy(), "--trans-b") if weight_has_rows else (b,)
    assert_same(multiply(fake_cuda, a, *weight, *flags), gated(a @ b + bias))


@pytest.mark.parametrize("transposes", [["--trans-b"], []])
def test_hopper_gates_in_its_one_launch(fake_cuda, transposes):
    problem = "--op=matmul", "--size=2048x1408x512", "--dtype=bf16", "--gated", *transposes
    plan = fake_cuda.json("source", *problem, "--activation=silu")["plans"][0]
    entries = [one["entry"] for one in plan["launches"] if one["condition"] == "alpha != 0"]
    assert entries == ["matmul_hopper"] and plan["workspace"]["bytes"] == 0


def test_halves_can_give_f32(program):
    a, b = 40 * numbers(40, 64, dtype=np.float16), 40 * numbers(64, 24, dtype=np.float16)
    residual = numbers(40, 24) + 0.5
    got = multiply(program, a, b, *save(program, residual=residual), "--out-dtype=f32")
    assert got.dtype == np.float32 and abs(got).max() > np.finfo(np.float16).max
    assert_same(got, a.astype(np.float32) @ b + residual)


def test_gated_integers_do_not_wrap(gputune):
    a, b = np.int32([[1 << 10]]), np.int32([[1 << 10, 1 << 11]])
    assert multiply(gputune, a, b, *PLAIN, "--gated").tolist() == [[1 << 41]]


def test_what_does_not_fit_is_refused(gputune):
    product = command(gputune, numbers(5, 7), numbers(7, 3))
    residual = save(gputune, residual=numbers(3, 5))
    assert "is 3x5, but the result is 5x3" in gputune.refusal(*product, *residual)
    assert "--residual-file" in gputune.refusal(*product, "--residual")
    assert "B is 7x3" in gputune.refusal(*product, "--gated")
    assert "dtype is f64" in gputune.refusal(*product, "--out-dtype=f32", "--dtype=f64")
    show = "show", "--op=matmul", "--size=8"
    assert "dtype is c64" in gputune.refusal(*show, "--gated", "--dtype=c64")
    filtering = words(gputune, numbers(6, 6), numbers(3, 3))
    assert "is 3x5, but the result is 4x4" in gputune.refusal(*filtering, *residual)
