"""Database files that others have made, changed or locked, and what SQLite does unasked."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from made_up_database import ROW, make_database

FIXTURES = Path(__file__).parents[1] / "fixtures"
REPORT = FIXTURES / "version-1.json"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
COLUMNS = ", ".join(ROW)


def change(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


@pytest.fixture
def other(gputune):
    return Path(shutil.copy(FIXTURES / "version-1.db", gputune.folder / "other.db"))


@pytest.mark.parametrize(
    "script, cause",
    [
        (
            "ALTER TABLE winners RENAME TO w; "
            f"CREATE VIEW winners AS {ENDLESS} SELECT w.* FROM n, w WHERE i < 3",
            "not the plain ones",
        ),
        (
            f"DROP TABLE trials; CREATE VIRTUAL TABLE trials USING fts5({COLUMNS})",
            "not the plain ones",
        ),
        ("ALTER TABLE trials ADD COLUMN x AS (hex(zeroblob(100)))", "not the plain ones"),
        ("CREATE TABLE PRAGMA_quick_check (quick_check)", "not the plain ones"),
        ("ALTER TABLE trials RENAME COLUMN note TO binary", "no such column: note"),
        ("DROP TABLE break_evens", "no such table"),
        ("UPDATE trials SET note = zeroblob(1000000) WHERE rowid = 2", "limit of 64 KiB"),
        ("UPDATE winners SET params = params || ' -DX=1'", '"-DX" is not a name'),
        ("UPDATE winners SET params = 'fault=0;f()'", '"fault" is not a name'),
        ("UPDATE winners SET params = 'fault=0 fault=1'", "two values"),
        ("UPDATE winners SET driver = 'a' || char(8232)", "line end"),
        ("UPDATE trials SET measured_at = 9007199254740991", "impossible measured_at"),
        ("UPDATE trials SET compile_ms = 1e999", "impossible compile_ms"),
        ("UPDATE break_evens SET host_cores = -1", "impossible host_cores"),
    ],
)
def test_import_takes_only_plain_tables_of_names_and_numbers(gputune, other, script, cause):
    change(other, script)
    before = other.read_bytes()
    assert cause in gputune.refusal("import", other)
    assert gputune.json("export")["results"] == [] and other.read_bytes() == before


@pytest.mark.parametrize(
    "table", ["VIEW winners AS SELECT * FROM w", f"VIRTUAL TABLE winners USING fts5({COLUMNS})"]
)
def test_no_reader_runs_a_view_or_a_virtual_table(gputune, other, table):
    change(other, f"ALTER TABLE winners RENAME TO w; CREATE {table}")
    assert "other.db: " in gputune.refusal("export", "--json", "--db", other)


def test_pages_that_are_reached_twice_are_damage(gputune):
    """Levels of such pages would make a small file hold rows without end."""
    make_database(gputune.folder / "other.db", [{"params": f"a={i}"} for i in range(200)])
    with closing(sqlite3.connect(gputune.folder / "other.db")) as db:
        ((root,),) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'trials'")
        ((page_size,),) = db.execute("PRAGMA page_size")
    content = bytearray((gputune.folder / "other.db").read_bytes())
    page = memoryview(content)[(root - 1) * page_size :]
    first_cell = int.from_bytes(page[12:14], "big")
    page[first_cell : first_cell + 4] = page[8:12]  # the first child becomes the last one
    (gputune.folder / "other.db").write_bytes(content)
    assert "damaged" in gputune.refusal("import", "other.db")


def test_triggers_never_run_and_extras_do_not_come_along(gputune, other):
    change(
        other,
        "DELETE FROM trials; CREATE TABLE binaries AS SELECT 'STOWAWAY';"
        f"CREATE VIEW numbers AS {ENDLESS} SELECT i FROM n;"
        "CREATE TRIGGER t AFTER INSERT ON trials BEGIN DELETE FROM winners; END;",
    )
    winners = gputune.json("import", other)["winners"]
    assert b"STOWAWAY" not in gputune.db.read_bytes()
    gputune("import", REPORT, "--db", other)
    exported = gputune.json("export", "--db", other)["results"]
    assert sum(bool(result["best"]) for result in exported) == winners > 0


def leave_in_wal_mode(source, target, script):
    """As a program does that is killed with its last change only in the log."""
    with closing(sqlite3.connect(source)) as db:
        db.executescript(f"PRAGMA journal_mode = WAL; {script}")
        for ending in "", "-wal":
            shutil.copy(f"{source}{ending}", f"{target}{ending}")


@pytest.mark.parametrize("in_wal_mode", [False, True])
def test_a_newer_database_is_refused_and_keeps_its_bytes(gputune, other, in_wal_mode):
    script = "PRAGMA user_version = 99; ALTER TABLE trials RENAME TO measurements"
    if in_wal_mode:
        leave_in_wal_mode(other, gputune.db, script)
    else:
        change(other.rename(gputune.db), script)
    before = {path: path.read_bytes() for path in gputune.folder.glob("tuned.db*")}
    assert "newer version" in gputune.refusal("import", REPORT)
    assert "newer version" in gputune.refusal("import", gputune.db, "--db=new.db")
    assert "newer version" in gputune.refusal("export", "--json")
    assert {path: path.read_bytes() for path in before} == before


def test_a_writer_takes_our_database_out_of_wal_mode(gputune, other):
    leave_in_wal_mode(other, gputune.db, "UPDATE trials SET note = 'from the log'")
    gputune("import", REPORT)
    assert gputune.db.read_bytes()[18:20] == b"\1\1" and b"from the log" in gputune.db.read_bytes()
    assert not list(gputune.folder.glob("tuned.db-*"))


@pytest.mark.parametrize("lock", ["BEGIN IMMEDIATE", "BEGIN; SELECT * FROM sqlite_master"])
@pytest.mark.parametrize("is_new", [False, True])
def test_a_writer_waits_for_a_lock(gputune, other, lock, is_new):
    """A database's winners come first, so the merge reads before it writes."""
    if not is_new:
        change(shutil.copy(other, gputune.db), "DELETE FROM trials")
    with closing(sqlite3.connect(gputune.db)) as holder:
        holder.executescript(lock)
        with gputune.start("import", other) as process:
            time.sleep(0.2)
            waited = process.poll() is None
            holder.rollback()
            assert (process.communicate()[1], process.returncode, waited) == ("", 0, True)


@pytest.mark.parametrize("name", [":memory:", "file:a.db?mode=memory"])
def test_every_name_is_a_file(gputune, name):
    gputune("import", REPORT, "--db", name)
    assert (gputune.folder / name).stat().st_size > 0


def test_paths_that_can_hold_no_database(gputune):
    folder = gputune.folder.joinpath(*["long-name" * 20] * 3)
    folder.mkdir(parents=True)
    os.mkfifo(gputune.folder / "pipe")
    for path in folder, "pipe":
        assert "not a regular file" in gputune.refusal("import", REPORT, "--db", path, status=1)


def test_json_is_valid_whatever_the_database_holds(gputune, other):
    change(other.rename(gputune.db), "UPDATE winners SET driver = CAST(x'41ff42' AS TEXT)")
    assert gputune.json("show")["results"][0]["best"]["driver"] == "A?B"
