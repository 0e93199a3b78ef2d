"""Shrunk pictures, and animations against Pillow when it is handed frames and their palette."""

import io
from functools import partial

import numpy as np

import fastlife
from bench.race import best_times, duration, soup

_FRAMES = 20


def _by_pillow(frames, palette, scale):
    from PIL import Image

    images = [Image.fromarray(frame.repeat(scale, 1).repeat(scale, 0)) for frame in frames]
    for image in images:
        image.putpalette(palette.tobytes())
    images[0].save(io.BytesIO(), "GIF", save_all=True, append_images=images[1:], duration=100)


def _by_fastlife(frames, **options):
    fastlife.animate(frames, io.BytesIO(), **options)


def run(report):
    if not report.has("PIL"):
        return
    report.table(f"A GIF of {_FRAMES} frames", ["board", "fastlife", "Pillow alone"])
    colours = np.array([(0, 0, 0), (255, 255, 255), (255, 130, 20), (200, 30, 40)], np.uint8)
    for rule, shape, scale in [
        ("Life", (200, 200), 4),
        ("Star Wars", (200, 200), 4),
        ("Star Wars", (1080, 1920), 1),
    ]:
        start = fastlife.evolve(soup(shape), 100, rule=rule)
        frames = fastlife.history(start, _FRAMES - 1, rule=rule)
        palette = colours[: fastlife.Rule(rule).states]
        chosen = palette if len(palette) > 2 else None
        calls = {
            "fastlife": partial(_by_fastlife, frames, scale=scale, palette=chosen),
            "Pillow": partial(_by_pillow, frames, palette, scale),
        }
        name = f"{rule}, {shape[0]}x{shape[1]}"
        report.row(f"{name}, at scale {scale}", *map(duration, best_times(calls).values()))
    shrunk = best_times({name: partial(_by_fastlife, frames, palette=palette)})[name]
    report.row(f"{name}, halved to fit", duration(shrunk), "")
    _shrinking(report, colours)


def _shrinking(report, palette):
    report.table("A board shrunk to fit 1,024 pixels", ["side", "two colours", "four colours"])
    for side in (2048, 8192):
        board = np.random.default_rng(1).integers(0, len(palette), (side, side), np.uint8)
        draw = partial(fastlife.render, board)
        times = best_times({"two": draw, "four": partial(draw, palette=palette)})
        report.row(side, *map(duration, times.values()))
