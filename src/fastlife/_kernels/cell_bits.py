"""Drawing each cell's state as a small square of bits, so that HashLife's trees can hold states.

The square has a side of 2 bits, or of 4 for more than 16 states. Its first row has the low half of
the state, and its second row the high half, each with its lowest bit to the west. So WireWorld's
states 0, 1, 2 and 3, side by side, are

    0 0   1 0   0 1   1 1
    0 0   0 0   0 0   0 0
"""

import numpy as np

from fastlife._shared.types import Bytes


def cell_side_for(states: int) -> int:
    return 1 if states == 2 else 2 if states <= 16 else 4


def as_bits(states: Bytes, side: int) -> Bytes:
    """Enlarge the last two axes."""
    *stack, rows, cols = states.shape
    bits = np.zeros((*stack, side * rows, side * cols), np.uint8)
    for k in range(int(states.max(initial=0)).bit_length()):
        bits[..., k // side :: side, k % side :: side] = (states >> k) & 1
    return bits


def as_states(bits: Bytes, side: int) -> Bytes:
    states = bits[..., ::side, ::side].copy()
    for k in range(1, 2 * side):
        states += bits[..., k // side :: side, k % side :: side] * np.uint8(1 << k)
    return states
