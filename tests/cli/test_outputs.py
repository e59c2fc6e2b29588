"""What an output may replace: never a database, a read-only file, or something by nothing."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from made_up_database import make_database

FIXTURE = Path(__file__).parents[1] / "fixtures/version-1.db"
MATMUL = "--op=matmul", "--size=8"
RUN = "run", "--op=matmul", "a.npy", "a.npy", "-o"
# Each command that writes a file, and a name that it takes for one.
OUTPUTS = [
    (("tune", *MATMUL, "--report"), "out.json"),
    (("tune", *MATMUL, "--profile"), "out.profile"),
    (("bench", *MATMUL, "--report"), "out.json"),
    (("selftest", "--op=haar", "--report"), "out.json"),
    (("crossover", *MATMUL, "--report"), "out.json"),
    (("crossover", *MATMUL, "-o"), "out.svg"),
    *((("export", f"--format={name}", "-o"), "out.db") for name in ("json", "t4", "csv", "html")),
    (RUN, "out.npy"),
    (("denoise", "a.npy", "-o"), "out.tif"),
]


@pytest.fixture(autouse=True)
def operand(gputune):
    np.save(gputune.folder / "a.npy", np.ones((100, 100), np.float32))


@pytest.mark.parametrize("words, name", OUTPUTS, ids=str)
def test_no_output_replaces_a_database(gputune, words, name):
    path = gputune.folder / name
    assert "is a database" in gputune.refusal(*words, f"./{name}", "--db", name)
    assert "is a database" in gputune.refusal(*words, name, env={"GPUTUNE_SITE_DB": path})
    assert not path.exists()
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE of_another_program (x)")
    before = path.read_bytes()
    assert "is a database" in gputune.refusal(*words, name)
    assert path.read_bytes() == before


def test_no_file_of_source_replaces_a_database(gputune):
    program = gputune.json("source", *MATMUL, "--variant=per-row", "-o", "out")["programs"][0]
    for name in "kernels.json", program["file"]:
        path = Path(shutil.copy(FIXTURE, gputune.folder / "out" / name))
        assert "is a database" in gputune.refusal(
            "source", *MATMUL, "--variant=per-row", "-o", "out"
        )
        assert path.read_bytes() == FIXTURE.read_bytes()
        path.unlink()


@pytest.mark.parametrize(
    "db, report",
    [
        ("new.db", "sub/../new.db"),
        ("new.db", "here/new.db"),
        ("new.db", "sub/link"),
        ("sub/link", "new.db"),
        ("new.db", "new.db-journal"),
        ("sub/link", "./new.db-wal"),
        ("new.db", "other.db-journal"),
        ("new.db", "hard-link"),
    ],
)
def test_a_database_under_any_name(gputune, db, report):
    (gputune.folder / "sub").mkdir()
    (gputune.folder / "sub/link").symlink_to("../new.db")
    (gputune.folder / "here").symlink_to(".")
    os.link(shutil.copy(FIXTURE, gputune.folder / "other.db"), gputune.folder / "hard-link")
    assert "is a database" in gputune.refusal(*MATMUL, "--db", db, "--report", report)
    assert not list(gputune.folder.glob("new.db*"))


def test_names_that_only_resemble_a_databases_are_free(gputune):
    shutil.copy(FIXTURE, gputune.db)
    (gputune.folder / "sub").mkdir()
    for name in "sub/tuned.db", "lab-journal", "tuned.db-copy", "x" * 255:
        gputune("export", "--format=json", "-o", name)
        assert json.loads((gputune.folder / name).read_text())["results"]


def test_standard_output_that_leads_to_a_database(gputune):
    shutil.copy(FIXTURE, gputune.db)
    with gputune.db.open("ab") as db:
        assert "is a database" in gputune("export", "-o", "/dev/stdout", stdout=db, status=2).stderr
    assert gputune.db.read_bytes() == FIXTURE.read_bytes()


@pytest.mark.parametrize("name", ["good.json", "good.t4", "good.csv", "good.html"])
def test_an_empty_export_replaces_nothing(gputune, name):
    make_database(gputune.db, [{}], [{}])
    gputune("export", "--op=haar", "-o", name)
    gputune("export", "-o", name)
    before = (gputune.folder / name).read_bytes()
    assert b"tiled" in before
    assert "stays as it was" in gputune.refusal("export", "--op=haar", "-o", name)
    assert (gputune.folder / name).read_bytes() == before


@pytest.mark.parametrize("command", ["tune", "bench"])
def test_an_empty_shard_replaces_no_report(gputune, command):
    words = command, *MATMUL, "--shard=1/2", "--report=good.json"
    gputune(*words)
    assert json.loads((gputune.folder / "good.json").read_text())["results"] == []
    (gputune.folder / "good.json").write_text("good")
    assert "good.json stays as it was" in gputune(*words).stderr
    assert (gputune.folder / "good.json").read_text() == "good"


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o400], ids=oct)
def test_modes_are_kept_and_read_only_files_left_alone(gputune, mode):
    shutil.copy(FIXTURE, gputune.db)
    paths = [gputune.folder / name for name in ("seen.csv", "out.json")]
    for path in paths:
        path.write_text("old")
        path.chmod(mode)
    gputune(*RUN, "c.npy", env={"GPUTUNE_RECORD": "seen.csv"})
    gputune("export", "-o", "out.json", status=int(mode == 0o400))
    for path in paths:
        assert path.stat().st_mode & 0o777 == mode
        assert (path.read_text() == "old") == (mode == 0o400)


@pytest.mark.parametrize("name", ["new/./a.db", "new/a.db-journal", "other.db"])
def test_a_recording_replaces_no_database(gputune, name):
    other = Path(shutil.copy(FIXTURE, gputune.folder / "other.db"))
    done = gputune(*RUN, "c.npy", "--db=new/a.db", env={"GPUTUNE_RECORD": name, "GPUTUNE_LOG": 1})
    assert "cannot write GPUTUNE_RECORD" in done.stderr
    assert not list(gputune.folder.glob("new/*")) and other.read_bytes() == FIXTURE.read_bytes()
