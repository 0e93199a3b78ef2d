"""Boards larger than one machine, as Dask arrays. This needs the ``dask`` extra.

Each round lends every chunk a halo from its neighbours, and steps as many generations as that is
deep. Nothing is added beyond a wall, so there the kernels apply the true boundary at every
generation. Where they apply it to a halo instead, the damage reaches no further than the halo.
"""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastlife._arrays.boards import readable, warn_of_channels
from fastlife._arrays.functions import evolved
from fastlife._arrays.options import Boundary, edges_of, generation_counts
from fastlife._arrays.rules import compiled_rule
from fastlife._rules.rule import Rule
from fastlife._shared.extras import require
from fastlife._shared.types import Array, Edge, Ints

if TYPE_CHECKING:
    from dask.array import Array as DaskArray

__all__ = ["evolve"]

_da = require("dask.array", "dask")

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

    The arguments are those of `fastlife.evolve`, but with one rule for all boards, and so is
    every cell of the result.

    Examples
    --------
    >>> import dask.array as da
    >>> board = da.from_array(np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]]), chunks=2)
    >>> print(evolve(board, 101).compute())
    [[0 1 0]
     [0 1 0]
     [0 1 0]]
    """
    if not isinstance(array, _da.Array):
        array = _da.from_array(array if hasattr(array, "chunks") else readable(array, "array"))
    if any(math.isnan(side) for side in array.shape):
        raise ValueError("array has chunks of unknown size; call its compute_chunk_sizes() first")
    readable(array._meta if array.ndim > 1 else np.broadcast_to(0, array.shape), "array")
    warn_of_channels(array)
    compiled_rule(rule, boundary)
    counts, most = generation_counts(generations, array.shape[:-2])
    cells: DaskArray = array != 0

    axes = dict(zip((array.ndim - 2, array.ndim - 1), edges_of(boundary), strict=True))
    split = {axis: edge for axis, edge in axes.items() if array.size and array.numblocks[axis] > 1}
    sides = [max(array.chunks[axis]) for axis in split]
    depth = min((min(side, max(_MIN_DEPTH, side // _HALO_SHARE)) for side in sides), default=most)
    if most > depth * _MAX_ROUNDS:
        raise ValueError(
            f"generations would take over {_MAX_ROUNDS:,} exchanges between chunks; use larger "
            f"chunks, or store the board every {depth * _MAX_ROUNDS:,} generations or fewer"
        )
    for done in range(0, most if array.size else 0, depth or 1):
        cells = _da.map_overlap(
            _step_chunk,
            cells,
            depth=dict.fromkeys(split, min(depth, most - done)),
            boundary={axis: "periodic" if e == Edge.WRAP else "none" for axis, e in split.items()},
            meta=np.empty((0,) * array.ndim, bool),
            counts=np.clip(counts - done, 0, depth)
            if isinstance(counts, np.ndarray)
            else min(depth, most - done),
            rule=str(Rule(rule)),
            edges=boundary if isinstance(boundary, str) else tuple(boundary),
        )
    result: DaskArray = cells.rechunk(array.chunks).astype(array.dtype)  # type: ignore[no-untyped-call]
    return result


def _step_chunk(
    chunk: Array, counts: Ints | int, rule: str, edges: Boundary, block_info: Any = None
) -> Array:
    if isinstance(counts, np.ndarray):
        counts = counts[tuple(slice(*span) for span in block_info[0]["array-location"][:-2])]
    return evolved(chunk, counts, rule, edges, workers=1)
