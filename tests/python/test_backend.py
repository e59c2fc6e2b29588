"""`torch.compile(backend="gputune")` on small graphs: on a CUDA GPU, or else on the CPU."""

import functools
import math
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import gputune
import pytest
import torch
import torch.nn.functional as F
from gputune.torch import backend, explain, records, routes
from gputune.torch.activations import find_activation
from gputune.torch.race import Times, _take_turns
from torch._inductor.decomposition import select_decomp_table
from torch.fx.experimental.proxy_tensor import make_fx

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
needs_gpu = pytest.mark.skipif(DEVICE != "cuda", reason="PyTorch finds no CUDA GPU")


@pytest.fixture(autouse=True)
def fresh():
    torch.compiler.reset()
    torch.manual_seed(0)
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False


def randn(*shape, **form):
    return torch.randn(*shape, device=DEVICE, **form)


def forced(function, **keywords):
    return torch.compile(function, backend=backend, options={"force": True}, **keywords)


def check(function, *arguments, compiled=None):
    got, expected = (compiled or forced(function))(*arguments), function(*arguments)
    torch.testing.assert_close(got, expected, rtol=1e-4, atol=1e-4, check_stride=True)


def placed():
    return [(entry["runs_on"], *entry["fused"]) for entry in explain()]


def spelt_out_gelu(x):
    return 0.5 * x * (1.0 + torch.tanh(math.sqrt(2.0 / math.pi) * (x + 0.044715 * x.pow(3.0))))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.float64])
@pytest.mark.parametrize(
    "function, name",
    [
        (F.relu, "relu"),
        (lambda x: x.clamp(min=0), "relu"),
        (F.relu6, "relu6"),
        (F.gelu, "gelu"),
        (lambda x: F.gelu(x, approximate="tanh"), "gelu_tanh"),
        (spelt_out_gelu, "gelu_tanh"),
        (F.silu, "silu"),
        (lambda x: x * x.sigmoid(), "silu"),
        (lambda x: x * (1.702 * x).sigmoid(), None),
        (lambda x: x.clamp(min=1e-6), None),
        (F.leaky_relu, None),
        (lambda x: (1000.0 * (x - 1)).sigmoid(), None),
        (lambda x: (1 + x / 4096) ** 4096, None),
        (lambda x: functools.reduce(lambda y, _: y * (y + 0.1), range(8), x), None),
        (lambda x: x * True, None),
        (lambda x: x.clamp(min=math.nan), None),
        (lambda x: x.bfloat16().relu().to(x.dtype), None),
        (lambda x: (F.gelu(x), x.exp()), None),
    ],
)
def test_an_activation_is_known_however_it_is_spelt(function, name, dtype):
    trace = make_fx(lambda x: function(x), select_decomp_table(), tracing_mode="fake")
    x, *_ = trace(torch.ones(4, dtype=dtype)).graph.nodes
    found = find_activation(x)
    assert (found and found[0]) == name


def test_linear_layers_take_their_epilogues():
    def block(x, up, up_bias, down, down_bias):
        inside = F.gelu(F.linear(x, up, up_bias))
        return F.relu(x + (inside @ down + down_bias))

    check(block, randn(2, 5, 16), randn(24, 16), randn(24), randn(24, 16), randn(16))
    assert placed() == [("gputune", "bias", "gelu"), ("gputune", "bias", "residual", "relu")]
    assert explain()[0] == {
        "problem": "matmul m=10 n=24 k=16 trans_b=1 bias=1 activation=gelu",
        "fused": ["bias", "gelu"],
        "runs_on": "gputune",
        "why": "forced",
    }


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_a_sum_of_two_convolutions_is_fused_into_one_of_them(layout):
    def block(x, w, bias, shortcut):
        y = F.conv2d(x, w, bias, stride=2, padding=1, groups=2)
        return F.relu(y + F.conv2d(x, shortcut, stride=2))

    x = randn(2, 4, 9, 7).contiguous(memory_format=layout)
    check(block, x, randn(6, 2, 3, 3), randn(6), randn(6, 4, 1, 1))
    assert placed() == [("gputune", "bias", "residual", "relu"), ("gputune",)]


