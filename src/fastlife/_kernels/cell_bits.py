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
    """Enlarge the last two axes. NumPy is slow on short rows, so both of these flatten them."""
    (*stack, rows, cols), flat = states.shape, states.ravel()
    bits = np.zeros((side, len(flat), side), np.uint8)
    for k in range(int(flat.max(initial=0)).bit_length()):
        bits[k // side, :, k % side] = (flat >> k) & 1
    lines = bits.reshape(side, -1, side * cols).swapaxes(0, 1)
    return lines.reshape(*stack, side * rows, side * cols)


def as_states(bits: Bytes, side: int) -> Bytes:
    halves = [bits[..., row::side, :].reshape(-1, side) for row in range(2)]
    states = halves[0][:, 0].copy()
    for k in range(1, 2 * side):
        states += halves[k // side][:, k % side] * np.uint8(1 << k)
    return states.reshape(bits[..., ::side, ::side].shape)
