"""Choose a rule's circuit and work out its terms. simd/circuits.h evaluates them.

A circuit is a polynomial over XOR and AND, of a shape that is fixed for its design. Each term picks
a coefficient from a small palette of functions, by that function's truth values.
rules.pxi has the terms of rules that only count, with a worked example.
"""

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from operator import xor
from typing import NamedTuple

import numpy as np

from fastlife._rules import tables
from fastlife._rules.tables import CENTRE, NE, NW, SE, SW, E, N, S, W


class Design(Enum):
    """The designs of circuit, from the fewest gates to the most."""

    LIFE = auto()
    TOTALISTIC = auto()
    FEWER_CORNERS = auto()
    ISOTROPIC = auto()
    GENERAL = auto()


class Circuit(NamedTuple):
    design: Design
    terms: Sequence[int] = ()
    code: int = 0  # in place of terms, if the rule only counts
    diagonals: tuple[bool, bool] = (True, True)
    row_terms: Sequence[int] = ()  # as well as the terms, if the rule looks only along a row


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
        if (code := tables.as_code(table, neighbours)) is not None:
            design = Design.TOTALISTIC if neighbours == tables.MOORE else Design.FEWER_CORNERS
            if table == tables.LIFE:
                design = Design.LIFE
            return Circuit(design, code=code, diagonals=(falling, rising))
    if tables.is_isotropic(table):
        return Circuit(Design.ISOTROPIC, _isotropic_terms(table))
    circuit = Circuit(Design.GENERAL, _terms(table, 0, [NE, SW, CENTRE, N, S, W, E]))
    if not tables.is_elementary(table):
        return circuit
    return circuit._replace(row_terms=_coefficients([table[E * cells] for cells in range(8)]))


def _isotropic_terms(table: bytes) -> list[int]:
    none, north, both, corner, three, four = (
        np.array(_terms(table, sides, [NE, SW, CENTRE]))
        for sides in (0, N, N + S, N + W, N + S + W, N + S + W + E)
    )
    # Where NE and SW play equal parts, SW's terms are the same as NE's, and are left out.
    alike = [np.delete(terms, [2, 6]) for terms in (none, none ^ corner, corner ^ four)]
    return list(map(int, np.concatenate([none ^ north, none ^ both, corner ^ three, *alike])))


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
    for _ in range(len(values).bit_length() - 1):  # each turn also rotates the bits of the index
        without, with_it = result[::2], result[1::2]
        result = [*without, *map(xor, without, with_it)]
    return result
