"""PyTorch's and CuPy's arrays on a real GPU."""

import inspect
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import cases
import gputune
import kinds
import pytest
import torch_cases
from cases import *  # noqa: F403
from cases import check, numbers
from kernel_cases import *  # noqa: F403
from quantized_cases import *  # noqa: F403
from torch_cases import *  # noqa: F403
from torch_cases import torch

if not torch.cuda.is_available():
    pytest.skip("there is no CUDA GPU", allow_module_level=True)


@pytest.fixture
def kind(request):
    if request.param == "torch":
        return kinds.PyTorch(torch, "cuda")
    return kinds.CuPy(pytest.importorskip("cupy"))


def pytest_generate_tests(metafunc):
    if "kind" in metafunc.fixturenames:
        is_for_torch = inspect.getmodule(metafunc.function) is torch_cases
        metafunc.parametrize(
            "kind", ["torch"] if is_for_torch else ["torch", "cupy"], indirect=True
        )


@pytest.fixture(scope="module", autouse=True)
def compile_side_by_side():
    kind = kinds.PyTorch(torch, "cuda")
    tests = {
        cases.test_matmul_follows_numpy: cases.PRODUCTS,
        cases.test_types: ["float16", "float64", "int32", "complex64"],
        cases.test_linear: cases.LAYERS,
        cases.test_out_of_any_layout: cases.OUTPUTS,
        cases.test_residual: cases.RESIDUALS,
        cases.test_haar_and_back: cases.SIGNALS,
        cases.test_conv2d_with_a_residual: [numbers],
        cases.test_gated: [numbers(64, 24), numbers(24, 64).T, numbers(2, 24)],
    }

    def attempt(test, name):
        with suppress(Exception):  # the test itself will tell
            test(kind, name)

    with ThreadPoolExecutor(16) as threads:
        for test, names in tests.items():
            for name in names:
                threads.submit(attempt, test, name)


def long_sums():
    """Few results of many terms each, which split-K sums in a workspace."""
    return numbers(8, 32768), numbers(32768, 8)


def test_pytorchs_current_stream():
    a, b = numbers(40, 24), numbers(24, 32)
    late, ready = torch.zeros(40, 24, device="cuda"), [torch.tensor(x).cuda() for x in (a, b)]
    gputune.matmul(*ready)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(50_000_000)
        result = gputune.matmul(late.copy_(ready[0]), ready[1]).cpu()
    assert torch.equal(result, torch.tensor(a @ b))


def test_a_pytorch_graph_outlives_a_refresh():
    a, b = (torch.tensor(x).cuda() for x in long_sums())
    gputune.refresh()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = gputune.matmul(a, b)
    gputune.refresh()
    for _ in range(2):
        a.neg_()
        graph.replay()
        assert torch.equal(result.cpu(), a.cpu() @ b.cpu())


def test_a_result_is_pytorchs_own():
    a = torch.ones(40, 24, device="cuda")
    before = torch.cuda.memory_allocated()
    result = gputune.matmul(a, a.T)
    assert torch.cuda.memory_allocated() > before and result.untyped_storage().resizable()
    del result
    assert torch.cuda.memory_allocated() == before


def test_a_cupy_graph():
    cupy = pytest.importorskip("cupy")
    kind, (a, b) = kinds.CuPy(cupy), long_sums()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        arrays = kind.put(a), kind.put(b)
        gputune.matmul(*arrays)
        out = cupy.zeros((8, 8), "float32")
        stream.begin_capture()
        gputune.matmul(*arrays, out=out)
        graph = stream.end_capture()
        assert not out.any()
        graph.launch()
        check(kind, out, a @ b)


@pytest.mark.skipif(torch.cuda.get_device_capability() < (8, 9), reason="cuBLAS has no fp8 here")
@pytest.mark.parametrize("m, n, k", [(16, 256, 8192), (512, 512, 1024), (2048, 4096, 4096)])
def test_fp8_is_as_accurate_as_the_accurate_mode_of_cublas(m, n, k):
    a, b = (torch.rand(side, k, device="cuda").to(torch.float8_e4m3fn) for side in (m, n))
    one, exact = torch.ones((), device="cuda"), a.double() @ b.double().T
    ours, theirs = (
        (multiply(a, b.T, one, one, out_dtype=torch.float32) / exact - 1).abs().max()
        for multiply in (gputune.scaled_matmul, torch._scaled_mm)
    )
    assert ours <= theirs + 2**-20  # the f32 additions may come in another order


def test_host_and_device_do_not_mix():
    with pytest.raises(ValueError, match="b is on cpu, but a is on cuda:0"):
        gputune.matmul(torch.ones(4, 4, device="cuda"), torch.ones(4, 4))


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="there is no second GPU")
def test_a_gpu_that_is_not_the_current_one():
    kind, a, b = kinds.PyTorch(torch, "cuda:1"), numbers(40, 24), numbers(24, 32)
    result = gputune.matmul(kind.put(a), kind.put(b))
    assert result.device.index == 1
    check(kind, result, a @ b)
