"""Boards larger than one machine, as Dask arrays. This needs the ``dask`` extra.

In each round every chunk borrows a halo from its neighbours, and steps until errors from the halo's
outer edge would reach the chunk itself. A chunk has no halo beyond a wall, so there the kernels
apply the true boundary at every generation.
"""

import math
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastlife._arrays.boards import check_dtype, is_on_row, readable, warn_of_channels
from fastlife._arrays.options import Boundary, edges_of, generation_counts, stepper_for
from fastlife._arrays.stepping import evolved
from fastlife._rules.rule import Rule
from fastlife._shared.api import require
from fastlife._shared.types import Array, Counts, Edge

if TYPE_CHECKING:
    from dask.array import Array as DaskArray

__all__ = ["evolve"]

_da, _dask = require("dask.array", "dask"), require("dask", "dask")
_WHOLE = slice(None)

_HALO_SHARE = 16  # a sixteenth of a chunk on each side adds about a quarter to its work
_MIN_DEPTH = 32  # small chunks spend their time in the scheduler, so fewer rounds matter more
_MAX_ROUNDS = 10_000  # a graph takes about a millisecond a round to build, and far more to run


def evolve(
    array: Any,
    generations: ArrayLike = 1,
    *,
    rule: str | Rule = "B3/S23",
    boundary: Boundary = "dead",
) -> "DaskArray":
    """Return a lazy array of a board or stack some generations on, with its dtype and chunks.

    Every cell is what `fastlife.evolve` would give.

    Parameters
    ----------
    array : Dask array or array-like
        A Zarr or xarray array keeps its chunks.
    generations, boundary
        As for `fastlife.step`.
    rule : str or Rule
        One for all boards. It may not have chance.

    Examples
    --------
    >>> import dask.array as da
    >>> board = da.from_array(np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]]), chunks=2)
    >>> print(evolve(board, 101).compute())
    [[0 1 0]
     [0 1 0]
     [0 1 0]]
    """
    if _dask.config.get("array.query-planning", None):
        raise ValueError(
            "fastlife.dask writes its own task graph, which Dask's array.query-planning does not "
            "allow; turn that setting off"
        )
    array = _as_dask(array)
    if any(math.isnan(side) for side in array.shape):
        raise ValueError("array has chunks of unknown size; call its compute_chunk_sizes() first")
    if array.ndim == 1 and is_on_row(rule):
        row: DaskArray = evolve(array[np.newaxis], generations, rule=rule, boundary=boundary)[0]
        return row
    readable(array._meta if array.ndim > 1 else np.broadcast_to(0, array.shape), "array")
    warn_of_channels(array, "array")
    if stepper_for(rule, boundary).is_random:
        raise ValueError("fastlife.dask cannot run a rule with chance; use fastlife.evolve")
    rule, edges = Rule(rule), boundary if isinstance(boundary, str) else tuple(boundary)
    check_dtype(array.dtype, rule.states, "array")
    counts, most = generation_counts(generations, array.shape[:-2])
    cells = array.map_blocks(partial(_as_states, rule), dtype=np.uint8)
    axes = dict(zip((array.ndim - 2, array.ndim - 1), edges_of(boundary), strict=True))
    narrow = {axis: -1 for axis in axes if array.size and array.shape[axis] < rule.radius}
    cells = cells.rechunk(narrow) if narrow else cells
    split = {axis: edge for axis, edge in axes.items() if array.size and cells.numblocks[axis] > 1}
    sides = [max(cells.chunks[axis]) for axis in split]
    depths = (min(side, max(_MIN_DEPTH, side // _HALO_SHARE)) for side in sides)
    length = min((max(1, depth // rule.radius) for depth in depths), default=most)
    if most > length * _MAX_ROUNDS:
        raise ValueError(
            f"generations would take over {_MAX_ROUNDS:,} exchanges between chunks; use larger "
            f"chunks, or store the board every {length * _MAX_ROUNDS:,} generations or fewer"
        )
    if most and array.size:
        length = min(length, most)
        at_least = _da.overlap.ensure_minimum_chunksize  # so that a halo comes from one chunk
        cells = cells.rechunk(
            {axis: at_least(length * rule.radius, cells.chunks[axis]) for axis in split}
        )
        cells = _rounds(cells, counts, most, length, split, (rule, edges))
    result: DaskArray = cells.rechunk(array.chunks).astype(array.dtype)
    return result


def _as_dask(array: Any) -> Any:
    if hasattr(array, "dims") and hasattr(array, "data"):  # xarray wraps a NumPy or a Dask array
        array = array.data
    if isinstance(array, _da.Array):
        return array
    if chunks := getattr(array, "chunks", None):  # Zarr and HDF5 are read a chunk at a time
        return _da.from_array(array, chunks)
    return _da.from_array(array if hasattr(array, "chunks") else readable(array, "array", 1))


def _as_states(rule: Rule, chunk: Array) -> Array:
    return (evolved(chunk, 0, rule, "dead", 1) if rule.states > 2 else chunk != 0).astype(np.uint8)


def _rounds(
    cells: Any, counts: Counts, most: int, length: int, split: dict[int, Edge], options: Any
) -> Any:
    """Write the graph in one piece: adding rounds to a Dask array copies all those before."""
    name = "life-" + _dask.base.tokenize(cells, counts, length, options)
    depth = length * options[0].radius  # of the halo, for a round of `length` generations
    graph: dict[Any, Any] = {}
    for place in np.ndindex(cells.numblocks):
        down, across = (_lenders(cells, place, axis, split, depth) for axis in (-2, -1))
        own = tuple(_span(chunks, i) for chunks, i in zip(cells.chunks[:-2], place, strict=False))
        own_counts = counts[own] if isinstance(counts, np.ndarray) else counts
        inner = [_inner(lenders, depth) for lenders in (down, across)]
        before = cells.name
        for done in range(0, most, length):
            after = name if done + length >= most else f"{name}-{done}"
            pieces: list[list[Any]] = [[] for _ in down]
            for (y, (row, rows)), (x, (col, cols)) in product(enumerate(down), enumerate(across)):
                key: Any = (before, *place[:-2], row, col)
                if not rows == cols == _WHOLE:  # so that only halos travel between machines
                    lender, key = key, (f"halo-{after}", *place, y, x)
                    graph[key] = (partial(_halo, rows, cols), lender)
                pieces[y].append(key)
            graph[after, *place] = (
                partial(_step_chunk, own_counts, done, length, options, inner),
                pieces,
            )
            before = after
    layers = _dask.highlevelgraph.HighLevelGraph.from_collections(name, graph, [cells])
    return _da.Array(layers, name, cells.chunks, meta=np.empty((0,) * cells.ndim, np.uint8))


def _span(chunks: tuple[int, ...], index: int) -> slice:
    return slice(sum(chunks[:index]), sum(chunks[: index + 1]))


def _lenders(
    cells: Any, place: tuple[int, ...], axis: int, split: dict[int, Edge], depth: int
) -> list[tuple[int, slice]]:
    """Return the chunks along one axis that a chunk needs, and the part of each."""
    count, edge = cells.numblocks[axis], split.get(cells.ndim + axis)
    parts = {-1: slice(-depth, None), 0: _WHOLE, 1: slice(depth)}
    return [
        ((place[axis] + step) % count, part)
        for step, part in parts.items()
        if 0 <= place[axis] + step < count or edge == Edge.WRAP
    ]


def _inner(lenders: list[tuple[int, slice]], depth: int) -> slice:
    return slice(
        0 if lenders[0][1] == _WHOLE else depth, None if lenders[-1][1] == _WHOLE else -depth
    )


def _halo(rows: slice, cols: slice, chunk: Array) -> Array:
    return chunk[..., rows, cols].copy()


def _step_chunk(
    counts: Counts, done: int, length: int, options: Any, inner: list[slice], pieces: Any
) -> Array:
    rule, edges = options
    now = np.clip(np.asarray(counts, np.int64) - done, 0, length)
    return evolved(np.block(pieces), now, rule, edges, workers=1)[..., inner[0], inner[1]]
