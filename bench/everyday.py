"""Calls just beside the fastest path: other spellings, many rules, and a busy machine."""

import multiprocessing
import os
import statistics
import time
from functools import partial
from itertools import count

import numpy as np

import fastlife
from bench.race import best_times, check, duration, figure, soup


def _spellings(report):
    board, nested, out = soup((64, 64)), soup((1, 1, 64, 64)), np.empty((64, 64), np.uint8)
    codes = count()

    def new_rule():
        bits = np.binary_repr(next(codes) % (1 << 18), 18)
        birth, survival = (
            "".join(str(n) for n in range(9) if bits[low + n] == "1") for low in (0, 9)
        )
        fastlife.step(board, rule=f"B{birth}/S{survival}")

    calls = {
        "`step(b)`": partial(fastlife.step, board),
        "shape `(1, 1, 64, 64)`": partial(fastlife.step, nested),
        "an `np.int64` count": partial(fastlife.step, board, np.int64(1)),
        "`boundary` as a list": partial(fastlife.step, board, boundary=["wrap", "dead"]),
        "`step(b, 2)`": partial(fastlife.step, board, 2),
        "`evolve(b)`": partial(fastlife.evolve, board),
        "`neighbors(b)`": partial(fastlife.neighbors, board),
        "`neighbors(b, out=)`": partial(fastlife.neighbors, board, out=out),
        "a rule not seen before": new_rule,
    }
    report.table("Small calls, at 64x64", ["call", "time"])
    for name, seconds in best_times(calls).items():
        report.row(name, duration(seconds))


def _rule_per_board(report):
    if not (numba := report.numba_peers()):
        return
    boards = soup((20_000, 32, 32))
    codes = np.random.default_rng(3).integers(0, 1 << 18, len(boards))
    rules = ((codes[:, None] >> np.arange(18)) & 1).astype(bool).reshape(-1, 2, 9)
    report.table("A rule for each of 20,000 tori of 32x32", ["generations", "fastlife", "Numba"])
    for generations in (1, 100):
        calls = {
            "fastlife": partial(fastlife.evolve, boards, generations, rule=rules, boundary="wrap"),
            "Numba": partial(numba.rule_per_board, boards, generations, codes),
        }
        check("fastlife", calls["fastlife"](), calls["Numba"]())
        report.row(generations, *map(duration, best_times(calls).values()))


def _hot_loop(side, generations, workers):
    os.environ.pop("FASTLIFE_NUM_THREADS", None)
    board = soup((side, side))
    for _ in range(300):
        fastlife.step(board, generations, workers=workers)


def _busy_machine(report):
    report.table("With a process on every core", ["call", "default workers over `workers=1`"])
    with multiprocessing.get_context("spawn").Pool() as pool:
        for side, generations in ((2048, 1), (1024, 10)):
            times = {None: [], 1: []}
            for workers in [*times] * 9:
                start = time.perf_counter()
                pool.starmap(_hot_loop, [(side, generations, workers)] * os.cpu_count(), 1)
                times[workers].append(time.perf_counter() - start)
            default, single = map(statistics.median, times.values())
            report.row(f"{side}x{side}, {generations}", f"{figure(default / single)} times as long")


def _idle_machine(report):
    report.table("With every core free", ["call", "default workers over `workers=-1`"])
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        for side in (2048, 4096):
            took = {None: 0.0, -1: 0.0}
            pool.apply(_hot_loop, (side, 1, -1))  # so that the process has started
            for workers in [*took] * 9:  # whole loops count, since a rest slows only some calls
                start = time.perf_counter()
                pool.apply(_hot_loop, (side, 1, workers))
                took[workers] += time.perf_counter() - start
            report.row(f"{side}x{side}, 1", f"{figure(took[None] / took[-1])} times as long")


def _settled(report):
    board = soup((256, 256))
    calls = {n: partial(fastlife.evolve, board, 10**n) for n in (3, 4, 6, 15)}
    report.table("A 256x256 soup that settles", ["generations", *(f"10^{n}" for n in calls)])
    report.row("time", *map(duration, best_times(calls).values()))


def run(report):
    for race in (_spellings, _rule_per_board, _busy_machine, _idle_machine, _settled):
        race(report)
