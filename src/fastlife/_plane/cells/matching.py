"""Finding a pattern in a tree, without expanding the tree to cells.

A match has the pattern's first cell in some node, and if nodes are as large as the pattern, it lies
within that node and the eight around it. Those nine are a context. A regular pattern has few
distinct contexts, and each is searched once.
"""

import math

import numpy as np

from fastlife._plane.cells.blocks import group, sort_order
from fastlife._plane.cells.forms import Cells, as_cells
from fastlife._plane.cells.moves import shifted
from fastlife._plane.cells.tree import NodeTable
from fastlife._plane.cells.windows import MAX_COORDS, coords
from fastlife._shared.types import BLOCK_LEVEL, NOWHERE, Array, Ints

_MAX_TESTS = 10**7  # cells of a pattern and its margin
_BATCH = 1 << 17  # cells that are looked up at a time
_INT64_LEVEL = 60
# Where the context of each quarter lies among the quarters of a context's nine nodes.
_SIX_BY_SIX = np.arange(36).reshape(3, 3, 2, 2).swapaxes(1, 2).reshape(6, 6)
_QUARTER_CONTEXTS = [_SIX_BY_SIX[y : y + 3, x : x + 3].ravel() for y in (1, 2) for x in (1, 2)]
_MIDDLE = 4


def offsets_of(cells: Cells, pattern: Cells, margin: int) -> Ints:
    """Return the shifts at which a pattern that has live cells lies, in row-major order."""
    top, left, bottom, right = pattern.bounds or NOWHERE
    if max(bottom - top, right - left) >> _INT64_LEVEL:
        raise ValueError(f"pattern is over 2^{_INT64_LEVEL} cells across; look for a part of it")
    table, live = cells.tree().node_table(), coords(as_cells(shifted(pattern, -top, -left)))
    first, tests = (top, left + int(live[0, 1])), _tests(live - live[0], margin)
    level = min(table.level, max(BLOCK_LEVEL, int(abs(tests[:, :2]).max()).bit_length()))
    below, contexts = table.levels[: level - BLOCK_LEVEL], np.zeros((1, 9), np.int64)
    contexts[0, _MIDDLE], descents = len(table.levels[-1]) - 1, list[Ints]()
    for parts_of in reversed(table.levels[level - BLOCK_LEVEL :]):
        quarters = parts_of[contexts].reshape(-1, 36)[:, _QUARTER_CONTEXTS].reshape(-1, 9)
        quarters[quarters[:, _MIDDLE] == 0] = 0
        examples, kinds = group(*quarters.T)
        contexts = quarters[examples]
        descents.insert(0, kinds.reshape(-1, 4))

    inner = table._replace(levels=below)
    which, rows, cols = _matches(inner, contexts, tests)
    counts = np.bincount(which, minlength=len(contexts))
    places, leaves = _leaves(descents, counts.astype(float), table.level > _INT64_LEVEL)
    # Each place takes all the matches of its context, which lie together in `which`.
    repeats = counts[leaves]
    skips = counts.cumsum()[leaves] - repeats.cumsum()
    chosen = np.arange(repeats.sum()) + np.repeat(skips, repeats)
    found = np.repeat(places << level, repeats, axis=0) + np.stack([rows, cols], axis=1)[chosen]
    corner = [table.top - first[0], table.left - first[1]]
    try:
        is_near = max(map(abs, corner)).bit_length() <= _INT64_LEVEL
        found = (found + np.array(corner, np.int64 if is_near else object)).astype(np.int64)
    except OverflowError:
        raise OverflowError("some matches lie beyond int64; shift the universe first") from None
    return np.asarray(found[sort_order(*found.T)])


