"""Counting rules on the plane and on grids, against arrays."""

import numpy as np
import pytest
from helpers.inputs import mixture, soup
from helpers.processes import ctrl_c_when
from numpy.testing import assert_array_equal

import fastlife
from fastlife import Rule, Universe

LOPSIDED = Rule.from_function(
    lambda state, count: (state + count) % 3, states=3, neighborhood=[[1, 0, 0, 0, 1]]
)
RULES = ["Brian's Brain", "Bloomerang", "12/2-a/3", "WireWorld", "R2,C200,S3-8,B5-7,NN", LOPSIDED]
RULES += ["Bosco", "R13,C2,S200-400,B150-330,NC"]
BRAIN_SHIP = [[2, 1], [2, 1]]  # it goes east at the speed of light


def start_for(rule, shape):
    states = Rule(rule).states
    return mixture(shape, states) if states > 2 else soup(shape, density=0.5)


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_it_agrees_with_an_array(twin, rule):
    counts = [1, 1, 30, 5, 5, 5] if Rule(rule).radius < 3 else [1, 1, 9]
    margin = sum(counts) * Rule(rule).radius
    board = np.pad(start_for(rule, (230, 37)), margin)
    universe = Universe(board, origin=(-(10**30), 3), rule=rule)
    window = (-(10**30), 3, len(board) - 10**30, board.shape[1] + 3)
    for count in counts:
        universe.step(count, engine="tiles")
        fastlife.step(board, count, rule=rule)
        assert_array_equal(universe.to_array(bounds=window), board)
        assert universe == Universe(board, origin=window[:2], rule=rule)
        assert universe.population == np.count_nonzero(board)


def test_a_sleeping_wire_wakes(twin):
    board = np.full((1, 300), 3, np.uint8)
    board[0, :2] = 2, 1
    universe = Universe(board, rule="WireWorld")
    universe.step(250, engine="tiles")
    assert_array_equal(universe[:, :], fastlife.evolve(board, 250, rule="WireWorld"))
    universe[0, 5] = 1
    universe.step(4, engine="tiles")
    assert universe[0, :11].tolist() == [3, 1, 2, 3, 3, 3, 3, 3, 2, 1, 3]


def test_an_edit_wakes_sleeping_parcels(twin):
    board = np.zeros((300, 700), np.uint8)
    board[::50] = 3
    universe = Universe(board, rule="WireWorld")
    for row, col in (0, 5), (100, 383), (250, 690):
        universe.step(48, engine="tiles")
        fastlife.step(board, 48, rule="WireWorld")
        universe[row, col] = board[row, col] = 1
        universe[50, : 24 * 9] = board[50, : 24 * 9] = 0
        assert (universe.population, universe.bounds) == (np.count_nonzero(board), (0, 0, 251, 700))
        assert_array_equal(universe[0:300, 0:700], board)


@pytest.mark.parametrize("gap", [20, 60, 130, 290])
def test_a_small_pattern_stays_on_one_board_only_while_it_fits(tuned, gap):
    board = np.zeros((400, 800), np.uint8)
    board[200:202, 200:202], board[201:203, 200 + gap : 202 + gap] = BRAIN_SHIP, [1, 2]
    universe = Universe(board, rule="Brian's Brain")
    universe.step(180, engine="tiles")
    assert_array_equal(universe[0:400, 0:800], fastlife.evolve(board, 180, rule="Brian's Brain"))


def test_ships_far_apart_leap_together(twin):
    universe = Universe(BRAIN_SHIP, rule="Brian's Brain")
    universe[10**15 : 10**15 + 2, 10**12 : 10**12 + 2] = BRAIN_SHIP
    start = universe.copy()
    universe.step(10**40 + 7, engine="tiles")
    assert universe == start.shifted(0, 10**40 + 7)
    assert universe.find_cycle(10) == fastlife.Cycle(0, 1, (0, 1))


def test_ships_that_fly_apart_need_little_memory(twin):
    universe = Universe(BRAIN_SHIP, rule="Brian's Brain")
    universe[10:12, :2] = np.transpose(BRAIN_SHIP)
    universe.max_memory = 1 << 18
    universe.step(3000, engine="tiles")
    assert (universe.population, universe.bounds) == (8, (0, 0, 3012, 3002))


def test_too_little_memory_leaves_a_whole_generation(twin):
    start = Universe(soup((40, 40)), rule="Brian's Brain")
    universe = start.copy()
    universe.max_memory = 1 << 19
    with pytest.raises(MemoryError, match="max_memory"):
        universe.step(10**6)
    assert universe.generation > 0
    assert universe == start.evolved(universe.generation)


def test_ctrl_c_leaves_a_whole_generation(twin):
    start = Universe(soup((40, 40)), rule="Brian's Brain")
    universe = start.copy()
    with ctrl_c_when(lambda: universe.generation > 0):
        universe.step(10**9)
    assert 0 < universe.generation < 10**9
    assert universe == start.evolved(universe.generation)


def test_a_pattern_that_dies_out(twin):
    universe = Universe([[1]], rule="Star Wars")
    universe.step(10**30)
    assert (universe.population, universe.bounds, universe.to_array().size) == (0, None, 0)
    assert universe == Universe(rule="Star Wars")


@pytest.mark.parametrize(("grid", "boundary"), [("T", "wrap"), ("P", "dead")])
@pytest.mark.parametrize("rule", ["345/2/4", "R5,C3,S33-57,B34-45", "WireWorld"])
def test_finite_grids(twin, rule, grid, boundary):
    board = start_for(rule, (30, 41))
    universe = Universe(board, rule=f"{rule}:{grid}41,30")
    universe[0, 0] = board[15, 20] = 2
    universe.step(9)
    later = fastlife.evolve(board, 9, rule=rule, boundary=boundary)
    assert_array_equal(universe[:, :], later)
    assert universe.copy() == Universe(later, rule=universe.rule)
    assert universe.populations(2).tolist() == [
        *fastlife.populations(later, 2, rule=rule, boundary=boundary)
    ]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (Rule.from_function(lambda state, count: {0: 0.5}), "chance"),
        ("2/02/3", "fills empty space"),
        ("345/2/4:T0,9", "only grids"),
        ("345/2/4:K9*,9", "only grids"),
    ],
)
def test_rules_that_the_plane_refuses(rule, cause):
    with pytest.raises(ValueError, match=cause):
        Universe(rule=rule)


@pytest.mark.parametrize("rule", ["Star Wars", "Bosco"])
@pytest.mark.parametrize(
    "call",
    [
        Universe.apgcode,
        Universe.objects,
        lambda universe: universe.lifespan(9),
        lambda universe: fastlife.census(np.ones((1, 4, 4)), rule=universe.rule),
    ],
)
def test_what_only_tables_can_do(rule, call):
    with pytest.raises(ValueError, match=r"a (Generations|Larger than Life) rule"):
        call(Universe([[1]], rule=rule))
