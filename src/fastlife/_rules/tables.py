"""A rule as a table: byte n is the next state of the neighbourhood whose live cells sum to n."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

CELLS = NW, N, NE, W, CENTRE, E, SW, S, SE = 256, 128, 64, 32, 16, 8, 4, 2, 1
VON_NEUMANN = N + W + E + S
HEXAGONAL = VON_NEUMANN + NW + SE
MOORE = HEXAGONAL + NE + SW

_ALIVE = (np.arange(512)[:, None] & CELLS) != 0


def renumber(cells: tuple[int, ...]) -> NDArray[np.intp]:
    """Number every neighbourhood by just these cells, the first being the highest bit."""
    columns = [CELLS.index(cell) for cell in cells]
    return np.asarray(_ALIVE[:, columns] @ (1 << np.arange(len(cells))[::-1]))


TRANSPOSED = renumber((NW, W, SW, N, CENTRE, S, NE, E, SE))
MIRRORED = renumber((NE, N, NW, E, CENTRE, W, SE, S, SW))


def turn(table: bytes, numbering: NDArray[np.intp]) -> bytes:
    return np.frombuffer(table, np.uint8)[numbering].tobytes()


def is_isotropic(table: bytes) -> bool:
    return table == turn(table, TRANSPOSED) == turn(table, MIRRORED)


def from_counts(birth: Collection[int], survival: Collection[int], neighbours: int) -> bytes:
    return bytes(
        (n & neighbours).bit_count() in (survival if n & CENTRE else birth) for n in range(512)
    )


def as_counts(table: bytes, neighbours: int) -> tuple[set[int], set[int]] | None:
    """Return the birth and survival counts, if the number of these neighbours decides all."""
    examples = [0]
    for cell in CELLS:
        if cell & neighbours:
            examples.append(examples[-1] + cell)
    birth = {count for count, n in enumerate(examples) if table[n]}
    survival = {count for count, n in enumerate(examples) if table[n + CENTRE]}
    return (birth, survival) if table == from_counts(birth, survival, neighbours) else None


LIFE = from_counts({3}, {2, 3}, MOORE)
