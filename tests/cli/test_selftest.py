"""Every variant and every type of each op on the device. Compiling takes the time, so they are
paired off here; the Oclgrind run sees all pairs."""

import pytest

VARIANTS = {
    "matmul": "batched:f32 direct:c64 tiled:f16 tiled:c128 cpu:f32 cpu:bf16 "
    "per-row:f64 per-element:i32",
    "conv2d": "implicit:f32 registers:f16 tiled:f64 depthwise:f16 interleaved:bf16 panels:f32 "
    "cpu:f16 per-element:i32",
    "haar": "fused:f32 cpu:f64 per-level:f32",
    "denoise": "tiled:f32 tiled:f64",
    "separable": "fused:f32 cpu:f64 two-pass:f32",
}
PAIRS = [(op, *pair.split(":")) for op, pairs in VARIANTS.items() for pair in pairs.split()]
CUDA_ONLY = {"halves", "hopper", "mma", "modular", "patch", "repacked"}


@pytest.mark.parametrize("op, variant, dtype", PAIRS)
def test_agrees_with_the_reference(gputune, op, variant, dtype):
    words = "--op", op, "--variant", variant, "--dtype", dtype, "--cases=1", "--max-flops=2e7"
    report = gputune.json("selftest", *words)
    assert report["failures"] == [] and report["passed"] == 1


@pytest.mark.parametrize("op", VARIANTS)
def test_none_is_left_out(gputune, op):
    """The refusal of an unknown name lists the known ones."""
    for place, flag in (1, "--variant"), (2, "--dtype"):
        refusal = gputune.refusal("selftest", "--op", op, flag, "unknown")
        known = refusal.replace("one of", "it has").split("it has")[1].replace(",", "").split()
        assert set(known) - CUDA_ONLY == {pair[place] for pair in PAIRS if pair[0] == op}
