"""What the backend's `quantize` option costs a small real model: its perplexity on --text."""

import math

MODEL = "distilbert/distilgpt2"
WINDOW, WINDOWS = 512, 32


def measure(bench, label, model, windows, kind):
    import gputune.torch
    import torch

    def loss(tokens):
        logits = model(tokens[None], use_cache=False).logits[0]
        return torch.nn.functional.cross_entropy(logits[:-1], tokens[1:])

    torch.compiler.reset()
    options = {"quantize": kind}
    run = torch.compile(loss, backend=gputune.torch.backend, options=options) if kind else loss
    mean = sum(float(run(tokens)) for tokens in windows) / len(windows)
    layers = gputune.torch.explain() if kind else []
    quantized = sum(layer["why"].startswith("quantized") for layer in layers)
    figures = {"perplexity": round(math.exp(mean), 3), "tokens": windows.numel()}
    bench.add_row(label, **figures, quantized_layers=quantized, text=bench.options.text.name)


def run(bench):
    if not bench.options.text:
        return
    import torch
    import transformers

    where = "cuda" if bench.kind == "cuda" else "cpu"
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL).eval().to(where)
    text = bench.options.text.read_text(encoding="utf-8")
    tokens = transformers.AutoTokenizer.from_pretrained(MODEL)(text, verbose=False).input_ids
    count = min(WINDOWS, len(tokens) // WINDOW)
    assert count, f"the text has fewer than {WINDOW} tokens"
    windows = torch.tensor(tokens[: count * WINDOW], device=where).reshape(count, WINDOW)
    for kind in None, "int8", "fp8", "int4":
        if bench.wants(label := f"{MODEL} in {kind or 'f32'}"):
            with torch.no_grad():
                bench.attempt(measure, label, model, windows, kind)
