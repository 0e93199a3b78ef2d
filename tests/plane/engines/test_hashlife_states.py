"""HashLife under counting rules of radius 1, alone and as "auto" uses it."""

import pickle

import numpy as np
import pytest
from helpers.inputs import mixture
from helpers.processes import ctrl_c_after
from numpy.testing import assert_array_equal

import fastlife
from fastlife import Rule, Universe
from fastlife._plane.cells.forms import as_cells, from_states
from fastlife._plane.engines import Limits
from fastlife._plane.engines.parcels import ParcelEngine
from fastlife._rules.rule import spec_of
from fastlife._shared.types import Bounds


def scrambled(states, **options):
    """Every state is in use, and empty space stays empty."""

    def next_state(state, count):
        return (5 * state + count) % states if state or count % 3 == 2 else 0

    return Rule.from_function(next_state, states=states, **options)


RULES = ["Brian's Brain", "WireWorld", "12/2-a/3", "345/2/16", "345/2/17", "R1,C256,S1-2,B1,NN"]
RULES += [scrambled(16, weights=range(16)), scrambled(256, weights=range(256))]
RULES += [scrambled(5, neighborhood=[[1, 0, 1]]), scrambled(20, neighborhood=[[0], [0], [2]])]
RULES += [scrambled(4, weights=np.roll(np.eye(4, dtype=int), 1, axis=1))]
STAR_WARS_SHIP = [[3, 2, 1], [3, 2, 1]]  # it goes east at the speed of light


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_it_agrees_with_an_array_through_edits_and_other_engines(tuned, rule):
    states, top, left = Rule(rule).states, -(10**30) - 3, 5
    board = np.pad(mixture((30, 41), states), 70)
    universe = Universe(board, origin=(top, left), rule=rule)
    engines = ["hashlife"] * 3 + ["tiles", "hashlife", "auto", "hashlife"]
    for count, engine in zip([1, 2, 19, 5, 16, 3, 7], engines, strict=True):
        universe.step(count, engine=engine)
        fastlife.step(board, count, rule=rule)
        value = mixture((9, 20), states) if count % 2 else states - 1
        universe[top + 61 : top + 70, left + 63 : left + 83] = board[61:70, 63:83] = value
        assert universe[top + 69, left + 82] == board[69, 82]
        assert_array_equal(universe[top : top + 170, left : left + 181], board)
        expected = Universe(board, origin=(top, left), rule=rule)
        assert (universe.population, universe.bounds) == (expected.population, expected.bounds)
        assert universe == expected


@pytest.mark.parametrize("engine", ["auto", "hashlife"])
def test_two_ships_fly_apart_for_ever(twin, engine):
    east = Universe(STAR_WARS_SHIP, origin=(0, 10), rule="Star Wars")
    south = Universe(np.transpose(STAR_WARS_SHIP), origin=(10, 0), rule="Star Wars")
    universe, far = east | south, 10**15
    universe.step(far, engine=engine)
    assert universe.population == 12
    assert universe == east.shifted(0, far) | south.shifted(far, 0)


@pytest.mark.parametrize("states", [4, 40])
def test_patterns_too_large_for_parcels(twin, states):
    rule, far = f"345/2/{states}", 10**40
    part = Universe(mixture((12, 12), states), rule=rule)
    universe = pickle.loads(pickle.dumps(part | part.shifted(far + 1, -far)))
    universe.step(9)
    part.step(9)
    assert universe == part | part.shifted(far + 1, -far)


@pytest.mark.parametrize("states", [4, 16, 200])
@pytest.mark.parametrize("side", [21, 190], ids=["listed", "as a table"])
def test_every_way_of_reading_the_tree(twin, states, side):
    rule, board = f"345/2/{states}", np.pad(mixture((side, side), states), 600)
    universe = Universe(board, rule=rule).shifted(-3, 10**20 + 5)
    universe.step(engine="hashlife")
    fastlife.step(board, rule=rule)
    for top, left, size in [(0, 0, 1100), (597, 603, 13), (611, 590, 1), (0, 0, 9), (300, 5, 800)]:
        window = universe[top - 3 : top - 3 + size, 10**20 + 5 + left : 10**20 + 5 + left + size]
        assert_array_equal(window, board[top : top + size, left : left + size])
    assert [universe[607, 10**20 + 5 + col] for col in range(595, 625)] == list(board[610, 595:625])
    wanted = Universe(board, rule=rule).shifted(-3, 10**20 + 5)
    for made in (universe.copy(), pickle.loads(pickle.dumps(universe))):
        assert made == wanted
    assert fastlife.parse(universe.to_text()).to_array().tolist() == wanted.to_array().tolist()


def test_a_vast_field_of_wire(twin):
    universe = Universe([[3]], rule="WireWorld")
    universe[0 : 10**12, 0 : 10**12] = 3
    universe[5, 5] = 1
    universe.step(2)
    universe[7 : 10**12, 0 : 10**12] = 0
    assert universe.population == 7 * 10**12
    corner = np.pad([[1]], ((5, 9), (5, 14)), constant_values=3)
    assert_array_equal(universe[0:7, 0:20], fastlife.evolve(corner, 2, rule="WireWorld")[:7])


def test_garbage_is_collected_within_max_memory(native):
    start = Universe(mixture((60, 60), 3), rule="Brian's Brain")
    universe = start.copy()
    universe.max_memory = 1 << 20
    for _ in range(6):
        universe.step(50, engine="hashlife")
    assert universe == start.evolved(300)
    universe.max_memory = 1
    with pytest.raises(MemoryError, match="max_memory"):
        universe.step(10**6, engine="hashlife")
    assert universe == start.evolved(300)


def test_ctrl_c_leaves_the_cells_as_they_were(twin):
    start = Universe(mixture((60, 60), 3), rule="Brian's Brain")
    universe = start.copy()
    with ctrl_c_after(0.1):
        universe.step(10**9, engine="hashlife")
    assert (universe, universe.generation) == (start, 0)


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_run_that_keeps_pausing_still_finds_its_period(twin, is_edited):
    """The loop's period is 10, which no single round spans a whole number of times."""
    loop = np.array([[0, 2, 1, 3, 3, 0], [3, 0, 0, 0, 0, 3], [0, 3, 3, 3, 3, 0]], np.uint8)
    engine, goal, limits = ParcelEngine(spec_of("WireWorld")), 10**15 + 3, Limits(1 << 30)
    engine.load(as_cells(from_states(loop, 0, 0)), limits)
    engine.run(goal, 0, limits)
    wanted = fastlife.evolve(loop, 3, rule="WireWorld")
    if is_edited:
        wanted = 3 * (loop != 0)
        engine.assign(Bounds(0, 0, 3, 6), wanted, limits)
    for _ in range(40):
        engine.run(goal - engine.cells.generation, 0, limits)
    assert engine.cells.generation == goal
    assert_array_equal(engine.cells.states_in(Bounds(0, 0, 3, 6)), wanted)


def test_a_wider_rule_has_no_hashlife():
    with pytest.raises(ValueError, match="Larger than Life rule of radius 5"):
        Universe([[1]], rule="Bosco").step(engine="hashlife")
