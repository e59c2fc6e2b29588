"""What a call from Python costs the host, beside PyTorch's own, on tensors too small to matter."""

import statistics
import sys
import timeit

# Few enough calls that the driver's queue never fills.
CALLS = 200

ROWS = {
    "linear bf16 16x64x64": ("gputune.linear(x, w, b)", "F.linear(x, w, b)"),
    "linear bf16 16x64x64, no bias": ("gputune.linear(x, w)", "F.linear(x, w)"),
    "linear bf16 16x64x64, out": ("gputune.linear(x, w, out=y)", "torch.mm(x, wt, out=y)"),
    "linear bf16 256x1024x1024": ("gputune.linear(X, W)", "F.linear(X, W)"),
    "conv2d f16 1x16x8x8": ("gputune.conv2d(i, f, None, 1, 1)", "F.conv2d(i, f, None, 1, 1)"),
}


def make_names(torch, gputune):
    shapes = {"x": (16, 64), "w": (64, 64), "b": (64,), "y": (16, 64)}
    shapes |= {"X": (256, 1024), "W": (1024, 1024), "i": (1, 16, 8, 8), "f": (16, 16, 3, 3)}
    names = {n: torch.randint(-2, 3, s, device="cuda").bfloat16() for n, s in shapes.items()}
    for name in "if":
        names[name] = names[name].half().contiguous(memory_format=torch.channels_last)
    modules = {"torch": torch, "F": torch.nn.functional, "gputune": gputune}
    return names | modules | {"wt": names["w"].T}


def run_row(bench, label, names):
    torch = names["torch"]
    ours, theirs = (eval(call, names).clone() for call in ROWS[label])
    torch.testing.assert_close(ours, theirs, rtol=2e-2, atol=1)
    timers = [timeit.Timer(call, globals=names) for call in ROWS[label]]
    times = [], []
    for _ in range(5 * bench.options.rounds):
        for timer, kept in zip(timers, times, strict=True):
            torch.cuda.synchronize()
            kept.append(1e6 * timer.timeit(CALLS) / CALLS)
    ours, theirs = (round(statistics.median(kept), 2) for kept in times)
    bench.add_row(label, host_us=ours, torch_host_us=theirs, speed=round(theirs / ours, 2))


def run(bench):
    if bench.kind != "cuda":
        return
    sys.path.append(str(bench.build / "python"))
    import gputune

    names = make_names(bench.device.torch, gputune)
    for label in filter(bench.wants, ROWS):
        bench.attempt(run_row, label, names)
