"""Rules of the cells themselves, masks of integers, tables of weights and Wolfram's rules."""

import pickle
import random
from functools import cache

import counting_reference as reference
import numpy as np
import pytest
from helpers.inputs import BOUNDARIES, mixture, soup
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import fastlife
from fastlife import Rule, Universe

CROSS = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
SUCCESSORS = np.roll(np.eye(4, dtype=int), 1, axis=1)


def scrambled(states):
    return lambda cells: hash(cells) // 7 % states


def wind(cells):
    return [{1: 0.01}, {2: 0.9 if cells[1] == 2 else 0.2 * (2 in cells)}, 0][cells[2]]


# Between them, these take every size of count and way of deciding.
BY_CELLS = {
    "shuffles": (scrambled(3), 3, CROSS),
    "lookups": (scrambled(8), 8, CROSS),
    "square": (scrambled(3), 3, np.ones((3, 3))),
    "long row": (scrambled(2), 2, [[1] * 19]),
    "lopsided": (scrambled(4), 4, [[1, 0, 0, 0, 0], [0, 0, 0, 0, 1], [0, 1, 0, 0, 0]]),
    "many states": (scrambled(256), 256, [[1, 0, 0]]),
    "alone": (lambda cells: (cells[0] * 2 + 1) % 5, 5, [[0]]),
    "wind": (wind, 3, CROSS),
    "mostly chance": (lambda c: {c[0]: 0.3, (c[4] + 1) % 6: c[1] / 9} if c[3] else 0, 6, CROSS),
}


@cache
def made(name):
    function, states, mask = BY_CELLS[name]
    return Rule.from_cells(function, states=states, neighborhood=mask)


@cache
def expected(name, shape, boundary):
    board = mixture(shape, made(name).states)
    return reference.evolve_by_cells(board, 2, *BY_CELLS[name], boundary, rng=4)


@pytest.mark.parametrize("name", BY_CELLS)
def test_every_kind_of_function_of_cells(backend, name):
    shapes = [(1, 1), (9, 2), (3, 300), (30, 3, 7)]
    for index, boundary in enumerate(BOUNDARIES):
        board = mixture(shapes[index % 4], made(name).states, ["u1", "i4", "u1"][index % 3])
        board = np.array(board, order="CF"[index > 5])
        fastlife.step(board, 2, rule=made(name), boundary=boundary, rng=4)
        assert_array_equal(board, expected(name, board.shape, boundary))


