"""The shipped kernels, through the CUDA backend."""

import numpy as np
import pytest

TENSOR_TYPES = {"f32", "i32", "f16", "bf16"}


def passed_types(gputune, *words, **settings):
    report = gputune("selftest", *words, **settings)
    assert report["failures"] == []
    return {row["dtype"] for row in report["variants"] if row["passed"]}


def test_hopper(gputune):
    words = ("--op=matmul", "--variant=hopper", "--cases=4")
    assert passed_types(gputune, *words) == TENSOR_TYPES | {"f64", "c128"}


def test_mma(gputune):
    words = ("--op=matmul", "--variant=mma", "--cases=2")
    assert passed_types(gputune, *words) == TENSOR_TYPES | {"f64", "c128"}


def test_mma_with_the_smaller_f64_shape_of_sm_80(gputune):
    words = ("--op=matmul", "--variant=mma", "--dtype=f64", "--cases=2")
    assert passed_types(gputune, *words, FAKE_CUDA_ARCH=80) == {"f64"}


@pytest.mark.parametrize("variant", ["hopper", "mma"])
def test_convolutions_on_tensor_cores(gputune, variant):
    words = ("--op=conv2d", f"--variant={variant}", "--cases=3", "--max-flops=2e7")
    assert passed_types(gputune, *words) >= TENSOR_TYPES


def test_patch(gputune):
    words = ("--op=conv2d", "--variant=patch", "--cases=8", "--max-flops=2e7")
    assert passed_types(gputune, *words) == {"f16", "bf16"}


@pytest.mark.parametrize(
    "flags",
    [
        "--in-channels=64 --out-channels=64 --pad=1 --bias --residual",
        "--in-channels=32 --out-channels=128 --groups=2 --filter=2x5 --stride=2x1 --flip",
        "--in-channels=48 --out-channels=72 --dilation=2 --pad=same --border=reflect",
    ],
)
def test_patch_by_wgmma(gputune, flags):
    """`bench` verifies what it times."""
    layer = "--op=conv2d", "--size=30x21", "--dtype=bf16", "--layout=nhwc", *flags.split()
    best = gputune("bench", *layer, "--variant=patch")["results"][0]["best"]
    assert best["params"]["by_wgmma"] == 1 and best["time_us"] > 0


def test_repacked(gputune):
    words = ("--op=conv2d", "--variant=repacked", "--cases=6", "--max-flops=2e7")
    assert passed_types(gputune, *words) == {"f32", "f16", "bf16"}


def test_depthwise(gputune):
    words = ("--op=conv2d", "--variant=depthwise", "--cases=3", "--max-flops=2e7")
    assert passed_types(gputune, *words) == TENSOR_TYPES | {"f64"}


@pytest.mark.parametrize(
    "channels, option, variant",
    [
        (96, "--filter=7", "depthwise"),
        (144, "--stride=2", "depthwise"),
        (96, "--dilation=2", "interleaved"),
        (96, "--border=edge", "interleaved"),
        (3, "--filter=3", "interleaved"),
    ],
)
def test_the_untuned_choice_for_a_depthwise_layer(gputune, channels, option, variant):
    counts = (f"--{name}={channels}" for name in ("in-channels", "out-channels", "groups"))
    layer = "--op=conv2d", "--size=56", "--pad=same", "--layout=nhwc", "--dtype=f16", option
    assert gputune("show", *layer, *counts)["results"][0]["best"]["variant"] == variant


@pytest.mark.parametrize(
    "choice",
    [
        "--op=matmul --variant=tiled",
        "--op=matmul --variant=direct",
        "--op=matmul --variant=batched",
        "--op=conv2d --variant=implicit",
        "--op=conv2d --variant=tiled",
        "--op=haar --variant=fused",
    ],
)
def test_portable_variant(gputune, choice):
    words = (*choice.split(), "--dtype=f32", "--cases=2", "--max-flops=2e6")
    assert passed_types(gputune, *words) == {"f32"}


@pytest.mark.parametrize("variant", ["hopper", "mma"])
def test_a_long_k_goes_round_the_ring(gputune, variant):
    """selftest's products are seldom long enough to fill a stage twice."""
    words = ("--op=matmul", f"--variant={variant}", "--dtype=f16", "--size=256x128x1100")
    best = gputune("bench", *words)["results"][0]["best"]
    assert best["variant"] == variant and best["time_us"] > 0


def test_a_nan_stays_within_its_narrow_group(gputune):
    random = np.random.default_rng(0)
    x, w = (random.integers(-2, 3, shape).astype("f2") for shape in ((1, 6, 9, 16), (16, 3, 3, 4)))
    x[0, 2, 4, 5] = np.nan
    y = gputune.compute([x, w], "--op=conv2d", "--layout=nhwc", "--groups=4", "--variant=patch")
    windows = np.lib.stride_tricks.sliding_window_view(x.reshape(6, 9, 4, 4), (3, 3), (0, 1))
    expected = np.einsum("ijgcrs,gkrsc->ijgk", windows, w.reshape(4, 4, 3, 3, 4))
    np.testing.assert_array_equal(y, expected.reshape(1, 4, 7, 16))
