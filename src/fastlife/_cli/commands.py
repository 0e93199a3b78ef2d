"""The commands that end by themselves: run, render and info."""

import json
import os
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from time import perf_counter

import fastlife
from fastlife import Universe, _formats
from fastlife._cells import images
from fastlife._cli.sources import load
from fastlife._cli.terminal import printable, progress_bar
from fastlife._shared.extras import require
from fastlife._shared.files import write_atomically
from fastlife._shared.messages import brief
from fastlife._shared.types import Bounds
from fastlife._shared.workers import default_workers
from fastlife._universe.universe import stage_of

_USUAL_FRAMES = 500  # without --every, a GIF skips generations to stay within this
_MAX_FRAMES = 5000  # all are held in memory, at up to a megabyte each


def _report(facts: dict[str, object]) -> None:
    for name, value in facts.items():
        print(f"{name}: {printable(str(value))}")


def _require_folder(path: str) -> None:
    """Find this out before a long run, not after it."""
    if not os.path.isdir(folder := os.path.dirname(path) or "."):
        raise ValueError(f"cannot write {brief(path)}: there is no folder {brief(folder)}")


def run(options: Namespace) -> None:
    if options.output is not None:
        _formats.choose(options.output, None)
        _require_folder(options.output)
    universe = load(options)
    with progress_bar(universe, options.generations):
        began = perf_counter()
        universe.step(options.generations)
        seconds = perf_counter() - began
    if options.output is not None:
        universe.write(options.output)
    facts: dict[str, object] = {
        "generation": universe.generation,
        "population": universe.population,
        "bounds": universe.bounds,
        "seconds": round(seconds, 6),
    }
    if options.json:
        print(json.dumps(facts))
    else:
        _report(facts)


def render(options: Namespace) -> None:
    suffix = os.path.splitext(options.output)[1].lower()
    if suffix not in (".png", ".gif"):
        raise ValueError(f"the name {brief(options.output)} must end in .png or .gif")
    _require_folder(options.output)
    require("PIL.Image", "plot")
    universe, total = load(options), options.generations
    if suffix == ".png":
        with progress_bar(universe, total):
            universe.step(total)
        write_atomically(
            options.output, images.as_png(fastlife.render(universe, scale=options.scale))
        )
        return

    every = options.every or max(1, -(-total // _USUAL_FRAMES))
    if total // every > _MAX_FRAMES:
        raise ValueError(f"that is over {_MAX_FRAMES:,} frames; raise --every, or leave it out")
    # A first run finds the window that holds every frame, so that the picture keeps still.
    scout = universe.copy()
    with progress_bar(scout, total):
        stages = [stage_of(u) for u in _frames(scout, total, every) if u.bounds]
    tops, lefts, bottoms, rights = zip(*stages or [stage_of(universe)], strict=True)
    window = Bounds(min(tops), min(lefts), max(bottoms), max(rights))
    pixel_side, scale = images.fit(window.height, window.width, options.scale)
    with progress_bar(universe, total):
        boards = (
            u.to_array(bounds=window, block=pixel_side) for u in _frames(universe, total, every)
        )
        fastlife.animate(boards, options.output, scale=scale, fps=options.fps)


def _frames(universe: Universe, total: int, every: int) -> Iterator[Universe]:
    yield universe
    for done in range(0, total, every):
        universe.step(min(every, total - done))
        yield universe


def info(options: Namespace) -> None:
    if options.source is None:
        threads = default_workers()
        _report(
            {"version": fastlife.__version__, "backend": fastlife.backend(), "threads": threads}
        )
        names = "patterns: " + ", ".join(fastlife.pattern_names())
        print(textwrap.fill(names, 80, subsequent_indent="  ", break_on_hyphens=False))
        return
    universe = load(options)
    top, left, bottom, right = universe.bounds or (0, 0, 0, 0)
    _report({"name": universe.name} if universe.name else {})
    _report(
        {
            "rule": universe.rule,
            "generation": universe.generation,
            "population": universe.population,
            "size": f"{bottom - top} rows x {right - left} columns",
        }
    )
    for comment in universe.comments:
        _report({"comment": comment})
    sys.stdout.flush()
    _report({"kind": _kind(universe, options.generations)})


def _kind(universe: Universe, limit: int) -> str:
    if not universe.population:
        return "empty"
    cycle = universe.find_cycle(limit)
    if not cycle.found:
        return f"does not repeat within {limit} generations"
    universe.step(cycle.start)
    if not universe.population:
        return f"dies out at generation {universe.generation}"
    if cycle.shift != (0, 0):
        kind = f"spaceship, period {cycle.period}, moving {cycle.shift} in (rows, columns)"
    else:
        kind = f"oscillator, period {cycle.period}" if cycle.period > 1 else "still life"
    return f"settles at generation {universe.generation}: {kind}" if cycle.start else kind
