"""gputune.tune, on GPUTUNE_DEVICE or else device 0."""

import html
import signal
import subprocess
import sys

import gputune
import numpy as np
import pytest
from cases import numbers
from gputune import _contexts, _native

A, B = numbers(40, 24), numbers(24, 32)
PRODUCT, TRANSFORM = "matmul m=40 n=32 k=24", "haar height=40 width=24"


def model(a, b):
    for _ in range(3):
        gputune.matmul(a, b)
    gputune.haar(a)


def test_tuning_what_a_function_runs(capsys):
    gputune.matmul(B.T, A.T)  # before, and so not counted
    report = gputune.tune(model, A, B, budget=2, progress=True)
    assert isinstance(report, dict)
    results = {result["problem"]: result for result in report["results"]}
    assert {key: result["count"] for key, result in results.items()} == {PRODUCT: 3, TRANSFORM: 1}
    assert "%" in capsys.readouterr().err

    chosen = _native.lookup(_contexts.context_for(None), _native.problem_from_key(PRODUCT))
    assert chosen["origin"] in ("tuned", "unsearched")
    assert chosen["variant"] == results[PRODUCT]["best"]["variant"]
    np.testing.assert_array_equal(gputune.matmul(A, B), A @ B)

    page = report.page()
    assert PRODUCT in page and "(winner)" in page and "<svg" in page
    assert html.escape(page) in report._repr_html_()


def test_a_function_that_fails_or_runs_nothing():
    with pytest.raises(ZeroDivisionError):
        gputune.tune(lambda: 1 / 0)
    with pytest.raises(ValueError, match="dot ran none of gputune's kernels"):
        gputune.tune(np.dot, A, B)
    with pytest.raises(RuntimeError, match="already watching"):
        gputune.tune(gputune.tune, model, A, B)
    with pytest.raises(ValueError, match="budget is -1"):
        gputune.tune(model, A, B, budget=-1)


def test_after_ctrl_c_calls_choose_again(monkeypatch):
    script = """
import signal, sys, numpy, gputune
signal.signal(signal.SIGINT, signal.default_int_handler)
a = numpy.ones((48, 48), "float32")
try:
    gputune.tune(gputune.matmul, a, a, budget=1e6, progress=True)
except KeyboardInterrupt:
    print("stopped", file=sys.stderr, flush=True)
    print(gputune.matmul(a, a)[0, 0])
"""
    monkeypatch.setenv("GPUTUNE_LOG", "1")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        try:
            assert any("best" in line and "%" in line for line in child.stderr)
            child.send_signal(signal.SIGINT)
            assert any("stopped" in line for line in child.stderr)
            assert "matmul m=48 n=48 k=48: " in child.stderr.read()
            assert child.stdout.read() == "48.0\n"
        finally:
            child.kill()
