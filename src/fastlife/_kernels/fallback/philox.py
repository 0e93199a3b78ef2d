"""Each cell's random number, from Philox4x32-7 (Salmon, Moraes, Dror and Shaw, 2011).

Seeded runs must give the same cells in every release, so nothing here may change.
"""

from typing import Any

import numpy as np

from fastlife._shared.types import Array, Ints

_ROUNDS = 7
_MULTIPLIERS = np.uint64(0xD2511F53), np.uint64(0xCD9E8D57)
_KEY_STEPS = 0x9E3779B9, 0xBB67AE85
_WORD, _WORD_BITS = np.uint64(0xFFFFFFFF), np.uint64(32)


def philox(counter: list[Any], key: Array) -> list[Array]:
    """Turn four words, which may be arrays, into four random ones."""
    words = [np.asarray(word, np.uint64) & _WORD for word in counter]
    for done in range(_ROUNDS):
        keys = [np.uint64((int(key[i]) + done * _KEY_STEPS[i]) % 2**32) for i in range(2)]
        first, second = words[0] * _MULTIPLIERS[0], words[2] * _MULTIPLIERS[1]
        words = [
            (second >> _WORD_BITS) ^ words[1] ^ keys[0],
            second & _WORD,
            (first >> _WORD_BITS) ^ words[3] ^ keys[1],
            first & _WORD,
        ]
    return words


def random_numbers(key: Array, boards: Ints, rows: Ints, cols: Ints) -> Ints:
    """Return 40 bits for each cell. Sixteen cells share the counter that gives their top eight."""
    group, place = cols // 16, cols % 16
    shared = np.choose(place // 4, philox([rows, group, boards, 0], key)).astype(np.int64)
    own = philox([rows, group, boards, 1 + place], key)[0].astype(np.int64)
    return np.asarray((((shared >> (8 * (place % 4))) & 0xFF) << 32) | own)
