"""More states, wider neighbourhoods and chance, against tuned Numba and loops over boards."""

from functools import partial

import numpy as np

import fastlife
from bench.race import best_times, check, figure, soup
from fastlife import Rule

_SHAPE, _GENERATIONS = (1024, 1024), 10


def _asynchronous(state, count):
    return {int(count == 3 or (state == 1 and count == 2)): 0.7}


def _forest(state, burning):
    return ({1: 0.01}, 2 if burning else {2: 1e-5}, 0)[state]


def _from(start, step):
    """Start each call from the same board, so that none can settle."""
    board = start.copy()
    step(board, _GENERATIONS)
    return board


def _loop(boards, generations, rules):
    for board, rule in zip(boards, rules, strict=True):
        fastlife.step(board, generations, rule=rule)


def _lists(report):
    lengths, four = (1, 4, 30), ["Star Wars", "WireWorld", "345/2/5", "B2/S/C4"]
    title = "A list of rules with states, on 128 MB of boards, as a multiple of a loop's speed"
    report.table(title, ["side, and generations", *lengths])
    for side in (64, 128, 512, 2048):
        shape = ((1 << 27) // side**2, side, side)
        boards = np.random.default_rng(1).integers(0, 4, shape, np.uint8)
        rules, leads = four * (len(boards) // len(four)), []
        wanted = boards.copy()
        _loop(wanted, 1, rules)
        check(f"a list of rules at {side}x{side}", fastlife.evolve(boards, rule=rules), wanted)
        for length in lengths:
            ours = partial(fastlife.step, boards, length, rule=rules)
            times = best_times({"list": ours, "loop": partial(_loop, boards, length, rules)})
            leads.append(times["loop"] / times["list"])
        report.row(side, *map(figure, leads))


def run(report):
    _lists(report)
    if not report.has("numba"):
        return
    from bench import counting_peers as peers

    title = "Counting rules at 1024x1024, in billions of cells a second"
    report.table(title, ["rule", "fastlife", "Numba, tuned for that rule"])
    for name, rule, peer in [
        ("Brian's Brain", Rule("Brian's Brain"), peers.brain),
        ("Star Wars", Rule("Star Wars"), peers.star_wars),
        ("WireWorld", Rule("WireWorld"), peers.wireworld),
        ("Bosco, radius 5", Rule("Bosco"), peers.bosco),
        ("Bugsmovie, radius 10", Rule("Bugsmovie"), peers.bugsmovie),
        ("asynchronous Life", Rule.from_function(_asynchronous), peers.asynchronous),
        ("forest fire", Rule.from_function(_forest, states=3, weights=[0, 0, 1]), peers.forest),
    ]:
        start = np.random.default_rng(1).integers(0, rule.states, _SHAPE, np.uint8)
        if rule.is_random:
            start, peer = soup(_SHAPE), partial(peer, seed=0)
        ours = partial(
            _from, start, partial(fastlife.step, rule=rule, rng=np.random.default_rng(0))
        )
        theirs = partial(_from, start, peer)
        if rule.is_random:
            check(name, abs(ours().mean() - theirs().mean()) < 0.04, True)
        else:
            check(name, ours(), theirs())
        times = best_times({"ours": ours, "theirs": theirs}).values()
        report.row(name, *(figure(start.size * _GENERATIONS / time / 1e9) for time in times))
