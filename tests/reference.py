"""Life written too simply to be wrong."""

import functools
import math

import numpy as np

from fastlife._rules.rule import spec_of


def padded(cells, boundary, reach=(1, 1)):
    edges = (boundary, boundary) if isinstance(boundary, str) else boundary
    for axis, edge in zip((-2, -1), edges, strict=True):
        widths = [(0, 0)] * cells.ndim
        widths[axis] = (reach[axis], reach[axis])
        mode = {"mode": "wrap"} if edge == "wrap" else {"constant_values": edge == "alive"}
        cells = np.pad(cells, widths, **mode)
    return cells


def windows(board, boundary="dead"):
    """Return the nine shifted copies of a board or stack, from NW to SE."""
    rows, cols = np.shape(board)[-2:]
    cells = padded((np.asarray(board) != 0).astype(np.uint16), boundary)
    return [cells[..., r : r + rows, c : c + cols] for r in range(3) for c in range(3)]


def evolve(board, generations=1, rule="B3/S23", boundary="dead"):
    """Look up each neighbourhood in the rule's table, which tests/rules checks on its own."""
    cells = np.asarray(board) != 0
    edges = boundary if isinstance(boundary, str) else tuple(boundary)
    bits = _evolved(np.packbits(cells).tobytes(), cells.shape, int(generations), rule, edges)
    return np.unpackbits(bits, count=cells.size).reshape(cells.shape)


@functools.lru_cache(maxsize=4096)  # since most tests ask the same for every backend
def _evolved(bits, shape, generations, rule, boundary):
    table = np.frombuffer(spec_of(rule).table, np.uint8)
    cells = np.unpackbits(np.frombuffer(bits, np.uint8), count=math.prod(shape)).reshape(shape)
    for _ in range(generations):
        cells = table[sum(part << (8 - i) for i, part in enumerate(windows(cells, boundary)))]
    return np.packbits(cells)


def cycle(board, limit, **options):
    seen, cells = {}, evolve(board, 0)
    for generation in range(limit + 1):
        start = seen.setdefault(cells.tobytes(), generation)
        if start != generation:
            return start, generation - start
        cells = evolve(cells, **options)
    return -1, -1


def on_the_plane(board, generations, rule="B3/S23", origin=(0, 0)):
    """Return the live cells, from a board with more margin than light can cross."""
    rows, cols = np.nonzero(evolve(np.pad(board, generations), generations, rule))
    top, left = origin[0] - generations, origin[1] - generations
    return {(top + row, left + col) for row, col in zip(rows.tolist(), cols.tolist(), strict=True)}
