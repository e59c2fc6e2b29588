"""Help, bad input, and the example programs."""

import os
import subprocess

import pytest
from conftest import BUILD, Program

MATMUL = ("--op", "matmul")


@pytest.mark.parametrize(
    "words, cause",
    [
        ((), "--op"),
        (("tuna",), "unknown command 'tuna'"),
        ((*MATMUL, "--fast"), "unknown flag '--fast'"),
        (("devices", "--size", "8"), "unknown flag '--size'"),
        (("--op", "fft"), "no op 'fft'"),
        ((*MATMUL, "--size"), "--size needs a value"),
        ((*MATMUL, "--size", "-5"), "m is -5"),
        ((*MATMUL, "--size=0"), "nothing to time"),
        ((*MATMUL, "--size", "12x"), "'12x'"),
        ((*MATMUL, "--size=8", "--m=5"), "another flag makes it 5"),
        (("--op=haar", "--size=64", "--dims=2"), "makes dims 1"),
        ((*MATMUL, "--size", "1.5"), "'1.5'"),
        ((*MATMUL, "--size", "100000000000"), "too large"),
        ((*MATMUL, "--size", "2000000"), "not enough memory"),
        ((*MATMUL, "--budget", "0"), "--budget is 0"),
        ((*MATMUL, "--budget", "soon"), "'soon'"),
        ((*MATMUL, "--dtype", "f128"), "'f128'"),
        ((*MATMUL, "--variant", "best"), "no variant 'best'"),
        ((*MATMUL, "--device", "99"), "no device '99'"),
        ((*MATMUL, "--device", "opencl:x"), "needs a number"),
        ((*MATMUL, "--report", "tuned.db", "--db", "tuned.db"), "is a database"),
        ((*MATMUL, "--op=haar"), "both 'matmul' and 'haar'"),
        (("--workload=a.csv", "--workload=b.csv"), "both 'a.csv' and 'b.csv'"),
        ((*MATMUL, "--report", "-"), "/dev/stdout"),
        (("--op=conv2d", "--border=zero"), "no padding"),
        (("show", "--dtype=f128"), "'f128'"),
        (("show", "--lda=-5"), "lda is -5"),
        (("crossover", *MATMUL, "--size=16", "--m=7"), "another flag makes it 7"),
        (("crossover", "--op=haar", "--size=16", "--size=32x32"), "another kind of problem"),
        (("crossover", *MATMUL, "-o", "chart.png"), "must end in .svg"),
        (("export", "-o", "copy.db"), "writes no .db file"),
        (("export", "-o", "x.json"), "no database"),
        (("export", "-o", "x", "--format", "yaml"), "'yaml'"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(gputune, words, cause):
    assert cause in gputune.refusal(*words)
    assert list(gputune.folder.iterdir()) == []


def test_no_device_says_why(gputune):
    nothing = {
        "OCL_ICD_VENDORS": gputune.folder,
        "CUDA_VISIBLE_DEVICES": "",
        "GPUTUNE_DEVICE": None,
    }
    assert "there is no device; cuda: " in gputune.refusal(*MATMUL, env=nothing)
    listing = gputune.json("devices", env=nothing)
    assert listing["devices"] == [] and set(listing["absent"]) == {"cuda", "opencl"}


def test_every_command_has_help_with_examples(gputune):
    overview = gputune("--help").stdout
    lines = overview.split("Commands")[1].split("\n\n")[0].splitlines()[1:]
    assert len(lines) >= 8
    for command in (line.split()[0] for line in lines):
        text = gputune(command, "--help").stdout
        assert text.startswith(f"Usage: gputune {command} ") and "Examples:\n  " in text
    assert gputune("--version").stdout.startswith("gputune 0.")


def test_devices_answer_to_index_id_and_name(gputune, device):
    for name in (device["index"], device["id"], device["name"].upper()):
        result = gputune.json("--device", name, "show", *MATMUL, "--size=8")["results"][0]
        assert result["device"]["name"] == device["name"]


@pytest.mark.parametrize("name", ["host_arrays", "opencl_queue", "cuda_stream"])
def test_example(tmp_path, device, name):
    if name == "cuda_stream" and device["backend"] != "cuda":
        pytest.skip("there is no CUDA GPU, so this example is at most built")
    done = Program(tmp_path, "example_" + name)()
    assert (done.stdout, done.stderr) == ("19 22 43 50\n", "")


def test_the_example_without_a_vendor_header(tmp_path, gputune):
    listed = [f"{each['id']} is {each['name']}" for each in gputune.json("devices")["devices"]]
    done = Program(tmp_path, "example_device_memory")()
    assert (done.stdout.splitlines(), done.stderr) == ([*listed, "19 22 43 50"], "")


def test_the_library_exports_only_its_header_and_links_no_driver():
    library = BUILD / "libgputune.so"
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", library], text=True)
    assert symbols and all(name.startswith("gputune_") for name in symbols.split())
    needed = subprocess.check_output(["readelf", "-d", library], text=True)
    assert not any(name in needed for name in ("OpenCL", "cuda", "nvrtc", "blas", "png"))


def test_the_header_is_cxx_too():
    header = os.path.join(os.path.dirname(__file__), "../../runtime/include/gputune.h")
    subprocess.run(["c++", "-fsyntax-only", "-pedantic", "-Werror", "-xc++", header], check=True)
