"""Universes with more than two states: edits, moves, pickles, files and pictures."""

import operator
import pickle
from pathlib import Path

import numpy as np
import pytest
from helpers.golly import needs_golly, run_golly
from helpers.inputs import mixture
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fastlife import Rule, Universe, parse

RULE = "345/2/256"
BOARD = mixture((21, 30), 256) | np.pad(np.zeros((19, 28), np.uint8), 1, constant_values=1)
CYCLIC = Rule.from_function(lambda state, count: (state + count) % 3, states=3)


@given(st.lists(st.tuples(*[st.integers(0, 20)] * 4, st.integers(0, 255), st.integers(0, 2))))
def test_edits_follow_an_array(edits):
    board, universe = np.zeros((41, 41), np.uint8), Universe(rule=RULE)
    for top, left, height, width, state, kind in edits[:8]:
        window = np.s_[top : top + height + 1, left : left + width + 1]
        value = mixture((height + 1, width + 1), state + 1) if kind else state
        if kind == 2:
            value[0, 0] = 1  # a universe is placed by the corner of its live cells
        board[window], universe[window] = value, Universe(value, rule=RULE) if kind == 2 else value
    assert_array_equal(universe[0:41, 0:41], board)
    assert universe[3, 4] == board[3, 4]
    assert_array_equal(universe.coords(), np.argwhere(board))
    assert universe.evolved(1) == Universe(board, rule=RULE).evolved(1)


def test_a_universe_in_a_huge_window():
    universe = Universe(BOARD.T, rule=RULE)
    universe[0 : 10**9, 0 : 10**9] = Universe(BOARD, origin=(5, 5), rule=RULE)
    assert universe == Universe(BOARD, rule=RULE)


def test_moves_keep_states():
    universe = Universe(BOARD, rule=RULE)
    assert_array_equal(universe.rotated().to_array(), np.rot90(BOARD))
    assert_array_equal(universe.flipped(1).shifted(3, 10**20).to_array(), BOARD[:, ::-1])
    assert universe != Universe(BOARD != 0, rule=RULE)
    assert universe.to_array(block=100).tolist() == [[1]]


@pytest.mark.parametrize("value", [4, -1, 1.5, [[1, 4]], Universe([[1, 4]], rule=RULE)], ids=repr)
def test_a_value_that_is_no_state(value):
    universe = Universe([[1, 2, 3]], rule="Star Wars")
    with pytest.raises(ValueError, match="state"):
        universe[0:1, 0:2] = value
    assert universe.to_array().tolist() == [[1, 2, 3]]


def test_a_new_rule_needs_every_state_in_use():
    universe = Universe([[1, 2, 3]], rule=RULE)
    with pytest.raises(ValueError, match="state 3"):
        universe.rule = "Brian's Brain"
    universe.rule = "Star Wars"
    universe[0, 1:3] = 1
    universe.rule = "Life"
    assert universe.evolved(2) == Universe([[1, 1, 1]])


@pytest.mark.parametrize("side", [9, 200])
@pytest.mark.parametrize("most", [1, 3, 255])
def test_operators_take_the_state_on_the_right(side, most):
    one, other = mixture((side, side), 256), mixture((side + 3, side), most + 1)[3:, ::-1]
    a, b = (Universe(board, rule=RULE) for board in (one, other))
    states = np.where(other, other, one)
    for operation in operator.or_, operator.and_, operator.xor:
        is_live = operation(one != 0, other != 0)
        assert operation(a, b) == Universe(states * is_live, rule=RULE)
    assert a - b == Universe(one * (other == 0), rule=RULE)
    assert b <= a | b
    assert not a <= a | b


def test_coords_with_states():
    coords = [(0, 1), (-1, 0), (0, 1), (5, 5), (0, 2)]
    universe = Universe.from_coords(coords, rule=RULE, states=[3, 255, 5, 0, 1])
    assert universe == Universe([[255, 0, 0], [0, 5, 1]], origin=(-1, 0), rule=RULE)
    assert Universe.from_coords([(0, 0), (0, 2)], rule=RULE, states=7)[0, :].tolist() == [7, 0, 7]
    assert Universe.from_coords([(0, 0), (0, 1)], states=[0.5, 0]) == Universe([[1]])
    assert Universe.from_coords([], rule=RULE, states=[]) == Universe(rule=RULE)


@pytest.mark.parametrize("states", [[1, 4], -1, [1.5, 1], [1, 2, 3], [[1], [2]], "ab"], ids=repr)
def test_coords_with_bad_states(states):
    with pytest.raises((TypeError, ValueError), match="states"):
        Universe.from_coords([(0, 0), (0, 1)], rule="Star Wars", states=states)


