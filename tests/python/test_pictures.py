"""`gputune.denoise` against the command."""

import subprocess
from pathlib import Path

import gputune
import numpy as np
import pytest

RANDOM = np.random.default_rng(0)
FLOATS = np.tri(40, 50)[..., None] * [0.9, 0.6, 0.8] + RANDOM.normal(0, 0.05, (40, 50, 3))
BYTES = (255 * FLOATS).round().clip(0, 255).astype("uint8")


def by_command(folder, x, keywords):
    np.save(folder / "in.npy", x)
    flags = [f"--{name}={value}" for name, value in keywords.items()]
    program = Path(gputune.__file__).with_name("gputune")
    subprocess.run([program, "denoise", "in.npy", "-o", "out.npy", *flags], cwd=folder, check=True)
    return np.load(folder / "out.npy")


@pytest.mark.parametrize(
    "x, keywords",
    [
        (BYTES, {}),
        (BYTES[::-1, ::2], {"sigma": 9, "contrast": 2.5, "threshold": "hard"}),
        (FLOATS.astype("float32"), {"levels": "all", "shifts": 4, "contrast": 1}),
        (FLOATS, {"dtype": "f32"}),
        (FLOATS[..., 0], {"shifts": 1, "colour": "rgb", "method": "bayes"}),
        (FLOATS[:, 7, 0], {"shifts": 1, "method": "bayes"}),
    ],
)
def test_it_gives_what_the_command_does(tmp_path, x, keywords):
    expected = by_command(tmp_path, x, keywords)
    np.testing.assert_array_equal(gputune.denoise(x, **keywords), expected, strict=True)


def test_out_may_have_gaps_or_be_the_input():
    x = FLOATS.astype("float32")
    expected, wide = gputune.denoise(x), np.zeros((40, 100, 3), "float32")
    assert gputune.denoise(x, out=wide[:, ::2]).base is wide
    assert np.array_equal(wide[:, ::2], expected) and not wide[:, 1::2].any()
    assert gputune.denoise(x, out=x) is x and np.array_equal(x, expected)


@pytest.mark.parametrize(
    "x, keywords, error, words",
    [
        (np.ones((3, 8, 8)), {}, ValueError, r"shape \(3, 8, 8\)"),
        (np.ones((0, 8)), {}, ValueError, r"shape \(0, 8\)"),
        (np.ones((8, 8), complex), {}, TypeError, "complex128"),
        (np.ones((8, 8)), {"sigma": -1}, ValueError, "sigma is -1"),
        (np.ones((8, 8)), {"contrast": 50}, ValueError, "contrast is 50"),
        (np.ones((8, 8)), {"threshold": "firm"}, ValueError, "'firm'"),
        (np.ones((8, 8)), {"method": "sure"}, ValueError, "'sure'"),
        (np.ones((8, 8)), {"dtype": "f16"}, ValueError, "'f16'"),
        (np.ones((8, 8)), {"levels": 4}, ValueError, "at most 3"),
    ],
)
def test_refusals(x, keywords, error, words):
    with pytest.raises(error, match=words):
        gputune.denoise(x, **keywords)
