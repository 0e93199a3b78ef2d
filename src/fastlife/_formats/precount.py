"""Refusing a file of too many cells in a second or two, where reading it would take a minute."""

from collections.abc import Callable

import numpy as np

from fastlife._formats.fields import MAX_CELLS, MAX_DIGITS, TOO_MANY_CELLS, fault
from fastlife._shared.types import Bytes

_BATCH_LINES, _BATCH_CHARACTERS = 2048, 1 << 17  # the arrays of a batch stay in the cache
_SHORT_TEXT = 1 << 16  # characters; the reader itself refuses such a text as quickly

CellCounter = Callable[[Bytes], int]


def marks(live: str) -> CellCounter:
    """Return a counter for a picture, in which each of these characters is a live cell."""
    return lambda codes: sum(int(np.count_nonzero(codes == ord(mark))) for mark in live)


def runs(codes: Bytes) -> int:
    """Count the cells in RLE's runs of `o` and `A`."""
    counted = (codes == ord("o")) | (codes == ord("A"))
    total, digits = int(np.count_nonzero(counted)), codes - np.uint8(ord("0"))
    for power in range(MAX_DIGITS):
        digits, counted = digits[:-1], counted[1:] & (digits[:-1] < 10)
        if not (found := int(np.count_nonzero(counted))):
            break
        total += int((digits * counted).sum(dtype=np.uint32)) * 10**power - found * (power == 0)
    return total


def refuse_too_many(
    lines: list[str], first: int, count: CellCounter, *, end: str = "", most: int = MAX_CELLS
) -> None:
    """Count up to any `end` mark, leaving out comments. `first` is the index of the first line."""
    if len(lines) < _BATCH_LINES and sum(map(len, lines)) < _SHORT_TEXT:
        return
    population, comment_marks = 0, ("#",) if end else ("#", "!")
    for start in range(0, len(lines), _BATCH_LINES):
        batch = lines[start : start + _BATCH_LINES]
        text = "".join(batch)
        if any(mark in text for mark in comment_marks):
            text = "".join([line for line in batch if not line.lstrip().startswith(comment_marks)])
        text, has_ended, _ = text.partition(end) if end else (text, "", "")
        for at in range(0, len(text), _BATCH_CHARACTERS):
            piece = text[at : at + _BATCH_CHARACTERS].encode("ascii", "replace")
            if (population := population + count(np.frombuffer(piece, np.uint8))) > most:
                last = max(i for i, line in enumerate(batch) if line)
                raise fault(first + start + last, TOO_MANY_CELLS)
        if has_ended:
            return
