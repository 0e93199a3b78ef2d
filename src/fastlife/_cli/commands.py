"""The commands that end by themselves: run, render and info."""

import json
import os
import sys
import textwrap
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from time import perf_counter
from typing import TYPE_CHECKING, TextIO

import fastlife
from fastlife import Universe, _formats
from fastlife._cells import animation, images
from fastlife._cli.sources import load
from fastlife._cli.terminal import printable, progress_bar
from fastlife._patterns import common_names
from fastlife._shared.extras import require
from fastlife._shared.files import write_all, write_atomically
from fastlife._shared.messages import brief
from fastlife._shared.types import Bounds
from fastlife._shared.workers import default_workers
from fastlife._universe.universe import stage_of

if TYPE_CHECKING:
    from PIL.Image import Image

_PERIOD_GENERATIONS, _LIFESPAN_GENERATIONS = 1000, 100_000  # how far info looks, unless told
_MAX_FOLLOWED = 20_000  # cells; info gives up on a pattern once it has more, unless told
_USUAL_FRAMES = 500  # without --every, a GIF skips generations to stay within this
_MAX_FRAMES = 5000  # all are held in memory, at up to a megabyte each


def _report(facts: dict[str, object], file: TextIO | None = None) -> None:
    for name, value in facts.items():
        print(f"{name}: {printable(str(value))}", file=file)


def _require_folder(path: str) -> None:
    """Find this out before a long run, not after it."""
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
        _report(facts, file)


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
        data = images.as_png(_picture(universe, options.bounds, options))
    if is_piped:
        write_all(sys.stdout.buffer, data)
    else:
        write_atomically(options.output, data)


def _picture(universe: Universe, window: Bounds | None, options: Namespace) -> "Image":
    return fastlife.render(universe, scale=options.scale, bounds=window, shade=True)


def _gif(universe: Universe, options: Namespace) -> bytes:
    total, window = options.generations, options.bounds
    every = options.every or max(1, -(-total // _USUAL_FRAMES))
    if total // every > _MAX_FRAMES:
        raise ValueError(f"that is over {_MAX_FRAMES:,} frames; raise --every, or leave it out")
    if not window:  # a first run finds one that holds every frame, so that the picture keeps still
        stages = [stage_of(u) for u in _frames(universe.copy(), total, every) if u.bounds]
        window = images.around(stages or [stage_of(universe)])
    pictures = (_picture(u, window, options) for u in _frames(universe, total, every))
    return animation.encode(
        [animation.require_size(p, "GIF") for p in pictures], "GIF", options.fps
    )


def _frames(universe: Universe, total: int, every: int) -> Iterator[Universe]:
    with progress_bar(lambda: universe.generation, total):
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
    is_told = options.generations is not None
    _report(
        {"kind": _kind(universe.copy(), options.generations if is_told else _PERIOD_GENERATIONS)}
    )
    sys.stdout.flush()
    with suppress(ValueError):  # it does not recur from now, or its rule has no apgcodes
        period = max(1, options.generations if is_told else _PERIOD_GENERATIONS)
        return _report({"apgcode": _named(universe.apgcode(period), universe)})
    _report(_fate(universe, options.generations if is_told else _patience(universe)))


def _named(code: str, universe: Universe) -> str:
    name = common_names().get(code) if universe.rule == fastlife.Rule("Life") else None
    return f"{code} ({name})" if name else code


def _patience(universe: Universe) -> int:
    """Return how far a pattern can be followed in a second or two."""
    scout, reach = universe.copy(), _PERIOD_GENERATIONS // 8
    while reach < _LIFESPAN_GENERATIONS and scout.population <= _MAX_FOLLOWED:
        reach = min(2 * reach, _LIFESPAN_GENERATIONS)
        scout.step(universe.generation + reach - scout.generation)
    return reach


def _fate(universe: Universe, limit: int) -> dict[str, object]:
    if (lifespan := universe.lifespan(limit)) is None:
        return {"lifespan": f"does not settle within {limit} generations"}
    with suppress(ValueError):  # its rule has no apgcodes
        # Objects may still be parting when the population turns periodic.
        counts = Counter(part.apgcode() for part in universe.evolved(limit + 256).objects())
        left = (f"{count} x {_named(code, universe)}" for code, count in counts.most_common())
        return {"lifespan": lifespan, "leaves": ", ".join(left) or "nothing"}
    return {"lifespan": lifespan}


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
