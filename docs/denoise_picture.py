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

WIDTH, HEIGHT, SIGMA, GAP = 384, 256, 20, 8


def draw_scene() -> NDArray[np.uint8]:
    """Houses under hills and a low sun."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    scene = np.array([105, 150, 205]) + np.array([230, 90, -70]) * y[..., None] / HEIGHT
    scene[np.hypot(x - 296, y - 58) < 28] = 235, 215, 140
    scene[y > 112 + 22 * np.sin(x / 47) + 9 * np.sin(x / 19)] = 100, 125, 130
    scene[y > 168 + 14 * np.sin(x / 71 + 2)] = 70, 110, 60
    picture = Image.fromarray(scene.astype(np.uint8))
    pen = ImageDraw.Draw(picture)
    for left, top, width in (36, 172, 84), (148, 152, 64), (252, 184, 100):
        pen.rectangle([left, top, left + width, 235], fill=(200, 185, 160))
        roof = [left - 8, top, left + width + 8, top, left + width // 2, top - 30]
        pen.polygon(roof, fill=(135, 60, 45))
        for window in range(left + 12, left + width - 16, 26):
            pen.rectangle([window, top + 12, window + 13, top + 31], fill=(55, 70, 95))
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
    gap = np.full((HEIGHT, GAP, 3), 255, np.uint8)
    Image.fromarray(np.hstack([noisy, gap, clean])).save(output, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
