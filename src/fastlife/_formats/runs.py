"""Run-length data such as `bo$2bo$3o!`, decoded in NumPy a chunk at a time."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

import numpy as np

from fastlife._formats.fields import (
    MAX_CELLS,
    MAX_DIGITS,
    MAX_SPAN,
    TOO_MANY_CELLS,
    TWO_STATES,
    FileStates,
    fault,
)
from fastlife._plane.cells.blocks import NO_BLOCKS, Blocks, group, rises
from fastlife._plane.cells.forms import split_states
from fastlife._rules.grids import Grid
from fastlife._shared.api import brief
from fastlife._shared.types import Array, Bytes, Ints, Words

_CHUNK = 1 << 16  # characters, whose arrays stay in cache
# A few characters of long runs can stand for gigabytes of blocks, so those have their own limit.
_LONG_RUN, _MAX_LONG_RUN_CELLS = 64, 30_000_000
# The kinds of character. A cell's kind is _DEAD plus the state that it loads as.
_UNKNOWN, _DIGIT, _ROW, _SPACE, _DEAD, _LIVE = range(6)
# A to X are states 1 to 24. A prefix before one adds 24 for p, 48 for q and so on.
_LETTERS, _PREFIXES = "ABCDEFGHIJKLMNOPQRSTUVWX", "pqrstuvwxy"
_DROPPING_WALLS = "replace each 'F' in the data with '.'"


def merged_long_runs(rows: Ints, starts: Ints, lengths: Ints) -> tuple[Ints, Ints, Ints, Words]:
    """Merge the equal long runs in each row of blocks, for `Blocks.from_block_runs`."""
    rows, starts, lengths = (column[lengths > _LONG_RUN] for column in (rows, starts, lengths))
    examples, kinds = group(rows >> 3, starts, lengths)
    lines = np.zeros(len(examples), np.uint64)
    np.bitwise_or.at(lines, kinds, np.uint64(1) << (8 * (rows & 7)).astype(np.uint64))
    if lengths[examples].sum() > _MAX_LONG_RUN_CELLS:
        raise ValueError(f"live cells in long runs are over the limit of {_MAX_LONG_RUN_CELLS:,}")
    return rows[examples] >> 3, starts[examples], lengths[examples], lines


@cache
def _kinds_of_states(file_states: FileStates) -> Array:
    kinds = np.zeros(len(_LETTERS) * (len(_PREFIXES) + 1) + 1, np.uint16)
    for state in range(file_states.how_many):
        if not file_states.fault(state, _DROPPING_WALLS):
            kinds[state] = _DEAD + file_states.loaded(state)
    return kinds


@cache
def _kinds_of_characters(file_states: FileStates) -> Array:
    kinds = np.zeros(256, np.uint16)
    for kind, symbols in (
        (_DIGIT, "0123456789"),
        (_DEAD, "b."),
        (_LIVE, "o" + _PREFIXES),  # a prefix with no letter after it is a live cell
        (_ROW, "$"),
        (_SPACE, " \t"),
    ):
        kinds[list(symbols.encode())] = kind
    kinds[list(_LETTERS.encode())] = _kinds_of_states(file_states)[1 : len(_LETTERS) + 1]
    return kinds


def letters_for(state: int) -> str:
    prefix, letter = divmod(state - 1, len(_LETTERS))
    return ["", *_PREFIXES][prefix] + _LETTERS[letter] if state else "."


def _state_at(text: str, at: int) -> tuple[str, int] | None:
    """Return the letter or pair of letters at a place and its state, if it is one."""
    prefix = _PREFIXES.find(text[at]) + 1
    letters = text[at : at + 1 + bool(prefix)]
    if letters[-1] not in _LETTERS:
        return None
    return letters, len(_LETTERS) * prefix + _LETTERS.index(letters[-1]) + 1


class _Gatherer:
    """Turns runs into blocks. Long runs wait for the end, when equal ones are merged."""

    def __init__(self) -> None:
        self._parts = [NO_BLOCKS]
        self._long_runs: list[Ints] = []

    def add(self, rows: Ints, cols: Ints, lengths: Ints) -> None:
        if (is_long := lengths > _LONG_RUN).any():
            self._long_runs.append(np.stack([rows, cols, lengths])[:, is_long])
            rows, cols, lengths = rows[~is_long], cols[~is_long], lengths[~is_long]
        self._parts.append(Blocks.from_runs(rows, cols, lengths))

    def blocks(self) -> Blocks:
        parts = self._parts
        if self._long_runs:
            parts.append(
                Blocks.from_block_runs(*merged_long_runs(*np.concatenate(self._long_runs, axis=1)))
            )
        return parts[1] if len(parts) == 2 else Blocks.union(parts)


class Decoder:
    """Takes the lines that hold data, by their index in the file, with no `!` among them."""

    def __init__(self, lines: dict[int, str], file_states: FileStates = TWO_STATES) -> None:
        self._lines, self._text = lines, "".join(lines.values())
        self._file_states = file_states
        self.row = self.col = 0

    def _fault(self, position: int, cause: str) -> ValueError:
        ends = list(accumulate(map(len, self._lines.values())))
        return fault(list(self._lines)[bisect_right(ends, position)], cause)

    def layers(self, clip: Grid | None = None) -> list[Blocks]:
        """Return the live cells and any further layers, the first position being (0, 0)."""
        population, layers = 0.0, defaultdict(_Gatherer, {0: _Gatherer()})
        for start, chunk in self._chunks():
            rows, cols, lengths, states = self._live_runs(start, chunk)
            if clip:
                height, width = clip.height or MAX_SPAN, clip.width or MAX_SPAN
                inside = (rows < height) & (cols < width)
                rows, cols, states = rows[inside], cols[inside], states[inside]
                lengths = np.minimum(lengths[inside], width - cols)
            if (population := population + lengths.sum(dtype=float)) > MAX_CELLS:
                raise self._fault(start + len(chunk) - 1, TOO_MANY_CELLS)
            layers[0].add(rows, cols, lengths)
            for k, is_set in enumerate(split_states(states)[1:], 1):
                layers[k].add(rows[is_set], cols[is_set], lengths[is_set])
        try:
            return [layer.blocks() for layer in layers.values()]
        except ValueError as error:
            raise self._fault(len(self._text) - 1, str(error)) from None

    def _chunks(self) -> Iterator[tuple[int, str]]:
        start = 0
        while start < len(self._text):
            chunk = self._text[start : start + _CHUNK]
            if start + _CHUNK < len(self._text):  # a count and a prefix stay with their symbol
                whole = chunk[:-1] if chunk[-1] in _PREFIXES else chunk
                chunk = whole.rstrip("0123456789") or chunk
            else:
                chunk = chunk.rstrip("0123456789") or chunk
            yield start, chunk
            start += len(chunk)

    def _live_runs(self, start: int, chunk: str) -> tuple[Ints, Ints, Ints, Array]:
        codes = np.frombuffer(chunk.replace("\xa0", " ").encode("ascii", "replace"), np.uint8)
        kinds = _kinds_of_characters(self._file_states).take(codes)
        if any(prefix in chunk for prefix in _PREFIXES):
            prefixes, letters = codes[:-1] - np.uint8(ord("p")), codes[1:] - np.uint8(ord("A"))
            pairs = np.flatnonzero((prefixes < len(_PREFIXES)) & (letters < len(_LETTERS)))
            states = len(_LETTERS) * (prefixes[pairs].astype(int) + 1) + letters[pairs] + 1
            kinds[pairs], kinds[pairs + 1] = _kinds_of_states(self._file_states)[states], _SPACE
        if not kinds.all():
            at = int(kinds.argmin())
            if found := _state_at(chunk, at):
                cause = self._file_states.fault(found[1], _DROPPING_WALLS)
                raise self._fault(start + at, f"{found[0]!r} {cause}")
            cause = "is not a cell; the data may hold only counts, 'b', 'o', '$' and a final '!'"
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
        live = np.flatnonzero(symbols >= _LIVE)
        rows, ends, lengths = (a[live].astype(np.int64, copy=False) for a in (down, across, counts))
        return rows, ends - lengths, lengths, symbols[live] - _DEAD

    def _counts(self, start: int, codes: Bytes, kinds: Array, places: Ints) -> Ints:
        digits = rises(places + 1) - 1
        counts: Ints = ((digits == 0) & (kinds[places] != _SPACE)).astype(np.int64)
        counted = pending = np.flatnonzero(digits)
        for power in range(MAX_DIGITS):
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