@pytest.mark.parametrize("rule", [RULE, f"{RULE}:T200,90", CYCLIC, "Bosco"], ids=str)
def test_pickles(rule):
    universe = Universe(BOARD.astype(int) % Rule(rule).states, rule=rule).evolved(3)
    assert universe.__getstate__()["version"] == 1 + (Rule(rule).states > 2)
    copy = pickle.loads(pickle.dumps(universe))
    assert (copy, copy.generation, copy.rule) == (universe, 3, Rule(rule))


def test_pickles_of_format_2_load(backend):
    stored = pickle.loads((Path(__file__).parent / "data/universe-2.pickle").read_bytes())
    assert stored == [
        Universe([[1, 0, 255], [2, 130, 0]], origin=(-7, 10**20), rule=RULE),
        Universe([[1, 2]], rule=CYCLIC),
    ]


def test_a_pickle_with_a_state_beyond_its_rule():
    state = Universe(BOARD, rule=RULE).__getstate__() | {"rule": "345/2/4"}
    with pytest.raises(ValueError, match="damaged"):
        Universe().__setstate__(state)


@pytest.mark.parametrize("gap", [2, 5000], ids=["drawn", "too sparse to draw"])
def test_runs_end_where_the_state_or_the_row_does(gap):
    universe = Universe([[1, 1, 2, 3], [3, 3, 0, 3]], rule="WireWorld")
    universe[1 + gap, 0] = 2
    assert universe.to_text().endswith(f"\n2ABC$2C.C{gap}$B!\n")


def test_rle_letters():
    text = "x = 7, y = 2, rule = 345/2/256\nA2.2XpA$.3yO2.xA!\n"
    universe = parse(text)
    assert universe.to_array().tolist() == [[1, 0, 0, 24, 24, 25, 0], [0, *[255] * 3, 0, 0, 217]]
    assert universe.to_text() == text
    with pytest.raises(ValueError, match="line 2: 'D' is state 4"):
        parse("x = 1, y = 1, rule = 345/2/4\nD!")


@needs_golly
@pytest.mark.parametrize(
    ("rule", "algorithm"), [(RULE, "Generations"), ("R2,C99,M0,S3..8,B5..7,NN", "Larger than Life")]
)
def test_golly_reads_what_we_write(tmp_path, rule, algorithm):
    universe = Universe(mixture((60, 90), Rule(rule).states), rule=rule)
    universe.write(tmp_path / "a.rle")
    theirs = run_golly(tmp_path / "a.rle", 20, algorithm, tmp_path / "b.rle")
    assert_array_equal(theirs.to_array(), universe.evolved(20).to_array())


@needs_golly
def test_a_macrocell_file_from_golly(tmp_path):
    Universe(BOARD, rule=RULE).write(tmp_path / "a.rle")
    theirs = run_golly(tmp_path / "a.rle", 2, "Generations", tmp_path / "b.mc")
    assert theirs == Universe(BOARD, rule=RULE).evolved(2)


@pytest.mark.parametrize("rule", ["WireWorld", RULE, "/2/16:T90,70"])
@pytest.mark.parametrize("shape", [(0, 0), (1, 1), (21, 30)])
def test_macrocell_holds_states(rule, shape):
    universe = Universe(mixture(shape, Rule(rule).states - 1) + 1, origin=(-3, 7), rule=rule)
    for moved in [universe] if ":" in rule else [universe, universe.shifted(10**30, -7)]:
        assert parse(moved.to_text(format="mc")) == moved


@needs_golly
@pytest.mark.parametrize("rule", ["WireWorld", RULE, "/2/16:T90,70"])
def test_golly_runs_our_macrocell_with_states(tmp_path, rule):
    universe = Universe(mixture((21, 30), Rule(rule).states), origin=(-3, 7), rule=rule).evolved(2)
    universe.write(tmp_path / "a.mc")
    algorithm = "RuleLoader" if rule == "WireWorld" else "Generations"
    assert run_golly(tmp_path / "a.mc", 50, algorithm, tmp_path / "b.mc") == universe.evolved(48)


@pytest.mark.parametrize("format", ["cells", "life106"])
def test_formats_that_would_lose_states(format):
    with pytest.raises(ValueError, match="lose the states"):
        Universe(BOARD, rule=RULE).to_text(format=format)


def test_a_rule_without_a_spelling_is_not_written():
    with pytest.raises(ValueError, match="no spelling"):
        Universe([[1]], rule=CYCLIC).to_text()
