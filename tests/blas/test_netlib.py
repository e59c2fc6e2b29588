"""The GEMM and SYRK parts of netlib's testers, on their inputs, with every call on the device."""

import re

import pytest


def only_ours(path):
    others = r"^(?!\w*(?:gemm|syrk))(\w+ +)T PUT"
    return re.sub(others, r"\1F PUT", path.read_text(), flags=re.M | re.I)


def check(report, done, runs):
    assert report.count("PASSED THE TESTS OF ERROR-EXITS") == 2 and "**" not in report, report
    calls = [int(n) for n in re.findall(r"PASSED THE .*COMPUTATIONAL TESTS \( *(\d+)", report)]
    assert len(calls) == runs, report
    # The testers would pass as well if the library had not been loaded.
    assert len(done.routes) == sum(calls) > 0
    assert set(done.routes) == {"device", "nothing to do"}


@pytest.mark.parametrize("letter", "sdcz")
def test_fortran(run, netlib, tmp_path, letter):
    given = only_ours(netlib / f"{letter}blat3.in")
    tester = netlib / f"xblat3{letter}"
    done = run(tester, stdin=given, GPUTUNE_BLAS="always", LD_LIBRARY_PATH=netlib)
    check((tmp_path / f"{letter}blat3.out").read_text(), done, runs=2)


@pytest.mark.parametrize("letter", "sdcz")
def test_cblas_in_both_layouts(run, netlib, letter):
    given = only_ours(netlib / f"{letter}in3")
    tester = netlib / f"x{letter}cblat3"
    done = run(tester, stdin=given, GPUTUNE_BLAS="always", LD_LIBRARY_PATH=netlib)
    check(done.stdout, done, runs=4)
