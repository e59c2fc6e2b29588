"""Draws a scene, adds noise, and writes it beside what `gputune denoise` makes of it.

Usage: denoise_picture.py GPUTUNE OUT.png
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

WIDTH, HEIGHT, SIGMA, GAP = 384, 256, 16, 8


def draw_scene() -> NDArray[np.uint8]:
    """Houses under hills and a low sun."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    scene = 135 + 45 * y / HEIGHT
    scene[np.hypot(x - 296, y - 58) < 28] = 200
    scene[y > 112 + 22 * np.sin(x / 47) + 9 * np.sin(x / 19)] = 118
    scene[y > 168 + 14 * np.sin(x / 71 + 2)] = 88
    picture = Image.fromarray(scene.astype(np.uint8))
    pen = ImageDraw.Draw(picture)
    for left, top, width in (36, 172, 84), (148, 152, 64), (252, 184, 100):
        pen.rectangle([left, top, left + width, 235], fill=172)
        pen.polygon([left - 8, top, left + width + 8, top, left + width // 2, top - 30], fill=58)
        for window in range(left + 12, left + width - 16, 26):
            pen.rectangle([window, top + 12, window + 13, top + 31], fill=66)
    return np.array(picture)


def main(program: str, output: str) -> None:
    scene = draw_scene()
    noisy = scene + np.random.default_rng(0).normal(0, SIGMA, scene.shape)
    noisy = noisy.round().clip(0, 255).astype(np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "noisy.png"), Path(folder, "clean.png")
        Image.fromarray(noisy).save(before)
        subprocess.run([program, "denoise", before, "-o", after], check=True)
        clean = np.array(Image.open(after))
    gap = np.full((HEIGHT, GAP), 255, np.uint8)
    Image.fromarray(np.hstack([noisy, gap, clean])).save(output, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
