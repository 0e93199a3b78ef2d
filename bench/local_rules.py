"""Rules on a row, cyclic rules and functions of the cells, against Numba loops tuned for each."""

from functools import partial

import numpy as np

import fastlife
from bench.race import best_times, check, figure, soup
from fastlife import Rule


def _states(shape, states):
    return np.random.default_rng(1).integers(0, states, shape, np.uint8)


def _races(peers):
    """Yield a name, the cell updates, our call and the peer's."""
    for length in (1001, 200_001):
        row = soup(length)
        ours = partial(fastlife.evolve, row, 1000, rule="W30")
        theirs = partial(peers.rule_30, row, 1000, np.empty((0, 0), np.uint8))
        yield f"rule 30 on {length:,} cells, 1,000 generations", 1000 * length, ours, theirs

    def their_history(row):
        peers.rule_30(row, 1000, frames := np.empty((1001, len(row)), np.uint8))
        return frames

    ours = partial(fastlife.history, soup(2001), 1000, rule="W30")
    yield "its `history` on 2,001 cells", 1000 * 2001, ours, partial(their_history, soup(2001))

    tables, rings = soup((20, 128), density=0.5), soup((20, 100, 149), density=0.5)
    places = [64, 32, 16, 8, 4, 2, 1]
    rules = [Rule.from_function(lambda _, n, t=t: t[n], neighborhood=places) for t in tables]
    ours = partial(fastlife.evolve, rings, 100, rule=rules, boundary="wrap")
    theirs = partial(peers.radius_3, rings, tables, 100)
    yield (
        "20 rules of radius 3, each on 100 rings of 149, 100 generations",
        100 * rings.size,
        ours,
        theirs,
    )

    board, ahead = _states((1080, 1920), 14), np.roll(np.eye(14, dtype=int), 1, axis=1)
    rule = Rule.from_function(lambda s, n: (s + bool(n)) % 14, states=14, weights=ahead)
    ours, theirs = (
        partial(fastlife.evolve, board, 10, rule=rule),
        partial(peers.cyclic, board, 10, 14),
    )
    yield "14 states in a cycle on 1080x1920, 10 generations", 10 * board.size, ours, theirs

    for states in (3, 8):
        board, table = _states((1024, 1024), states), _states((states,) * 5, states)
        rule = Rule.from_cells(table.item, states=states, neighborhood="von neumann")
        ours = partial(fastlife.evolve, board, 10, rule=rule)
        theirs = partial(peers.by_table, board, 10, table)
        yield (
            f"any table of 5 cells and {states} states on 1024x1024, 10 generations",
            10 * board.size,
            ours,
            theirs,
        )


def run(report):
    if not report.has("numba"):
        return
    from bench import local_peers

    title = "Rows, cycles and functions of the cells, in billions of cells a second"
    report.table(title, ["work", "fastlife", "Numba, tuned for that"])
    for name, updates, ours, theirs in _races(local_peers):
        check(name, ours(), theirs())
        times = best_times({"ours": ours, "theirs": theirs}).values()
        report.row(name, *(figure(updates / time / 1e9) for time in times))

    board = _states((1024, 1024), 4)
    report.table(
        "Ten generations of WireWorld at 1024x1024, in ms", ["evolve", "populations", "by_state"]
    )
    counted = partial(fastlife.populations, board, 10, rule="WireWorld")
    plain = partial(fastlife.evolve, board, 10, rule="WireWorld")
    times = best_times(dict(enumerate([plain, counted, partial(counted, by_state=True)])))
    report.row(*(figure(1e3 * time) for time in times.values()))
