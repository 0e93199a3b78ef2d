"""What comes along when a pattern is copied from a forum, a chat or an email."""

import re
from typing import NamedTuple

_OPENER = re.compile(
    r"code:?\s*select all|code:$|select all$|\[code(=[^\]]*)?\]|```+[a-z]*$|`+", re.IGNORECASE
)
_CLOSER = re.compile(r"\[/code\]|`+\s*$", re.IGNORECASE)
_QUOTED = re.compile(r"\s*>+ ?")
_OPENING_LINES = 100  # a post's own words may come before the pattern, but not pages of them


class Paste(NamedTuple):
    lines: list[str]  # with the wrapping made blank, so that errors give the right line numbers
    script: list[str]  # for LifeViewer, between [[ and ]]


def unwrapped(lines: list[str]) -> Paste | None:
    """Return None if the text has no such wrapping."""
    head = lines[:_OPENING_LINES]
    inner = lines
    if all(_QUOTED.match(line) for line in head if line.strip()):
        inner = [_QUOTED.sub("", line, count=1) for line in lines]
    while code := _within_code_marks(inner):
        inner = code
    inner, script = _without_script(inner)
    return Paste(inner, script) if inner != lines else None


def _within_code_marks(lines: list[str]) -> list[str] | None:
    for first, line in enumerate(map(str.strip, lines[:_OPENING_LINES])):
        if opener := _OPENER.match(line):
            inner = [""] * first + [line[opener.end() :], *lines[first + 1 :]]
            break
        if line.endswith("!") and "$" in line:  # a pattern has ended, so any marks come after it
            return None
    else:
        return None
    for last in range(first, len(inner)):
        if closer := _CLOSER.search(inner[last]):
            after = [line for line in inner[last + 1 :] if line.strip()]
            # What follows the code is the post's own words, unless it holds another pattern.
            kept = after if any("$" in line and "!" in line for line in after) else []
            return [*inner[:last], inner[last][: closer.start()], *kept]
    return inner


def _without_script(lines: list[str]) -> tuple[list[str], list[str]]:
    rest, script, is_open = list(lines), [], False
    for index, line in enumerate(map(str.strip, lines[:_OPENING_LINES])):
        if is_open or line.startswith("[["):
            commands, end, rest[index] = line.rpartition("]]") if "]]" in line else (line, "", "")
            script.append(commands + end)
            is_open = not end
        if rest[index].strip() and not line.startswith("#"):
            break
    return rest, script