@pytest.mark.parametrize("dtype, tolerance", [(torch.float32, 1e-4), (torch.float16, 2e-2)])
def test_batch_norm_is_folded_with_its_latest_values(dtype, tolerance):
    def layer(bias):
        return torch.nn.Sequential(torch.nn.Conv2d(4, 6, 3, bias=bias), torch.nn.BatchNorm2d(6))

    layers = torch.nn.ModuleList([layer(False), layer(True)]).to(DEVICE, dtype).eval()

    def block(x):
        return F.relu(layers[0](x) + layers[1](x))

    compiled, x = forced(block), randn(2, 4, 7, 5, dtype=dtype)
    with torch.no_grad():
        for _ in range(2):
            for _, norm in layers:
                for vector in norm.weight, norm.bias, norm.running_mean, norm.running_var:
                    vector.data.uniform_(0.5, 2)
            torch.testing.assert_close(compiled(x), block(x), rtol=tolerance, atol=tolerance)
    first = ("gputune", "batch norm", "residual", "relu")
    assert placed() == [first, ("gputune", "bias", "batch norm")]


def test_only_constants_of_a_channel_are_folded():
    def function(x, w, scale):
        by_image = F.conv2d(x, w) * x.mean((2, 3), keepdim=True)
        reversed_sum = (scale.view(4, 1, 1) - F.conv2d(x + 1, w)) * scale.view(4, 1, 1)
        return (
            by_image,
            reversed_sum,
            F.conv2d(x + 2, w) * scale,
            F.conv2d(-x, w) * scale[:, None, None],
        )

    check(function, randn(1, 4, 6, 6), randn(4, 4, 3, 3), randn(4))
    assert placed() == [("gputune",)] * 3 + [("gputune", "batch norm")]


def test_what_is_needed_elsewhere_or_broadcast_is_not_fused():
    def function(x, w, column, stack):
        shared = x @ w
        return shared, shared.relu(), (x @ w.t() + column).relu(), stack @ stack.mT

    check(function, randn(8, 8), randn(8, 8), randn(8, 1), randn(3, 4, 5))
    assert placed() == [("gputune",)] * 3


@pytest.mark.parametrize("has_bias", [False, True])
def test_layers_that_share_an_input_are_one_product(has_bias):
    def attention(x, weights, biases):
        heads = (
            F.linear(x, w, b).unflatten(-1, (-1, 8)).transpose(1, 2).tanh()
            for w, b in zip(weights, biases, strict=True)
        )
        return F.scaled_dot_product_attention(*heads, enable_gqa=True)

    weights = [randn(n, 24) / 5 for n in (32, 16, 16)]
    biases = [randn(len(w)) if has_bias else None for w in weights]
    compiled, x = forced(attention), randn(2, 5, 24)
    torch._dynamo.mark_dynamic(x, 1)
    check(attention, x, weights, biases, compiled=compiled)
    assert placed()[:3] == [("gputune", *["bias"] * has_bias, "shared input")] * 3
    assert len(placed()) == 3 or DEVICE == "cuda"  # there, attention adds products of its own
    assert explain()[2]["problem"].startswith("matmul m=10 n=64 k=24 n2=16 n3=16 ")
    with torch.compiler.set_stance("fail_on_recompile"):
        check(attention, randn(2, 9, 24), weights, biases, compiled=compiled)


def test_a_gated_layer_is_one_product_however_it_is_stored():
    def block(x, gate, up, both, bias):
        x = F.linear(x, up) * F.silu(F.linear(x, gate))
        first, second = F.linear(x, both, bias).chunk(2, -1)
        return F.gelu(first) * second

    check(block, randn(2, 5, 16) / 4, randn(24, 16), randn(24, 16), randn(40, 24) / 5, randn(40))
    pair = ("gputune", "silu", "gated", "shared input")
    assert placed() == [pair, pair, ("gputune", "bias", "gelu", "gated")]


def test_layers_merge_under_autocast():
    def block(x, gate, up):
        return F.silu(F.linear(x, gate)) * F.linear(x, up)

    arguments = randn(4, 16) / 4, randn(8, 16), randn(8, 16)
    with torch.autocast(DEVICE, torch.bfloat16):
        got, expected = forced(block)(*arguments), block(*arguments)
    torch.testing.assert_close(got, expected, rtol=3e-2, atol=1e-2)
    assert placed() == [("gputune", "silu", "gated", "shared input")] * 2


