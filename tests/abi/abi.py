"""Describes the public ABI and names, a fact to a line. As a program, it rewrites the records."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUTUNE_BUILD", SOURCE / "build"))
HEADER = SOURCE / "runtime/include/gputune.h"
TUNE_HEADER = SOURCE / "tuner/include/gputune_tune.h"
RECORD = SOURCE / "runtime/abi.txt"
NAMES_RECORD = SOURCE / "tests/abi/names.txt"


def output(*command):
    return subprocess.check_output(command, text=True)


def library_facts(name):
    soname = re.search(r"SONAME +(\S+)", output("objdump", "-p", BUILD / name))[1]
    symbols = output("nm", "-D", "--defined-only", "--format=just-symbols", BUILD / name)
    return [f"{soname} exports {symbol}" for symbol in symbols.split()]


def layout_statements(text):
    """C that prints each enumerator's value, each structure's size and each member's place."""
    for kind, name, body in re.findall(r"(enum|struct) (gputune_\w+) \{(.*?)\}", text, re.DOTALL):
        if name != "gputune_progress":  # it may grow
            yield f'printf("{kind} {name} has %zu bytes\\n", sizeof({kind} {name}));'
        if kind == "enum":
            for constant in re.findall(r"(?:^|,)\s*(\w+)", body):
                yield f'printf("enum {name}: {constant} = %d\\n", {constant});'
            continue
        for declared, member in re.findall(r"\s*([^;]*?(\w+));", body):
            offset = f"offsetof(struct {name}, {member})"
            yield f'printf("struct {name}: {declared} at %zu\\n", {offset});'


def header_facts(header):
    search = f"-I{header.parent}"  # the tuner's header includes it
    statements = "\n".join(layout_statements(output("gcc", "-E", "-P", search, TUNE_HEADER)))
    with tempfile.TemporaryDirectory() as folder:
        source, program, prototypes = (Path(folder, n) for n in ("abi.c", "abi", "prototypes"))
        includes = f'#include "{TUNE_HEADER}"\n#include <stddef.h>\n#include <stdio.h>\n'
        source.write_text(f"{includes}int main(void) {{\n{statements}\n}}\n")
        # -aux-info spells prototypes in one way, without the names of parameters.
        output("gcc", search, source, "-o", program, "-aux-info", prototypes)
        functions = re.findall(r"extern (.*\bgputune_\w+ \(.*\));", prototypes.read_text())
        return output(program).splitlines() + functions


def facts(header=HEADER):
    libraries = "libgputune.so", "libgputune_tune.so", "libgputune_blas.so"
    return header_facts(header) + [fact for name in libraries for fact in library_facts(name)]


def names():
    return output(BUILD / "names")


def name_facts(text):
    """Each subject alone, and with each of its words."""
    lines = (line.split(":") for line in text.splitlines())
    return {(subject, word) for subject, words in lines for word in ["", *words.split()]}


if __name__ == "__main__":
    RECORD.write_text("\n".join(facts()) + "\n")
    NAMES_RECORD.write_text(names())
