"""Counting neighbours."""

import numpy as np
import pytest
import reference
from helpers.inputs import BOUNDARIES, soup

import fastlife


@pytest.mark.parametrize("boundary", BOUNDARIES, ids="-".join)
@pytest.mark.parametrize("shape", [(1, 1), (5, 1), (1, 70), (150, 131), (2, 3, 9, 33)])
def test_counts_in_any_layout(backend, shape, boundary):
    for board in (soup(shape) * np.uint8(254), np.asfortranarray(soup(shape, float))[..., ::-1]):
        cells = reference.windows(board, boundary)
        expected = sum(cells) - cells[4]
        assert np.array_equal(fastlife.neighbors(board, boundary=boundary), expected)
        plain, gapped = np.empty(shape, np.uint8), np.empty((*shape, 2), np.uint8)[..., 0]
        for out in (plain, np.asfortranarray(plain), gapped):
            assert fastlife.neighbors(board, boundary=boundary, out=out) is out
            assert np.array_equal(out, expected)


@pytest.mark.parametrize(
    ("make", "error", "advice"),
    [
        (lambda board: board.T, ValueError, "overlaps"),
        (lambda board: board[1:].copy(), ValueError, "shape"),
        (lambda board: board.astype(int), TypeError, "uint8"),
        (lambda board: board.tolist(), TypeError, "uint8"),
        (lambda board: np.broadcast_to(board[0].copy(), (4, 4)), ValueError, "read-only"),
    ],
)
def test_a_bad_out_is_refused(make, error, advice):
    board = soup((4, 4))
    with pytest.raises(error, match=f"^out .*{advice}"):
        fastlife.neighbors(board, out=make(board))
    assert np.array_equal(board, soup((4, 4)))


@pytest.mark.parametrize("radius", [63, 64])
def test_full_rows_enter_and_leave_a_wide_square(backend, radius):
    board = np.zeros((300, 140), np.uint8)
    board[100:130] = 1
    side = np.ones(2 * radius + 1, int)
    counts = np.outer(np.convolve(board[:, 0], side, "same"), np.convolve(board[100], side, "same"))
    assert np.array_equal(fastlife.neighbors(board, neighborhood=radius), counts - board)


@pytest.mark.parametrize("shape", [(3, 5), (40, 37), (2, 9, 50)])
@pytest.mark.parametrize("radius", [2, 7, 8, 11, 12, 15])
@pytest.mark.parametrize("outline", [np.add, np.hypot, np.maximum], ids=lambda f: f.__name__)
def test_diamonds_circles_and_squares_around_a_byte_of_count(twin, outline, radius, shape):
    distances = abs(np.arange(-radius, radius + 1))
    mask = outline.outer(distances, distances) <= radius
    mask[0, radius + 1] = True  # so that a mirrored sum would be wrong
    for board in (soup(shape), np.ones(shape, np.uint8)):
        shifted = (np.roll(board, radius - place, (-2, -1)) for place in np.argwhere(mask))
        expected = sum(cells.astype(int) for cells in shifted)
        counts = fastlife.neighbors(board, boundary="wrap", neighborhood=mask)
        assert np.array_equal(counts, expected)


def test_a_mask_that_changes_between_calls(twin):
    board, mask = soup((9, 9)), np.array([[1, 0, 0]])
    for _ in range(2):
        counts = fastlife.neighbors(board, boundary="wrap", neighborhood=mask)
        assert np.array_equal(counts, mask.max() * np.roll(board, 1, axis=1))
        counts = fastlife.neighbors(board, boundary="wrap", neighborhood=mask.T)
        assert np.array_equal(counts, mask.max() * np.roll(board, 1, axis=0))
        mask *= 3
