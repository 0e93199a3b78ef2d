"""Everything about a Universe but stepping: windows, copies, settings and refusals."""

import copy
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers.inputs import cells_of, soup
from helpers.processes import output_of
from hypothesis import given, settings
from hypothesis import strategies as st

import fastlife
from fastlife import Rule, Universe, pattern

origins = st.sampled_from([0, -13, 2**31 - 20, -(2**63), 10**30])
spans = st.tuples(st.integers(0, 90), st.integers(0, 90)).map(sorted)


def in_each_form(board, origin):
    """Yield the same cells as a tree, as tiles between rounds, and on a grid."""
    yield Universe(board, origin=origin)
    tiled = Universe(board, origin=origin, rule="B/S012345678")
    tiled.step(5, engine="tiles")
    yield tiled
    if max(map(abs, origin)) < 20:
        yield Universe(board, origin=origin, rule="B3/S23:T151,170")


@given(top=origins, left=origins, rows=spans, cols=spans, block=st.integers(1, 20), data=st.data())
@settings(max_examples=settings().max_examples * 2 // 5)
def test_windows(twin, top, left, rows, cols, block, data):
    board = soup((50, 50), density=data.draw(st.sampled_from([0.004, 0.05, 0.5])))
    expected = np.pad(board, 20)[slice(*rows), slice(*cols)]
    bounds = top + rows[0] - 20, left + cols[0] - 20, top + rows[1] - 20, left + cols[1] - 20
    padded = np.pad(expected, [(0, -side % block) for side in expected.shape])
    height, width = (side // block for side in padded.shape)
    shrunk = padded.reshape(height, block, width, block).max(axis=(1, 3), initial=0)
    for universe in in_each_form(board, (top, left)):
        window = universe[bounds[0] : bounds[2], bounds[1] : bounds[3]]
        assert window.dtype == np.uint8
        assert np.array_equal(window, expected)
        assert np.array_equal(universe.to_array(bounds=bounds, block=block), shrunk)
        assert [universe[top + 7, left + col] for col in range(-2, 9)] == [0, 0, *board[7, :9]]
        assert np.array_equal(universe[top + 3, left : left + 50], board[3])


@given(origin=origins, edits=st.lists(st.tuples(spans, spans, st.integers(0, 3)), max_size=4))
@settings(max_examples=settings().max_examples * 2 // 5)
def test_assignments(twin, origin, edits):
    for universe in in_each_form(soup((40, 40)), (origin, origin)):
        model, start = np.pad(soup((40, 40)), 25), origin - 25
        for (top, bottom), (left, right), kind in edits:
            shape = (bottom - top, right - left)
            value = [0, 1, soup(shape) * -2.5, soup(shape[1:])][kind]
            universe[start + top : start + bottom, start + left : start + right] = value
            model[top:bottom, left:right] = value != 0
            assert universe.population == model.sum()
        assert np.array_equal(universe[start : start + 90, start : start + 90], model)


def test_windows_of_any_size_can_be_filled_and_shrunk(twin):
    universe, far = Universe(), 10**40
    universe[-far:far, 3:far] = 1
    universe[5:far, 5:far] = 0
    universe[-far, 3] = False
    assert universe.population == 2 * far * (far - 3) - (far - 5) ** 2 - 1
    picture = universe.to_array(bounds=(-far + 6, 5, far + 6, far + 5), block=far // 2)
    assert picture.tolist() == [[1, 1], [1, 1], [0, 0], [0, 0]]


def test_many_edits_do_not_pile_up_or_get_lost(twin):
    universe, cells = Universe(), set()
    for row, col in np.random.default_rng(0).integers(-(10**9), 10**9, (4000, 2)).tolist():
        universe[row, col] = 1
        cells.add((row, col))
    assert cells_of(universe) == cells


def test_reads_are_copies_and_open_ends_are_the_bounds(twin):
    board = pattern("glider")
    universe = Universe(board, origin=(-1, 5))
    board[:] = universe[:, :][:] = universe.to_array()[:] = 0
    assert np.array_equal(universe[:, :], pattern("glider"))
    assert np.array_equal(universe[0:, :7], pattern("glider")[1:, :2])
    universe[:, :] = 0
    assert (universe.bounds, universe.population) == (None, 0)
    assert (universe.to_array().shape, universe.coords().shape) == ((0, 0), (0, 2))


def test_coords(twin):
    corners = [[-(2**63), -(2**63)], [-(2**63), 2**63 - 1], [0, 5], [2**63 - 1, -7]]
    for coords in (corners[::-1] * 2, np.array(corners), {tuple(pair) for pair in corners}):
        assert Universe.from_coords(coords).coords().tolist() == corners
    board = soup((70, 90))
    assert np.array_equal(Universe(board).coords(), np.argwhere(board))
    assert Universe.from_coords([]) == Universe()
    beyond = Universe.from_coords([(2**63, 0)])
    assert beyond.bounds == (2**63, 0, 2**63 + 1, 1)
    with pytest.raises(OverflowError, match="int64"):
        beyond.coords()


def test_equality(twin):
    board = soup((30, 30))
    universe = Universe(board, origin=(3, 4))
    assert universe == Universe(np.pad(board, 13), origin=(-10, -9))
    assert universe != Universe(board, origin=(3, 5))
    assert universe != Universe(board, origin=(3, 4), rule="B36/S23")
    assert universe != Universe(board[::-1], origin=(3, 4))
    assert universe != "a universe"
    with pytest.raises(TypeError):
        hash(universe)


def described(universe):
    return universe, universe.generation, universe.name, universe.comments, universe.max_memory


@pytest.mark.parametrize("rule", ["B36/S23", "B2-a/S12:T40,30"])
@pytest.mark.parametrize(
    "clone", [Universe.copy, copy.copy, copy.deepcopy, lambda u: pickle.loads(pickle.dumps(u))]
)
def test_copies_are_whole_and_independent(twin, clone, rule):
    universe = Universe(soup((20, 20)), rule=rule)
    universe.step(9)
    universe.name, universe.comments, universe.max_memory = "Soup", ["one", "two"], 10**8
    twin_universe, before = clone(universe), cells_of(universe)
    assert described(twin_universe) == described(universe)
    twin_universe[0:5, 0:5] = 1
    twin_universe.step(3)
    twin_universe.comments.append("three")
    assert (cells_of(universe), universe.generation, len(universe.comments)) == (before, 9, 2)


def test_pickles_of_format_1_load(backend):
    universe = pickle.loads((Path(__file__).parent / "data/universe-1.pickle").read_bytes())
    expected = Universe(pattern("glider"), origin=(10**20, 10**20 - 5), rule="B36/S23")
    assert described(universe) == (expected, 4 * 10**20, "Glider", ["Far away"], 10**8)


def test_a_pickle_from_the_future_is_refused():
    with pytest.raises(ValueError, match="upgrade fastlife"):
        Universe().__setstate__({"version": 3})


def test_pickles_cross_backends(tmp_path):
    code = "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb')).coords().tolist())"
    universe = Universe(soup((9, 9)))
    (tmp_path / "u").write_bytes(pickle.dumps(universe))
    assert output_of(code, tmp_path / "u", FASTLIFE_BACKEND="python") == str(
        universe.coords().tolist()
    )


def test_changing_the_rule_forgets_the_old_futures(twin):
    universe = Universe(pattern("blinker"))
    universe.step(64, engine="hashlife")
    universe.rule = "B/S012"
    universe.step(65, engine="hashlife")
    assert (universe.rule, universe.generation) == (Rule("B/S012"), 129)
    assert cells_of(universe) == {(0, 0), (0, 1), (0, 2)}
    universe.rule = "B3/S23:T7,7"
    assert universe[:, :].shape == (7, 7)
    assert cells_of(universe) == {(0, 0), (0, 1), (0, 2)}


@pytest.mark.parametrize(
    ("statement", "error", "advice"),
    [
        ("u.step(-1)", ValueError, "0 or more"),
        ("u.step(1e9)", TypeError, r"int\(\)"),
        ("u.step(2**4000)", ValueError, "limit"),
        ("u.step(engine='fast')", ValueError, "hashlife"),
        ("u.rule = 'B03/S238'", ValueError, "B0"),
        ("u.rule = 'B3/S23:K9*,9*'", ValueError, "Klein"),
        ("u.rule = 'B3/S23:T2,2'", ValueError, "outside the grid"),
        ("u.rule = 'B3/S23:T100000,100000'", ValueError, r"2\^30"),
        ("u.name = 3", TypeError, "string"),
        ("u.comments = 'one'", TypeError, "list of strings"),
        ("u.max_memory = 0", ValueError, "1 or more"),
        ("u[0]", TypeError, r"u\[row, col\]"),
        ("u[0.5, 1]", TypeError, "integer"),
        ("u[::2, :]", ValueError, "step"),
        ("u[0:2, 0:2] = np.ones((3, 3))", ValueError, "shape"),
        ("u[0, 0] = 'o'", TypeError, "integers"),
        ("u[0, 0] = None", TypeError, "None"),
        ("u[0, 2**4000] = 1", ValueError, "or less"),
        ("u[0:10**6, 0:10**6]", MemoryError, "limit"),
        ("u[0:10**10, 0:10**10] = [0, 1] * 3", ValueError, "shape"),
        ("u.to_array(bounds=(0, 0, -1, 5))", ValueError, "in order"),
        ("u.to_array(block=0)", ValueError, "1 or more"),
        ("u.to_text(format='gif')", ValueError, "life106"),
        ("np.asarray(u)", TypeError, "to_array"),
        ("list(u)", TypeError, "coords"),
        ("fastlife.step(u)", TypeError, "to_array"),
        ("fastlife.evolve(u)", TypeError, "to_array"),
        ("Universe(np.ones((2, 2, 2)))", ValueError, "one board"),
        ("u | fastlife.pattern('block')", TypeError, r"Universe\(\.\.\.\)"),
        ("fastlife.pattern('block') | u", TypeError, r"Universe\(\.\.\.\)"),
        ("u - [[1]]", TypeError, r"Universe\(\.\.\.\)"),
        ("Universe({(0, 1), (1, 2)})", TypeError, "from_coords"),
        ("Universe(zip([0], [1]))", TypeError, "from_coords"),
        ("Universe('3o!')", TypeError, "parse"),
        ("fastlife.step([[1]], boundary='infinite')", ValueError, "use a Universe"),
        ("Universe([[1]], origin=5)", TypeError, r"\(row, col\)"),
        ("Universe(np.ones((4, 4)), rule='B3/S23:P3,3')", ValueError, "outside the grid"),
        ("Universe.from_coords([1, 2, 3])", ValueError, r"\(n, 2\)"),
        ("Universe.from_coords([(1.5, 2)])", TypeError, "integer"),
    ],
)
def test_refusals_change_nothing(statement, error, advice):
    universe = Universe(pattern("glider"))
    with pytest.raises(error, match=advice):
        exec(statement, {"u": universe, "np": np, "fastlife": fastlife, "Universe": Universe})
    assert described(universe) == described(Universe(pattern("glider")))


def test_a_grid_refuses_live_cells_outside_it():
    universe = Universe(rule="B3/S23:P4,4")
    for key, value in ((np.s_[2, 0], 1), (np.s_[1:3, 0:2], [[1, 1], [0, 1]])):
        with pytest.raises(ValueError, match="outside the grid"):
            universe[key] = value
    assert universe.population == 0
    universe[1:3, 0:2] = [[1, 1], [0, 0]]
    assert cells_of(universe) == {(1, 0), (1, 1)}


def test_too_many_cells_to_list():
    universe = Universe()
    universe[0 : 10**6, 0 : 10**6] = 1
    for listing in (universe.coords, universe.to_array):
        with pytest.raises(MemoryError, match="limit"):
            listing()
    for name in ("rle", "cells", "life106"):
        with pytest.raises(ValueError, match=r"write it as \.mc"):
            universe.to_text(format=name)
    assert fastlife.parse(universe.to_text(format="mc")) == universe


@pytest.mark.parametrize(
    "damage",
    [
        {"generation": "x"},
        {"generation": -1},
        {"name": 3},
        {"comments": "text"},
        {"rule": None},
        {"max_memory": "lots"},
        {"top": 1.5},
        {"blocks": b"abc"},
        {"blocks": bytes(8)},
        {"layers": [b""]},
    ],
    ids=str,
)
def test_a_damaged_pickle_is_refused_on_loading(damage):
    state = Universe([[1, 1, 1]]).__getstate__() | damage
    with pytest.raises(ValueError, match="damaged"):
        Universe.__new__(Universe).__setstate__(state)


def test_a_universe_keeps_the_rule_that_it_was_given():
    class Named(Rule):
        pass

    universe, rule = Universe([[1]]), Named("B36/S23")
    assert universe.rule is universe.rule
    universe.rule, universe.max_memory = rule, 10**6
    for each in (
        universe,
        universe.copy(),
        Universe(rule=rule),
        Universe.from_coords([], rule=rule),
    ):
        assert each.rule is rule


def test_coordinates_given_as_a_board_get_a_warning():
    with pytest.warns(UserWarning, match="from_coords"):
        assert Universe([(0, 1), (1, 2)]).population == 3
    assert Universe([(0, 255), (255, 255)]).population == 3


def test_reading_the_rule_cannot_undo_another_threads_change():
    universe = Universe([[1]], rule="Seeds")

    def set_rule_meanwhile(frame, event, _):
        if event == "return":  # of the first call to end, which may be within the property
            sys.setprofile(None)
            universe.rule = "HighLife"

    sys.setprofile(set_rule_meanwhile)
    try:
        universe.rule  # noqa: B018
    finally:
        sys.setprofile(None)
    assert universe.rule == Rule("HighLife")
