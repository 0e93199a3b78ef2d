"""Soups that are made from their names, as apgsearch makes them, so that any can be had again."""

from collections.abc import Sequence
from hashlib import sha256, shake_256
from typing import Any

import numpy as np

from fastlife._shared.api import brief, integer, public
from fastlife._shared.machine import require_memory
from fastlife._shared.types import Bytes, Integer

USUAL_SIZE = 16
_OBLONGS = {"C1": (16, 16), "8x32": (8, 32), "4x64": (4, 64), "2x128": (2, 128), "1x256": (1, 256)}
# The rows and columns, the piece for the falling diagonal's corners, and that for the other two.
# A piece is the plain soup (A), its transpose (T), or its upper (U) or lower (L) half, mirrored.
_CORNERED = {
    "C2_1": (31, 31, "A", ""),
    "C2_2": (31, 32, "T", ""),
    "C2_4": (32, 32, "A", ""),
    "C4_1": (31, 31, "A", "T"),
    "C4_4": (32, 32, "A", "T"),
    "D2_+1": (31, 16, "A", "A"),
    "D2_+2": (32, 16, "A", "A"),
    "D4_+1": (31, 31, "A", "A"),
    "D4_+2": (31, 32, "A", "A"),
    "D4_+4": (32, 32, "A", "A"),
    "D4_x1": (31, 31, "U", "L"),
    "D4_x4": (32, 32, "U", "L"),
    "D8_1": (31, 31, "U", "U"),
    "D8_4": (32, 32, "U", "U"),
}
SYMMETRIES = [*_OBLONGS, "D2_x", *_CORNERED]
_GPU_LETTERS = {"G": "C", "H": "D"}
_BYTES_PER_SOUP = 2048  # with its name and the pieces that it is made from


def usual_name(symmetry: Any) -> Any:
    """Catagolue writes G for C, and H for D, if a graphics card searched the same soups."""
    if isinstance(symmetry, str) and symmetry[:1] in _GPU_LETTERS:
        usual = _GPU_LETTERS[symmetry[0]] + symmetry[1:]
        return usual if usual in SYMMETRIES else symmetry
    return symmetry


@public
def soups(seed: str, count: Integer, *, start: Integer = 0, symmetry: str = "C1") -> Bytes:
    """Make random soups. Soup i is named ``seed + str(i)``, and is apgsearch's soup of that name.

    Parameters
    ----------
    seed : str
    count : int
    start : int
        The index of the first soup.
    symmetry : str
        One of Catagolue's, such as "C1", "D2_+1", "D8_1" or "8x32".

    Returns
    -------
    ndarray of uint8, shape (count, rows, cols)

    Examples
    --------
    >>> soups("k_test", 3, symmetry="D8_1").shape
    (3, 31, 31)
    """
    if not isinstance(seed, str):
        raise TypeError(f"seed must be a string, not {brief(seed)}")
    length, first = integer(count, "count"), integer(start, "start", most=1 << 63)
    require_memory(min(length, 1 << 64) * _BYTES_PER_SOUP, "the soups", "make fewer at a time")
    return named([f"{seed}{index}" for index in range(first, first + length)], symmetry)


def named(names: Sequence[str], symmetry: str = "C1", size: int = USUAL_SIZE) -> Bytes:
    """Only the usual size has symmetries. Its cells are the bits of SHA-256, highest first."""
    if symmetry not in SYMMETRIES and (symmetry := usual_name(symmetry)) not in SYMMETRIES:
        raise ValueError(f"symmetry must be one of {', '.join(SYMMETRIES)}, not {brief(symmetry)}")
    length = -(-size * size // 8)
    if size == USUAL_SIZE:
        digests = [sha256(name.encode()).digest() for name in names]
    else:
        digests = [shake_256(name.encode()).digest(length) for name in names]
    data = np.frombuffer(b"".join(digests), np.uint8).reshape(-1, length)
    plain = np.unpackbits(data, axis=1, count=size * size).reshape(-1, size, size)
    if symmetry in _OBLONGS:
        return plain if symmetry == "C1" else plain.reshape(-1, *_OBLONGS[symmetry])
    turned, is_lower = plain.swapaxes(1, 2), np.tri(size, dtype=bool)
    pieces = {"A": plain, "T": turned}
    pieces |= {"U": np.where(is_lower, turned, plain), "L": np.where(is_lower, plain, turned)}
    if symmetry == "D2_x":
        return pieces["U"]
    if symmetry == "C2_2":  # apgsearch leaves the soups whose names start so as they are
        is_plain = np.array([name.startswith("l_") for name in names], bool)
        pieces["T"] = np.where(is_plain[:, None, None], plain, turned)
    rows, cols, falling, rising = _CORNERED[symmetry]
    boards = np.zeros((len(names), rows, cols), np.uint8)
    boards[:, -size:, -size:] = pieces[falling]
    if rising:
        boards[:, :size, -size:] |= pieces[rising][:, ::-1]
    return boards | boards[:, ::-1, ::-1] if cols > size else boards
