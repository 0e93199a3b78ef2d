"""Bad input gets an error that says what to do, and changes nothing."""

import copy

import numpy as np
import pytest
from helpers.inputs import soup
from numpy.lib.stride_tricks import as_strided, sliding_window_view

import fastlife

pytestmark = pytest.mark.usefixtures("twin")

FUNCTIONS = [
    fastlife.step,
    fastlife.evolve,
    fastlife.history,
    fastlife.frames,
    fastlife.populations,
    fastlife.find_cycle,
]


@pytest.fixture(autouse=True)
def shortcut_ready(twin):
    fastlife.step(soup((3, 3)))


def read_only():
    board = soup((4, 4))
    board.flags.writeable = False
    return board


class ArrayLike:
    def __array__(self, dtype=None, copy=None):
        return soup((3, 3))


@pytest.mark.parametrize(
    ("board", "error", "advice"),
    [
        (read_only(), ValueError, "read-only"),
        (memoryview(bytes(9)).cast("B", (3, 3)), ValueError, "read-only"),
        (np.broadcast_to(soup(4), (4, 4)), ValueError, "share memory"),
        (np.broadcast_arrays(soup(4), soup((4, 4)))[0], ValueError, "share memory"),
        (as_strided(soup(16), (4, 4), (2, 1)), ValueError, "share memory"),
        (as_strided(soup(16, "i4"), (4, 4), (16, 2)), ValueError, "share memory"),
        (sliding_window_view(soup((5, 5)), (3, 3), writeable=True), ValueError, "share memory"),
        (((1, 1, 1),), TypeError, "evolve"),
        ([(1, 1, 1)], TypeError, "evolve"),
        ([soup(3), soup(3)], TypeError, "evolve"),
        (ArrayLike(), TypeError, "evolve"),
        ([[1] * 3] * 3, ValueError, "same list"),
        ([[[1, 1, 1]]] * 2, ValueError, "same list"),
    ],
)
def test_step_never_updates_a_copy(board, error, advice):
    before = np.asarray(board).copy()
    with pytest.raises(error, match=f"^board .*{advice}"):
        fastlife.step(board)
    assert np.array_equal(board, before)


@pytest.mark.parametrize(
    "function", [*FUNCTIONS, lambda board, _: fastlife.neighbors(board)], ids=lambda f: f.__name__
)
@pytest.mark.parametrize(
    ("board", "error", "advice"),
    [
        (None, TypeError, "evolve"),
        ("010", TypeError, "rows of numbers"),
        ([["a", "b"]], TypeError, "rows of numbers"),
        ([[1, None]], TypeError, "rows of numbers"),
        (np.ones((2, 2), complex), TypeError, "complex"),
        (np.ones((2, 2), "m8[s]"), TypeError, "timedelta"),
        (np.ones((2, 2), "u1,u1"), TypeError, "rows of numbers"),
        (np.ma.masked_equal(soup((3, 3)), 0), TypeError, "filled"),
        ([np.ma.masked_equal(soup(3), 0)], TypeError, "filled"),
        ([[1, 1], [1]], ValueError, "same length"),
        ([1, 1, 1], ValueError, "single row"),
        (np.ones(3), ValueError, "single row"),
        (7, ValueError, "rows and columns"),
    ],
)
def test_what_is_not_a_board(function, board, error, advice):
    with pytest.raises(error, match=f"^board .*{advice}"):
        function(board, 1)


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("make", [np.array, np.ndarray.tolist])
@pytest.mark.parametrize(
    ("generations", "options", "error", "advice"),
    [
        (-1, {}, ValueError, "generations must be 0 or more"),
        (2**63, {}, ValueError, "generations must be .* or less"),
        pytest.param(10**5000, {}, ValueError, "generations must be .* or less", id="huge"),
        (1.0, {}, TypeError, r"generations .* int\(\)"),
        (True, {}, TypeError, "generations must be an integer"),
        ("1", {}, TypeError, "generations must be an integer"),
        ({}, {}, TypeError, "generations must be an integer"),
        (1, {"rule": "B39/S23"}, ValueError, "rule 'B39/S23'"),
        (1, {"rule": "B3/S23:T4,4"}, ValueError, "boundary="),
        (1, {"rule": "B3/S23:K4*,4"}, ValueError, "boundary="),
        (1, {"rule": [3]}, TypeError, "rule must be"),
        (1, {"boundary": "torus"}, ValueError, "boundary must be"),
        (1, {"boundary": ("wrap",)}, ValueError, "boundary must be"),
        (1, {"boundary": ["wrap", []]}, ValueError, "boundary must be"),
        (1, {"boundary": None}, TypeError, "boundary must be"),
        (1, {"workers": 0}, ValueError, "workers must be"),
        (1, {"workers": -2}, ValueError, "workers must be"),
        (1, {"workers": 1.0}, TypeError, "workers must be"),
    ],
)
def test_bad_options(function, make, generations, options, error, advice):
    board = make(soup((4, 4)) * np.uint8(255))
    before = copy.deepcopy(board)
    with pytest.raises(error, match=advice):
        function(board, generations, **options)
    assert np.array_equal(board, before)


@pytest.mark.parametrize(
    ("counts", "error"),
    [
        ([1, 2], ValueError),
        ([1, -1, 1], ValueError),
        ([[1], [1, 2]], ValueError),
        (np.array([1, 2**63, 1], np.uint64), ValueError),
        ([1.0, 2.0, 3.0], TypeError),
    ],
)
def test_bad_counts_for_a_stack(counts, error):
    boards = soup((3, 4, 4))
    with pytest.raises(error, match=r"^generations"):
        fastlife.step(boards, counts)
    assert np.array_equal(boards, soup((3, 4, 4)))


@pytest.mark.parametrize("function", [fastlife.history, fastlife.populations])
def test_results_that_cannot_be_kept(function):
    with pytest.raises(MemoryError, match="raise every"):
        function(soup((4, 4)), 10**15)
    with pytest.raises(ValueError, match="every must be 1 or more"):
        function(soup((4, 4)), 5, every=0)


def test_bad_thread_variable(monkeypatch):
    monkeypatch.setenv("FASTLIFE_NUM_THREADS", "many")
    with pytest.raises(ValueError, match="FASTLIFE_NUM_THREADS"):
        fastlife.step(soup((512, 512)), 100)
