"""The GEMM parts of netlib's testers, on their own inputs, with every call on the device."""

import re

import pytest


def only_gemm(path):
    return re.sub(r"^(?!\w*gemm)(\w+ +)T PUT", r"\1F PUT", path.read_text(), flags=re.M | re.I)


def check(report, done, runs):
    assert "PASSED THE TESTS OF ERROR-EXITS" in report and "**" not in report, report
    calls = [int(n) for n in re.findall(r"PASSED THE .*COMPUTATIONAL TESTS \( *(\d+)", report)]
    assert len(calls) == runs, report
    # The testers would pass as well if the library had not been loaded.
    assert len(done.routes) == sum(calls) > 0
    assert set(done.routes) == {"device", "nothing to do"}


@pytest.mark.parametrize("letter", "sdcz")
def test_fortran(run, netlib, tmp_path, letter):
    given = only_gemm(netlib / f"{letter}blat3.in")
    tester = netlib / f"xblat3{letter}"
    done = run(tester, stdin=given, GPUTUNE_BLAS="always", LD_LIBRARY_PATH=netlib)
    check((tmp_path / f"{letter}blat3.out").read_text(), done, runs=1)


@pytest.mark.parametrize("letter", "sdcz")
def test_cblas_in_both_layouts(run, netlib, letter):
    given = only_gemm(netlib / f"{letter}in3")
    tester = netlib / f"x{letter}cblat3"
    done = run(tester, stdin=given, GPUTUNE_BLAS="always", LD_LIBRARY_PATH=netlib)
    check(done.stdout, done, runs=2)