@given(states=st.integers(2, 4), seed=st.integers(0, 999))
@settings(max_examples=settings().max_examples // 2)
def test_functions_that_ignore_cells_and_confuse_states(twin, states, seed):
    """Such a function is restated by a smaller count, which must lose nothing."""
    generator = np.random.default_rng(seed)
    mask = generator.permutation(15).reshape(3, 5) < 5
    mask[1, 2] = True
    kinds = generator.integers(0, generator.integers(1, states + 1), states)
    factors, table = generator.integers(0, 3, mask.sum()), generator.integers(0, states, (4, 99))
    centre = mask.flat[:7].sum()

    def function(cells):
        return table[cells[centre], factors @ kinds[list(cells)]]

    rule, board = (
        Rule.from_cells(function, states=states, neighborhood=mask),
        mixture((9, 20), states),
    )
    wanted = reference.evolve_by_cells(board, 1, function, states, mask, "wrap")
    assert_array_equal(fastlife.evolve(board, rule=rule, boundary="wrap"), wanted)


def test_the_function_gets_each_tuple_of_ints_once():
    calls = []
    Rule.from_cells(lambda cells: calls.append(cells) or 0, states=3, neighborhood=[1, 0, 0])
    assert calls == [(west, centre) for west in range(3) for centre in range(3)]
    assert {type(cell) for cells in calls for cell in cells} == {int}


def test_rules_that_behave_alike_are_equal():
    table = soup(512)
    by_cells = Rule.from_cells(lambda cells: table[int("".join(map(str, cells)), 2)])
    assert str(by_cells) == str(Rule.from_table(table))
    places = 2 ** np.arange(9)[::-1].reshape(3, 3)
    assert Rule.from_function(lambda s, n: table[n], neighborhood=places) == by_cells

    def ones(cells):
        return (cells[:4] + cells[5:]).count(1)

    brain = Rule.from_cells(lambda c: [int(ones(c) == 2), 2, 0][c[4]], states=3)
    assert str(brain) == "/2/3"
    wires = Rule.from_cells(lambda c: [0, 2, 3, 1 if ones(c) in (1, 2) else 3][c[4]], states=4)
    assert wires == Rule("WireWorld")
    doubled = 2 * reference.square(5)
    bosco = Rule.from_function(lambda s, n: 68 - 2 * s <= n <= 90 + 24 * s, neighborhood=doubled)
    assert bosco == Rule("Bosco")
    alike = Rule.from_function(lambda s, n: n in (3 + 2 * s, 3 + 3 * s), weights=[[0, 1], [1, 0]])
    assert alike == Rule("Life")
    rows = Rule.from_function(lambda s, n: n % 3, states=3, weights=[[0, 1, 2]] * 3)
    assert rows == Rule.from_function(lambda s, n: n % 3, states=3, weights=[0, 1, 2])


@pytest.mark.parametrize(
    ("name", "mask"),
    [
        ("moore", 1),
        ("Moore", 1),
        ("von neumann", CROSS),
        ("Von_Neumann", CROSS),
        ("VON-NEUMANN", CROSS),
        ([2.0, 0, 1], [[2, 0, 1]]),
    ],
)
def test_ways_to_give_a_neighborhood(name, mask):
    one, other = (Rule.from_function(lambda s, n: n == 2, neighborhood=x) for x in (name, mask))
    assert one == other
    assert_array_equal(*(fastlife.neighbors(soup((9, 9)), neighborhood=x) for x in (name, mask)))


def test_wolframs_rules_are_tables():
    for number in range(256):
        rule = Rule.from_table([(number >> ((n >> 3) & 7)) & 1 for n in range(512)])
        assert str(Rule(f"W{number}")) == str(rule)
    assert Rule("w30") == Rule("Rule 30") == Rule("rule30") == Rule("W030") == Rule("W30")


@pytest.mark.parametrize("text", ["W30", "w110:T10,10", "Rule 30", "W30History"])
def test_a_file_means_something_else_by_them(text):
    with pytest.raises(ValueError, match=r"Golly's drawing.*history\(row"):
        fastlife.parse(f"x = 1, y = 1, rule = {text}\no!")


def test_a_universe_writes_them_as_tables(tmp_path):
    universe = Universe([[1]], rule="W30").evolved(3)
    assert universe.to_array().tolist() == [[1, 1, 0, 1, 1, 1, 1]]
    universe.write(tmp_path / "row.rle")
    assert fastlife.read(tmp_path / "row.rle") == universe


KEEPING_SPACE_EMPTY = {
    "cells": lambda: Rule.from_cells(lambda c: (c[0] + 2 * c[3]) % 4, states=4, neighborhood=CROSS),
    "numbers": lambda: Rule.from_function(
        lambda s, n: n % 4, states=4, neighborhood=[3, 1, 0, 0, 2]
    ),
    "cyclic": lambda: Rule.from_function(
        lambda s, n: (s + (n > 1)) % 4, states=4, weights=SUCCESSORS
    ),
}


@pytest.mark.parametrize("name", KEEPING_SPACE_EMPTY)
def test_pickles_and_universes_take_them(twin, name):
    rule, board = KEEPING_SPACE_EMPTY[name](), np.pad(mixture((9, 9), 4), 20)
    later = fastlife.evolve(board, 7, rule=rule)
    assert_array_equal(fastlife.evolve(board, 7, rule=pickle.loads(pickle.dumps(rule))), later)
    universe = pickle.loads(pickle.dumps(Universe(board, rule=rule)))
    assert universe.rule == rule
    assert universe.evolved(7) == Universe(later, rule=rule)


def test_a_universe_refuses_one_that_fills_space():
    rule = Rule.from_function(lambda s, n: n > 0, states=3, weights=np.eye(3, dtype=int))
    with pytest.raises(ValueError, match="fills empty space"):
        Universe([[1]], rule=rule)


def never_called(*arguments):
    pytest.fail("the function was called")


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"states": 5}, ValueError, r"5\^9 ways.*at most 8 cells.*from_function"),
        ({"neighborhood": [1] * 21}, ValueError, "at most 20 cells"),
        ({"neighborhood": 500, "states": 256}, ValueError, "at most 2 cells"),
        ({"neighborhood": [2, 1, 1]}, ValueError, "holds 2.*from_function"),
        ({"neighborhood": "hexagonal"}, ValueError, "'moore', 'von neumann'"),
        ({"neighborhood": [1, 1]}, ValueError, "odd number"),
        ({"states": 1}, ValueError, "states must be 2 or more"),
    ],
)
def test_from_cells_refuses_at_once(options, error, cause):
    with pytest.raises(error, match=cause):
        Rule.from_cells(never_called, **options)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"neighborhood": [1, 0, -1]}, ValueError, "holds -1"),
        ({"neighborhood": [1, 0, 0.5]}, ValueError, "holds 0.5"),
        ({"neighborhood": [1, 0, np.nan]}, ValueError, "holds nan"),
        ({"neighborhood": [1, 0, np.inf]}, ValueError, "adds up to inf"),
        ({"neighborhood": np.array([2**63, 0, 2**63], "u8")}, ValueError, "adds up to"),
        ({"neighborhood": [1, 0, 2**19]}, ValueError, "over the limit of 2\\^20"),
        ({"neighborhood": "3"}, TypeError, "must be a radius"),
        ({"weights": [[0, 1], [1]]}, ValueError, r"weights\[1\] has 1 values"),
        ({"weights": [[0, 1], 1]}, TypeError, r"weights\[1\] must be a list"),
        ({"weights": [[0, 1]]}, ValueError, "weights has 1 values"),
        ({"weights": [[0, 1], [-1, 0]]}, ValueError, "each weight must be 0 or more"),
        ({"weights": np.eye(2)}, TypeError, "each weight must be an integer"),
    ],
)
def test_bad_masks_and_tables_of_weights(options, error, cause):
    with pytest.raises(error, match=cause):
        Rule.from_function(never_called, **options)


def test_a_bad_function_of_cells_is_told_which_cells():
    with pytest.raises(ValueError, match=r"cells \(1, 0, 1\) the function returned 2;.*states=3"):
        Rule.from_cells(lambda cells: sum(cells[::2]), neighborhood=[1, 1, 1])
    with pytest.raises(IndexError) as raised:
        Rule.from_cells(lambda cells: cells[3], neighborhood=[1, 1, 1])
    assert "the cells (0, 0, 0)" in raised.value.__notes__[0]
    with pytest.raises(TypeError, match="a tuple of cells"):
        Rule.from_cells("W30")
    with pytest.warns(UserWarning, match="frozen"):
        Rule.from_cells(lambda cells: random.random() < 0.5)
