"""Every recorded fact of the ABI must still hold. More may."""

import pytest
from abi import HEADER, NAMES_RECORD, RECORD, facts, name_facts, names


def broken(header):
    return sorted(set(RECORD.read_text().splitlines()) - set(facts(header)))


@pytest.fixture
def edited(tmp_path):
    def edit(old, new):
        assert old in HEADER.read_text()
        (tmp_path / "gputune.h").write_text(HEADER.read_text().replace(old, new))
        return tmp_path / "gputune.h"

    return edit


def test_the_record_holds():
    assert broken(HEADER) == []


@pytest.mark.parametrize(
    "old, new, named",
    [
        ("int64_t ldc, void *stream", "int ldc, void *stream", "gputune_gemm ("),
        ("void gputune_close(gputune_context *context);", "", "gputune_close"),
        ("GPUTUNE_C128 = 6", "GPUTUNE_C128 = 60", "GPUTUNE_C128"),
        ("} gputune_buffer;", "int more; } gputune_buffer;", "gputune_buffer has"),
    ],
)
def test_a_break_is_seen(edited, old, new, named):
    assert any(named in fact for fact in broken(edited(old, new)))


@pytest.mark.parametrize(
    "old, new",
    [
        ("GPUTUNE_C128 = 6", "GPUTUNE_C128 = 6, GPUTUNE_NEW = 99"),
        ("void gputune_close(", "int gputune_new(void);\nvoid gputune_close("),
        ("gputune_close(gputune_context *context)", "gputune_close(gputune_context *renamed)"),
    ],
)
def test_an_addition_is_no_break(edited, old, new):
    assert broken(edited(old, new)) == broken(HEADER)


def test_every_recorded_name_stays():
    recorded = name_facts(NAMES_RECORD.read_text())
    assert ("parameter matmul.tiled.block_m", "128") in recorded
    assert sorted(recorded - name_facts(names())) == []
