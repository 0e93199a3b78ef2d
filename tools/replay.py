"""Judge the policy of engine="auto" in seconds, and without noise, on recordings of both engines.

    python tools/replay.py record $FASTLIFE_CORPUS/races.tsv build/traces.json
    python tools/replay.py judge build/traces.json

`record` times each engine jump by jump on each file in the table, in about twenty minutes. Few of
those files are soups, which suit tiles until they die down and HashLife afterwards. Give the word
`soups` in place of the table to record some, in about a minute.
`judge` runs the real `AutoEngine` on stand-ins that only charge a clock with the recorded times.
Choose constants on the even files, and confirm them on the odd ones.

The stand-in for HashLife forgets what it learnt whenever it is loaded, and gains nothing from
longer jumps. So check the result on real runs, with `make bench ARGS=collection`.
"""

import json
import math
import multiprocessing
import sys
import warnings
from bisect import bisect_left
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter
from types import SimpleNamespace

import numpy as np

import fastlife
from fastlife._plane.engines import DEFAULT_MEMORY, Limits
from fastlife._plane.engines.auto import AutoEngine
from fastlife._plane.engines.policy import Forecast

LIMITS = Limits(DEFAULT_MEMORY, workers=1)
LENGTHS = (0.3, 1, 3, 8, 30)  # as multiples of the generations in the table
CALLS = (1, 16)  # that a run is split into
SLOWDOWNS = (1, 2)  # of HashLife, which suffers more than tiles on a machine with slow memory
SOUP_SIDES, SOUP_DENSITIES = (32, 64, 128, 256, 512, 1024, 2048), (0.5, 0.35)
SOUP_GENERATIONS = 10_000
FIRST_JUMP = 32
LATER_STARTS = (256, 1024, 4096, 16384, 65536)  # at which HashLife takes over from the tiles
# Seconds for one trace. Beyond its end its last pace is taken to hold, so a soup must have settled.
FILE_PATIENCE, SOUP_PATIENCE = 0.6, 4
JUMP_SECONDS, SLICE_SECONDS = 6e-5, 1.5e-5  # that Python adds to a move of HashLife or tiles


def trace(make, patience, name, start, goal):
    """Return rows of generations, seconds so far, novelty and forecast. The first is loading."""
    warnings.simplefilter("ignore")
    auto = make()._plane._engine()
    if start:
        auto.advance_on("tiles", start, LIMITS)
    first, done, seconds, rows = auto.cells.generation, 0, 0, []
    began = perf_counter()
    auto.advance_on(name, 0, LIMITS)
    while True:
        seconds += perf_counter() - began
        novelty = auto.hashlife.novelty if name == "hashlife" else 0
        if not (forecast := auto.tiles.forecast(auto.cells, LIMITS)):
            return rows
        rows.append((done, seconds, novelty, forecast))
        if start + done >= goal or seconds > patience:
            return rows
        began, jump = perf_counter(), max(done, FIRST_JUMP)
        if name == "tiles":
            auto.tiles.cells.advance(jump, patience, LIMITS)
        else:
            auto.hashlife.run(jump, 3 * patience, LIMITS)
        if auto.cells.generation == first + done:
            return rows
        done = auto.cells.generation - first


def fastest_trace(*arguments):
    """Trace twice, each time in a new process, and keep the run that met less noise."""
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        tries = [pool.apply(trace, arguments) for _ in range(2)]
    return min(tries, key=lambda rows: (-rows[-1][0], rows[-1][1]))


def soup(side, density):
    return fastlife.Universe(np.random.default_rng(side).random((side, side)) < density)


def soups():
    """Yield a name, a function that makes the universe, its patience and its generations."""
    for side, density in product(SOUP_SIDES, SOUP_DENSITIES):
        yield f"soup {side}", partial(soup, side, density), SOUP_PATIENCE, SOUP_GENERATIONS


def files_in(table):
    """Yield the same as `soups` does."""
    for line in table.read_text().splitlines()[1:]:
        name, generations, *_ = line.split("\t")
        yield name, partial(fastlife.read, table.parent / name), FILE_PATIENCE, int(generations)


def record(table, output):
    files, patterns = [], soups() if table == "soups" else files_in(Path(table))
    for name, make, patience, generations in patterns:
        run, goal = partial(fastest_trace, make, patience), generations * max(LENGTHS)
        tiles = run("tiles", 0, goal)
        starts = [0, *(start for start in LATER_STARTS if 4 * start <= tiles[-1][0])]
        hashlife = [(start, run("hashlife", start, goal)) for start in starts]
        files.append((name, generations, tiles, hashlife))
    Path(output).write_text(json.dumps(files))


