"""What each further thread gains, for every kind of work that uses them."""

from functools import partial

import fastlife
from bench.many_generations import busy_run
from bench.race import best_times, check, duration, figure, soup
from fastlife._shared.machine import usable_cores


def _on_tiles(universe, workers):
    later = universe.copy()
    later.step(1000, engine="tiles", workers=workers)
    return later.population


def _census(soups, workers):
    return fastlife.census(soups, workers=workers).counts["xs4_33"]


def run(report):
    counts = [2**power for power in range(usable_cores().bit_length())]
    columns = ["work", "one thread", *(f"{count} threads" for count in counts[1:])]
    report.table("Threads: the time on one, and how many times as fast more are", columns)

    def row(name, calls):
        first, *others = best_times(calls).values()
        report.row(name, duration(first), *(figure(first / time) for time in others))

    noisy = fastlife.Rule.from_function(lambda s, n: {int(n == 3 or (s and n == 2)): 0.7})
    for name, shape, generations, options in [
        ("2048x2048, 1 generation", (2048, 2048), 1, {}),
        ("8192x8192, 1 generation", (8192, 8192), 1, {}),
        ("8192x8192, 256 generations", (8192, 8192), 256, {}),
        ("100,000 of 32x32, 100 generations", (100_000, 32, 32), 100, {}),
        ("Bosco on 4096x4096, 10 generations", (4096, 4096), 10, {"rule": "Bosco"}),
        ("chance on 4096x4096, 10 generations", (4096, 4096), 10, {"rule": noisy, "rng": 0}),
    ]:
        board = soup(shape)
        one, most = (
            fastlife.evolve(board, generations, workers=n, **options) for n in (1, counts[-1])
        )
        check(name, most, one)
        row(name, {n: busy_run(board, generations, workers=n, **options) for n in counts})
    universe, soups = fastlife.Universe(soup((4096, 4096))), fastlife.soups("bench", 10_000)
    for name, work in {
        "a 4096x4096 soup on tiles, 1,000 generations": partial(_on_tiles, universe),
        "a census of 10,000 soups": partial(_census, soups),
    }.items():
        check(name, work(counts[-1]), work(1))
        row(name, {n: partial(work, n) for n in counts})
