"""Batches with two levels of strides. `bench` checks each result against the op's reference."""

import pytest
from test_matmul import command, floats

# Queries and keys of 2 sequences x 24 tokens x 3 heads x 64, and the scores' product with values.
HEADS = "--batch=3", "--outer-batch=2", "--dtype=f16"
LAYOUT = {"ld{}": 192, "stride-{}": 64, "outer-stride-{}": 24 * 192}


def by_heads(*operands):
    return [f"--{flag.format(x)}={value}" for x in operands for flag, value in LAYOUT.items()]


PRODUCTS = {
    "scores": ["--size=24x24x64", "--trans-b", *by_heads("a", "b")],
    "values": ["--size=24x64x24", *by_heads("b", "c")],
    "one key for all heads": ["--size=24x24x64", "--trans-b", *by_heads("a"), "--stride-b=0"],
    "repacked": ["--size=24x21x63", "--outer-stride-a=0", "--outer-stride-b=5000", "--residual"],
}


def check(program, product, *flags):
    words = "--op=matmul", *HEADS, *PRODUCTS[product], *flags
    plan = program.json("source", *words)["plans"][0]
    assert "batch=3 outer_batch=2" in plan["problem"]
    assert plan["operands"][2]["shape"][:2] == [2, 3]
    assert program.json("bench", *words)["results"][0]["best"]["time_us"] > 0


@pytest.mark.parametrize("product", PRODUCTS)
def test_attention(gputune, product):
    check(gputune, product)


@pytest.mark.parametrize("variant", ["hopper", "mma"])
@pytest.mark.parametrize("product", PRODUCTS)
def test_attention_on_tensor_cores(fake_cuda, product, variant):
    check(fake_cuda, product, "--variant", variant)


def test_files_have_one_level(gputune):
    words = command(gputune, floats(2, 3, 3), floats(2, 3, 3))
    assert "outer_batch 2, but the files make it 1" in gputune.refusal(*words, "--outer-batch=2")


def test_results_that_overlap_are_refused(gputune):
    words = "show", "--op=matmul", "--size=8", *HEADS
    assert "outer_stride_c is 128, so" in gputune.refusal(*words, "--outer-stride-c=128")
    assert ": stride_c is 8, so" in gputune.refusal(*words, "--stride-c=8")
