"""A disk that fills up or cannot be written (tests/faults/bad_disk.c)."""

import json
import resource
import signal
from pathlib import Path

from conftest import BUILD
from stopping import assert_no_worker_is_left, logged_trials, stored_trials

TUNE = "--op=matmul", "--size=8", "--variant=per-element", "--strategy=exhaustive"
REPORT = Path(__file__).parents[1] / "fixtures/version-1.json"
SHIM = {"LD_PRELOAD": BUILD / "libbad_disk.so"}


def files_up_to(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def test_a_disk_that_fills_at_any_write(instant):
    for writes in range(0, 60, 2):
        instant.db.unlink(missing_ok=True)
        done = instant(*TUNE, env=SHIM | {"FULL_AFTER": writes, "GPUTUNE_LOG": 1}, status=1)
        last = done.stderr.splitlines()[-1]
        assert "not save" in last and last.endswith(f"{instant.db}: database or disk is full")
        assert "is stored in" not in done.stdout
        shown = instant.json("export")["results"]
        kept = stored_trials(instant.db)
        assert kept == set(logged_trials(done.stderr)[: len(kept)])
        assert sum(len(result["log"]) for result in shown) == len(kept)
    assert_no_worker_is_left(instant)
    assert instant.json(*TUNE)["results"][0]["trials"]["reused"] == len(kept) > 1


def test_results_that_cannot_be_saved_still_reach_the_report(instant):
    instant(*TUNE)
    before = instant.db.read_bytes()
    words = *TUNE, "--size=10", "--report=report.json"
    assert "could not save" in instant(*words, env=SHIM | {"FULL_AFTER": 0}, status=1).stderr
    assert instant.db.read_bytes() == before
    assert instant.json("import", "report.json", "--db=new.db")["winners"] == 2


def test_a_stopped_tuner_does_not_claim_to_have_saved(instant):
    instant("import", REPORT)
    words = "--op=matmul", "--size=512", "--variant=tiled", "--strategy=random", "--quiet"
    with instant.start(*words, env=SHIM | {"FULL_AFTER": 0, "GPUTUNE_LOG": 1}) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        last = process.stderr.read().splitlines()[-1]
        assert process.wait() == 128 + signal.SIGINT
    assert "could not save" in last and "are stored" not in last


def test_a_limit_on_the_size_of_files(instant):
    # An empty database fits, and a binary of 64 KiB does not.
    assert "binary cache" in instant.refusal(*TUNE, status=1, **files_up_to(65_536))
    assert list((instant.folder / "cache").iterdir()) == []
    instant(*TUNE)
    kept = stored_trials(instant.db)
    done = instant(*TUNE, "--size=9", status=1, **files_up_to(instant.db.stat().st_size))
    assert "could not save" in done.stderr and "File too large" in done.stderr
    assert stored_trials(instant.db) == kept
    assert_no_worker_is_left(instant)


def test_an_import_onto_a_full_disk_takes_nothing(gputune):
    (gputune.folder / "empty.json").write_text(
        json.dumps({"format": "gputune-report", "version": 1, "results": []})
    )
    gputune("import", "empty.json")
    for writes in range(0, 24, 3):
        message = gputune.refusal("import", REPORT, env=SHIM | {"FULL_AFTER": writes}, status=1)
        assert "disk is full; nothing was imported" in message
        assert gputune.json("export")["results"] == [] and stored_trials(gputune.db) == set()


def test_a_read_only_database_is_read_and_refused_before_tuning(instant):
    instant(*TUNE)
    read_only = SHIM | {"READ_ONLY": 1}
    assert "the file is read-only" in instant.refusal(*TUNE, env=read_only, status=1)
    assert instant.json("show", *TUNE[:2], env=read_only)["results"][0]["source"] == "tuned"
