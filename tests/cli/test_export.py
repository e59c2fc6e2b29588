"""`gputune export` as T4, CSV and HTML, from databases with known rows."""

import csv
import json
import re
import sqlite3
from contextlib import closing
from html.parser import HTMLParser

import pytest
from made_up_database import ROW, make_database

FAILURES = {
    "refused": "constraints",
    "compile": "compile",
    "wrong": "correctness",
    "timeout": "timeout",
    "crash": "runtime",
}
TRIALS = [
    {"params": "depth=8 width=1", "time_us": 40},
    {"params": "depth=16 width=1", "time_us": 10},
    {"params": "depth=8 width=2", "time_us": 25},
    {"variant": "retired", "params": "rows=3", "outcome": "estimate", "time_us": 500},
    *(
        {"outcome": word, "note": f"why {word}", "time_us": 0, "params": f"depth={i} width=1"}
        for i, word in enumerate(FAILURES, 1)
    ),
    {"outcome": "crash", "note": "why crash", "time_us": 0, "params": "depth=32 width=1"},
]
LARGE = "matmul m=200 n=200 k=200"
WINNERS = [
    TRIALS[1],
    {"problem": LARGE, "time_us": 20},
    {"problem": LARGE + " dtype=f64", "time_us": 4},
    {"device": "Model 2", "time_us": 0.1},
]


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text = f"{self.text} {data.strip()}".strip()


def export(gputune, name, *flags):
    gputune("export", "-o", name, *flags)
    return (gputune.folder / name).read_text(encoding="utf-8-sig")


def test_t4(gputune):
    make_database(gputune.db, TRIALS, WINNERS)
    document = json.loads(export(gputune, "all.t4.json"))
    assert document == gputune.json("export", "--format=t4")
    assert document["schema_version"] == "1.0.0"
    assert document["metadata"]["timeunit"] == "milliseconds"
    results = document["results"]
    expected = ["correct"] * 4 + [*FAILURES.values(), "runtime"]
    assert [result["invalidity"] for result in results] == expected
    assert [result["correctness"] for result in results] == [1] * 4 + [0] * 6
    assert [result["times"]["runtimes"] for result in results[2:]] == [[0.025]] + [[]] * 7
    first = results[0]
    assert first["configuration"] == {"variant": "tiled", "depth": 8, "width": 1}
    assert first["times"] == {"compilation": 250, "compilation_time": 250, "runtimes": [0.04]}
    assert first["measurements"] == [{"name": "time", "value": 0.04, "unit": "ms"}]
    assert (first["timestamp"], first["objectives"]) == ("1970-01-02T00:00:00Z", ["time"])


def test_csv(gputune):
    make_database(gputune.db, TRIALS, WINNERS)
    text = export(gputune, "all.CSV", "--problem", ROW["problem"])
    rows = list(csv.DictReader(text.splitlines()))
    assert [row["kind"] for row in rows] == ["winner"] + ["trial"] * len(TRIALS) + ["winner"]
    assert [rows[0][name] for name in ("time_us", "gflops", "gbps")] == ["10", "200", "12"]
    assert [rows[-2][name] for name in ("time_us", "note")] == ["", "why crash"]


def test_html(gputune):
    make_database(gputune.db, TRIALS, WINNERS)
    page = Page(export(gputune, "all.html"))
    for words in (
        "tiled (winner) 10.00 us · 1.00× depth=16 width=1",
        "retired (not in this build) ~500.0 us · 50.00×",
        "The fastest was trial 2 of 10",
        "depth 8 2.50× 16 1.00× width 1 1.00× 2 2.50×",
        "Arithmetic in f32 25.0% of 800 GFLOP/s",
        "Memory traffic 5.0% of 240 GB/s",
        "crash (2): why crash depth=5 width=1 depth=32 width=1",
        "compile (1): why compile",
    ):
        assert words in page.text
    (line,) = (a["d"] for tag, a in page.tags if (tag, a.get("class")) == ("path", "best"))
    assert line.count("V") == 1
    assert not any(tag == "script" or {"src", "href"} & set(a) for tag, a in page.tags)


def test_text_stays_text(gputune):
    odd = "=1+1;@A1\t\"é\" </title><script>alert('$%s')</script>&amp;\n-2"
    names = "device", "backend", "op", "problem", "variant", "driver", "compiler", "source"
    row = dict.fromkeys(names, odd) | {"params": "<script>=1 =2"}
    trials = [row, row | {"outcome": odd, "note": odd}, row | {"time_us": float("inf")}]
    make_database(gputune.db, trials, [row])
    with closing(sqlite3.connect(gputune.db)) as db, db:
        db.execute("UPDATE trials SET note = CAST(x'41ffeda08042' AS TEXT) WHERE rowid = 1")

    assert gputune.json("export")["results"][0]["log"][0]["note"] == "A????B"
    assert json.loads(export(gputune, "all.t4"))["results"][1]["gputune"]["note"] == odd
    page = Page(export(gputune, "all.html"))
    assert re.sub("[\t\n]", " ", odd) in page.text and "script" not in dict(page.tags)
    lines = export(gputune, "all.csv").splitlines()
    assert [len(cells) for cells in csv.reader(lines)] == [19] * 5
    for separator in ",;":
        cells = [cell for line in csv.reader(lines, delimiter=separator) for cell in line]
        assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for cell in cells)


def test_hundreds_of_problems_start_folded(gputune):
    rows = [{"problem": f"matmul m={m} n=8 k=8"} for m in range(1, 301)]
    make_database(gputune.db, rows, rows[1:])
    text = export(gputune, "all.htm")
    assert text.count('<details class="problem">') == text.count("<svg") == 300
    assert text.count("<span>no winner</span>") == 1


@pytest.mark.parametrize(
    "flags, cause",
    [(("--format=csv", "--json"), "-o FILE"), (("-o", "x.html", "--problem=none"), "'none'")],
)
def test_refusals(gputune, flags, cause):
    make_database(gputune.db, TRIALS)
    assert cause in gputune.refusal("export", *flags)
    assert list(gputune.folder.iterdir()) == [gputune.db]


def test_the_flag_beats_the_ending(gputune):
    make_database(gputune.db)
    assert json.loads(export(gputune, "empty.html", "--format=json"))["results"] == []
    assert "0 problems" in export(gputune, "empty.json", "--format=html")
