"""The fields that several formats have, such as numbers, rules and comments, and their faults."""

import re
import warnings
from collections.abc import Iterator

from fastlife._cells.blocks import NO_BLOCKS, Blocks
from fastlife._cells.pattern import Author, Pattern
from fastlife._cells.protocol import Cells
from fastlife._cells.windows import MAX_COORDS
from fastlife._rules.spec import RuleSpec, parse_rule
from fastlife._shared.messages import brief
from fastlife._shared.types import MAX_BITS, NOWHERE

MAX_CELLS = MAX_COORDS  # in a file that lists them; the largest known have about a tenth of this
MAX_SPAN = 10**18  # of such a file's runs and sides, so that sums of them fit int64
POSITION_BITS = MAX_BITS + 1  # a pattern may start at the limit, and then travel as far again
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
        line = re.sub(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]", " ", line)
        for start in range(0, len(line) or 1, _COMMENT_WIDTH):
            yield line[start : start + _COMMENT_WIDTH]


def listed_blocks(cells: Cells) -> Blocks:
    """Return the blocks of a pattern that a file is to list, placed within its bounds."""
    bounds = cells.bounds or NOWHERE
    if cells.population > MAX_CELLS or max(bounds.height, bounds.width) >= MAX_SPAN:
        raise too_large(f"it has over {MAX_CELLS:,} live cells, or a side of 10^18 or more")
    blocks = cells.blocks(bounds)
    if not len(blocks.bits):
        return NO_BLOCKS
    blocks = blocks.from_corner(None)
    return blocks._replace(top=blocks.top - bounds.top, left=blocks.left - bounds.left)


def warn_of_cut(evidence: str) -> None:
    """Call this from a format's `parse`, so that the warning names the user's line."""
    warnings.warn(f"the file seems to be cut short, since {evidence}", stacklevel=5)


def too_large(reason: str) -> ValueError:
    return ValueError(f"the pattern is too large for this format: {reason}; write it as .mc")


def fault(index: int, cause: str) -> ValueError:
    """Blame the line at this index, which people number from 1."""
    return ValueError(f"line {index + 1}: {cause}")


def number(text: str, index: int, what: str, *, signed: bool = False) -> int:
    if not re.fullmatch("[+-]?[0-9]+" if signed else r"\+?[0-9]+", text):
        raise fault(index, f"{what} must be a whole number, not {brief(text)}")
    bits = POSITION_BITS if signed else MAX_BITS
    if len(text) > bits // 3 or int(text).bit_length() > bits:
        raise fault(index, f"{what} is over the limit of 2^{bits}")
    return int(text)


def rule_at(text: str, index: int) -> tuple[RuleSpec, bool]:
    """Return the rule, and whether its cells have the extra states of a History rule."""
    base, colon, grid = text.partition(":")
    has_history = base.lower().endswith("history") and len(base) > len("history")
    try:
        rule = parse_rule(base[: -len("history")] + colon + grid if has_history else text)
    except ValueError as error:
        raise fault(index, str(error)) from None
    return rule, has_history


def state_fault(state: int, has_history: bool) -> str | None:
    """Say what is wrong with a cell's state, if anything. Odd states are alive."""
    if state == 6 and has_history:
        return "is a History wall, which no two-state rule can run; remove the walls"
    if state > (5 if has_history else 1):
        return f"is state {state}, which the file's rule does not have"
    return None
