"""Run-length data such as `bo$2bo$3o!`, decoded in NumPy a chunk at a time."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from fastlife._cells.blocks import NO_BLOCKS, Blocks
from fastlife._cells.grouping import group
from fastlife._formats.fields import MAX_CELLS, MAX_SPAN, fault, state_fault
from fastlife._rules.grids import Grid
from fastlife._shared.messages import brief
from fastlife._shared.types import Bytes, Ints, Words

_CHUNK = 1 << 16  # characters, whose arrays stay in cache
_MAX_DIGITS = len(str(MAX_SPAN - 1))
# A few characters of long runs can stand for gigabytes of blocks, so those have their own limit.
_LONG_RUN, _MAX_LONG_RUN_CELLS = 64, 30_000_000
_UNKNOWN, _DIGIT, _DEAD, _LIVE, _ROW, _SPACE = range(6)
_PREFIXED_STATE = re.compile("([p-y])([A-X])")


TOO_MANY_CELLS = f"live cells are over the limit of {MAX_CELLS:,}"


def long_bands(rows: Ints, starts: Ints, lengths: Ints) -> tuple[Ints, Ints, Ints, Words]:
    """Return the long runs as `Blocks.from_bands` takes them, those that lie alike being one."""
    rows, starts, lengths = (column[lengths > _LONG_RUN] for column in (rows, starts, lengths))
    examples, kinds = group(rows >> 3, starts, lengths)
    lines = np.zeros(len(examples), np.uint64)
    np.bitwise_or.at(lines, kinds, np.uint64(1) << (8 * (rows & 7)).astype(np.uint64))
    if lengths[examples].sum() > _MAX_LONG_RUN_CELLS:
        raise ValueError(f"live cells in long runs are over the limit of {_MAX_LONG_RUN_CELLS:,}")
    return rows[examples] >> 3, starts[examples], lengths[examples], lines


def _live_cells(chunk: str) -> int:
    """Count the cells of `o` and `A`, far faster than they could be decoded."""
    codes = np.frombuffer(chunk.encode("ascii", "replace"), np.uint8)
    counted = (codes == ord("o")) | (codes == ord("A"))
    total, digits = int(np.count_nonzero(counted)), codes - np.uint8(ord("0"))
    for power in range(_MAX_DIGITS):
        digits, counted = digits[:-1], counted[1:] & (digits[:-1] < 10)
        if not (found := int(np.count_nonzero(counted))):
            break
        total += int((digits * counted).sum(dtype=np.uint32)) * 10**power - found * (power == 0)
    return total


def _kinds(has_history: bool) -> Bytes:
    kinds = np.zeros(256, np.uint8)
    dead, live = ("BD", "CE") if has_history else ("", "")
    for kind, symbols in (
        (_DIGIT, "0123456789"),
        (_DEAD, "b." + dead),
        (_LIVE, "oApqrstuvwxy" + live),
        (_ROW, "$"),
        (_SPACE, " \t"),
    ):
        kinds[list(symbols.encode())] = kind
    return kinds


class Decoder:
    """Takes the lines that hold data, by their index in the file, with no `!` among them."""

    def __init__(self, lines: dict[int, str], has_history: bool = False) -> None:
        self._lines, self._text = lines, "".join(lines.values())
        self._has_history, self._kinds = has_history, _kinds(has_history)
        self.row = self.col = 0

    def _fault(self, position: int, cause: str) -> ValueError:
        ends = list(accumulate(map(len, self._lines.values())))
        return fault(list(self._lines)[bisect_right(ends, position)], cause)

    def blocks(self, clip: Grid | None = None) -> Blocks:
        """Return the live cells, the first position being (0, 0)."""
        text, population = self._text, 0.0
        if any(prefix in text for prefix in "pqrstuvwxy") and (
            found := _PREFIXED_STATE.search(text)
        ):
            state = 24 * (ord(found[1]) - ord("o")) + ord(found[2]) - ord("@")
            raise self._fault(found.start(), f"{found[0]!r} {state_fault(state, False)}")
        if len(text) > _CHUNK and not clip:
            self._count_first()
        parts, long_runs = [NO_BLOCKS], [np.zeros((3, 0), np.int64)]
        for start, chunk in self._chunks():
            rows, cols, lengths = self._live_runs(start, chunk)
            if clip:
                height, width = clip.height or MAX_SPAN, clip.width or MAX_SPAN
                inside = (rows < height) & (cols < width)
                rows, cols = rows[inside], cols[inside]
                lengths = np.minimum(lengths[inside], width - cols)
            if (population := population + lengths.sum(dtype=float)) > MAX_CELLS:
                raise self._fault(start + len(chunk) - 1, TOO_MANY_CELLS)
            if (is_long := lengths > _LONG_RUN).any():
                long_runs.append(np.stack([rows, cols, lengths])[:, is_long])
                rows, cols, lengths = rows[~is_long], cols[~is_long], lengths[~is_long]
            parts.append(Blocks.from_runs(rows, cols, lengths))
        if len(long_runs) > 1:
            try:
                parts.append(Blocks.from_bands(*long_bands(*np.concatenate(long_runs, axis=1))))
            except ValueError as error:
                raise self._fault(len(text) - 1, str(error)) from None
        return parts[1] if len(parts) == 2 else Blocks.union(parts)

    def _chunks(self) -> Iterator[tuple[int, str]]:
        start = 0
        while start < len(self._text):
            chunk = self._text[start : start + _CHUNK]
            chunk = chunk.rstrip("0123456789") or chunk  # a count stays with its symbol
            yield start, chunk
            start += len(chunk)

    def _count_first(self) -> None:
        population = 0
        for start, chunk in self._chunks():
            if (population := population + _live_cells(chunk)) > MAX_CELLS:
                raise self._fault(start + len(chunk) - 1, TOO_MANY_CELLS)

    def _live_runs(self, start: int, chunk: str) -> tuple[Ints, Ints, Ints]:
        codes = np.frombuffer(chunk.replace("\xa0", " ").encode("ascii", "replace"), np.uint8)
        kinds = self._kinds.take(codes)
        if not kinds.all():
            at = int(kinds.argmin())
            cause = "is not a cell; the data may hold only counts, 'b', 'o', '$' and a final '!'"
            if "B" <= chunk[at] <= "X":
                cause = state_fault(ord(chunk[at]) - ord("@"), self._has_history) or cause
            raise self._fault(start + at, f"{brief(chunk[at])} {cause}")
        places = np.flatnonzero(kinds != _DIGIT)
        if not len(places):
            raise self._fault(start, "a count has no symbol after it; is the file cut short?")
        symbols, counts = kinds[places], self._counts(start, codes, kinds, places)

        is_row = symbols == _ROW
        if max(self.row, self.col) + counts.sum(dtype=float) >= 2 * MAX_SPAN:
            counts = counts.astype(object)  # rare, and slow, but the sums below stay exact
        across = np.where(is_row, 0, counts).cumsum() + self.col
        across -= np.maximum.accumulate(np.where(is_row, across, 0))
        down = np.where(is_row, counts, 0).cumsum() + self.row
        if (beyond := (across >= MAX_SPAN) | (down >= MAX_SPAN)).any():
            raise self._fault(start + places[beyond.argmax()], "a side is over the limit of 10^18")
        self.row, self.col = int(down[-1]), int(across[-1])
        live = np.flatnonzero(symbols == _LIVE)
        rows, ends, lengths = (a[live].astype(np.int64, copy=False) for a in (down, across, counts))
        return rows, ends - lengths, lengths

    def _counts(self, start: int, codes: Bytes, kinds: Bytes, places: Ints) -> Ints:
        digits = np.diff(places, prepend=-1) - 1
        counts: Ints = ((digits == 0) & (kinds[places] != _SPACE)).astype(np.int64)
        counted = pending = np.flatnonzero(digits)
        for power in range(_MAX_DIGITS):
            counts[pending] += (codes[places[pending] - 1 - power] - 48).astype(
                np.int64
            ) * 10**power
            if not len(pending := pending[digits[pending] > power + 1]):
                break
        for wrong, cause in (
            (pending, "a count is over the limit of 10^18"),
            (counted[kinds[places[counted]] == _SPACE], "a space parts a count from its symbol"),
            (counted[counts[counted] == 0], "a count is 0, which programs read in different ways"),
        ):
            if len(wrong):
                raise self._fault(start + places[wrong[0]] - 1, cause)
        return counts
