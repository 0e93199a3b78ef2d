"""Moving, turning and combining universes."""

import operator

import numpy as np
import pytest
from helpers.inputs import cells_of, soup

import fastlife
from fastlife import Universe, pattern

pytestmark = pytest.mark.usefixtures("twin")
# Few cells go one by one and more as a tree, whichever engine has them.
forms = pytest.mark.parametrize(
    ("shape", "engine"),
    [
        ((0, 0), "auto"),
        ((9, 13), "tiles"),
        ((9, 13), "hashlife"),
        ((70, 150), "tiles"),
        ((70, 150), "hashlife"),
    ],
)


def sample(shape, engine, seed=0, origin=(-11, 6)):
    universe = Universe(soup(shape, seed=seed), origin=origin)
    universe.step(1, engine=engine)
    return universe


@forms
def test_moves_match_the_cells_one_by_one(shape, engine):
    universe = sample(shape, engine)
    cells = turned = cells_of(universe)
    assert cells_of(universe.shifted(-3, 1005)) == {(r - 3, c + 1005) for r, c in cells}
    assert cells_of(universe.flipped(0)) == {(-r, c) for r, c in cells}
    assert cells_of(universe.flipped(1)) == {(r, -c) for r, c in cells}
    for turns in range(1, 5):
        turned = {(-c, r) for r, c in turned}
        assert cells_of(universe.rotated(turns)) == turned == cells_of(universe.rotated(turns - 8))
        assert np.array_equal(
            universe.rotated(turns).to_array(), np.rot90(universe.to_array(), turns)
        )
    assert cells_of(universe) == cells


@forms
@pytest.mark.parametrize("operation", [operator.or_, operator.and_, operator.xor, operator.sub])
@pytest.mark.parametrize("origin", [(-11, 6), (-14, 9), (10**15, -5)])
def test_set_operators(shape, engine, operation, origin):
    one, other = sample(shape, engine), sample((12, 20), "auto", 1, origin)
    assert cells_of(operation(one, other)) == operation(cells_of(one), cells_of(other))
    assert cells_of(operation(other, one)) == operation(cells_of(other), cells_of(one))


def test_a_result_is_like_its_left_operand():
    left = Universe(pattern("glider"), rule="HighLife").evolved(3)
    left.name, left.comments, left.max_memory = "Left", ["a"], 10**8
    for result in (left.shifted(1, 1), left.rotated(), left | Universe([[1]], rule="HighLife")):
        assert (result.generation, result.name, result.comments) == (3, "Left", ["a"])
        assert (result.rule, result.max_memory) == (left.rule, 10**8)
        assert result.comments is not left.comments
    with pytest.raises(ValueError, match="rules"):
        left | Universe()
    with pytest.raises(TypeError):
        left | [[1]]
    with pytest.raises(ValueError, match="outside the grid"):
        Universe([[1]], rule="B3/S23:T4,4").shifted(4, 0)


def test_a_trillion_cells_cost_only_their_tree():
    square = Universe()
    square[0 : 10**6, 0 : 10**6] = 1
    ring = square.rotated().shifted(10**6 - 1, 0) - square.shifted(3, 5)
    assert ring.population == 10**12 - (10**6 - 3) * (10**6 - 5)
    assert (ring | ring.shifted(10**40, 1)).population == 2 * ring.population


@pytest.mark.parametrize("side", [3, 10, 10**7])
def test_a_universe_in_a_window(side):
    universe, glider = Universe(np.ones((8, 8))), Universe(pattern("glider"), origin=(500, -9))
    universe[2 : 2 + side, 1 : 1 + side] = glider
    expected = np.ones((8, 8))
    expected[2 : 2 + side, 1 : 1 + side] = 0
    expected[2:5, 1:4] = pattern("glider")
    assert universe == Universe(expected)
    with pytest.raises(ValueError, match="enlarge the window"):
        universe[0:2, 0:9] = glider
    assert universe == Universe(expected)


def test_populations_match_those_of_an_array():
    board = np.pad(soup((20, 20)), 50)
    universe = Universe(board)
    counts = universe.populations(50, every=7)
    assert np.array_equal(counts, fastlife.populations(board, 50, every=7))
    assert (counts.dtype, universe.generation) == (np.int64, 0)
    with pytest.raises(MemoryError, match="raise every"):
        universe.populations(10**40)
