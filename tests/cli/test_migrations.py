"""The release's database under a later gputune, whose tables have had one more step."""

import json
import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from conftest import Program

FIXTURES = Path(__file__).parents[1] / "fixtures"
DATABASE, REPORT = FIXTURES / "version-1.db", FIXTURES / "version-1.json"


@pytest.fixture
def later(tmp_path):
    """See tests/faults/next_format.c."""
    program = Program(tmp_path, "gputune_next")
    shutil.copy(DATABASE, program.db)
    return program


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def layout(path):
    tables = query(path, "SELECT name, sql FROM sqlite_master ORDER BY name")
    return query(path, "SELECT * FROM pragma_application_id, pragma_user_version"), tables


def test_an_upgraded_database_is_like_a_new_one(gputune, later):
    for program in gputune, later:
        shutil.copy(DATABASE, program.db)
        before = program.json("export")
        assert not any(program.json("import", REPORT).values())
        assert program.json("export") == before
        new = program.folder / f"{program.path.name}.db"
        program("import", REPORT, "--db", new)
        assert layout(program.db) == layout(new)
    assert query(later.db, "SELECT DISTINCT colour FROM trials") == [("plain",)]
    assert "newer version" in gputune.refusal("export", "--json")


def test_a_step_that_fails_undoes_those_before_it(later):
    message = later.refusal("import", REPORT, env={"BROKEN_STEP": 1}, status=1)
    assert "no such table: absent" in message
    assert later.db.read_bytes() == DATABASE.read_bytes()
    assert list(later.folder.iterdir()) == [later.db]


def test_writers_that_start_together_take_each_step_once(later):
    before = later.json("export")
    with closing(sqlite3.connect(later.db)) as holder, ExitStack() as stack:
        holder.execute("BEGIN IMMEDIATE")
        writers = [stack.enter_context(later.start("import", REPORT)) for _ in range(4)]
        assert later.json("export") == before
        holder.rollback()
        assert [(each.communicate()[1], each.returncode) for each in writers] == [("", 0)] * 4
    assert later.json("export") == before


def test_readers_see_all_of_an_older_database_and_leave_it_unchanged(gputune, later):
    assert later.json("export") == gputune.json("export")
    assert later.json("show") == gputune.json("show")
    later("import", later.db, "--db=new.db")
    assert later.json("export", "--db=new.db") == gputune.json("export")
    assert later.db.read_bytes() == DATABASE.read_bytes()


def test_an_older_site_database_serves_its_winners(gputune, later):
    (result,) = gputune.json("show", "--op=matmul", "--size=72")["results"]
    result["best"] |= {"variant": "per-element", "params": {"group_m": 1, "group_n": 8}}
    result["best"]["time_us"] = 5
    results = [result | {"source": "tuned", "trials": {}}]
    report = {"format": "gputune-report", "version": 1, "results": results}
    (gputune.folder / "winner.json").write_text(json.dumps(report))
    gputune("import", "winner.json")
    gputune.db.chmod(0o444)
    before = gputune.db.read_bytes()
    words = "show", "--op=matmul", "--size=72", "--db=none.db"
    (served,) = later.json(*words, env={"GPUTUNE_SITE_DB": gputune.db})["results"]
    assert (served["source"], served["best"]["variant"]) == ("tuned", "per-element")
    assert gputune.db.read_bytes() == before
