"""Tables of problems: reading them, recording them, and tuning them alone or in shards."""

import json
import shlex
import subprocess

import numpy as np
import pytest
from conftest import Program
from made_up_database import make_database

TABLE = "m,n,k,trans_a,layout,count\n35,1500,2048,0,col,3\n1024,4,500000,1,col,1000\n"
TASKS = [
    ("matmul m=35 n=1500 k=2048 layout=col", 3),
    ("matmul m=1024 n=4 k=500000 layout=col trans_a=1", 1000),
]
SMALL = "m,n,k,count\n100,100,104,1\n100,100,100,100000\n100,100,108,1\n"


def save(program, text):
    (program.folder / "w.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return "--workload=w.csv"


def tasks(program, text, *flags):
    results = program.json("show", save(program, text), *flags)["results"]
    return [(result["problem"], result["count"]) for result in results]


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace(",", ";").replace("\n", "\r\n").upper().encode("utf-8-sig"),
        TABLE.replace(",", "\t").encode("utf-16"),
        TABLE.replace(",", "   "),
        TABLE.replace("\n", "\r"),
        TABLE.encode("utf-16")
        + TABLE.replace(",3\n", ",0\n").replace("1000", "0").encode("utf-16"),
        "# " + TABLE.replace(",", " "),
        "Batch size\n" + TABLE + "#64,64,64,0,col,1\n# n, m and k\n",
        b"Gr\xf6\xdfen\nGr\xf6\xdfe," + TABLE.encode().replace(b"\n", b'\n\x1b[1m5" \x85\0,', 2),
        "layer,"
        + TABLE.replace("\n", '\n"big" one,', 2)
        + "# old,8,8,8,0,col,1\nSource: us,,,,,,\n",
        TABLE + "Total,1504,502048,1,,1003\n",
        "Layer," + TABLE.replace("\n", "\nfc,", 2) + "Grand Total:,1059,1504,502048,1,,1003\n",
        "# columns: op, m, n, k, batch, layout, dtype, count\n" + TABLE,
        "Shapes of op, m, n, k, batch, layout, dtype and count, count\n" + TABLE,
        TABLE + "#op,m,n,k,batch,layout,dtype,count\n",
        "m,n,k,layout,count\n35,1500,2048,col,3\n"
        "op;m;n;k;layout;count;trans_a\nmatmul;1024;4;500000;col;1000;1\n",
        "m,n,k,layout,count\n35,1500,2048,col,3\n"
        "m,n,k,layout,count,trans_a\n1024,4,500000,col,1000,1\n",
        "Sizes, with m and n\n\n" + TABLE.replace("\n", "\n,,,\n\n") + "# the end\n,,,,,1003",
        'Layer,M,N,K,Trans A,Layout,Count\n"one, ""a""\nb",35,"1,500",2048.0,N,Col,3\n'
        'two,1024,4,5.0E+05,T,col,"1,000"\n',
        "| size | transa | layout | count |\n|---|---|---|---|\n"
        "| 35 × 1500 × 2048 | false | col | 3 |\n| 1024x4x500000 | TRUE | col | 1 000 |\n",
        TABLE.replace(",3\n", ",1\n") + TABLE.replace(",3\n", ",2\n").replace("1000", "0"),
    ],
)
def test_forms_of_one_table(gputune, text):
    assert tasks(gputune, text) == TASKS


@pytest.mark.parametrize(
    "label", ["#1 qkv", "#qkv", "#", "total: logits", "Total", "subtotal", "k", "---", "#REF!"]
)
@pytest.mark.parametrize("separator", ",;\t")
def test_no_label_loses_its_row(gputune, label, separator):
    table = f"layer,m,n,k\n{label},1,2,3\nfc,4,5,6\n{label},7,8,9\n".replace(",", separator)
    assert tasks(gputune, table) == [(f"matmul m={m} n={m + 1} k={m + 2}", 1) for m in (1, 4, 7)]


def test_totals_are_sums_and_skipped_rows_are_named(gputune):
    rows = "a,8,1", "total: logits,8,2", "Subtotal,16,3", "# b,9,1", "c,,4", "Total,,99"
    table = "layer,m,count\n" + "\n".join(rows)
    flags = "--op=matmul", "--size=5"
    assert tasks(gputune, table, *flags) == [("matmul m=8 n=5 k=5", 3), ("matmul m=5 n=5 k=5", 4)]
    assert "lines 4, 5, 7" in gputune("show", "--workload=w.csv", *flags).stderr
    assert tasks(gputune, "layer,m,count\na,8,1\ntotal,8,2", *flags) == [("matmul m=8 n=5 k=5", 3)]


