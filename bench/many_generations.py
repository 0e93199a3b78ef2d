"""Long runs, stacks and other rules, with packing and unpacking counted."""

from functools import partial

import numpy as np

import fastlife
from bench.array_peers import reference
from bench.race import best_times, check, duration, figure, soup

LONG_RUNS = [(64, 1000), (256, 1000), (1000, 1000), (1024, 1000), (8192, 256), (26000, 256)]
STACKS = [((100_000, 8, 8), 20), ((50_000, 25, 25), 5), ((10_000, 32, 32), 100)]
RULES = {
    "Life": "B3/S23",
    "other B/S": "B3678/S34678",
    "hexagonal": "B2/S34H",
    "isotropic": "B3-jknr4ity5ijk6i8/S23-a4city6c7c",
    "MAP": "MAP" + "B9" * 43,
}
_CORNER, _CYCLE_SAMPLE = 64, 200


def _rate(board, generations, seconds):
    return figure(board.size * generations / seconds / 1e9)


def _long_runs(report, numba):
    peers = ["bit-packed Numba", "tuned Numba"] if numba else []
    report.table("Long runs, in billions of cells a second", ["board", "fastlife", *peers])
    for side, generations in LONG_RUNS:
        board = soup((side, side))
        calls = {"fastlife": partial(fastlife.evolve, board, generations)}
        if numba:
            calls["packed"] = partial(numba.packed_run, board, generations)
        reach = _CORNER + generations
        expected = reference(board[:reach, :reach], generations)[:_CORNER, :_CORNER]
        for name, call in calls.items():
            check(name, call()[:_CORNER, :_CORNER], expected)
        rates = [_rate(board, generations, time) for time in best_times(calls).values()]
        if numba:  # the other race checks these, and their generations all cost the same
            steps = {make: make(board.copy()) for make in (numba.by_column_sums, numba.by_row_ring)}
            rates.append(_rate(board, 1, min(best_times(steps).values())))
        report.row(f"{side}x{side}, {generations} generations", *rates)


def _stacks(report, numba):
    report.table("Stacks of tori", ["boards", "fastlife", *["tuned Numba"] * bool(numba)])
    for shape, generations in STACKS:
        boards = soup(shape)
        calls = {"fastlife": partial(fastlife.evolve, boards, generations, boundary="wrap")}
        if numba:
            calls["Numba"] = partial(_stepped_copy, numba, boards, generations)
        for name, call in calls.items():
            check(name, call()[::97], reference(boards[::97], generations, "wrap"))
        label = f"{shape[0]:,} of {shape[1]}x{shape[2]}, {generations} generations"
        report.row(label, *map(duration, best_times(calls).values()))

    boards = soup((20_000, 16, 16))
    calls = {"fastlife": partial(fastlife.find_cycle, boards, 2000, boundary="wrap")}
    if numba:
        calls["Numba"] = lambda: [numba.dictionary_cycle(b, 2000) for b in boards[:_CYCLE_SAMPLE]]
        found = calls["fastlife"]()
        pairs = list(zip(found.start, found.period, strict=True))
        check("find_cycle", pairs[:_CYCLE_SAMPLE], calls["Numba"]())
        ours, sample = best_times(calls).values()
        theirs = sample * len(boards) / _CYCLE_SAMPLE
        label = f"cycles of 20,000 of 16x16 (Numba scaled up from {_CYCLE_SAMPLE})"
        report.row(label, duration(ours), duration(theirs))


def _stepped_copy(numba, boards, generations):
    numba.torus_batch(boards := boards.copy(), generations)
    return boards


def busy_run(board, generations, **options):
    """Long runs start afresh each time, since a board that has settled costs far less."""
    if generations == 1:
        return partial(fastlife.step, board.copy(), **options)
    return partial(fastlife.evolve, board, generations, out=np.empty_like(board), **options)


def _relative(times):
    first = next(iter(times.values()))
    return [figure(first / time) for time in times.values()]


def _rules(report):
    report.table("Rules at 1024x1024, as a share of Life's speed", ["generations", *RULES])
    board = soup((1024, 1024))
    for generations in (1, 256):
        calls = {rule: busy_run(board, generations, rule=rule) for rule in RULES.values()}
        report.row(generations, *_relative(best_times(calls)))


def run(report):
    numba = report.numba_peers()
    _long_runs(report, numba)
    _stacks(report, numba)
    _rules(report)
