"""A user's own CUDA kernel on device arrays. `kind` puts arrays there and gets them back."""

import gputune
import numpy as np

SOURCE = """
__global__ void add_scaled(float *y, const float *x, float a, int n) {
    int i = blockIdx.x * block_size_x + threadIdx.x;
    if (i < n - SHORT_BY)
        y[i] += a * x[i];
}"""


def test_a_kernel_is_tuned_and_run_on_device_arrays(kind):
    x = np.arange(1, 201, dtype=np.float32)
    on_device, y = kind.put(x[::2]), kind.put(np.ones(101, np.float32)[1:])
    kernel = gputune.tune_kernel(
        "add_scaled",
        SOURCE,
        100,
        [y, on_device, 2.0, 100],
        {"block_size_x": [32], "SHORT_BY": [1, 0]},
        outputs=0,
        reference=lambda *_: kind.put(1 + 2 * x[::2]),
        budget=1e5,
    )
    assert kernel.params["SHORT_BY"] == 0 and kernel.report["results"][0]["trials"]["failed"] == 1
    kernel(y, on_device, 3.0, 100)
    assert np.array_equal(kind.get(y), 1 + 3 * x[::2])
    dense = kind.put(np.zeros(100, np.float32))
    kernel(dense, kind.put(x[:100]), 1.0, 100)
    assert np.array_equal(kind.get(dense), x[:100])
    on_host = np.zeros(100, np.float32)
    kernel(on_host, x[:100], 1.0, 100)
    assert np.array_equal(on_host, x[:100])
