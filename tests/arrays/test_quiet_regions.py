"""Long runs of large boards, which step only what changes, against single generations."""

import numpy as np
import pytest
from helpers.inputs import BOUNDARIES, RULE_IDS, RULES, soup
from helpers.processes import ctrl_c_after
from numpy.testing import assert_array_equal

import fastlife
from fastlife._kernels import compiled


def one_at_a_time(board, generations, **options):
    """Return the last generation, and every population."""
    board = (board != 0).astype(np.uint8)
    counts = [np.count_nonzero(board)]
    for _ in range(generations):
        fastlife.step(board, workers=1, **options)
        counts.append(np.count_nonzero(board))
    return board, counts


def soups_at_the_edges(shape):
    board = np.zeros(shape, np.uint8)
    board[:30, :30] = soup((30, 30), seed=1)
    board[-20:, -20:] = soup((20, 20), seed=2)
    board[:10, 500:530] = soup((10, 30), seed=3)
    board[300:320, :10] = soup((20, 10), seed=4)
    return board


def check(board, generations, **options):
    expected, counts = one_at_a_time(board, generations, **options)
    assert_array_equal(fastlife.evolve(board, generations, workers=1, **options), expected)
    assert_array_equal(fastlife.populations(board, generations, workers=1, **options), counts)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("shape", [(520, 2048), (513, 2049), (519, 2300)])
def test_walls_and_wraps(native, shape, boundary):
    check(soups_at_the_edges(shape), 201, boundary=boundary)


@pytest.mark.parametrize(
    "rule", [*RULES, "B0123478/S01234678", "B026/S1"], ids=[*RULE_IDS, "b0", "blink"]
)
def test_every_circuit(native, rule):
    check(soups_at_the_edges((600, 2100)), 150, rule=rule, boundary=("wrap", "dead"))


@pytest.mark.parametrize("turns", range(4))
def test_a_glider_crosses_every_corner(native, turns):
    board = np.zeros((1032, 1032), np.uint8)
    board[:3, :3] = np.rot90(fastlife.pattern("glider"), turns)
    assert_array_equal(fastlife.evolve(board, 4 * 1032, boundary="wrap", workers=1), board)


@pytest.mark.parametrize(
    "view", [np.transpose, np.fliplr, np.flipud, np.float32, lambda board: board * np.uint8(255)]
)
def test_any_layout(native, view):
    board = view(soups_at_the_edges((1100, 1300)))
    check(board, 120, rule=RULES[-2])
    expected = fastlife.evolve(board, 120)
    fastlife.step(board, 120)
    assert_array_equal(board, expected)


@pytest.mark.parametrize(
    ("rule", "make"),
    [
        ("B2/S", lambda: soups_at_the_edges((400, 1100))),  # quiet, and then busy
        (
            "B3/S012345678",
            lambda: np.pad(soup((40, 40)), ((100, 0), (500, 560))),
        ),  # and quiet again
        ("B4678/S35678", lambda: soup((300, 1100), density=0.45)),  # busy, and then quiet
    ],
)
def test_a_board_that_changes_its_pace(native, rule, make):
    board = make()
    check(board, 3500, rule=rule, boundary="wrap")
    frames = fastlife.history(board, 3500, every=437, rule=rule, workers=1)
    for frame in frames:
        assert_array_equal(frame, board)
        board = one_at_a_time(board, 437, rule=rule)[0]


def test_a_settled_board_is_not_stepped(native):
    board = np.zeros((2000, 2000), np.uint8)
    board[1000, 1000:1003] = board[0, :2] = board[1, :2] = 1
    frames = fastlife.history(board, 3 * 10**15 + 3, every=10**15 + 1)
    assert_array_equal(frames, [board, fastlife.evolve(board)] * 2)


def test_ctrl_c_leaves_a_whole_generation(native):
    rows, cols = 2003, 2011  # the glider takes 16 million generations to return
    glider = fastlife.pattern("glider")
    start = np.pad(glider, ((0, rows - 3), (0, cols - 3)))
    board = start.copy()
    with ctrl_c_after(0.1):
        fastlife.step(board, 10**9, boundary="wrap")
    assert not np.array_equal(board, start)
    # Any place on this torus is on the glider's path, so it is enough that it is a whole glider.
    row, col = np.argwhere(board)[0]
    near = np.roll(board, (8 - row, 8 - col), (0, 1))[:16, :16]
    assert np.count_nonzero(near) == np.count_nonzero(board)
    assert fastlife.Universe(near).find_cycle(4) == fastlife.Cycle(0, 4, (1, 1))


@pytest.mark.parametrize("more", [0, 1, 6, 1234])
def test_a_quiet_board_leaps_over_its_cycle(native, more):
    board = np.zeros((300, 600), np.uint8)
    board[:3, :3], board[100:113, 20:33] = fastlife.pattern("glider"), fastlife.pattern("pulsar")
    period, expected = 4 * 600, one_at_a_time(board, more, boundary="wrap")[0]
    assert_array_equal(fastlife.evolve(board, period * 10**14 + more, boundary="wrap"), expected)
    frames = fastlife.history(
        board, 2 * (period * 10**9 + more), every=period * 10**9 + more, boundary="wrap"
    )
    assert_array_equal(frames[1], expected)
    universe = fastlife.Universe(board, rule="B3/S23:T600,300")
    universe.step(period * 10**30 + more)
    assert_array_equal(universe[:, :], expected)


def test_a_quiet_board_is_not_stopped_to_look_for_a_cycle(native, monkeypatch):
    monkeypatch.setattr(
        compiled.TableStepper, "find_period", lambda *_, **__: pytest.fail("it did")
    )
    board = np.zeros((1021, 1031), np.uint8)
    board[:3, :3] = fastlife.pattern("glider")
    later = fastlife.evolve(board, 10**5, boundary="wrap")
    assert_array_equal(later, np.roll(board, (25_000, 25_000), (0, 1)))


def test_a_long_run_that_starts_quiet_and_turns_busy(native):
    board = np.zeros((256, 600), np.uint8)
    board[120:136, 300:316] = soup((16, 16))
    options = {"boundary": "wrap", "rule": "B3/S023"}
    expected = one_at_a_time(board, 9001, **options)[0]
    assert expected.mean() > 0.05
    assert_array_equal(fastlife.evolve(board, 9001, **options), expected)


def test_evolve_into_out(backend):
    for shape in [(5, 7), (600, 700), (2, 3, 300, 200)]:
        board, out = soup(shape), np.full(shape[::-1], 9, np.uint8).T
        assert fastlife.evolve(board, 3, out=out) is out
        assert_array_equal(out, fastlife.evolve(board, 3))


@pytest.mark.parametrize(
    ("choose", "cause"),
    [
        (lambda board: board, "overlaps"),
        (lambda board: board[::-1], "overlaps"),
        (lambda board: board[1:].copy(), "shape"),
        (lambda board: board.astype(int), "uint8"),
    ],
)
def test_a_bad_out(choose, cause):
    board = soup((9, 9))
    with pytest.raises((TypeError, ValueError), match=cause):
        fastlife.evolve(board, out=choose(board))
