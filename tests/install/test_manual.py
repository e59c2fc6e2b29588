"""The man page and the completion script, held against --help."""

import re
import subprocess

import pytest
from conftest import BUILD

MANUAL = BUILD / "tuner/manual"


@pytest.fixture
def flags(run):
    """Of each command."""
    listing = run(BUILD / "gputune", "--help").split("Commands")[1].split("\n\n")[0]
    commands = re.findall(r"^  (\S+)", listing, re.MULTILINE)
    assert "tune" in commands
    helps = {command: run(BUILD / "gputune", command, "--help") for command in commands}
    return {c: set(re.findall(r"^  (?:-o, )?(--\S+)", h, re.MULTILINE)) for c, h in helps.items()}


@pytest.fixture
def complete(run):
    script = (
        'source "$0"; COMP_WORDS=(gputune "$@"); COMP_CWORD=$#; _gputune; echo "${COMPREPLY[*]}"'
    )
    return lambda *words: set(run("bash", "-c", script, MANUAL / "gputune.bash", *words).split())


def test_the_man_page_has_every_command_and_flag(flags):
    command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", MANUAL / "gputune.1"]
    page = subprocess.run(command, capture_output=True, text=True, check=True)
    assert page.stderr == ""
    for name, listed in flags.items():
        assert f"gputune {name}" in page.stdout and listed <= set(page.stdout.split())


def test_completion_has_every_command_and_flag(flags, complete):
    assert complete("") == set(flags)
    for name, listed in flags.items():
        assert complete(name, "--") == listed


def test_completion_of_values(complete):
    assert complete("--op", "mat") == complete("bench", "--op", "=", "mat") == {"matmul"}
    assert complete("--op", "matmul", "--layout", "=") == {"row", "col"}
    assert complete("--op", "matmul", "--variant", "per-") == {"per-row", "per-element"}
    assert complete("--op", "conv2d", "--trans") == set()
    assert complete("export", "-o", "") == complete("run", "") == set()
