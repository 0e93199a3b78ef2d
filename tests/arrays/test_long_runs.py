"""Many generations, stacks and threads, on sizes either side of each patch and threshold."""

from functools import cache

import numpy as np
import pytest
import reference
from helpers.inputs import BOUNDARIES, RULE_IDS, RULES, picture, soup
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import fastlife
from fastlife._shared import machine as worker_choice

pytestmark = pytest.mark.usefixtures("tuned")


@pytest.fixture(autouse=True)
def threads_for_any_size(monkeypatch):
    monkeypatch.setattr(worker_choice, "WORK_PER_THREAD", 1)


def single_steps(board, generations, **options):
    board = board.copy()
    for _ in range(generations):
        fastlife.step(board, workers=1, **options)
    return board


# Short of and beyond: one row a band, whole bands, rounds, one patch across, and the cache.
SHAPES = [(7, 900), (57, 301), (248, 6000), (249, 5400), (1100, 1024), (1290, 1025), (1303, 2049)]
SHAPES += [(170_001, 8), (200_000, 7)]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_many_generations_equal_single_steps(shape, tuned):
    board = soup(shape)
    for boundary in BOUNDARIES[:: 4 if tuned == "python" else 1]:
        expected = single_steps(board, 19, boundary=boundary)
        for workers in (1, 2, 5):
            got = fastlife.evolve(board, 19, boundary=boundary, workers=workers)
            assert np.array_equal(got, expected), (boundary, workers)


@pytest.mark.parametrize("boundary", ["wrap", "alive"])
def test_boards_too_short_to_fill_eight_bands(boundary):
    for rows in range(1, 58):
        board = soup((rows, 150), seed=rows)
        expected = reference.evolve(board, 30, boundary=boundary)
        assert np.array_equal(fastlife.history(board, 30, boundary=boundary)[-1], expected), rows
        for every in (1, 10):
            counts = fastlife.populations(board, 30, every=every, boundary=boundary)
            assert counts[-1] == expected.sum(), rows
        assert np.array_equal(fastlife.evolve(board, 30, boundary=boundary), expected), rows


@pytest.mark.parametrize("rule", [*RULES, "B0123/S0458"], ids=[*RULE_IDS, "b0"])
@pytest.mark.parametrize("generations", [1, 2, 8, 9])
def test_every_family_in_patches_and_threads(rule, generations):
    board = soup((1301, 1040))[::-1, ::-1].T
    options = {"rule": rule, "boundary": BOUNDARIES[generations - 1]}
    expected = reference.evolve(board, generations, **options)
    for workers in (1, 3):
        assert np.array_equal(
            fastlife.evolve(board, generations, workers=workers, **options), expected
        )


# Narrow rows are packed many at a time, and a wide board's margins are filled piece by piece.
@pytest.mark.parametrize("shape", [(9003, 9), (4099, 33), (1001, 512), (9, 4500)], ids=str)
@pytest.mark.parametrize("boundary", ["wrap", "alive"])
def test_narrow_and_flat_boards_in_any_layout(shape, boundary):
    board = soup(shape)
    expected = reference.evolve(board, 9, boundary=boundary)
    framed = np.pad(board, 1)
    for cells in board.astype(np.int32), framed[1:-1, 1:-1], board[::-1].copy()[::-1], board:
        fastlife.step(cells, 9, boundary=boundary, workers=2)
        assert np.array_equal(cells, expected)
    assert framed.sum() == expected.sum()


def test_threads_in_the_fallback_meet_at_the_right_rows():
    board = soup((2100, 3100))
    expected = reference.evolve(board, 1, boundary="wrap")
    fastlife.step(board, boundary="wrap", workers=3)
    assert np.array_equal(board, expected)


stacks = st.tuples(
    st.sampled_from([1, 2, 7, 8, 9, 31, 32, 65, 257, 520]), st.integers(1, 20), st.integers(1, 35)
) | st.sampled_from([(9, 128, 128), (9, 129, 128), (3, 24, 70), (40, 70, 70)])
options = st.fixed_dictionaries(
    {"rule": st.sampled_from([*RULES, "B013/S2"]), "boundary": st.sampled_from(BOUNDARIES)}
)
workers = st.integers(1, 3)


