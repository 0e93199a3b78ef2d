"""From SOURCE to a universe, and the commands that end by themselves: run and render."""

import json
import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from time import perf_counter

import numpy as np

import fastlife
from fastlife import Universe, _formats
from fastlife._arrays.groups import generator_for
from fastlife._cli.census import soup_from
from fastlife._cli.terminal import progress_bar, report
from fastlife._formats import apgcode
from fastlife._pictures import Look, animation, as_png
from fastlife._plane.universe import extent_of
from fastlife._rules.rule import spec_of
from fastlife._shared.api import brief, require
from fastlife._shared.files import write_all, write_atomically
from fastlife._shared.machine import require_memory
from fastlife._shared.types import Bounds, around

_DENSITY = 0.5
_BYTES_PER_RANDOM_CELL = 8  # its random number, and then the blocks and tree made from it


def load(options: Namespace) -> Universe:
    source, rule = options.source, options.rule
    if source.startswith("random:"):
        return Universe(_soup(options), rule="B3/S23" if rule is None else rule)
    if options.density is not None or options.seed is not None:
        raise ValueError("--density and --seed are only for a random:ROWSxCOLS source")
    if source.startswith("soup:"):
        return Universe(soup_from(source), rule="B3/S23" if rule is None else rule)
    is_code = apgcode.CODE.fullmatch(source) and not os.path.exists(source)
    if (
        is_code
        or source == "-"
        or re.search(r"[./\\]", source)
        or (os.path.exists(source) and not os.path.isdir(source))
    ):
        if source == "-" and sys.stdin is None:
            raise ValueError("standard input is closed; name a file, or pipe one in")
        place = sys.stdin.buffer if source == "-" else source
        universe = fastlife.parse(source) if is_code else fastlife.read(place)
        if rule is not None:
            universe.rule = rule
        return universe
    try:
        board = fastlife.pattern(source)
    except ValueError as error:
        cause = str(error).replace("no pattern", "no file or pattern")
        raise ValueError(cause.replace("pattern_names()", "fastlife info")) from None
    universe = Universe(board, rule="B3/S23" if rule is None else rule)
    universe.name = source
    return universe


def _soup(options: Namespace) -> np.typing.NDArray[np.bool_]:
    if not (size := re.fullmatch("random:([0-9]{1,9})[xX]([0-9]{1,9})", options.source)):
        raise ValueError(f"{brief(options.source)} must be random:ROWSxCOLS, as in random:64x128")
    rows, cols = int(size[1]), int(size[2])
    require_memory(rows * cols * _BYTES_PER_RANDOM_CELL, options.source, "make it smaller")
    density = _DENSITY if options.density is None else options.density
    return generator_for(options.seed).random((rows, cols), np.float32) < float(density)


_USUAL_FRAMES = 500  # without --every, a GIF skips generations to stay within this
_MARGIN, _MAX_FRAMED_SIDE = 2, 60  # cells; with its margin, that is drawn at the largest scale
_MAX_FRAMES = 5000  # all are held in memory, at up to a megabyte each


def _require_folder(path: str) -> None:
    """Check that the output can be written before a long run, not after it."""
    if not os.path.isdir(folder := os.path.dirname(path) or "."):
        raise ValueError(f"cannot write {brief(path)}: there is no folder {brief(folder)}")


def _step(universe: Universe, generations: int) -> None:
    with progress_bar(lambda: universe.generation, generations):
        universe.step(generations)


def run(options: Namespace) -> None:
    is_piped = options.output == "-"
    if options.output is not None and not is_piped:
        _formats.choose(options.output, None)
        _require_folder(options.output)
    universe = load(options)
    began = perf_counter()
    _step(universe, options.generations)
    seconds = perf_counter() - began
    if options.output is not None:
        universe.write(sys.stdout.buffer if is_piped else options.output)
    facts: dict[str, object] = {
        "generation": universe.generation,
        "population": universe.population,
        "bounds": universe.bounds,
        "seconds": round(seconds, 6),
    }
    file = sys.stderr if is_piped else sys.stdout
    if options.json:
        print(json.dumps(facts), file=file)
    else:
        report(facts, file)


def render(options: Namespace) -> None:
    is_piped, suffix = options.output == "-", os.path.splitext(options.output)[1].lower()
    if is_piped and sys.stdout.isatty():
        raise ValueError("a picture cannot go to the terminal; redirect it, or name a file")
    if not is_piped and suffix not in (".png", ".gif"):
        raise ValueError(f"the name {brief(options.output)} must end in .png or .gif")
    _require_folder(options.output)
    require("PIL.Image", "plot")
    universe = load(options)
    if suffix == ".gif" or (is_piped and options.every):
        data = _gif(universe, options)
    else:
        _step(universe, options.generations)
        window = options.bounds or _framed(extent_of(universe), universe)
        data = as_png(fastlife.render(universe, scale=options.scale, bounds=window, shade=True))
    if is_piped:
        write_all(sys.stdout.buffer, data)
    else:
        write_atomically(options.output, data)


def _framed(window: Bounds, universe: Universe) -> Bounds:
    """Leave room around a small pattern, or a block would be a plain white square."""
    if spec_of(universe.rule).grid or max(window.height, window.width) > _MAX_FRAMED_SIDE:
        return window
    top, left, bottom, right = window
    return Bounds(top - _MARGIN, left - _MARGIN, bottom + _MARGIN, right + _MARGIN)


def _gif(universe: Universe, options: Namespace) -> bytes:
    total, window = options.generations, options.bounds
    every = options.every or max(1, -(-total // _USUAL_FRAMES))
    if total // every > _MAX_FRAMES:
        raise ValueError(f"that is over {_MAX_FRAMES:,} frames; raise --every, or leave it out")
    if not window:  # a first run finds one that holds every frame, so that the picture keeps still
        extents = [extent_of(u) for u in _frames(universe.copy(), total, every) if u.bounds]
        window = _framed(around(extents or [extent_of(universe)]), universe)
    frames, look = _frames(universe, total, every), Look(options.scale)
    return animation.encode((look.image_of_universe(u, window) for u in frames), "GIF", options.fps)


def _frames(universe: Universe, total: int, every: int) -> Iterator[Universe]:
    with progress_bar(lambda: universe.generation, total):
        yield universe
        for done in range(0, total, every):
            universe.step(min(every, total - done))
            yield universe
