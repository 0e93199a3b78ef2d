"""Settle the arguments that many functions share: counts, rule, boundary and workers."""

import operator
import os
from typing import Any, TypeAlias

import numpy as np

from fastlife import _backend
from fastlife._machine import usable_cores
from fastlife._messages import brief
from fastlife._rule import Rule
from fastlife._types import ALIVE, DEAD, WRAP, Edges, Ints

Boundary: TypeAlias = str | tuple[str, str] | list[str]

MAX_GENERATIONS = 2**63 - 1  # the engines count in int64
_EDGES = {"dead": DEAD, "alive": ALIVE, "wrap": WRAP}
_MAX_RULES = 1024  # about 2 MB; a search through more rules compiles each anew
# Cell updates, about 70 us of one generation, for which it is worth waking another thread.
_WORK_PER_THREAD = 1 << 21
_MAX_THREADS = 512  # more than any machine gains from, and fewer than systems allow


def integer(value: Any, name: str, *, least: int | None = 0, most: int | None = None) -> int:
    if type(value) is not int and isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be an integer, not {value}")
    try:
        number = operator.index(value)
    except TypeError:
        fix = "; convert it with int()" if isinstance(value, float | np.floating) else ""
        raise TypeError(f"{name} must be an integer, not {brief(value)}{fix}") from None
    if least is not None and number < least:
        raise ValueError(f"{name} must be {least} or more, not {brief(number)}")
    if most is not None and number > most:
        raise ValueError(f"{name} must be {brief(most)} or less, not {brief(number)}")
    return number


def generation_count(value: Any, name: str = "generations", *, least: int = 0) -> int:
    return integer(value, name, least=least, most=MAX_GENERATIONS)


def generation_counts(value: Any, stack: tuple[int, ...]) -> tuple[Ints, int]:
    """Return a count for each board of a stack, and the largest."""
    if not (isinstance(value, list | tuple | range) or getattr(value, "ndim", None)):
        count = generation_count(value)
        return np.ndarray(stack, np.int64, np.int64(count), strides=(0,) * len(stack)), count
    try:
        counts = np.asarray(value)
    except ValueError:
        raise ValueError(f"generations is ragged; give it the stack's shape, {stack}") from None
    if counts.size and counts.dtype.kind not in "iu":
        raise TypeError(f"generations must hold integers, not {counts.dtype}; use .astype(int)")
    generation_count(counts.min() if counts.size else 0)
    most = generation_count(counts.max()) if counts.size else 0
    try:
        return np.broadcast_to(counts.astype(np.int64), stack), most
    except ValueError:
        raise ValueError(
            f"generations has shape {counts.shape}, which does not broadcast to the axes before "
            f"rows and columns, {stack}; give one count, or one for each board"
        ) from None


def edges_of(boundary: Any) -> Edges:
    pair = (boundary, boundary) if isinstance(boundary, str) else boundary
    is_pair = isinstance(pair, tuple | list) and len(pair) == 2
    is_text = is_pair and all(isinstance(side, str) for side in pair)
    if is_text and pair[0] in _EDGES and pair[1] in _EDGES:
        return _EDGES[pair[0]], _EDGES[pair[1]]
    raise (ValueError if isinstance(pair, tuple | list) else TypeError)(
        "boundary must be 'dead', 'wrap' or 'alive', or a pair of them for (rows, columns), "
        f"not {brief(boundary)}"
    )


def law_for(rule: Any, boundary: Any) -> Any:
    """Compile a rule and its edges, and file the result where `try_step` will look for it."""
    laws = _backend.active.laws
    key = tuple(boundary) if isinstance(boundary, list) else boundary
    try:
        return laws[rule][key]
    except (KeyError, TypeError):
        pass
    parsed, edges = Rule(rule), edges_of(boundary)
    if parsed._grid:
        raise ValueError(
            f"rule {brief(str(parsed))} names a grid, but an array is its own grid; "
            "drop the suffix and pass boundary='wrap' or boundary='dead'"
        )
    if len(laws) >= _MAX_RULES:
        laws.clear()
    law = _backend.active.Law(_backend.name, parsed._table, edges)
    laws.setdefault(rule, {})[key] = law
    return law


def default_workers() -> int:
    text = os.environ.get("FASTLIFE_NUM_THREADS", "").strip() or "-1"
    if text != "-1" and not (text.isdecimal() and int(text)):
        raise ValueError(
            f"FASTLIFE_NUM_THREADS must be 1 or more, or -1 for all cores, not {brief(text)}"
        )
    return usable_cores() if text == "-1" else int(text)


def thread_count(workers: Any, work: int) -> int:
    """Return how many threads to use for this many cell updates."""
    if workers is not None:
        workers = integer(workers, "workers", least=None)
        if workers < 1 and workers != -1:
            raise ValueError(
                f"workers must be 1 or more, -1 for all cores, or None, not {brief(workers)}"
            )
    useful = min(work // _WORK_PER_THREAD, _MAX_THREADS)
    if useful < 2:
        return 1
    if workers is None:
        return min(useful, default_workers())
    return min(useful, usable_cores() if workers == -1 else int(workers))