def test_what_only_looks_like_a_merge_is_not_one():
    def function(x, y, a, b, c):
        others = F.silu(F.linear(x, a)) * F.linear(y, b)
        first, second = F.linear(y + 1, c).chunk(2, -1)
        returned = F.linear(2 * x, a), F.linear(2 * x, b)
        z = x.exp()
        by_address = F.linear(z, a).as_strided((4, 4), (2, 1)) + F.linear(z, b)[:, :4]
        return others, first * F.silu(second), returned, by_address

    check(function, randn(4, 8), randn(4, 8), randn(8, 8), randn(8, 8), randn(16, 8))
    assert not {"gated", "shared input"} & {name for layer in placed() for name in layer}


def test_what_gputune_lacks_stays_with_pytorch_and_says_why():
    def function(x, w, a):
        return F.conv_transpose2d(x, w), F.conv1d(x[0], w[0]), torch.addmm(a, a, a, alpha=2)

    check(function, randn(1, 2, 2, 5), randn(2, 2, 2, 2), randn(20, 20))
    assert placed() == [("torch",)] * 3
    assert ["2-D" in entry["why"] for entry in explain()] == [True, True, False]


def test_one_graph_serves_every_batch_and_length():
    def block(x, w, bias):
        return F.relu(F.linear(x, w, bias) + x)

    compiled, w, bias = forced(block, dynamic=True), randn(12, 12), randn(12)
    check(block, randn(2, 3, 12), w, bias, compiled=compiled)
    assert placed() == [("gputune", "bias", "residual", "relu")]
    with torch.compiler.set_stance("fail_on_recompile"):
        check(block, randn(5, 17, 12), w, bias, compiled=compiled)


def test_gradients_are_right():
    model = torch.nn.Sequential(
        torch.nn.Conv2d(3, 4, 3),
        torch.nn.ReLU(),
        torch.nn.Flatten(),
        torch.nn.Linear(36, 8),
        torch.nn.GELU(),
    ).to(DEVICE)
    x = randn(2, 3, 5, 5, requires_grad=True)
    inputs = [x, *model.parameters()]
    got, expected = (torch.autograd.grad(m(x).sum(), inputs) for m in (forced(model), model))
    torch.testing.assert_close(got, expected, rtol=1e-4, atol=1e-4)
    assert placed() == [("gputune", "bias", "relu"), ("gputune", "bias")]


def test_autocast_sets_the_type():
    x, w = randn(4, 16), randn(8, 16)
    with torch.autocast(DEVICE, torch.bfloat16):
        torch.testing.assert_close(forced(lambda: F.linear(x, w))(), F.linear(x, w))
    assert "dtype=bf16" in explain()[0]["problem"] and placed() == [("gputune",)]


def test_plain_inductor_never_gets_our_graph_from_its_cache():
    def function(a, b):
        return a @ b

    a = randn(20, 20)
    for compiled, is_ours in (forced, True), (torch.compile, False), (forced, True):
        torch.compiler.reset()
        _, (code,) = torch._inductor.utils.run_and_get_code(compiled(function), a, a.clone())
        assert ("extern_kernels.gputune(" in code) == is_ours


@pytest.mark.parametrize(
    "options, words",
    [
        ({"forse": True}, "forse"),
        ({"force": "no"}, "True or False, not 'no'"),
        ({"budget": -1}, "seconds, not -1"),
        ({"cpp_wrapper": True}, "cpp_wrapper"),
    ],
)
def test_a_wrong_option_is_named(options, words):
    with pytest.raises(Exception, match=words):
        torch.compile(lambda x: x @ x, backend=backend, options=options)(randn(4, 4))


@pytest.fixture
def races(monkeypatch, tmp_path):
    """Races in which gputune wins up to 256 rows, on any device. Gives the rows of each."""
    held = []

    def race(call):
        held.append(dict(call.layouts)["x"].shape[0])
        return Times(10 if held[-1] <= 256 else 30, 20)

    monkeypatch.setattr(routes, "race", race)
    monkeypatch.setattr(routes, "can_race", lambda device: True)
    monkeypatch.setattr(records, "folder", lambda call: tmp_path)
    return held


def test_the_faster_side_is_chosen_and_remembered(races, tmp_path):
    def function(few, many, w):
        return few @ w, (few + 1) @ w, many @ w

    def compile_anew():
        torch.compiler.reset()
        arguments = randn(8, 16), randn(300, 16), randn(16, 16)
        check(function, *arguments, compiled=torch.compile(function, backend=backend))
        assert placed() == [("gputune",), ("gputune",), ("torch",)]

    compile_anew()
    compile_anew()
    assert races == [8, 300]
    assert explain()[2]["why"] == "gputune took 30.0 us and PyTorch 20.0 us"
    for record in tmp_path.iterdir():
        record.write_text("[1.")
    compile_anew()
    assert races == [8, 300] * 2