def _tests(live: Ints, margin: int) -> Ints:
    """Return the row, column and state of each cell that must match, the live ones first."""
    near = live
    for step in np.eye(2, dtype=np.int64):
        if len(near) * (2 * margin + 1) > _MAX_TESTS:
            raise ValueError(f"pattern and its margin are over {_MAX_TESTS:,} cells; use a part")
        near = (near[:, None] + step * np.arange(-margin, margin + 1)[:, None]).reshape(-1, 2)
        near = near[group(*near.T)[0]]
    both = np.vstack([live, near])
    firsts = np.sort(group(*both.T)[0])
    return np.column_stack([both[firsts], firsts < len(live)])


def _leaves(descents: list[Ints], counts: Array, is_far: bool) -> tuple[Array, Ints]:
    """Follow the nodes with a nonzero count down to the last level, and give their places."""
    totals = [counts]
    for quarters in descents:
        totals.append(np.minimum(totals[-1][quarters].sum(axis=1), MAX_COORDS + 1))
    nodes = np.flatnonzero(totals.pop())
    if nodes.size and descents and totals[-1][descents[-1][nodes]].sum() > MAX_COORDS:
        raise MemoryError(f"there are over {MAX_COORDS:,} cells to list; search a smaller part")
    places = np.zeros((len(nodes), 2), object if is_far else np.int64)
    for quarters in reversed(descents):
        parent, corner = np.nonzero(totals.pop()[quarters[nodes]])
        nodes = quarters[nodes[parent], corner]
        places = 2 * places[parent] + np.stack([corner >> 1, corner & 1], axis=1)
    return places, nodes


def _live_cells(table: NodeTable, nodes: Ints) -> tuple[Ints, Ints, Ints]:
    """Return which of some nodes of the table's level holds each live cell, and where."""
    which = np.arange(len(nodes))
    rows = cols = np.zeros(len(nodes), np.int64)
    bits = np.unpackbits(table.blocks.astype("<u8").view(np.uint8), bitorder="little")
    levels: list[Array] = [*table.levels[::-1], bits.reshape(-1, 64)]
    for parts_of in levels:
        side = math.isqrt(parts_of.shape[1])
        if len(nodes) > MAX_COORDS // 4:
            raise MemoryError("this pattern is too large to look for among so many cells")
        parent, part = np.nonzero(parts := parts_of[nodes])
        which, nodes = which[parent], parts[parent, part]
        rows, cols = side * rows[parent] + part // side, side * cols[parent] + part % side
    return which, rows, cols


def _matches(table: NodeTable, contexts: Ints, tests: Ints) -> tuple[Ints, Ints, Ints]:
    """Try each live cell of each context's middle node as the pattern's first."""
    found = [np.zeros((3, 0), np.int64)]
    everything = np.stack(_live_cells(table, contexts[:, _MIDDLE]))
    for start in range(0, everything.shape[1], _BATCH):
        left, done = everything[:, start : start + _BATCH], 1
        while left.size and done < len(tests):
            down, across, states = tests[done : done + max(1, _BATCH // 8 // left.shape[1])].T
            which, rows, cols = left[:, :, None]
            seen = _states_at(table, contexts, which, rows + down, cols + across)
            left, done = left[:, (seen == states).all(axis=1)], done + len(states)
        found.append(left)
    which, rows, cols = np.hstack(found)
    return which, rows, cols


def _states_at(table: NodeTable, contexts: Ints, which: Ints, rows: Ints, cols: Ints) -> Array:
    # Only a pattern larger than the whole tree can pass beyond a context, into empty space.
    y, x = ((line >> table.level).clip(-1, 1) for line in (rows, cols))
    nodes = contexts[which, _MIDDLE + 3 * y + x]
    for bit, parts_of in zip(range(table.level - 1, 0, -1), reversed(table.levels), strict=False):
        nodes = parts_of[nodes, 2 * ((rows >> bit) & 1) + ((cols >> bit) & 1)]
    return np.asarray(table.blocks.view(np.int64)[nodes] >> (8 * (rows & 7) + (cols & 7)) & 1)
