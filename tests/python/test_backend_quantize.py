"""The backend's `quantize` option: on a CUDA GPU, or else on the CPU."""

import copy
import gc

import gputune
import pytest
import torch
import torch.nn.functional as F
from gputune.torch import backend, explain, quantizing

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@pytest.fixture(autouse=True)
def inference():
    torch.compiler.reset()
    torch.manual_seed(0)
    with torch.no_grad():
        yield


class Block(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.query, self.key = torch.nn.Linear(128, 32), torch.nn.Linear(128, 96)
        self.gate, self.up = (torch.nn.Linear(128, 256, bias=False) for _ in range(2))
        self.down = torch.nn.Linear(256, 128)

    def forward(self, x):
        x = torch.cat([self.query(x).sin(), self.key(x).cos()], -1)
        return x + self.down(F.silu(self.gate(x)) * self.up(x))


def rounded(model, kind):
    """The model that the quantized one stands for."""
    model = copy.deepcopy(model)
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.weight.copy_(gputune.quantize(layer.weight, kind).dequantize())
    return model


def compiled(function, kind):
    return torch.compile(function, backend=backend, options={"quantize": kind}, fullgraph=True)


def close(got, expected):
    torch.testing.assert_close(got, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("kind", ["int4", "int8", "fp8"])
def test_merged_layers_are_quantized_at_any_batch(kind):
    model = Block().to(DEVICE)
    fast, original = compiled(model, kind), copy.deepcopy(model.state_dict())
    for tokens in 3, 7:
        x = torch.randn(2, tokens, 128, device=DEVICE)
        close(fast(x), rounded(model, kind)(x))
    assert [entry["why"] for entry in explain()] == [f"quantized to {kind}"] * 5
    assert len({entry["problem"] for entry in explain()}) == 3
    torch.testing.assert_close(model.state_dict(), original, rtol=0, atol=0)


def test_weights_are_made_once_and_follow_their_parameters(monkeypatch):
    made = []
    monkeypatch.setattr(
        quantizing, "quantize", lambda *given: made.append(0) or gputune.quantize(*given)
    )
    layers = [torch.nn.Linear(128, 16).to(DEVICE) for _ in range(2)]
    apply, x = compiled(lambda layer, x: layer(x), "int4"), torch.randn(3, 128, device=DEVICE)
    for layer in layers * 2:
        close(apply(layer, x), rounded(layer, "int4")(x))
    assert len(made) == 2
    layer.load_state_dict(layers[0].state_dict())
    close(apply(layer, x), rounded(layers[0], "int4")(x))
    layer.weight.data = -layer.weight
    close(apply(layer, x), rounded(layer, "int4")(x))
    assert len(made) == 4


def test_weights_go_with_their_model():
    layer = torch.nn.Linear(128, 16).to(DEVICE)
    compiled(layer, "int8")(torch.randn(3, 128, device=DEVICE))
    assert any(id(layer.weight) in use for use in quantizing._kept)
    del layer
    torch.compiler.reset()
    gc.collect()
    assert not quantizing._kept


def test_a_weight_stored_k_by_n_under_autocast():
    weight = torch.nn.Parameter(torch.randn(96, 40, device=DEVICE))
    x = torch.randn(5, 96, device=DEVICE)
    values = gputune.quantize(weight.t().bfloat16(), "int4", 32).dequantize()
    with torch.autocast(DEVICE, torch.bfloat16):
        result = compiled(lambda x: x @ weight, "int4")(x)
    torch.testing.assert_close(result, (x.bfloat16().float() @ values.float().t()).bfloat16())
    assert "group_size=32" in explain()[0]["problem"]


def test_what_is_no_weight_of_a_layer_keeps_its_values():
    table, odd = torch.nn.Embedding(32, 128).to(DEVICE), torch.nn.Linear(32, 40).to(DEVICE)
    last = torch.nn.Linear(40, 8).to(DEVICE)

    def function(tokens, other):
        x = table(tokens)
        return F.linear(x, table.weight), x @ other, last(odd.weight.t())

    arguments = torch.arange(4, device=DEVICE), torch.randn(128, 16, device=DEVICE)
    close(compiled(function, "int4")(*arguments), function(*arguments))
    assert not any("quantized" in entry["why"] for entry in explain())


def test_refusals():
    layer, x = torch.nn.Linear(128, 16).to(DEVICE), torch.randn(3, 128, device=DEVICE)
    with pytest.raises(Exception, match="'quantize' must be one of int4, int8, fp8, not 4"):
        compiled(layer, 4)(x)
    with torch.enable_grad(), pytest.raises(Exception, match="gives no gradients"):
        compiled(layer, "int8")(x)
