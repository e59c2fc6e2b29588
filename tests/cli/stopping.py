"""What must hold after a tuner has been stopped, or could not write."""

import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path

TRIAL_LINE = re.compile(r"gputune: (\S+) ((?:\w+=\d+ ?)+): \w+ [\d.]+ us")


def logged_trials(log):
    """With GPUTUNE_LOG=1, a trial is logged just before it is saved."""
    return TRIAL_LINE.findall(log)


def stored_trials(path):
    """Also checks that the database is sound."""
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if db.execute("PRAGMA user_version").fetchone() == (0,):
            return set()
        assert db.execute("SELECT note FROM trials WHERE outcome != 'ok'").fetchall() == []
        return set(db.execute("SELECT variant, params FROM trials"))


def processes_in(folder):
    """Workers inherit the tuner's working folder, which is the test's own."""

    def is_there(process):
        try:
            return (process / "cwd").readlink() == folder.resolve()
        except OSError:
            return False

    return [process for process in Path("/proc").glob("[0-9]*") if is_there(process)]


def assert_no_worker_is_left(program):
    deadline = time.monotonic() + 600  # only so that a failure ends
    while processes_in(program.folder):
        assert time.monotonic() < deadline, "a worker outlived the tuner"
        time.sleep(0.002)