@given(stacks, st.integers(0, 9), options, workers)
@pytest.mark.filterwarnings("ignore:board has shape")  # some stacks look like pictures
def test_each_board_has_its_own_count(shape, most, options, workers):
    boards = soup(shape, seed=most) * np.uint8(3)
    counts = np.random.default_rng(most).integers(0, most + 1, len(boards))
    frames = np.array([reference.evolve(boards, 0)] * (most + 1))
    for generation in range(most):
        frames[generation + 1] = reference.evolve(frames[generation], **options)
    assert_array_equal(fastlife.evolve(boards, most, workers=workers, **options), frames[most])
    fastlife.step(boards, counts, workers=workers, **options)
    assert_array_equal(boards, frames[counts, np.arange(len(boards))])


def test_counts_broadcast_over_a_stack_that_cannot_be_flattened():
    boards = soup((4, 7, 6, 6))[:3, :5]
    expected = [reference.evolve(row, count) for count, row in enumerate(boards)]
    assert_array_equal(fastlife.evolve(boards, [[0], [1], [2]]), expected)
    fastlife.step(boards, np.arange(3, dtype=np.uint8)[:, None])
    assert_array_equal(boards, expected)


@given(stacks, st.integers(0, 7), st.integers(1, 3), options, workers)
@pytest.mark.filterwarnings("ignore:board has shape")
def test_history_and_populations(shape, generations, every, options, workers):
    boards = soup(shape, np.float32).transpose(0, 2, 1)
    expected = [reference.evolve(boards, 0)]
    for _ in range(generations // every):
        expected.append(reference.evolve(expected[-1], every, **options))
    frames = fastlife.history(boards, generations, every=every, workers=workers, **options)
    counts = fastlife.populations(boards, generations, every=every, workers=workers, **options)
    assert (frames.dtype, counts.dtype) == (np.uint8, np.int64)
    assert_array_equal(frames, expected)
    assert_array_equal(counts, frames.sum(axis=(2, 3)))


@pytest.mark.parametrize("every", [1, 3, 9])
@pytest.mark.parametrize("boundary", ["wrap", "alive"])
def test_records_of_a_large_board(every, boundary):
    board = soup((2403, 2500))
    expected = [board, single_steps(board, every, boundary=boundary)]
    for workers in (1, 3):
        options = {"every": every, "boundary": boundary, "workers": workers}
        assert np.array_equal(fastlife.history(board, every, **options), expected)
        assert_array_equal(fastlife.populations(board, every, **options), np.sum(expected, (1, 2)))


def test_counts_do_not_overflow_on_full_boards():
    for shape in ((100, 100, 100), (1, 900, 900)):
        counts = fastlife.populations(np.ones(shape, bool), 1, rule="B/S8", boundary="wrap")
        assert_array_equal(counts, shape[1] * shape[2])


@cache  # every backend is checked against the same slow result
def cycles_by_dictionary(shape, limit, rule, boundary):
    return [reference.cycle(board, limit, rule=rule, boundary=boundary) for board in soup(shape)]


@pytest.mark.parametrize("boundary", ["wrap", ("dead", "alive")])
@pytest.mark.parametrize(
    ("shape", "limit"), [((1000, 6, 5), 40), ((40, 9, 11), 130), ((3, 27, 9), 300), ((20, 3, 3), 2)]
)
def test_cycles_match_a_dictionary(shape, limit, boundary):
    boards = soup(shape)
    for rule, workers in (("B3/S23", 1), ("B36/S125", 2)):
        expected = cycles_by_dictionary(shape, limit, rule, boundary)
        found = fastlife.find_cycle(boards, limit, rule=rule, boundary=boundary, workers=workers)
        assert list(zip(found.start, found.period, strict=True)) == expected
        assert_array_equal(found.found, found.start >= 0)


@pytest.mark.parametrize("seed", range(6))
def test_a_cycle_is_found_exactly_when_it_fits(seed):
    board = soup((13, 13), seed=seed)
    start, period = reference.cycle(board, 5000, boundary="wrap")
    found = fastlife.find_cycle(board, start + period, boundary="wrap")
    assert found == fastlife.Cycle(start, period, (0, 0))
    assert (type(found.start), type(found.period), found.found) == (int, int, True)
    missed = fastlife.find_cycle(board, start + period - 1, boundary="wrap")
    assert (missed.start, missed.period, missed.found) == (-1, -1, False)


@pytest.mark.parametrize(("side", "period"), [(8, 32), (61, 244)])
def test_a_glider_returns_round_a_torus(side, period):
    board = np.pad(picture("010/001/111"), (0, side - 3))
    assert fastlife.find_cycle(board, 2**62, boundary="wrap") == fastlife.Cycle(0, period)
    assert not fastlife.find_cycle(board, 0, boundary="wrap").found


def test_cycle_of_a_large_board_in_threads():
    board = np.zeros((2403, 2500), bool)
    board[-1, -6:], board[1200, 1200:1203] = True, True
    start, period = reference.cycle(board[-30:, -30:], 50)
    assert period <= 2
    assert fastlife.find_cycle(board, 50, workers=3) == fastlife.Cycle(start, 2)


@pytest.mark.parametrize("boundary", [("dead", "alive"), ("alive", "dead")])
@pytest.mark.parametrize("shape", [(2, 1), (9, 7), (150, 203), (40, 12, 9), (2100, 2050)], ids=str)
def test_corners_of_unlike_walls_on_transposed_boards(boundary, shape):
    rule = "B1357/S02468" if boundary[0] == "dead" else RULES[-1]
    board = soup(shape, np.int16).swapaxes(-1, -2)[..., ::-1, :]
    judge = reference.evolve if board.size < 10**6 else fastlife.evolve  # of a copy in C order
    for generations in (1, 11):
        expected = judge(board.copy(), generations, rule=rule, boundary=boundary)
        fastlife.step(board, generations, rule=rule, boundary=boundary, workers=2)
        assert np.array_equal(board, expected)


@pytest.mark.parametrize("shape", [(1, 5, 5), (3, 20, 9), (40, 50, 50), (33, 130, 135)], ids=str)
def test_stacks_on_each_route(shape):
    boards = soup(shape)
    for generations in (1, 1, 6):  # only a rule that has been seen takes the shortest route
        expected = reference.evolve(boards, generations)
        fastlife.step(boards, generations)
        assert np.array_equal(boards, expected)


@pytest.mark.parametrize("dtype", ["i2", "f8"])
@pytest.mark.parametrize("shape", [(7, 9), (32, 32), (25, 41)], ids=str)
def test_stacks_of_wide_cells_with_gaps_and_without(dtype, shape):
    everything, backwards = slice(None), slice(None, None, -1)
    for view in (everything, backwards, slice(0, None, 2), (backwards,) * 3):
        memory = soup((203, *shape), dtype)
        expected = memory.copy()
        expected[view] = reference.evolve(memory[view], 5)
        fastlife.step(memory[view], 5)
        assert_array_equal(memory, expected)


@pytest.mark.parametrize("boundary", ["dead", "wrap"])
@pytest.mark.parametrize("rule", ["B3/S23", "B0/S", np.eye(2, 9, 3, bool)])
def test_a_settled_board_leaps(rule, boundary):
    board = np.pad(fastlife.pattern("glider"), ((0, 8), (0, 10)))
    cycle = fastlife.find_cycle(board, 10**4, rule=rule, boundary=boundary)
    for generations in (10**15 + 1, 2**63 - 1):
        same = cycle.start + (generations - cycle.start) % cycle.period
        expected = fastlife.history(board, same, rule=rule, boundary=boundary)[-1]
        stepped = board.astype(float)
        fastlife.step(stepped, generations, rule=rule, boundary=boundary)
        assert np.array_equal(stepped, expected)


def test_a_large_board_leaps_into_its_result():
    board = np.tile(np.pad([[1, 1, 1]], ((3, 4), (2, 3))), (150, 200))
    assert np.array_equal(fastlife.evolve(board, 10**12 + 1), reference.evolve(board))


def test_frames_are_new_arrays_of_a_copy():
    board = soup((3, 9, 11), np.float32) * 7
    expected = fastlife.history(board, 10, every=3)
    finite, endless = fastlife.frames(board, 10, every=3), fastlife.frames(board, every=3)
    board[...] = 0
    assert np.array_equal(list(finite), expected)
    for frame in expected:
        got = next(endless)
        assert got.dtype == np.uint8
        assert np.array_equal(got, frame)
        got[...] = 1
    assert next(endless).shape == board.shape


def test_cycles_of_stacks_can_be_compared():
    one, same, other = (fastlife.find_cycle(soup((5, 6, 6), seed=seed), 99) for seed in (1, 1, 2))
    assert (one == same, one == other, one != other) == (True, False, True)
    assert hash(fastlife.Cycle(0, 4, (1, 1))) == hash(fastlife.Cycle(0, 4, (1, 1)))
