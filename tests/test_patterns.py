"""Each built-in pattern does what it is famous for."""

import pytest

from fastlife import Cycle, Universe, pattern, pattern_names

STILL_LIFES = {
    "block": 4,
    "beehive": 6,
    "loaf": 7,
    "boat": 5,
    "ship": 6,
    "tub": 4,
    "pond": 8,
    "eater": 7,
}
CYCLES = {
    **dict.fromkeys(STILL_LIFES, Cycle(0, 1)),
    **dict.fromkeys(["blinker", "toad", "beacon", "clock"], Cycle(0, 2)),
    "pulsar": Cycle(0, 3),
    "figure-eight": Cycle(0, 8),
    "pentadecathlon": Cycle(0, 15),
    "glider": Cycle(0, 4, (1, 1)),
    **dict.fromkeys(["lwss", "mwss", "hwss"], Cycle(0, 4, (0, -2))),
    "copperhead": Cycle(0, 10, (-1, 0)),
    "diehard": Cycle(130, 1),
    "pi-heptomino": Cycle(173, 2),
}
# These send gliders away, so they settle without ever repeating: (lifespan, final population).
METHUSELAHS = {
    "r-pentomino": (1103, 116),
    "b-heptomino": (148, 28),
    "acorn": (5206, 633),
    "rabbits": (17331, 1744),
}


def test_every_name_is_tested():
    assert pattern_names() == sorted([*CYCLES, *METHUSELAHS, "gosper-gun"])


@pytest.mark.parametrize("name", CYCLES)
def test_periods(name):
    assert Universe(pattern(name)).find_cycle(200) == CYCLES[name]
    assert name not in STILL_LIFES or pattern(name).sum() == STILL_LIFES[name]


@pytest.mark.parametrize("name", METHUSELAHS)
def test_lifespans(name):
    universe, (lifespan, final) = Universe(pattern(name)), METHUSELAHS[name]
    universe.step(lifespan - 1)
    assert universe.population != final
    for count in (1, 2, 1000):
        universe.step(count)
        assert universe.population == final


def test_the_gun_fires_every_30_generations():
    universe = Universe(pattern("gosper-gun"))
    universe.step(30)
    assert (universe[0:9, 0:36] == pattern("gosper-gun")).all()
    assert universe.population == 36 + 5


def test_names():
    assert (pattern("Gosper gun") == pattern("gosper-gun")).all()
    assert pattern("glider") is not pattern("glider")
    for wrong, hint in (("glidr", "'glider'"), ("gun", "'gosper-gun'"), ("?", "pattern_names")):
        with pytest.raises(ValueError, match=hint):
            pattern(wrong)
