"""Life in array libraries. Each takes a board, and returns a call that steps it in place."""

import numpy as np


def reference(board, generations=1, mode="constant"):
    """Return a board or stack some generations on, by a way too simple to be wrong."""
    rows, cols = board.shape[-2:]
    for _ in range(generations):
        padded = np.pad(board != 0, [(0, 0)] * (board.ndim - 2) + [(1, 1)] * 2, mode).view(np.uint8)
        total = sum(padded[..., r : r + rows, c : c + cols] for r in range(3) for c in range(3))
        board = (total == 3) | ((total == 4) & (board != 0))
    return board


def rolled(board):
    """The usual one-liner. Its edges wrap."""
    shifts = [(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c]

    def call():
        count = sum(np.roll(board, shift, (0, 1)) for shift in shifts)
        board[...] = (count == 3) | ((count == 2) & (board == 1))

    return call


def tuned_numpy(board):
    rows, cols = board.shape
    padded = np.zeros((rows + 2, cols + 2), np.uint8)
    sums, count = np.zeros((rows, cols + 2), np.uint8), np.zeros_like(board)

    def call():
        padded[1:-1, 1:-1] = board
        np.add(np.add(padded[:-2], padded[2:], sums), padded[1:-1], sums)
        np.add(np.add(sums[:, :-2], sums[:, 2:], count), sums[:, 1:-1], count)
        np.equal(np.bitwise_or(np.subtract(count, board, count), board, count), 3, board.view(bool))

    return call


_NEIGHBOURS = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)


def scipy(board):
    from scipy import ndimage

    count = np.empty_like(board)

    def call():
        ndimage.correlate(board, _NEIGHBOURS, count, mode="constant")
        np.equal(np.bitwise_or(count, board, count), 3, board.view(bool))

    return call


def opencv(board):
    import cv2

    cv2.setNumThreads(1)
    count = np.empty_like(board)

    def call():
        cv2.filter2D(board, -1, _NEIGHBOURS, count, borderType=cv2.BORDER_CONSTANT)
        np.equal(np.bitwise_or(count, board, count), 3, board.view(bool))

    return call
