"""B0 rules, and every way of joining a grid's edges."""

import pickle

import numpy as np
import pytest
import reference
from helpers.golly import needs_golly, through_golly
from helpers.inputs import RULES, map_rule, soup

from fastlife import Cycle, Rule, Universe, parse, pattern

LOPSIDED = np.random.default_rng(4).random(510) < 0.5
ALTERNATING = [
    "B013468/S023",
    "B01245678/S0145",
    "B02-a/S12",
    "B01/S3H",
    map_rule([1, *LOPSIDED, 0]),
]
B0_RULES = [*ALTERNATING, "B0123478/S01234678", "B02-a/S128", map_rule([1, *LOPSIDED, 1])]
GRIDS = ["T14,11", "P14,11", "T0,11", "T14,0", "P0,11", "P14,0", "T14+3,11", "T14,11-4"]
GRIDS += ["K14*,11", "K14,11*", "K14*+1,11", "K13,12*+1", "C14,11", "S13"]


@pytest.mark.parametrize("engine", ["auto", "tiles", "hashlife"])
@pytest.mark.parametrize("rule", B0_RULES, ids=lambda rule: rule[:12])
def test_b0_matches_the_rule_run_literally(tuned, engine, rule):
    universe = Universe(soup((30, 30)), rule=rule)
    truth = np.pad(soup((30, 30)), 75) ^ universe.background
    for count in (1, 2, 1, 5, 17, 16, 23):
        universe.step(count, engine=engine if count != 2 else "hashlife")
        truth = reference.evolve(truth, count, rule, "wrap")
        universe[3, count], truth[78, 75 + count] = 1, 1 ^ universe.background
        assert np.array_equal(universe[-75:105, -75:105] ^ universe.background, truth)
        universe = pickle.loads(pickle.dumps(universe)) if count == 17 else universe


def test_what_depends_on_the_background(twin):
    even = Universe(rule="B0/S")
    odd = even.evolved(10**30 + 1)
    assert (even.background, odd.background, Universe(rule="B0/S8").background) == (0, 1, 1)
    assert even != odd
    assert even == odd.evolved(1)
    assert even.find_cycle(9) == odd.find_cycle(9) == Cycle(0, 2)
    with pytest.warns(UserWarning, match="Golly refuses"):
        assert parse(odd.to_text()) == parse(odd.to_text(format="mc")) == odd
    odd[0, 0] = 1
    for refused in (
        lambda: even | odd,
        lambda: setattr(odd, "rule", "B3/S23"),
        lambda: even.__setitem__((slice(0, 2), slice(0, 2)), odd),
        odd.apgcode,
        odd.objects,
    ):
        with pytest.raises(ValueError, match="B0"):
            refused()
    odd.rule = "B01/S"
    assert (odd.population, odd.background) == (1, 1)


@needs_golly
@pytest.mark.parametrize("grid", ["", *GRIDS])
@pytest.mark.parametrize(
    "rule", ["B36/S23", RULES[-1], B0_RULES[0], B0_RULES[5]], ids=lambda r: r[:9]
)
def test_golly_carries_on_to_the_same_cells(twin, tmp_path, rule, grid):
    universe = Universe(soup((11, 13)), rule=rule + (grid and f":{grid}"))
    for count in (1, 30, 33):
        theirs = through_golly(universe, tmp_path / "a.rle", count)
        universe.step(count)
        assert theirs.rule == universe.rule
        assert np.array_equal(theirs.to_array(), universe.to_array())


@pytest.mark.parametrize(
    ("text", "spelling"),
    [
        ("k10,20", "K10,20*"),
        ("K10*+3,20", "K10*+1,20"),
        ("K9*+1,20", "K9*,20"),
        ("K10*", "K10*,10"),
        ("T10+13,20", "T10+3,20"),
        ("T10-3,20", "T10-3,20"),
        ("T10+10,20", "T10,20"),
        ("T,5", "T0,5"),
        ("C10", "C10,10"),
        ("S10", "S10"),
    ],
)
def test_grids_are_spelled_as_golly_spells_them(text, spelling):
    assert str(Rule(f"Life:{text}")) == f"B3/S23:{spelling}"


@pytest.mark.parametrize(
    "text",
    ["K10+1,20*", "T10+1,20+1", "T0+1,5", "S10,12", "C0,5", "P10+1,5", "T10*,5", "K4*,4*", "Q4"],
)
def test_grids_that_cannot_be(text):
    with pytest.raises(ValueError, match="names a grid that"):
        Rule(f"Life:{text}")


@pytest.mark.parametrize("grid", GRIDS)
def test_cycles_and_leaps_on_every_grid(native, grid):
    universe, seen = Universe(pattern("glider"), origin=(-1, -1), rule=f"B3/S23:{grid}"), {}
    cycle, runner = universe.find_cycle(5000), universe.copy()
    while True:
        array, corner = runner.to_array(), list((runner.bounds or (0, 0))[:2])
        for axis, endless in enumerate((",0", "0,")):
            corner[axis] *= endless not in grid
        if (key := (array.shape, array.tobytes(), *corner)) in seen:
            break
        seen[key] = runner.generation
        runner.step()
    assert (cycle.start, cycle.period) == (seen[key], runner.generation - seen[key])
    periods = 10**20
    far = universe.evolved(runner.generation + periods * cycle.period)
    assert far == runner.shifted(*(periods * move for move in cycle.shift))
    assert pickle.loads(pickle.dumps(far)) == parse(far.to_text()) == far


@pytest.mark.parametrize("grid", ["T0,21", "P21,0"])
def test_a_tube_is_a_grid_too_long_to_cross(twin, grid):
    board = np.pad(soup((21, 21)), ((0, 0), (0, 1500)))
    board[:, -21:] = soup((21, 21), seed=1)
    board = board if grid[0] == "T" else board.T
    tube, finite = (
        Universe(board, origin=(-10, -10), rule=f"B36/S23:{name}")
        for name in (grid, grid.replace("0", "6000"))
    )
    for universe in (tube, finite):
        universe[3, 3] = 1
        universe.step(700)
    assert np.array_equal(tube.coords(), finite.coords())
    with pytest.raises(ValueError, match="outside the grid"):
        tube[11, 11] = 1
    assert np.array_equal(tube.coords(), finite.coords())