def test_one_slow_reading_does_not_lose_a_race():
    readings = [130, 44, 44, 44, 44], [60] * 5
    assert _take_turns(lambda side, replays: readings[side].pop(0), 4) == (11, 15)


def test_a_clear_loser_gets_one_turn():
    readings = [9000], [400]
    assert _take_turns(lambda side, replays: readings[side].pop(), 4) == (2250, 100)


def test_the_layers_of_a_merge_that_loses_race_alone(races, monkeypatch):
    def function(x, gate, up):
        return F.silu(F.linear(x, gate)) * F.linear(x, up)

    monkeypatch.setattr(routes, "race", lambda call: Times(30 if "n2" in call.problem else 10, 20))
    arguments = randn(8, 16), randn(24, 16), randn(24, 16)
    check(function, *arguments, compiled=torch.compile(function, backend=backend))
    assert placed() == [("gputune",)] * 2


def test_a_dynamic_batch_must_not_lose_at_other_sizes(races):
    x, w = randn(8, 16), randn(16, 16)
    torch._dynamo.mark_dynamic(x, 0)
    check(torch.mm, x, w, compiled=torch.compile(lambda x, w: x @ w, backend=backend))
    assert placed() == [("torch",)] and "at a batch of 4096" in explain()[0]["why"]


def test_tuning_a_compiled_model_counts_no_race(races, monkeypatch):
    timed = routes.race

    def race(call):
        call.run_gputune(call.random_operands(torch.Generator(DEVICE)))
        return timed(call)

    def model(x, many, w):
        gputune.matmul(x, w)
        return torch.compile(lambda: (x @ w, many @ w), backend=backend)()

    monkeypatch.setattr(routes, "race", race)
    report = gputune.tune(model, randn(8, 16), randn(320, 16), randn(16, 16), budget=1)
    assert races == [8, 320]
    assert [(r["problem"], r["count"]) for r in report["results"]] == [(explain()[0]["problem"], 2)]


def test_explain_needs_only_the_package_which_does_not_import_pytorch():
    script = (
        "import sys, gputune; assert 'torch' not in sys.modules and gputune.torch.explain() == []"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_cpu_is_left_to_pytorch_unless_forced():
    a = torch.randn(20, 20)
    check(torch.mm, a, a, compiled=torch.compile(lambda a, b: a @ b, backend=backend))
    assert placed() == [("torch",)] and explain()[0]["why"] == "it is not on a GPU"


@needs_gpu
def test_a_race_leaves_the_random_numbers_alone():
    x, w = randn(64, 512), randn(512, 512)
    state = torch.cuda.get_rng_state()
    check(torch.mm, x / 20, w, compiled=torch.compile(lambda x, w: x @ w, backend=backend))
    assert "gputune took" in explain()[0]["why"]
    assert torch.equal(torch.cuda.get_rng_state(), state)


@needs_gpu
@pytest.mark.parametrize("allowed", [[True, False], [False, True]])
def test_the_tf32_switches_are_followed(allowed):
    torch.backends.cudnn.allow_tf32, torch.backends.cuda.matmul.allow_tf32 = allowed
    x, w = randn(4, 64, 8, 8), randn(64, 64, 3, 3)
    forced(lambda: (F.conv2d(x, w), x.view(-1, 64) @ w.view(64, -1)))()
    assert ["math=tf32" in entry["problem"] for entry in explain()] == allowed


@needs_gpu
def test_pytorchs_own_cuda_graphs_replay_our_kernels():
    def function(x, w):
        return F.relu(x @ w)

    options = {"force": True, "triton.cudagraphs": True}
    compiled, w = torch.compile(function, backend=backend, options=options), randn(4096, 32) / 64
    for _ in range(4):
        check(function, randn(8, 4096), w, compiled=compiled)
    assert placed() == [("gputune", "relu")]


def test_a_budget_tunes_first():
    x, w = randn(24, 72), randn(72, 40)
    compiled = torch.compile(torch.mm, backend=backend, options={"force": True, "budget": 1})
    check(torch.mm, x, w, compiled=compiled)
    with closing(sqlite3.connect(os.environ["GPUTUNE_DB"])) as db:
        assert (explain()[0]["problem"],) in db.execute("SELECT problem FROM winners")
