"""Databases with chosen rows, in the format of version 1."""

import sqlite3
from contextlib import closing

ROW = {
    "device": "Model 1",
    "backend": "cuda",
    "op": "matmul",
    "problem": "matmul m=100 n=100 k=100",
    "variant": "tiled",
    "params": "",
    "source": "12e45",
    "driver": "1.0",
    "compiler": "2.0",
    "outcome": "ok",
    "note": "",
    "time_us": 10.0,
    "compile_ms": 250.0,
    "measured_at": 86400,
}
BREAK_EVEN = "device, backend, op, family, problem, reached, host_cores, measured_at"


def make_database(path, trials=(), winners=()):
    """Each row is a dictionary of what differs from ROW."""
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"PRAGMA application_id = {0x4750544E}")
        db.execute("PRAGMA user_version = 1")
        db.execute(f"CREATE TABLE break_evens ({BREAK_EVEN})")
        for table, rows in ("trials", trials), ("winners", winners):
            db.execute(f"CREATE TABLE {table} ({', '.join(ROW)})")
            insert = f"INSERT INTO {table} VALUES (:{', :'.join(ROW)})"
            db.executemany(insert, [ROW | row for row in rows])
