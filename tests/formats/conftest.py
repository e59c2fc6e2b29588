"""Runs the driver on files in a folder of each test's own."""

import os
import subprocess

import numpy as np
import pytest

GT_INVALID = 1


class Driver:
    def __init__(self, folder):
        self.folder = folder
        self.program = os.path.abspath(os.environ["GPUTUNE_FORMATS_DRIVER"])

    def run(self, *arguments, **options):
        options.setdefault("stdout", subprocess.PIPE)
        command = [self.program, *map(str, arguments)]
        return subprocess.run(
            command, cwd=self.folder, stderr=subprocess.PIPE, timeout=60, check=False, **options
        )

    def store(self, content):
        """Saves bytes, text or an array under a name that says nothing of the format."""
        with open(self.folder / "input", "wb") as file:
            if isinstance(content, np.ndarray):
                np.save(file, content)
            else:
                file.write(content.encode() if isinstance(content, str) else content)
        return "input"

    def write(self, content, name, *steps):
        result = self.run(self.store(content), name, *steps)
        assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
        return self.folder / name

    def read(self, content, *steps):
        return np.load(self.write(content, "output.npy", *steps))

    def expect(self, content, expected, *steps):
        np.testing.assert_array_equal(self.read(content, *steps), expected, strict=True)

    def refusal(self, content, *steps, name="refused.npy"):
        """The one line with which the driver refuses, leaving no output."""
        result = self.run(self.store(content), name, *steps)
        assert result.returncode == GT_INVALID, result.stderr
        assert not (self.folder / name).exists()
        (line,) = result.stderr.decode(errors="replace").splitlines()
        assert line.startswith(("input: ", f"{name}: "))
        return line


@pytest.fixture
def driver(tmp_path):
    return Driver(tmp_path)
