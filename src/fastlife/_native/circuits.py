"""Choose a rule's circuit and work out its terms. simd/circuits.h evaluates them.

A circuit is a polynomial over XOR and AND, of a shape that is fixed for its family. Each term picks
a coefficient from a small palette of functions, by that function's truth values.

Take HighLife, B36/S23. Its palette holds the four functions of the centre cell: 0 never, 1 if dead,
2 if alive, 3 always. By the total of all nine cells, a cell's fate is

    total   0  1  2  3  4  5  6  7  8  9
    fate    0  0  0  3  2  0  1  0  0  0

Totals go in pairs that differ in their lowest bit. The pair (2, 3) has the fates (0, 3), which is
`0 ^ (odd & 3)`, so its terms are 0 and 3. The pair (4, 5) has (2, 0), which is `2 ^ (odd & 2)`. The
total's higher bits then choose between the five pairs in the same way.
"""

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fastlife._rules import tables
from fastlife._rules.tables import CENTRE, NE, NW, SE, SW, E, N, S, W


class Family(Enum):
    """The shapes of circuit, from the cheapest to the dearest."""

    LIFE = auto()
    TOTALISTIC = auto()
    FEWER_CORNERS = auto()
    ISOTROPIC = auto()
    GENERAL = auto()


class Circuit(NamedTuple):
    family: Family
    terms: Sequence[int]
    by_total: Sequence[int] = ()
    diagonals: tuple[bool, bool] = (True, True)


def turned(table: bytes, transposed: int, mirrored: int) -> bytes:
    """Return the table for a board that was transposed and then mirrored left to right."""
    if transposed:
        table = tables.turn(table, tables.TRANSPOSED)
    if mirrored:
        table = tables.turn(table, tables.MIRRORED)
    return table


@lru_cache(maxsize=8)  # the turns of most rules are all the same
def circuit_for(table: bytes) -> Circuit:
    for falling, rising in ((True, True), (True, False), (False, True), (False, False)):
        neighbours = tables.VON_NEUMANN + falling * (NW + SE) + rising * (NE + SW)
        counts = tables.as_counts(table, neighbours)
        if counts is not None:
            family = Family.TOTALISTIC if neighbours == tables.MOORE else Family.FEWER_CORNERS
            if table == tables.LIFE:
                family = Family.LIFE
            return _totalistic(family, *counts, (falling, rising))
    if tables.is_isotropic(table):
        return Circuit(Family.ISOTROPIC, _isotropic_terms(table))
    return Circuit(Family.GENERAL, _terms(table, 0, [NE, SW, CENTRE, N, S, W, E]))


def _totalistic(
    family: Family, birth: set[int], survival: set[int], diagonals: tuple[bool, bool]
) -> Circuit:
    by_centre = [(total in birth) + 2 * (total - 1 in survival) for total in range(16)]
    by_total = [(0, 3, 1, 2)[fate] for fate in by_centre]
    zero, one, two, three, four = (
        np.array(_coefficients(by_centre[2 * half :][:2])) for half in range(5)
    )
    terms = np.concatenate([two, two ^ zero, zero ^ four, one, one ^ three]).tolist()
    return Circuit(family, terms, by_total, diagonals)


def _isotropic_terms(table: bytes) -> list[int]:
    none, north, both, corner, three, four = (
        np.array(_terms(table, sides, [NE, SW, CENTRE]))
        for sides in (0, N, N + S, N + W, N + S + W, N + S + W + E)
    )
    with_west = [north ^ corner, north ^ corner ^ both ^ three, three ^ four]
    return list(map(int, np.concatenate([none, none ^ north, north ^ both, *with_west])))


def _terms(table: bytes, alive: int, variables: list[int]) -> list[int]:
    """Write the rule as a polynomial in some cells, over functions of NW and SE."""
    numbers = [alive]
    for cell in variables:
        numbers += [number + cell for number in numbers]
    return _coefficients(
        [table[n] + 2 * table[n + NW] + 4 * table[n + SE] + 8 * table[n + NW + SE] for n in numbers]
    )


def _coefficients(values: list[int]) -> list[int]:
    """Turn a function's values into its polynomial over XOR and AND (the Moebius transform)."""
    result = list(values)
    for bit in range(len(values).bit_length() - 1):
        for i in range(len(values)):
            if (i >> bit) & 1:
                result[i] ^= result[i ^ (1 << bit)]
    return result
