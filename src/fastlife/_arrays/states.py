"""Checking that every cell of a board holds one of a rule's states, when there are over two."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from fastlife._shared.types import Array

_FLOATS_AT_A_TIME = 1 << 15  # they and their copy stay in the cache


def check_dtype(dtype: np.dtype[np.generic], states: int, name: str = "board") -> None:
    if states > 2 and (
        dtype.kind == "b" or (dtype.kind == "i" and np.iinfo(dtype.name).max < states - 1)
    ):
        raise TypeError(
            f"{name} holds {dtype}, which cannot take the rule's {states} states; convert it "
            "with .astype(np.uint8)"
        )


def check_states(cells: Array, states: int, name: str = "board", owner: str = "the rule") -> None:
    if states == 2 or not cells.size or _are_states(cells, states):
        return
    wrong = next(value for part in _parts(cells) for value in part[~np.isin(part, range(states))])
    raise ValueError(
        f"{name} holds {wrong}, but {owner}'s states are 0 to {states - 1}; with more than two "
        "states, a cell's value is its state"
    )


def _parts(cells: Array) -> Iterable[Any]:
    return np.nditer(cells, ["external_loop", "buffered"], buffersize=_FLOATS_AT_A_TIME)


def _are_states(cells: Array, states: int) -> bool:
    if cells.dtype.kind != "f":  # viewed as unsigned, a negative number is too large
        unsigned = cells.view(cells.dtype.str.replace("i", "u"))
        return bool(unsigned.max() < (min(states, 128) if cells.dtype == np.int8 else states))
    with np.errstate(invalid="ignore"):
        for part in _parts(cells):
            whole = part.astype(np.uint8)
            if whole.max() >= states or (whole != part).any():
                return False
    return True
