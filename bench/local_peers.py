"""Numba loops for rules on a row, cyclic rules and tables of five cells."""

import numba
import numpy as np
from numba import uint8 as u8
from numba import uint64 as u64

ONE, TWO = np.uint64(1), np.uint64(2)


@numba.njit
def rule_30(row, generations, frames):
    """Return the last generation between dead ends, and put as many as fit in `frames`."""
    size = u64(len(row))
    old, new = np.zeros(size + TWO, np.uint8), np.zeros(size + TWO, np.uint8)
    old[1:-1] = row
    for generation in range(generations + 1):
        if generation < len(frames):
            for i in range(size):
                frames[generation, i] = old[i + ONE]
        if generation < generations:
            for i in range(size):
                new[i + ONE] = old[i] ^ (old[i + ONE] | old[i + TWO])
            old, new = new, old
    return old[1:-1]


@numba.njit
def radius_3(rings, tables, generations):
    """Step rings[rule, start] under tables[rule]. The westmost of seven cells is the top bit."""
    rings, size = rings.copy(), u64(rings.shape[2])
    line = np.empty(size + u64(6), np.uint8)
    for rule in range(rings.shape[0]):
        table = tables[rule]
        for start in range(rings.shape[1]):
            ring = rings[rule, start]
            for _ in range(generations):
                for i in range(size):
                    line[i + u64(3)] = ring[i]
                for i in range(3):
                    line[i], line[size + u64(3 + i)] = ring[size - u64(3 - i)], ring[i]
                index = u64(0)
                for i in range(6):
                    index = (index << ONE) | u64(line[i])
                for i in range(size):
                    index = ((index << ONE) | u64(line[i + u64(6)])) & u64(127)
                    ring[i] = table[index]
    return rings


def on_a_padded_board(decide):
    """Return evolve(board, generations, data). `decide` gets three rows with dead margins."""
    decide = numba.njit(inline="always")(decide)

    @numba.njit
    def evolve(board, generations, data):
        rows, cols = board.shape
        old, new = (
            np.zeros((rows + 2, cols + 2), np.uint8),
            np.zeros((rows + 2, cols + 2), np.uint8),
        )
        for r in range(rows):
            for c in range(u64(cols)):
                old[r + 1, c + ONE] = board[r, c]
        for _ in range(generations):
            for r in range(rows):
                north, here, south, out = old[r], old[r + 1], old[r + 2], new[r + 1]
                for c in range(u64(cols)):
                    out[c + ONE] = decide(north, here, south, c, data)
            old, new = new, old
        return old[1:-1, 1:-1]

    return evolve


@on_a_padded_board
def cyclic(north, here, south, c, states):
    state = here[c + ONE]
    successor = u8(0) if u8(state + u8(1)) == u8(states) else u8(state + u8(1))
    above = (north[c] == successor) | (north[c + ONE] == successor) | (north[c + TWO] == successor)
    below = (south[c] == successor) | (south[c + ONE] == successor) | (south[c + TWO] == successor)
    return (
        successor
        if above | below | (here[c] == successor) | (here[c + TWO] == successor)
        else state
    )


@on_a_padded_board
def by_table(north, here, south, c, table):
    return table[north[c + ONE], here[c], here[c + ONE], here[c + TWO], south[c + ONE]]
