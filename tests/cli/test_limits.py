"""Input past a limit is refused at once and in little memory. So is work that memory cuts short."""

import json
import resource
import struct

import pytest
from made_up_database import make_database

HEAD = '{"format": "gputune-report", "version": 1, "results": [], "more": '
MATMUL = "run", "--op=matmul", "input", "input", "-o", "output.npy"
IMPORT = "import", "input"
WORKLOAD = "show", "--workload=input"
REPLAY = "replay", "input"


def within(mib):
    """The limit on processor time is far above the need, and stops only work that runs away."""

    def set_limits():
        resource.setrlimit(resource.RLIMIT_AS, (mib << 20, mib << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return {"preexec_fn": set_limits}


def npy(shape):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header


@pytest.mark.parametrize(
    "words, start, mib, cause",
    [
        (MATMUL, npy((1 << 20, 1 << 20)), 0, "limit of 256 GiB"),
        (MATMUL, npy((1 << 15, 1 << 15)), 0, "truncated"),
        (MATMUL, npy((1,) * 9), 0, "more than 8 axes"),
        (MATMUL, b"P5 30000 30000 255\n", 0, "limit"),
        (MATMUL, b"P6 20000 20000 65535\n", 0, "truncated"),
        (MATMUL, b"P5 1 1 255\n", 8193, "larger than 8192 MiB"),
        (MATMUL, b"1 2\n" * 20, 65, "larger than 64 MiB"),
        (MATMUL, b"[" * 100_000, 0, "two axes"),
        (REPLAY, b"a,time_ms\n", 65, "larger than 64 MiB"),
        (REPLAY, b"a,time_ms\n" + b"1," * 300 + b"\n", 0, "more than 256 columns"),
        (IMPORT, HEAD.encode(), 257, "larger than 256 MiB"),
        (IMPORT, b"SQLite format 3\0", 2049, "at most 2048 MiB"),
        (IMPORT, HEAD.encode() + b"[" * 64 + b"]" * 64 + b"}", 0, "limit of 64"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_sizes(instant, words, start, mib, cause):
    with open(instant.folder / "input", "wb") as file:
        file.write(start)
        file.truncate(max(len(start), mib << 20))
    assert cause in instant.refusal(*words, **within(48))


@pytest.mark.parametrize(
    "words, head, row, count, cause",
    [
        (WORKLOAD, "m,n,k\n", "1,1,1\n", 200_001, "at most 200000 rows"),
        (REPLAY, "a,time_ms\n", "1,1\n", 2_000_001, "at most 2000000 rows"),
        (IMPORT, HEAD + "[", "0,", 20_000_000, "limit of 20 million"),
    ],
    ids=["workload", "space", "report"],
)
def test_counts(instant, words, head, row, count, cause):
    (instant.folder / "input").write_text(head + row * count)
    assert cause in instant.refusal(*words, **within(256))


def test_variants_of_a_problem(gputune):
    make_database(gputune.folder / "input", [{"variant": f"v{i}"} for i in range(101)])
    assert "101 variants, and the limit is 100" in gputune.refusal(*IMPORT, **within(48))


def test_a_lack_of_memory_never_passes_for_a_result(gputune):
    log = [{"variant": "tiled", "params": {"a": i}, "time_us": 1} for i in range(10_000)]
    result = {"device": {"name": "G", "backend": "cuda"}, "op": "fft", "problem": "fft", "log": log}
    report = {"format": "gputune-report", "version": 1, "results": [result]}
    (gputune.folder / "input").write_text(json.dumps(report))
    gputune(*IMPORT)

    def runs(*words, mib):
        with gputune.start(*words, "--quiet", **within(mib)) as process:
            _, message = process.communicate()
        assert process.returncode == 0 or ("out of" in message and message.count("\n") == 1)
        return process.returncode == 0

    least = next(mib for mib in range(8, 64) if starts(gputune, mib))
    assert not runs(*IMPORT, mib=least + 2)
    for name in "out.json", "out.csv":
        gputune("export", "-o", f"whole-{name}")
        enough = next(m for m in range(least + 2, 99, 3) if runs("export", "-o", name, mib=m))
        written, whole = (gputune.folder / (start + name) for start in ("", "whole-"))
        assert enough > least + 2 and written.read_bytes() == whole.read_bytes()


def starts(program, mib):
    with program.start("--version", **within(mib)) as process:
        return process.wait() == 0


def test_an_export_that_import_would_refuse_says_so(gputune):
    note = "\x01" * 50_000  # six bytes each in JSON
    make_database(gputune.db, trials=[{"params": f"a={i}", "note": note} for i in range(900)])
    told = gputune("export", "-o", "large.json", "--quiet").stderr
    (gputune.folder / "large.json").unlink()
    assert "over the 256 MiB that import takes" in told
