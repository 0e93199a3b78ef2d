"""The cost of a cell as one thing about the input changes, to show where it jumps."""

from functools import partial

import numpy as np

import fastlife
from bench.many_generations import RULES, busy_run
from bench.race import best_times, figure, soup

GENERATIONS = [1, 2, 3, 8, 100]
_CELLS = 1 << 20
_LAYOUTS = {
    "transposed": np.transpose,
    "upside down": np.flipud,
    "mirrored": np.fliplr,
    "inner slice": lambda board: board[1:-1, 1:-1],
    "every other column": lambda board: board[:, ::2],
}


def _cases():
    for cols in (1, 3, 8, 15, 16, 31, 32, 33, 63, 65, 100, 1000, 1024, 1025, 32768, 262144, _CELLS):
        yield f"{_CELLS // cols}x{cols}", soup((_CELLS // cols, cols)), {}
    for side in (64, 128, 200, 360, 512, 2048, 4096):
        yield f"{side}x{side}", soup((side, side)), {}
    for side in (4, 8, 16, 32, 33, 64, 128, 129, 256):
        yield f"stack of {side}x{side}", soup((_CELLS // side**2, side, side)), {}
    for count in (2, 7, 8, 31, 32, 100):
        yield f"{count} of 32x32", soup((count, 32, 32)), {}
    for count in (2, 5, 12):
        yield f"{count} of 160x40", soup((count, 160, 40)), {}
    for rows in (1, 2, 3, 5):
        yield f"stack of {rows}x200", soup((_CELLS // (200 * rows), rows, 200)), {}
    for dtype in ("bool", "int16", "float32", ">i4", "int64", "longdouble"):
        yield dtype, soup((1024, 1024), dtype), {}
    for name, view in _LAYOUTS.items():
        yield name, view(soup((1024, 1024))), {}
    for boundary in ("wrap", ("dead", "alive")):
        yield f"{boundary}, transposed", soup((1024, 1024)).T, {"boundary": boundary}
    for name, rule in RULES.items():
        yield name, soup((1024, 1024)), {"rule": rule}
    yield from _counting_cases()


def _counting_cases():
    for states in (3, 16, 17, 256):
        board = np.random.default_rng(1).integers(0, states, (1024, 1024), np.uint8)
        yield f"{states} states", board, {"rule": f"345/2/{states}"}
    yield "3 states, transposed", soup((1024, 1024)).T, {"rule": "345/2/3"}
    yield "3 states, int64", soup((1024, 1024), "int64"), {"rule": "345/2/3"}
    noisy = fastlife.Rule.from_function(lambda state, count: {int(count == 3): 0.7})
    named = {name: name for name in ("WireWorld", "Star Wars", "Bosco")}
    for name, rule in (named | {"chance": noisy}).items():
        for side in (4, 16, 32, 64, 1024):
            boards = soup((_CELLS // side**2, side, side))
            yield f"{name}, stack of {side}x{side}", boards, {"rule": rule}
        tori = {"rule": rule, "boundary": "wrap"}
        yield f"{name}, stack of 16x16 tori", soup((_CELLS // 16**2, 16, 16)), tori
    for count in (100, 256, 257, 2000):
        rules = [fastlife.Rule.from_table(table) for table in soup((count, 512), "bool")]
        yield f"{count} MAP rules on 16x16", soup((count, 16, 16)), {"rule": rules}
    for name, shape, radii in [
        ("square", "M", (2, 7, 8, 127, 128, 500)),
        ("disc", "C", (2, 8, 32)),
    ]:
        for radius in radii:
            area = radius**2
            rule = f"R{radius},C0,M1,S{area}..{2 * area},B{area}..{3 * area // 2},N{shape}"
            yield f"{name} of radius {radius}", soup((1024, 1024)), {"rule": rule}


def run(report):
    title = "The cost of a cell in runs of each length, as a multiple of that at 1024x1024"
    report.table(title, ["board", *GENERATIONS])
    plain = soup((1024, 1024))
    baseline = best_times({n: partial(fastlife.step, plain, n) for n in GENERATIONS})
    for name, board, options in _cases():
        calls = {n: partial(fastlife.step, board, n, **options) for n in GENERATIONS}
        if board.size > _CELLS:  # large enough that its quiet regions would be skipped
            calls[GENERATIONS[-1]] = busy_run(board, GENERATIONS[-1], **options)
        times = best_times(calls)
        costs = (time / baseline[n] * plain.size / board.size for n, time in times.items())
        report.row(name, *map(figure, costs))
