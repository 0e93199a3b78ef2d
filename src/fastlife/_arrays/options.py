"""Check the arguments that array functions share: counts and boundary."""

from typing import Any, TypeAlias

import numpy as np

from fastlife._shared.integers import integer
from fastlife._shared.messages import brief
from fastlife._shared.types import Array, Edge, Edges, Ints

Boundary: TypeAlias = str | tuple[str, str] | list[str]
Seed: TypeAlias = Any  # whatever np.random.default_rng takes; naming its types would import it

MAX_GENERATIONS = 2**63 - 1  # the engines count in int64
_EDGES = {edge.name.lower(): edge for edge in Edge}


def generation_count(value: Any, name: str = "generations", *, least: int = 0) -> int:
    return integer(value, name, least=least, most=MAX_GENERATIONS)


def generation_counts(value: Any, stack: tuple[int, ...]) -> tuple[Ints | int, int]:
    """Return one count, or a count for each board of a stack; and the largest."""
    if not (isinstance(value, list | tuple | range) or getattr(value, "ndim", None)):
        count = generation_count(value)
        return count, count
    try:
        counts = np.asarray(value)
    except ValueError:
        raise ValueError(f"generations is ragged; give it the stack's shape, {stack}") from None
    if counts.size and counts.dtype.kind not in "iu":
        raise TypeError(f"generations must hold integers, not {counts.dtype}; use .astype(int)")
    generation_count(counts.min() if counts.size else 0)
    most = generation_count(counts.max()) if counts.size else 0
    return for_each_board(counts.astype(np.int64), stack, "generations", "count"), most


def for_each_board(values: Array, stack: tuple[int, ...], name: str, noun: str) -> Array:
    try:
        return np.broadcast_to(values, stack)
    except ValueError:
        raise ValueError(
            f"{name} has shape {values.shape}, which does not broadcast to the axes before "
            f"rows and columns, {stack}; give one {noun}, or one for each board"
        ) from None


def edges_of(boundary: Any) -> Edges:
    pair = (boundary, boundary) if isinstance(boundary, str) else boundary
    is_pair = isinstance(pair, tuple | list) and len(pair) == 2
    is_text = is_pair and all(isinstance(side, str) for side in pair)
    if is_text and pair[0] in _EDGES and pair[1] in _EDGES:
        return _EDGES[pair[0]], _EDGES[pair[1]]
    raise (ValueError if isinstance(pair, tuple | list) else TypeError)(
        "boundary must be 'dead', 'wrap' or 'alive', or a pair of them for (rows, columns), "
        f"not {brief(boundary)}; for a board with no edges, use a Universe"
    )
