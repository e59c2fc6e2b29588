"""The network layers of --layers, beside cuDNN in the same layout and type, or else CLBlast.
On a CPU the peer is our own large product of as many flops."""

import ctypes as c
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
from harness import Runner, check_close

# NumPy's type, and the relative error that it allows. Peers may use Winograd's method or an FFT.
TYPES = {"f32": (np.float32, 1e-5), "tf32": (np.float32, 5e-4), "f16": (np.float16, 5e-4)}
TYPES["split"] = TYPES["f32"]
PEER_SLACK = 20

PAIRS = [
    (f"{prefix}height", f"{prefix}width") for prefix in ("", "filter_", "stride_", "dilation_")
]
PADS = "pad_top", "pad_left", "pad_bottom", "pad_right"
COUNTS = "batch", "in_channels", "out_channels", "groups"


class Layer:
    """From one result of `gputune show`. Its arrays are in the order of its layout."""

    def __init__(self, shown):
        names = (
            *(name for pair in PAIRS for name in pair),
            *PADS,
            *COUNTS,
            "dtype",
            "layout",
            "math",
        )
        self.fields = {name: shown[name] for name in names}
        assert shown["border"] == "zero" and not shown["flip"], "this is not a network's layer"
        self.size, self.filter, self.stride, self.dilation = (
            (shown[rows], shown[columns]) for rows, columns in PAIRS
        )
        self.pad, self.pad_after = (tuple(shown[n] for n in PADS[i : i + 2]) for i in (0, 2))
        self.batch, self.channels, self.filters, self.groups = (shown[name] for name in COUNTS)
        self.out_size = shown["out_height"], shown["out_width"]
        self.is_nhwc = shown["layout"] == "nhwc"
        self.kind = shown["dtype"] if shown["math"] == "strict" else shown["math"]
        self.dtype, self.tolerance = TYPES[self.kind]
        terms = self.channels // self.groups * self.filter[0] * self.filter[1]
        self.flops = 2 * self.batch * self.filters * self.out_size[0] * self.out_size[1] * terms
        image = "x".join(map(str, (self.batch, self.channels, *self.size)))
        self.label = f"layer {self.kind} {shown['layout']} {image} to {self.filters}"
        for name, pair in ("filter", self.filter), ("stride", self.stride), ("pad", self.pad):
            self.label += f" {name} {pair[0]}x{pair[1]}"
        is_depthwise = self.groups == self.channels == self.filters
        self.family = "dense" if self.groups == 1 else "depthwise" if is_depthwise else "grouped"
        self.label = f"{self.family} {self.label}"

    def as_nchw(self, array):
        return array.transpose(0, 3, 1, 2) if self.is_nhwc else array

    @cached_property
    def arrays(self):
        random = np.random.default_rng(0)
        x, w, y = (
            (outer, *inner, channels) if self.is_nhwc else (outer, channels, *inner)
            for outer, channels, inner in (
                (self.batch, self.channels, self.size),
                (self.filters, self.channels // self.groups, self.filter),
                (self.batch, self.filters, self.out_size),
            )
        )
        inputs = [(random.random(shape, np.float32) - 0.5).astype(self.dtype) for shape in (x, w)]
        return *inputs, np.full(y, np.nan, self.dtype)

    @cached_property
    def projection(self):
        """A random weight for each output channel, and the weighted sum of the exact channels."""
        x, w = (self.as_nchw(array).astype(np.float64) for array in self.arrays[:2])
        weights = np.random.default_rng(1).uniform(1, 2, self.filters)
        by_group = (w * weights[:, None, None, None]).reshape(self.groups, -1, *w.shape[1:])
        merged = by_group.sum(1).reshape(self.channels, *self.filter)
        x = np.pad(x, [(0, 0), (0, 0), *zip(self.pad, self.pad_after, strict=True)])
        expected = np.zeros((self.batch, *self.out_size))
        for r, s in np.ndindex(self.filter):
            window = x[:, :, r * self.dilation[0] :: self.stride[0]]
            window = window[..., s * self.dilation[1] :: self.stride[1]]
            window = window[..., : self.out_size[0], : self.out_size[1]]
            expected += np.einsum("nchw,c->nhw", window, merged[:, r, s])
        return weights, expected

    def check(self, name, nchw, slack=1):
        weights, expected = self.projection
        check_close(name, np.einsum("nkhw,k->nhw", nchw, weights), expected, slack * self.tolerance)


def cudnn(bench, label, layer, sets):
    """Not through conv2d, which has kernels of its own."""
    torch = bench.device.torch
    assert layer.pad == layer.pad_after, "cuDNN pads both sides alike"
    views = [[t.permute(0, 3, 1, 2) if layer.is_nhwc else t for t in each[:2]] for each in sets]
    geometry = layer.pad, layer.stride, layer.dilation, layer.groups
    search, deterministic, tf32 = True, False, layer.kind == "tf32"
    outputs = [None] * len(sets)  # kept, so that the outputs rotate too

    def run(i):
        outputs[i] = torch.cudnn_convolution(*views[i], *geometry, search, deterministic, tf32)

    run(0)
    layout = torch.channels_last if layer.is_nhwc else torch.contiguous_format
    assert outputs[0].is_contiguous(memory_format=layout), "cuDNN ran in the other layout"
    layer.check("cuDNN", bench.device.download(outputs[0]), PEER_SLACK)
    return Runner(run)


def clblast(bench, label, layer, sets):
    library = c.CDLL("libclblast.so.1")
    assert layer.pad == layer.pad_after and layer.groups == 1, "convgemm has no such layer"
    cross_correlation = 151
    geometry = *layer.size, *layer.filter, *layer.pad, *layer.stride, *layer.dilation
    sizes = [c.c_size_t(size) for size in (layer.channels, *geometry, layer.filters, layer.batch)]
    sets = [[*sets[0][:2], bench.device.upload(layer.arrays[2])], *sets[1:]]

    def run(i):
        buffers = [part for buffer in sets[i] for part in (buffer.mem, c.c_size_t(0))]
        queue = c.byref(bench.device.queue)
        status = library.CLBlastSconvgemm(cross_correlation, *sizes, *buffers, queue, None)
        assert status == 0, f"CLBlast failed with {status}"

    run(0)
    layer.check("CLBlast", bench.device.download(sets[0][2]), PEER_SLACK)
    return Runner(run)


def own_product(bench, label, layer, sets):
    side = 1024
    m = max(1, round(layer.flops / (2 * side**2)))
    random = np.random.default_rng(0)
    operands = [bench.device.upload(random.random((n, side), np.float32)) for n in (m, side, m)]
    return bench.planned("matmul", {"size": f"{m}x{side}x{side}"}, [operands] * len(sets))


def run_row(bench, label, layer, name, make_peer):
    """Returns the speed over the peer."""
    count = bench.set_count(sum(array.nbytes for array in layer.arrays))
    sets = [[bench.device.upload(array) for array in layer.arrays] for _ in range(count)]
    ours = bench.planned("conv2d", layer.fields, sets)
    ours.run(0)
    layer.check("gputune", layer.as_nchw(bench.device.download(sets[0][2])))
    peer = bench.attempt(make_peer, label, layer, sets)
    times = bench.compare(label, ours, {name: peer}, count, flops=layer.flops)
    return times[name] / times["gputune"] if peer else None


def run_type(bench, kind, layout, name, make_peer, suits=lambda layer: True):
    flags = [f"--workload={bench.options.layers}", f"--layout={layout}"]
    flags.append(f"--math={kind}" if kind in ("tf32", "split") else f"--dtype={kind}")
    shown = bench.program("show", "--op=conv2d", *flags)["results"]
    layers = [layer for layer in map(Layer, shown) if bench.wants(layer.label) and suits(layer)]
    bench.tune_all("conv2d", [layer.fields for layer in layers])
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda layer: layer.projection, layers))
    ratios = defaultdict(list)
    for layer in layers:
        ratios[layer.family].append(bench.attempt_row(run_row, layer.label, layer, name, make_peer))
    for family, known in ratios.items():
        bench.summarize(f"{family} layers {kind} {layout}, over {name}", known)


def run(bench):
    if bench.kind == "cuda":
        forms = ("f32", "nchw"), ("f16", "nhwc"), ("tf32", "nchw"), ("f16", "nchw")
        kinds = [(*form, "cuDNN", cudnn) for form in forms]
    elif bench.kind == "cpu":
        kinds = [("f32", layout, "our product", own_product) for layout in ("nchw", "nhwc")]
    else:
        kinds = [("f32", "nchw", "CLBlast", clblast)]
    for kind in kinds if bench.options.layers else ():
        bench.attempt(run_type, *kind)
