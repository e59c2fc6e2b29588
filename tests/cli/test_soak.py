"""selftest --seconds: once on the real device, and otherwise on one whose cases take no time."""

import signal
import time

SOME_WRONG = {"WRONG_ONE_IN": 20}


def test_random_cases_on_the_device(gputune):
    flags = "--op=haar", "--variant=per-level", "--dtype=f32", "--seed=1"
    report = gputune.json("selftest", "--seconds=1", *flags)
    assert report["failures"] == [] and report["passed"] > 0


def test_it_goes_on_until_the_time_is_up_with_a_new_seed(instant):
    start = time.monotonic()
    first = instant.json("selftest", "--seconds=0.4", "--op=haar", "--variant=fused")
    assert time.monotonic() - start >= 0.4 and first["passed"] > 0
    second = instant.json("selftest", "--seconds=0.001")
    assert second["seed"] != first["seed"] and second["passed"] > 0
    ops = {row["op"] for row in second["variants"]}
    assert ops == {"matmul", "conv2d", "haar", "denoise", "separable"}


def test_each_failure_names_a_command_that_repeats_it(instant):
    words = "selftest", "--seconds=600", "--max-flops=1e6", "--quiet"
    with instant.start(*words, env=SOME_WRONG) as process:
        lines = [process.stderr.readline() for _ in range(2 * 12)]
        process.send_signal(signal.SIGINT)
        assert " failed, " in process.communicate()[0] and process.returncode == 128 + signal.SIGINT
    assert len(set(lines)) == len(lines)
    for failure, advice in zip(lines[::2], lines[1::2], strict=True):
        command = advice.removeprefix("gputune: to repeat it: gputune ").split()
        again = instant(*command, "--quiet", env=SOME_WRONG, status=1)
        assert again.stderr.startswith(failure + advice) and "0 passed, 1 failed" in again.stdout


def test_it_does_not_wait_for_a_variant_that_cannot_run(instant):
    words = "selftest", "--seconds=600", "--variant=hopper", "--dtype=f16"
    assert "none of these variants" in instant(*words, status=2).stderr
    assert "only one of" in instant.refusal(*words, "--cases=2")
