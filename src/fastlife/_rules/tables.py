"""A rule as a table: byte n is the next state of the neighbourhood whose live cells sum to n.

A rule that only counts its neighbours also has a code. Bit n of that is birth with n of them, and
bit 9 + n is survival.
"""

from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

CELLS = NW, N, NE, W, CENTRE, E, SW, S, SE = 256, 128, 64, 32, 16, 8, 4, 2, 1
VON_NEUMANN = N + W + E + S
HEXAGONAL = VON_NEUMANN + NW + SE
MOORE = HEXAGONAL + NE + SW
COUNTS = range(9)

ALIVE = (np.arange(512)[:, None] & CELLS) != 0  # the nine cells of each neighbourhood


def renumber(cells: tuple[int, ...]) -> NDArray[np.intp]:
    """Number every neighbourhood by just these cells, the first being the highest bit."""
    columns = [CELLS.index(cell) for cell in cells]
    return np.asarray(ALIVE[:, columns] @ (1 << np.arange(len(cells))[::-1]))


TRANSPOSED = renumber((NW, W, SW, N, CENTRE, S, NE, E, SE))
MIRRORED = renumber((NE, N, NW, E, CENTRE, W, SE, S, SW))


def turn(table: bytes, numbering: NDArray[np.intp]) -> bytes:
    return np.frombuffer(table, np.uint8)[numbering].tobytes()


def is_isotropic(table: bytes) -> bool:
    return table == turn(table, TRANSPOSED) == turn(table, MIRRORED)


def elementary(number: int) -> bytes:
    """Return the table for Wolfram's number, whose bits are numbered by W, the centre and E."""
    return bytes((number >> (cells // E)) & 1 for cells in range(NE)) * 8


def is_elementary(table: bytes) -> bool:
    """Say whether a rule looks only along a cell's own row."""
    lower = table[:NE]  # the neighbourhoods with nothing above
    return table == lower * 8 and all(lower[below::E] == lower[::E] for below in range(E))


def code_of(birth: Iterable[int], survival: Iterable[int]) -> int:
    return sum({1 << count for count in birth} | {1 << (9 + count) for count in survival})


def counts_of(code: int) -> tuple[list[int], list[int]]:
    """Return the counts for birth and for survival."""
    return [n for n in COUNTS if (code >> n) & 1], [n for n in COUNTS if (code >> (9 + n)) & 1]


@cache
def code_bits(neighbours: int) -> bytes:
    """Return, for each neighbourhood, the bit of a code that decides it."""
    return bytes((n & neighbours).bit_count() + 9 * bool(n & CENTRE) for n in range(512))


@cache
def _examples(neighbours: int) -> dict[int, int]:
    """Return one neighbourhood for each of those bits."""
    return {bit: number for number, bit in enumerate(code_bits(neighbours))}


_DIGIT_VALUES = bytes.maketrans(b"01", b"\0\1")


@lru_cache(maxsize=8)  # a new rule is converted each way several times as it is prepared
def from_code(code: int, neighbours: int = MOORE) -> bytes:
    fates = f"{code:0256b}"[::-1].encode().translate(_DIGIT_VALUES)
    return code_bits(neighbours).translate(fates)


@lru_cache(maxsize=8)
def as_code(table: bytes, neighbours: int = MOORE) -> int | None:
    """Return a table's code, if the number of these neighbours decides all."""
    code = sum([table[number] << bit for bit, number in _examples(neighbours).items()])
    return code if table == from_code(code, neighbours) else None


LIFE_CODE = code_of([3], [2, 3])
LIFE = from_code(LIFE_CODE)
