"""What several formats have in common: fields, `#` lines, rows of cells, limits and faults."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fastlife._plane.cells.blocks import NO_BLOCKS, Blocks
from fastlife._plane.cells.forms import Author, Cells, Pattern
from fastlife._plane.cells.windows import MAX_COORDS
from fastlife._rules.counting import MAX_STATES
from fastlife._rules.notation import ELEMENTARY
from fastlife._rules.spec import RuleSpec, parse_rule
from fastlife._shared.api import brief, warn
from fastlife._shared.types import MAX_BITS, NOWHERE, Bounds, Bytes

MAX_BYTES = 1 << 28  # after decompression; about ten times the largest patterns in circulation
MAX_LINES = 1 << 24
MAX_CELLS = MAX_COORDS  # in a file that lists them; the largest known have about a tenth of this
MAX_SPAN = 10**18  # of such a file's runs and sides, so that sums of them fit int64
MAX_DIGITS = len(str(MAX_SPAN - 1))
TOO_MANY_CELLS = f"live cells are over the limit of {MAX_CELLS:,}"
POSITION_BITS = MAX_BITS + 1  # a pattern may start 2^4000 away, and then travel 2^4000 more
# History and Super rules add states that mark cells. The odd ones are alive, and one is a wall.
_MARKED_STATES, _WALL = {"history": 7, "super": 26}, 6
_COMMENT_WIDTH = 2000  # Golly takes the rest of a line of over 10,000 bytes for cells


def notes(
    pattern: Pattern[Cells], name_prefix: str, comment_prefix: str, author_prefix: str = ""
) -> Iterator[str]:
    """Yield the name and comments as lines, none of which any reader could take for cells."""
    comments = pattern.comments
    if pattern.name:
        first, *rest = _safe_lines(pattern.name)
        comments = rest + comments
        yield name_prefix + first
    for comment in comments:
        prefix = author_prefix if author_prefix and isinstance(comment, Author) else comment_prefix
        yield from ((prefix + line).rstrip() for line in _safe_lines(comment))


def _safe_lines(text: str) -> Iterator[str]:
    for line in text.splitlines() or [""]:
        line = re.sub(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]", " ", line)
        for start in range(0, len(line) or 1, _COMMENT_WIDTH):
            yield line[start : start + _COMMENT_WIDTH]


def listed_blocks(cells: Cells, bounds: Bounds | None = None) -> Blocks:
    """Return the blocks that a file is to list, placed within their own bounds or wider ones."""
    bounds = bounds or cells.bounds or NOWHERE
    if cells.population > MAX_CELLS or max(bounds.height, bounds.width) >= MAX_SPAN:
        raise too_large(f"it has over {MAX_CELLS:,} live cells, or a side of 10^18 or more")
    blocks = cells.blocks(bounds)
    if not len(blocks.bits):
        return NO_BLOCKS
    blocks = blocks.from_corner(None)
    return blocks._replace(top=blocks.top - bounds.top, left=blocks.left - bounds.left)


def warn_of_cut(evidence: str) -> None:
    warn(f"the file seems to be cut short, since {evidence}")


def warn_of_second_pattern(fate: str) -> None:
    warn(f"the text seems to hold a second pattern, which {fate}; load each on its own")


def size_fault(size: int, lines: int = 0) -> str | None:
    if size > MAX_BYTES or lines > MAX_LINES:
        return f"the text is over the limit of {MAX_BYTES >> 20} MiB or {MAX_LINES:,} lines"
    return None


def too_large(reason: str) -> ValueError:
    return ValueError(f"the pattern is too large for this format: {reason}; write it as .mc")


def fault(index: int, cause: str) -> ValueError:
    """Return an error about the line at this index. The message numbers lines from 1."""
    return ValueError(f"line {index + 1}: {cause}")


def number(text: str, index: int, what: str, *, signed: bool = False) -> int:
    if not re.fullmatch("[+-]?[0-9]+" if signed else r"\+?[0-9]+", text):
        raise fault(index, f"{what} must be a whole number, not {brief(text)}")
    bits = POSITION_BITS if signed else MAX_BITS
    if len(text) > bits // 3 or int(text).bit_length() > bits:
        raise fault(index, f"{what} is over the limit of 2^{bits}")
    return int(text)


class FileStates(NamedTuple):
    """The states that a file's cells may have, and what they load as."""

    how_many: int = 2
    are_marks: bool = False  # if so, the odd ones load as 1 and the rest as 0
    kept: int = MAX_STATES  # any further ones load as 1

    def loaded(self, state: int) -> int:
        return state % 2 if self.are_marks else state if state < self.kept else 1

    def fault(self, state: int, wall_text: str) -> str | None:
        """Say what is wrong with a state, if anything. `wall_text` says how to remove walls."""
        if state >= self.how_many:
            return f"is state {state}, which the file's rule does not have"
        if self.are_marks and state == _WALL:
            return (
                "is a wall (state 6), which kills live cells beside it, as no two-state rule can; "
                f"to drop the walls, {wall_text}"
            )
        return None


