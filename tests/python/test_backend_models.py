"""Real pretrained models through the backend, forced: on a CUDA GPU, or else on the CPU."""

import pytest
import timm
import torch
import transformers
from gputune.torch import backend, explain

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@pytest.fixture(autouse=True)
def inference():
    torch.compiler.reset()
    torch.manual_seed(0)
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    with torch.no_grad():
        yield


def forced(model):
    return torch.compile(model, backend=backend, options={"force": True}, fullgraph=True)


def test_resnet():
    model = timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True).eval().to(DEVICE)
    images = torch.randn(2, 3, 64, 64, device=DEVICE)
    torch.testing.assert_close(forced(model)(images), model(images), rtol=1e-4, atol=1e-4)
    assert [entry["runs_on"] for entry in explain()] == ["gputune"] * 21
    assert sum("batch norm" in entry["fused"] for entry in explain()) == 20


def test_gpt2_at_any_length():
    name = "distilbert/distilgpt2"
    model = transformers.AutoModelForCausalLM.from_pretrained(name).eval().to(DEVICE)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def logits(tokens):
        return model(tokens, use_cache=False).logits

    compiled = forced(logits)
    for text in "The capital of France is", "One, two, three, four, five, six, seven,":
        tokens = tokenizer(text, return_tensors="pt").input_ids.to(DEVICE)
        torch._dynamo.maybe_mark_dynamic(tokens, 1)
        torch.testing.assert_close(compiled(tokens), logits(tokens), rtol=1e-4, atol=1e-3)
    assert {entry["runs_on"] for entry in explain()} == {"gputune"}
    assert [entry["fused"] for entry in explain()].count(["bias", "gelu_tanh"]) == 6