def test_short_names_of_convolutions_and_tables_of_several_ops(gputune):
    table = "w,h,c,n,k,s,r,pad_w,pad_h,stride_w,stride_h\n70,16,3,2,8,7,5,3,1,2,1\n"
    flags = "--size=16x70 --in-channels=3 --batch=2 --out-channels=8 --filter=5x7 --pad=1x3"
    (same,) = gputune.json("show", "--op=conv2d", *flags.split(), "--stride=1x2")["results"]
    assert tasks(gputune, table) == [(same["problem"], 1)]
    assert tasks(gputune, "op,size,flip\nmatmul,8,\nconv2d,8,yes\n", "--trans-a") == [
        ("matmul m=8 n=8 k=8 trans_a=1", 1),
        ("conv2d height=8 width=8 flip=1", 1),
    ]


def test_joined_tables_may_be_of_other_ops(gputune):
    assert tasks(gputune, "h,w,flip\n8,8,1\nm,n,k\n1,2,3\n") == [
        ("conv2d height=8 width=8 flip=1", 1),
        ("matmul m=1 n=2 k=3", 1),
    ]


def test_separable_and_denoise_must_be_named(gputune):
    for table, problem, flags in [
        ("size,filter\n8x8,5\n", "conv2d height=8 width=8 filter_height=5 filter_width=5", []),
        ("size,levels,channels\n8x8,2,3\n", "haar height=8 width=8 levels=2", []),
        ("m,n,k,method\n1,2,3,cublas\n", "matmul m=1 n=2 k=3", []),
        ("size,channels\n8x8,4\n", "denoise height=8 width=8 channels=4", ["--op=denoise"]),
        ("op,size,channels\ndenoise,8x8,4\n", "denoise height=8 width=8 channels=4", []),
    ]:
        assert tasks(gputune, table, *flags)[0][0].startswith(problem)


def test_op_all_is_every_op_that_takes_the_flags(gputune):
    def ops(*flags):
        return {r["op"] for r in gputune.json("show", "--op=all", "--size=8", *flags)["results"]}

    assert ops() == {"matmul", "conv2d", "haar", "separable", "denoise"}
    assert ops("--batch=2") == ops() - {"denoise"}
    assert "no op takes" in gputune.refusal("show", "--op=all", "--size=8", "--flip", "--trans-a")


def test_a_report_does_not_replace_the_workload(gputune):
    assert "is the workload" in gputune.refusal("bench", save(gputune, TABLE), "--report=./w.csv")
    assert (gputune.folder / "w.csv").read_text() == TABLE


def test_flags_are_defaults_and_unknown_columns_are_named(gputune):
    table = "op,m,dtype,tranb\nmatmul,5,,1\nMatmul,6,i32,1\n"
    assert tasks(gputune, table, "--size=9", "--dtype=f64") == [
        ("matmul m=5 n=9 k=9 dtype=f64", 1),
        ("matmul m=6 n=9 k=9 dtype=i32", 1),
    ]
    assert "'tranb'" in gputune("show", "--workload=w.csv", "--size=9").stderr


@pytest.mark.parametrize(
    "text, cause",
    [
        ("1,2,3\n", "no line names the columns"),
        ("1,2,3\nm,n,k\n4,5,6\n", "line 1: no line names the columns"),
        (TABLE.encode("utf-16-le"), "save it as CSV in UTF-8"),
        (b"m,n,k\n1,\xa02,3\n", "line 2: n is '?2'"),
        ("layer,m,n,k\n#1 qkv,1,2\n", "ends before the column k"),
        ("h,w,stride,stride_h\n8,8,1,2\n", "but the column stride says otherwise"),
        ("m,n,k\n", "no row under the header"),
        ("m,n,k,M\n1,2,3,4\n", "line 1: there are two columns named m"),
        ("m,n,k\n1,2,3\n\n1,two,3\n", "line 4: n is 'two'"),
        ("m,n,k\n1,2.5,3\n", "line 2: n is '2.5'"),
        ("m;n;k\n1;2.000;3\n", "line 2: n: '2.000' may have decimals or thousands"),
        ("m,n,k\n1,024,2,3\n", "line 2: '3' stands past"),
        ("m,n,k,count\n1,2,3\n", "ends before the column count"),
        ("m,n,k\n1,,3\n", "line 2: matmul needs a value for n"),
        ("m,n,k\n#REF!,2,3\n", "line 2: m is '#ref!'"),
        ("m,n,k\n1,0,3\n", "line 2: matmul m=1 n=0 k=3 "),
        ("m,n,k,count\n1,2,3,-1\n", "line 2: count is '-1'"),
        ('m,n,k\n"1,2,3\n', "line 2: m: a quote is never closed"),
        ("size\n8\n", "add an op column or give --op"),
        ("op,size,flip\nmatmul,8,1\n", "line 2: flip is '1', but matmul has no such field"),
        ("op,size\nfft,8\n", "'fft'"),
    ],
)
def test_bad_tables(gputune, text, cause):
    message = gputune.refusal("tune", save(gputune, text))
    assert "w.csv: " in message and cause in message
    assert not gputune.db.exists()


