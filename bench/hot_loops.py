"""Packed boards, long runs of boards that are mostly quiet, and the cost of counting."""

from functools import partial

import numpy as np

import fastlife
from bench.race import best_times, check, duration, figure, soup


def _surrounded(cells, side):
    board = np.zeros((side, side), np.uint8)
    top, left = ((side - length) // 2 for length in cells.shape)
    board[top : top + cells.shape[0], left : left + cells.shape[1]] = cells
    return board


def _packed(report):
    names = ["step_packed", "step on bytes"] + ["packed Numba"] * report.has("numba")
    report.table("One packed generation, in billions of cells a second", ["side", *names])
    for side in (256, 1024, 4096, 16384):
        board = soup((side, side))
        bits, words = np.packbits(board, 1), np.packbits(board, 1, "little").view(np.uint64)
        calls = [partial(fastlife.step_packed, bits), partial(fastlife.step, board)]
        if len(names) > len(calls):
            from bench.counting_peers import packed_life

            calls.append(partial(packed_life, words, 1))
        for call in calls:
            call()
        check("step_packed", bits, np.packbits(board, 1))
        times = best_times(dict(zip(names, calls, strict=True))).values()
        report.row(side, *(figure(board.size / time / 1e9) for time in times))


def _quiet(report):
    report.table("1,000 generations of a 4096x4096 torus", ["on it", "time"])
    patterns = {name: fastlife.pattern(name) for name in ("acorn", "gosper-gun")}
    patterns |= {f"a soup of {side}x{side}": soup((side, side)) for side in (400, 1600, 4096)}
    for name, cells in patterns.items():
        call = partial(fastlife.evolve, _surrounded(cells, 4096), 1000, boundary="wrap")
        report.row(name, duration(best_times({name: call})[name]))


def _cycle_check(report):
    """`populations` never looks for a cycle, and this glider does not come back in time."""
    board = np.zeros((4093, 4099), np.uint8)
    board[:3, :3] = fastlife.pattern("glider")
    calls = {
        function.__name__: partial(function, board, 10**5, boundary="wrap")
        for function in (fastlife.step, fastlife.populations)
    }
    report.table("10^5 generations of one glider on a 4093x4099 torus", list(calls))
    report.row(*map(duration, best_times(calls).values()))


def _counting(report):
    functions = (fastlife.evolve, fastlife.populations)
    report.table(
        "50 generations, with and without their populations", ["side", "evolve", "populations"]
    )
    for side in (8, 25, 100, 1000):
        calls = {function: partial(function, soup((side, side)), 50) for function in functions}
        report.row(side, *map(duration, best_times(calls).values()))


def run(report):
    _packed(report)
    _quiet(report)
    _cycle_check(report)
    _counting(report)
