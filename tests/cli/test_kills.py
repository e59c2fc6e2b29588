"""The tuner stopped at random moments, on a device whose trials take no time.

KILL_PROGRAM=gputune runs the hundred stops on the real device instead, which takes minutes.
"""

import fcntl
import os
import random
import signal
import socket
import subprocess
import time

from conftest import BUILD, Program
from stopping import assert_no_worker_is_left, logged_trials, stored_trials

TUNE = "--op=conv2d", "--size=64x64", "--variant=registers", "--strategy=random", "--quiet"


def prepare_tuner():
    """A shell's background jobs ignore SIGINT. A small pipe for the log keeps the run from ending
    before it is stopped."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    fcntl.fcntl(2, fcntl.F_SETPIPE_SZ, 4096)


def stop_in_mid_run(program, stop, trials, delay):
    """Returns the log and the exit status."""
    log = ""
    options = {"env": {"GPUTUNE_LOG": 1}, "preexec_fn": prepare_tuner}
    with program.start(*TUNE, "--budget=600", **options) as process:
        while len(logged_trials(log)) < trials and (line := process.stderr.readline()):
            log += line
        time.sleep(delay)
        process.send_signal(stop)
        return log + process.stderr.read(), process.wait()


def test_a_hundred_stops_lose_no_finished_trial(instant):
    if "KILL_PROGRAM" in os.environ:
        instant = Program(instant.folder, os.environ["KILL_PROGRAM"])
    chance = random.Random(0)
    for number in range(100):
        if number % 4 == 0:
            instant.db.unlink(missing_ok=True)
            kept = set()
        stop = chance.choice([signal.SIGKILL] * 3 + [signal.SIGINT, signal.SIGTERM])
        trials = chance.randrange(4)  # 0 aims at the making of the database and of the workers
        delay = chance.uniform(0, 0.002 if trials else 0.01)
        log, status = stop_in_mid_run(instant, stop, trials, delay)
        # Until a tuner has workers, it leaves signals their usual effect.
        clean = stop != signal.SIGKILL and (status > 0 or logged_trials(log))
        assert status == (128 + stop if clean else -stop), log
        assert_no_worker_is_left(instant)

        kept |= set(logged_trials(log)[: None if clean else -1])
        if kept:
            (result,) = instant.json("export")["results"]  # before Python can roll anything back
            assert len(result["log"]) >= len(kept)
        assert stored_trials(instant.db) >= kept
        kept = stored_trials(instant.db)
    assert instant.json(*TUNE, "--budget=0.1")["results"][0]["trials"]["reused"] == len(kept) > 0


def test_a_kill_at_each_write_leaves_a_database_that_opens(instant):
    shim = {"LD_PRELOAD": BUILD / "libbad_disk.so", "GPUTUNE_LOG": 1}
    mended = 0
    for writes in range(45):
        instant.db.unlink(missing_ok=True)
        log = instant(*TUNE, env=shim | {"KILL_AFTER": writes}, status=-signal.SIGKILL).stderr
        left = instant.db.read_bytes()
        results = instant.json("export")["results"]
        mended += instant.db.read_bytes() != left
        finished = logged_trials(log)[:-1]
        assert sum(len(result["log"]) for result in results) == len(finished)
        assert stored_trials(instant.db) == set(finished)
    assert mended and finished


def test_a_cut_write_is_left_alone_by_the_library_and_mended_by_the_program(instant):
    instant(*TUNE, "--budget=0.01")
    shim = {"LD_PRELOAD": BUILD / "libbad_disk.so"}
    sound = instant.db.read_bytes()
    for writes in range(100):
        instant(*TUNE, "--batch=2", env=shim | {"KILL_AFTER": writes}, status=-signal.SIGKILL)
        if (left := instant.db.read_bytes()) != sound:
            break
    as_site = {"GPUTUNE_DB": "none.db", "GPUTUNE_SITE_DB": instant.db, "GPUTUNE_LOG": 1}
    assert "cut short; `gputune show`" in instant("source", *TUNE[:2], "--json", env=as_site).stderr
    assert instant.db.read_bytes() == left
    assert instant.json("show", *TUNE[:2])["results"][0]["source"] == "unsearched"


def test_torn_binaries_are_replaced_and_old_parts_removed(instant):
    tune = "--op=matmul", "--size=8", "--variant=per-element", "--strategy=exhaustive"
    instant(*tune)
    whole = {path: path.read_bytes() for path in (instant.folder / "cache").iterdir()}
    for number, (path, content) in enumerate(whole.items()):
        cut = len(content) * number // len(whole)
        path.write_bytes(content[:cut].ljust(len(content) * (number % 2), b"\0"))
    old, young = (path.with_name(f"{path.name}.1-{serial}.part") for serial in (0, 1))
    old.touch()
    young.touch()
    os.utime(old, (0, 0))
    assert instant.json(*tune, "--db=other.db")["results"][0]["trials"]["failed"] == 0
    assert {path: path.read_bytes() for path in whole} == whole
    assert young.exists() and not old.exists()


def test_a_worker_that_starts_after_its_tuner_died_takes_no_job(gputune):
    """The job is one that would crash it."""
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with ours:
        ours.send(b"\x7f" * 50_000)
    with theirs:
        assert subprocess.run([gputune.path, "--worker"], stdin=theirs, timeout=60).returncode == 0