def test_shards_take_turns_in_the_order_of_keys(gputune):
    table = "m,n,k\n" + "".join(f"{m},8,8\n" for m in (9, 10, 7, 9, 8, 100))
    keys = sorted(key for key, _ in tasks(gputune, table))
    for i in range(3):
        assert sorted(key for key, _ in tasks(gputune, table, f"--shard={i}/3")) == keys[i::3]
    assert gputune.json("--workload=w.csv", "--shard=5/6")["results"] == []
    for shard in ("3/3", "-1/3", "1", "0/0"):
        assert f"'{shard}'" in gputune.refusal("--workload=w.csv", f"--shard={shard}")


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    """Compiles what a first winner needs, so that budgets below go to searching."""
    program = Program(tmp_path_factory.mktemp("warm"))
    flags = "--op=matmul", "--dtype=i32", "--variant=per-element"
    program(*flags, "--size=100", "--budget=0.1")
    return flags


def test_every_problem_gets_a_winner_and_the_heaviest_comes_first(instant):
    flags = "--dtype=i32", save(instant, SMALL)
    tables = instant(*flags, "--variant=per-element", "--budget=1e7", "--report=r.json").stdout
    assert tables.startswith("matmul m=100 n=100 k=100 ") and tables.count("tuned.db") == 3
    results = json.loads((instant.folder / "r.json").read_text())["results"]
    assert [result["count"] for result in results] == [1, 100000, 1]
    assert {(result["source"], result["trials"]["reused"]) for result in results} == {("tuned", 0)}
    benched = instant.json("bench", *flags, "--shard=0/3")["results"]
    assert [(r["source"], r["count"]) for r in benched] == [("tuned", 100000)]


def test_precompile_takes_a_workload(gputune):
    assert gputune.json("precompile", "--dtype=i32", save(gputune, SMALL))["problems"] == 3


def test_gnu_parallel_with_a_database_for_each_shard(gputune, warm):
    words = str(gputune.path), *warm, save(gputune, SMALL), "--each=0.001", "--quiet"
    job = shlex.join(words) + " --shard {}/4 --db shard-{}.db"
    env = gputune.env | {"PARALLEL_HOME": str(gputune.folder), "PARALLEL_SHELL": "sh"}
    subprocess.run(
        ["parallel", "-j2", job, ":::", *"0123"], cwd=gputune.folder, env=env, check=True
    )
    assert gputune.json("import", *(f"shard-{i}.db" for i in range(4)))["winners"] == 3
    shown = gputune.json("show", "--dtype=i32", "--workload=w.csv")["results"]
    assert [result["source"] for result in shown] == ["tuned"] * 3


def test_device_all_tunes_one_of_each_model(gputune, warm):
    twins = {"POCL_DEVICES": "pthread pthread"}
    listed = gputune.json("devices", env=twins)["devices"]
    flags = "--device=all", "--size=100", "--budget=0.1", "--strategy=random"
    tuned = [result["device"] for result in gputune.json(*warm, *flags, env=twins)["results"]]
    models = dict.fromkeys((device["name"], device["backend"]) for device in listed)
    assert [(device["name"], device["backend"]) for device in tuned] == list(models)
    assert "only tune" in gputune.refusal("bench", "--op=matmul", "--device=all")


def test_a_recording_is_a_workload(gputune):
    np.save(gputune.folder / "a.npy", np.ones((100, 100), np.int32))
    words = "run", "--op=matmul", "a.npy", "a.npy", "-o", "c.npy"
    with gputune.start(*words, env={"GPUTUNE_RECORD": "seen/%p.csv"}) as process:
        process.communicate()
    recorded = gputune.folder / f"seen/{process.pid}.csv"
    text = recorded.read_text()
    assert tasks(gputune, text) == [("matmul m=100 n=100 k=100 dtype=i32", 1)]
    gputune("precompile", f"--workload={recorded}", env={"GPUTUNE_RECORD": recorded})
    assert recorded.read_text() == text
    assert gputune(*words, "--quiet", env={"GPUTUNE_RECORD": "a.npy/no.csv"}).stderr == ""
    make_database(gputune.db)
    before = gputune.db.read_bytes()
    gputune(*words, env={"GPUTUNE_RECORD": gputune.db})
    assert gputune.db.read_bytes() == before


def test_columns_and_flags_that_cannot_hold_are_refused(gputune):
    table = gputune.folder / "table.csv"
    table.write_text("op,size,m\nmatmul,64,64\nmatmul,64,8\n")
    assert "line 3: m is '8', but the column size" in gputune.refusal("show", "--workload", table)
    table.write_text("op,size\nmatmul,64\n")
    assert "'banana'" in gputune.refusal("show", "--workload", table, "--levels=banana")
    assert len(gputune.json("show", "--workload", table, "--levels=2")["results"]) == 1
