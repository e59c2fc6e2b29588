"""Every release must open the database and the report of format version 2 whole.

The fixtures never change. They hold one problem, tuned for time and for energy on the made-up
device of tests/faults/instant_device.c.
"""

import json
import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"
DATABASE, REPORT = FIXTURES / "version-2.db", FIXTURES / "version-2.json"


def facts(report):
    return [
        (result["objective"], row["params"]["group_m"], row["time_us"], row.get("energy_uj"))
        for result in report["results"]
        for row in [result["best"], *result["log"]]
    ]


@pytest.mark.parametrize("source", [DATABASE, REPORT], ids=["database", "report"])
def test_import_loses_nothing(gputune, source):
    gputune("import", shutil.copy(source, gputune.folder))
    found = facts(gputune.json("export"))
    assert found == facts(json.loads(REPORT.read_bytes()))
    assert {("time", 2, 10, None), ("energy", 4, 11, 1100)} < set(found)


def test_the_database_is_read_in_place(gputune):
    shutil.copy(DATABASE, gputune.db)
    assert facts(gputune.json("export")) == facts(json.loads(REPORT.read_bytes()))


@pytest.mark.parametrize(
    "old, new, cause",
    [('"energy"', '"power"', 'is "power"'), ('"energy_uj"', '"joules"', "has no energy_uj")],
)
def test_import_refuses_what_no_search_wrote(gputune, old, new, cause):
    (gputune.folder / "odd.json").write_text(REPORT.read_text().replace(old, new))
    assert cause in gputune.refusal("import", "odd.json")
