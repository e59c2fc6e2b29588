"""The tuner against kernels that are quick because they are broken (tests/faults/ops.c)."""

import time
from pathlib import Path

import pytest
from conftest import Program

# Only a hang reaches these limits: see tests/faults/hang_clock.c.
WORDS = "--op=matmul", "--size=16", "--budget=1e7", "--timeout=1e5"


def running(program):
    def is_ours(process):
        try:
            return (process / "exe").resolve(strict=True) == program.path.resolve()
        except OSError:
            return False

    return [process for process in Path("/proc").glob("[0-9]*") if is_ours(process)]


@pytest.fixture
def faulty(tmp_path, device):
    if device["type"] != "cpu":
        pytest.skip("hangs and crashes are provoked on CPU devices only")
    return Program(tmp_path, "gputune_faulty")


def test_no_broken_candidate_wins(faulty):
    (result,) = faulty.json(*WORDS)["results"]
    assert result["best"]["params"] == {"fault": 0}
    assert result["trials"] == {"ok": 1, "failed": 8, "reused": 0}
    log = {t["params"]["fault"]: t for t in faulty.json("export")["results"][0]["log"]}
    expected = [
        ("ok", ""),
        ("wrong", "element 0 of C is nan"),
        ("wrong", "element 5 of C is nan"),
        ("wrong", "element 5 of C"),
        ("wrong", "outside C, at element 256"),
        ("wrong", "in the check on"),
        ("timeout", "had not finished"),
        ("crash", "died"),
        ("compile", "does not compile"),
    ]
    for fault, (outcome, note) in enumerate(expected):
        assert log[fault]["outcome"] == outcome and note in log[fault]["note"], log[fault]
    assert running(faulty) == []


def test_workers_die_with_the_tuner(faulty):
    with faulty.start(*WORDS, env={"FAULTY_WAITS": 1}) as process:
        try:
            assert process.stdout.readline() == "hanging\n"
            assert len(running(faulty)) >= 2
        finally:
            process.kill()
    for _ in range(6000):
        if not running(faulty):
            return
        time.sleep(0.05)
    pytest.fail("a worker outlived the tuner")
