"""Device arrays of a made-up library, on two devices of the fake CUDA driver."""

import os

import gputune
import numpy as np
import pytest
from cases import *  # noqa: F403
from cases import check, numbers
from kernel_cases import *  # noqa: F403
from quantized_cases import *  # noqa: F403

if "FAKE_CUDA_DEVICES" not in os.environ:
    pytest.skip("ctest runs this on the fake CUDA driver", allow_module_level=True)

from fake_arrays import Array, Kind, OldArray, QuickArray, capture, cuda, state


@pytest.fixture
def kind():
    return Kind(QuickArray)


@pytest.mark.parametrize("array_type", [Array, OldArray])
def test_dlpack_without_the_table(array_type):
    kind, a, b = Kind(array_type), numbers(40, 48)[:, ::2], numbers(24, 32)[::-1]
    check(kind, gputune.matmul(kind.put(a), kind.put(b)), a @ b)


def test_a_read_only_export_is_not_written():
    kind = Kind(Array)
    a, out = kind.put(numbers(4, 4)), kind.put(numbers(4, 4)).view
    out.flags.writeable = False
    with pytest.raises(ValueError, match="out is read-only"):
        gputune.matmul(a, a, out=Array(out, 0))


def test_the_work_and_the_result_are_on_the_arrays_device():
    kind, a, b = Kind(QuickArray, device=1), numbers(40, 24), numbers(24, 32)
    result = gputune.matmul(kind.put(a), kind.put(b))
    assert result.device == 1
    check(kind, result, a @ b)


def test_arrays_must_be_together(kind):
    class Vulkan(Array):
        device_type = 7

    a = numbers(4, 4)
    with pytest.raises(ValueError, match="b is on cuda:1, but a is on cuda:0"):
        gputune.matmul(kind.put(a), Kind(QuickArray, device=1).put(a))
    with pytest.raises(TypeError, match="b is a numpy.ndarray, but a is a fake_arrays.QuickArray"):
        gputune.matmul(kind.put(a), a)
    with pytest.raises(ValueError, match="a is on a device of DLPack type 7"):
        gputune.matmul(*[Kind(Vulkan).put(a)] * 2)


@pytest.mark.parametrize("name", ["transposed", "padded rows", "unaligned", "stacks", "heads"])
def test_strides_need_no_copies(kind, name):
    a, b = map(kind.put, PRODUCTS[name])  # noqa: F405
    state.allocated.clear()
    result = gputune.matmul(a, b)
    assert [shape for dtype, shape, _ in state.allocated if dtype != "uint8"] == [result.shape]


@pytest.mark.parametrize("unaligned", range(5))
def test_tensor_cores_with_any_one_array_unaligned(kind, unaligned):
    shapes = (128, 64), (64, 64), (64,), (128, 64), (128, 64)
    arrays = [
        numbers(np.prod(shape) + 1, dtype="float16")[i == unaligned :][: np.prod(shape)].reshape(
            shape
        )
        for i, shape in enumerate(shapes)
    ]
    x, weight, bias, residual, out = map(kind.put, arrays)
    gputune.linear(x, weight, bias, residual=residual, out=out)
    check(kind, out, arrays[0] @ arrays[1].T + arrays[2] + arrays[3])


def long_sums():
    """Few results of many terms each, which split-K sums in a workspace."""
    return numbers(8, 8192), numbers(8192, 8)


def test_the_workspace_is_the_frameworks(kind):
    a, b = (x.astype("float64") for x in long_sums())  # more than any other test needs
    arrays = kind.put(a), kind.put(b)
    state.allocated.clear()
    before = cuda.fake_cuda_count(b"allocations")
    check(kind, gputune.matmul(*arrays), a @ b)
    assert [dtype for dtype, _, _ in state.allocated] == ["float64", "uint8"]
    assert cuda.fake_cuda_count(b"allocations") == before + 2


def test_a_graph_captures_on_the_current_stream_and_outlives_a_refresh(kind):
    a, b = long_sums()
    arrays = kind.put(a), kind.put(b)
    gputune.refresh()
    result, replay = capture(lambda: gputune.matmul(*arrays))
    assert np.isnan(kind.get(result)).all()
    gputune.refresh()
    for factor in (1, 2):
        arrays[0].view[...] = factor * a
        replay()
        check(kind, result, factor * a @ b)


def test_a_failed_launch_is_an_exception(kind, monkeypatch):
    a, b = numbers(40, 24), numbers(24, 32)
    with monkeypatch.context() as patch, pytest.raises(gputune.Error, match="cuLaunchKernelEx"):
        patch.setenv("FAKE_CUDA_FAIL", "cuLaunchKernelEx:1:1")
        gputune.matmul(kind.put(a), kind.put(b))
    check(kind, gputune.matmul(kind.put(a), kind.put(b)), a @ b)