TWO_STATES = FileStates()


def rule_at(text: str, index: int) -> tuple[RuleSpec, FileStates]:
    name, colon, grid = text.partition(":")
    marked = None
    if name.strip().lower().endswith(tuple(_MARKED_STATES)):
        marked = re.fullmatch(r"(.+?) ?(history|super)", name.strip(), re.IGNORECASE)
    if ELEMENTARY.fullmatch((marked[1] if marked else name).strip()):
        raise fault(
            index,
            f"rule {brief(text)} in a file is Golly's drawing of a one-dimensional rule's whole "
            "history, which fastlife does not read; to draw one, use "
            "fastlife.history(row, 100, rule='W30')",
        )
    try:
        rule = parse_rule(marked[1] + colon + grid if marked else text)
        if marked:
            rule.require_table(f"{marked[2]} rule")
    except ValueError as error:
        raise fault(index, str(error)) from None
    if marked:
        return rule, FileStates(_MARKED_STATES[marked[2].lower()], are_marks=True)
    return rule, FileStates(rule.states)


_OLD_POSITION = re.compile(r"([+-]?[0-9]+[\s,]+[+-]?[0-9]+)?")


def is_extension(line: str) -> bool:
    """Golly's `#CXRLE` lines give a position and a generation, if nothing comes before them."""
    return line[: len("#CXRLE")].upper() == "#CXRLE"


class Heading:
    """The `#` lines above an RLE file's data, which people also put above pictures."""

    def __init__(self) -> None:
        self.name: str | None = None
        self.comments: list[str] = []
        self.rule: tuple[str, int] | None = None  # its text, and the index of its line
        self.position: tuple[int, int] | None = None
        self.generation = 0
        self._is_at_top = True

    def read(self, line: str, index: int) -> None:
        self._is_at_top = self._is_at_top and is_extension(line)
        if self._is_at_top:
            self._read_extension(line[len("#CXRLE") :], index)
            return
        is_tagged = not line[2:3].strip()
        tag, text = (line[1:2].upper(), line[2:].strip()) if is_tagged else ("", line[1:].strip())
        if tag == "N" and self.name is None:
            self.name = text or None
        elif tag == "R" and not _OLD_POSITION.fullmatch(text):
            self.rule = text, index
        elif tag not in ("P", "R"):
            self.comments.append(Author(text) if tag == "O" else text)

    def leave_top(self) -> None:
        self._is_at_top = False

    def _read_extension(self, text: str, index: int) -> None:
        for item in re.sub(r" ?([=,]) ?", r"\1", " ".join(text.split())).split():
            key, _, value = item.lower().partition("=")
            if key == "pos":
                x, _, y = value.partition(",")
                left, top = (number(part, index, "Pos", signed=True) for part in (x, y))
                self.position = top, left
            elif key == "gen":
                self.generation = number(value.replace(",", ""), index, "Gen")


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
    """Refuse a file of too many cells in a second or two, where reading it would take a minute.

    Count up to any `end` mark, leaving out comments. `first` is the index of the first line.
    """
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


_BATCH = 1 << 16  # characters, whose arrays stay in cache


class Rows:
    """Gathers a picture's rows into blocks. Anything but `.` and a space is alive."""

    def __init__(self) -> None:
        self._parts = [NO_BLOCKS]
        self._texts: list[str] = []
        self._places: list[int] = []  # of each text: its row, its column and where it starts
        self._size = 0

    def add(self, row: int, col: int, text: str) -> None:
        if len(text) > _BATCH:
            for start in range(0, len(text), _BATCH):
                self.add(row, col + start, text[start : start + _BATCH])
        elif text:
            self._texts.append(text)
            self._places += row, col, self._size
            self._size += len(text)
            if self._size >= _BATCH:
                self._gather()

    def _gather(self) -> None:
        codes = np.frombuffer("".join(self._texts).encode(), np.uint8)
        live = np.flatnonzero((codes != ord(".")) & (codes != ord(" ")))
        rows, cols, starts = np.array(self._places, np.int64).reshape(-1, 3).T
        text = np.searchsorted(starts, live, side="right") - 1
        self._parts.append(Blocks.from_cells(rows[text], (cols - starts)[text] + live))
        self._texts, self._places, self._size = [], [], 0

    def blocks(self) -> Blocks:
        self._gather()
        return Blocks.union(self._parts)
