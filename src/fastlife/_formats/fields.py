"""The fields that several formats have, such as numbers, rules and comments, and their faults."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fastlife._plane.cells.blocks import NO_BLOCKS, Blocks
from fastlife._plane.cells.pattern import Author, Pattern
from fastlife._plane.cells.protocol import Cells
from fastlife._plane.cells.windows import MAX_COORDS
from fastlife._rules.spec import RuleSpec, parse_rule
from fastlife._shared.messages import brief, warn
from fastlife._shared.types import MAX_BITS, NOWHERE, Bounds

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

    def loaded(self, state: int) -> int:
        return state % 2 if self.are_marks else state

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
    marked = re.fullmatch(r"(.+?) ?(history|super)", name.strip(), re.IGNORECASE)
    try:
        rule = parse_rule(marked[1] + colon + grid if marked else text)
        if marked:
            rule.require_table(f"{marked[2]} rule")
    except ValueError as error:
        raise fault(index, str(error)) from None
    if marked:
        return rule, FileStates(_MARKED_STATES[marked[2].lower()], are_marks=True)
    return rule, FileStates(rule.states)
