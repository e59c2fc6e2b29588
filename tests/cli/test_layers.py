"""What a network's layer needs of matmul and conv2d: many channels, halves, a bias and ReLU."""

import numpy as np
import pytest
from test_conv2d import PLAIN, assert_same, conv, network, numbers
from test_matmul import command, multiply

FINISH = "--bias-file=bias.npy", "--activation=relu"


def save_bias(gputune, *shape):
    bias = 9 * numbers(*shape)
    np.save(gputune.folder / "bias.npy", bias)
    return bias


@pytest.mark.parametrize("layout", ["nchw", "nhwc"])
@pytest.mark.parametrize("variant", ["implicit", "panels"])
def test_a_layer_is_one_pass(gputune, device, layout, variant):
    if variant == "panels" and device["type"] != "cpu":
        pytest.skip("a GPU may have too little shared memory for panels")
    x, w = numbers(2, 16, 9, 11), numbers(24, 8, 3, 3)
    bias = save_bias(gputune, 24)
    expected = np.maximum(network(x, w, ((1, 1), (1, 1)), (2, 2)) + bias[:, None, None], 0)
    axes = (0, 1, 2, 3) if layout == "nchw" else (0, 2, 3, 1)
    flags = "--pad=1", "--stride=2", "--groups=2", "--layout", layout, "--variant", variant
    got = conv(gputune, x.transpose(axes), w.transpose(axes), *flags, *FINISH)
    assert_same(got, expected.transpose(axes))


def test_a_cpu_takes_many_channels_as_a_product(gputune, device):
    if device["type"] != "cpu":
        pytest.skip("it needs a CPU device")
    layer = "source", "--op=conv2d", "--size=6", "--filter=1", "--stride=2", "--in-channels=256"
    assert gputune.json(*layer, "--out-channels=512")["plans"][0]["variant"] == "panels"
    assert gputune.json(*layer, "--out-channels=2")["plans"][0]["variant"] == "cpu"


def test_halves_are_summed_in_f32_and_rounded_once(gputune):
    x, w = np.float16([[2048, 1, 1, 1, 1]]), np.ones((1, 5), np.float16)
    got = conv(gputune, x, w, *PLAIN)
    assert got.dtype == np.float16 and got.tolist() == [[2052]]


@pytest.mark.parametrize("layout", ["row", "col"])
def test_matmul_has_a_bias_for_each_column(gputune, layout):
    a, b, c = numbers(2, 5, 7), numbers(2, 7, 3), numbers(2, 5, 3)
    a[0, 0, 0] = np.nan
    bias = save_bias(gputune, 1, 3)
    np.save(gputune.folder / "c.npy", c)
    flags = *PLAIN, *FINISH, "--c=c.npy", "--layout", layout
    assert_same(multiply(gputune, a, b, *flags), np.maximum(a @ b + c + bias, 0))
    assert_same(multiply(gputune, a, b, *flags, "--alpha=0"), np.maximum(c + bias, 0))


def test_a_typed_bias_may_have_a_value_on_each_line(gputune):
    a, b = numbers(3, 7), numbers(7, 3)
    (gputune.folder / "bias.txt").write_text("1\n2\n3\n")
    assert_same(multiply(gputune, a, b, *PLAIN, "--bias-file=bias.txt"), a @ b + [1, 2, 3])


def test_a_bias_or_activation_that_does_not_fit_is_refused(gputune):
    words = command(gputune, numbers(5, 7), numbers(7, 3))
    save_bias(gputune, 5)
    assert "must have 3 values" in gputune.refusal(*words, "--bias-file=bias.npy")
    save_bias(gputune, 3, 1)
    assert "a vector or a row" in gputune.refusal(*words, "--bias-file=bias.npy")
    assert "--bias-file" in gputune.refusal(*words, "--bias")
    assert "none, relu" in gputune.refusal(*words, "--activation=tanh")
    assert "real types" in gputune.refusal(*words, "--activation=relu", "--dtype=c64")
    assert "strict, tf32" in gputune.refusal("show", "--op=conv2d", "--size=8", "--math=fast")
