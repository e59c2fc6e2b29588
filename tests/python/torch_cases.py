"""What is particular to PyTorch's tensors, on the device of the fixture `kind`."""

import gputune
import pytest
from cases import channels_last, numbers

torch = pytest.importorskip("torch")
F = torch.nn.functional


def test_bfloat16(kind):
    x, weight, bias = (kind.put(numbers(*s)).bfloat16() for s in ((40, 24), (32, 24), (32,)))
    result = gputune.linear(x, weight, bias)
    torch.testing.assert_close(result, F.linear(x, weight, bias), rtol=0, atol=0)


def test_channels_last_is_as_in_pytorch(kind):
    x, weight = kind.put(channels_last(2, 8, 9, 12)), kind.put(numbers(16, 8, 3, 3))
    assert gputune.conv2d(x, weight).stride() == F.conv2d(x.cpu(), weight.cpu()).stride()


def test_a_gradient_is_not_lost(kind):
    x, weight = kind.put(numbers(40, 24)), torch.nn.Parameter(kind.put(numbers(32, 24)))
    with torch.no_grad():
        assert torch.equal(gputune.linear(x, weight), x @ weight.T)
    with pytest.raises(RuntimeError, match="weight requires a gradient"):
        gputune.linear(x, weight)
    with torch.inference_mode():
        result = gputune.linear(x, weight)
        assert torch.equal(gputune.linear(x, weight, out=result), x @ weight.T)


def test_a_tangent_is_not_lost(kind):
    x, weight, forward = (
        kind.put(numbers(40, 24)),
        kind.put(numbers(32, 24)),
        torch.autograd.forward_ad,
    )
    with forward.dual_level():
        assert torch.equal(gputune.linear(x, weight), x @ weight.T)
        with pytest.raises(RuntimeError, match="x requires a gradient"):
            gputune.linear(forward.make_dual(x, torch.ones_like(x)), weight)


def test_a_trace_is_refused(kind):
    a = kind.put(numbers(4, 4))
    gputune.matmul(a, a)
    with pytest.raises(RuntimeError, match="torch.jit.trace would leave out"):
        torch.jit.trace(lambda x: gputune.matmul(x, x), a)


def test_autograd_sees_that_out_was_written(kind):
    x, weight, out = (kind.put(numbers(*shape)) for shape in ((40, 24), (32, 24), (40, 32)))
    loss = (torch.ones_like(out, requires_grad=True) * out).sum()
    gputune.linear(x, weight, out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_lazy_views(kind):
    a, b = (kind.put(numbers(*shape, dtype="complex64")) for shape in ((40, 24), (24, 32)))
    assert torch.equal(gputune.matmul(a.conj(), b), a.conj() @ b)
    out = torch.empty_like(a @ b).conj()
    assert torch.equal(gputune.matmul(a, b, out=out), a @ b)
    negated = torch._neg_view(a.real.contiguous())
    assert torch.equal(gputune.matmul(negated, b.real), -a.real @ b.real)


def test_tensors_without_plain_memory_are_refused(kind):
    a = kind.put(numbers(4, 4))
    fake = torch._subclasses.FakeTensorMode().from_tensor(a)
    for tensor in (a.to("meta"), a.to_sparse(), fake):
        with pytest.raises((TypeError, ValueError, RuntimeError)):
            gputune.matmul(tensor, tensor)
    for tensor in (a.to("meta"), fake):
        assert gputune._core.describe("matmul", tensor, tensor) == "matmul m=4 n=4 k=4"


@pytest.mark.parametrize("b_type", [torch.float8_e4m3fn, torch.float8_e5m2])
def test_scaled_fp8(kind, b_type):
    a = kind.put(numbers(20, 48)).to(torch.float8_e4m3fn)
    b = kind.put(numbers(24, 48)).to(b_type).t()
    scale_a, scale_b = kind.put(numbers(20, 1)), kind.put(numbers(1, 24))
    bias = kind.put(numbers(24)).bfloat16()
    expected = (a.float() * scale_a) @ (b.float() * scale_b) + bias.float()
    for dtype in torch.bfloat16, torch.float32:
        result = gputune.scaled_matmul(a, b, scale_a, scale_b, bias=bias, out_dtype=dtype)
        torch.testing.assert_close(result, expected.to(dtype), rtol=0, atol=0)


def test_quantized_fp8_is_pytorchs_own(kind):
    every = torch.arange(256, dtype=torch.uint8).view(torch.float8_e4m3fn).float()
    values = every[every.isfinite()].unique()
    values = torch.cat([values, (values[1:] + values[:-1]) / 2]).to(kind.device)[None]
    weight = gputune.quantize(torch.nn.Parameter(values), "fp8")
    assert torch.equal(weight.dequantize(), values.to(torch.float8_e4m3fn).float())
    assert not weight.scales.requires_grad
