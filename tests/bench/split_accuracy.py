"""The error of `--math split` beside that of cuBLAS's plain f32, against a product in f64."""

import math

from products import Operands, cublas


def uniform(torch, a, b):
    for factor in a, b:
        factor.uniform_(-1, 1)


def positive(torch, a, b):
    """Nothing cancels, so sums that round one way show."""
    for factor in a, b:
        factor.uniform_(0, 1)


def powers_of_two(torch, like, most):
    return torch.empty_like(like).uniform_(-most, most).exp2()


def varying_elements(torch, a, b):
    for factor in a, b:
        factor.normal_().mul_(powers_of_two(torch, factor, 40))


def varying_lines(torch, a, b):
    a.normal_().mul_(powers_of_two(torch, a[:, :1], 50))
    b.normal_().mul_(powers_of_two(torch, b[:1, :], 50))


def specials(torch, a, b):
    """No element of the result depends on the order of its sum for being infinite or NaN."""
    uniform(torch, a, b)
    b[1], b[2, ::2] = 1, 0  # a residual of 0 must not make infinity NaN, but a factor of 0 must
    a[0, 0], a[1, 1], a[2, 2], a[3, 3] = math.inf, -math.inf, math.inf, math.nan
    a[4, 4], a[4, 5] = math.inf, -math.inf
    b[6, 8], b[7, 9] = -math.inf, math.nan
    b[8] /= 2
    a[10, 8] = torch.finfo(a.dtype).max  # rounds up to infinity in a shorter type


def errors(torch, got, exact, scale):
    """Each element's error counts against the size of its own terms."""
    same_special = (got == exact) | (got.isnan() & exact.isnan())
    finite = exact.isfinite()
    misplaced = torch.where(finite, ~got.isfinite(), ~same_special)
    relative = ((got - exact).abs() / scale)[finite & ~misplaced]
    return {
        "rms": float(relative.square().mean().sqrt()),
        "largest": float(relative.max()),
        "misplaced_specials": int(misplaced.sum()),
    }


def run_row(bench, label, product, fill):
    torch, operands = bench.device.torch, Operands(bench, product)
    runners = {"gputune": operands.ours(), "cuBLAS": cublas(bench, label, operands)}
    a, b, out = (matrices[0] for matrices in operands.matrices(0))
    fill(torch, a, b)
    exact, scale = a.double() @ b.double(), a.double().abs() @ b.double().abs()
    found = {}
    for name, runner in runners.items():
        out.zero_()
        runner.run(0)
        found[name] = errors(torch, out.double(), exact, scale)
    ratio = round(found["gputune"]["rms"] / found["cuBLAS"]["rms"], 3)
    about = {"specials": int((~exact.isfinite()).sum()), **runners["gputune"].choice}
    bench.add_row(label, errors=found, error_over={"cuBLAS": ratio}, **about)
    assert ratio <= 2, f"the error is {ratio} times cuBLAS's"
    assert found["gputune"]["misplaced_specials"] == 0, "infinities or NaN are misplaced"


def run(bench, product):
    for fill in uniform, positive, varying_elements, varying_lines, specials:
        label = f"{product.label} error, {fill.__name__.replace('_', ' ')}"
        bench.attempt_row(run_row, label, product, fill)