class Trace:
    """Reads between the rows that `trace` returned, and beyond the last."""

    def __init__(self, rows):
        self.generations, self.seconds, self.novelties, self.forecasts = zip(*rows, strict=True)

    def row(self, value, column):
        return min(max(bisect_left(column, value), 1), len(column) - 1)

    def convert(self, value, known, wanted):
        row = self.row(value, known)
        share = (value - known[row - 1]) / (known[row] - known[row - 1])
        return wanted[row - 1] + share * (wanted[row] - wanted[row - 1])

    def seconds_to(self, generation):
        return self.convert(generation, self.generations, self.seconds)

    def forecast_at(self, generation):
        generation = min(generation, self.generations[-1])
        columns = zip(*self.forecasts, strict=True)
        return Forecast(*(self.convert(generation, self.generations, one) for one in columns))


class Replay:
    """The clock, and what the two stand-ins share."""

    def __init__(self, tiles, hashlife, slowdown):
        self.tiles, self.slowdown, self.now = Trace(tiles), slowdown, 0.0
        self.hashlife = {start: Trace(rows) for start, rows in hashlife}

    def share_of_best_speed(self, generations, calls):
        auto = AutoEngine(Tiles(self), HashLife(self), lambda: self.now)
        auto.load(SimpleNamespace(generation=0, is_tiled=False), LIMITS)
        for call in range(calls):
            auto.advance((generations + call) // calls, LIMITS)  # these add up to the whole run
        on_hashlife = self.slowdown * self.hashlife[0].seconds_to(generations)
        return min(self.tiles.seconds_to(generations), on_hashlife) / self.now


class Tiles:
    def __init__(self, replay):
        self.replay, self.trace = replay, replay.tiles

    def load(self, cells, limits):
        self.cells = SimpleNamespace(generation=cells.generation, is_tiled=True, advance=self.run)
        moving = self.trace.forecast_at(cells.generation).moving
        self.replay.now += moving if cells.generation else self.trace.seconds[0]

    def unload(self):
        pass

    def is_brief(self, cells, generations):
        return False

    def forecast(self, cells, limits):
        trace = self.trace if cells.is_tiled else self.replay.hashlife[0]
        return trace.forecast_at(cells.generation)

    def run(self, generations, seconds, limits):
        trace, start = self.trace, self.cells.generation
        began = trace.seconds_to(start)
        in_time = trace.convert(began + min(seconds, 0.04), trace.seconds, trace.generations)
        self.cells.generation = min(start + generations, max(start + 4, math.ceil(in_time)))
        self.replay.now += trace.seconds_to(self.cells.generation) - began + SLICE_SECONDS


class HashLife:
    def __init__(self, replay):
        self.replay = replay

    def load(self, cells, limits):
        self.cells = SimpleNamespace(generation=cells.generation, is_tiled=False)
        nearest = max(start for start in self.replay.hashlife if start <= 2 * cells.generation)
        self.trace, self.start = self.replay.hashlife[nearest], cells.generation
        self.worked = self.trace.seconds[0]  # what was worked out is kept, even if time ran out
        self.replay.now += self.worked

    def run(self, generations, seconds, limits):
        trace, slowdown = self.trace, self.replay.slowdown
        needed = trace.seconds_to(self.cells.generation + generations - self.start) - self.worked
        took = min(max(needed, 0) * slowdown, seconds)
        self.worked += took / slowdown
        self.replay.now += took + JUMP_SECONDS
        self.novelty = trace.novelties[trace.row(self.worked, trace.seconds)]
        if took < seconds:
            self.cells.generation += generations


def shares(files, length, calls, slowdown):
    return [
        Replay(tiles, hashlife, slowdown).share_of_best_speed(int(length * generations), calls)
        for _, generations, tiles, hashlife in files
    ]


def judge(traces):
    files = json.loads(Path(traces).read_text())
    print("The share of the better engine's speed, as its geometric mean and its least")
    print("length  calls  slowdown  even files   odd files")
    for slowdown, calls, length in product(SLOWDOWNS, CALLS, LENGTHS):
        halves = [shares(files[parity::2], length, calls, slowdown) for parity in (0, 1)]
        figures = [f"{geometric_mean(half):6.2f} {min(half):5.2f}" for half in halves]
        print(f"{length:6} {calls:6} {slowdown:9}", *figures)


if __name__ == "__main__":
    {"record": record, "judge": judge}[sys.argv[1]](*sys.argv[2:])
