"""Recognising a file's format from its content, and what a forum or a chat has wrapped it in."""

import re
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from fastlife._formats import apgcode, lif, macrocell, mcell, plaintext, rle
from fastlife._formats.fields import fault, is_extension
from fastlife._plane.cells.forms import Pattern, Snapshot
from fastlife._shared.api import brief

Parser = Callable[[list[str]], Pattern[Snapshot]]

_RLE_ALPHABET = re.compile(r"[\s0-9.$A-Xbop-y]*")
_ONLY_IN_RLE = re.compile(r"\$|[0-9][op-y]|[bA]")
_SIZE = re.compile(r"[0-9]{1,6}(\s*[\sx,*\N{MULTIPLICATION SIGN}]\s*[0-9]{1,6})?")
_PICTURE_ROW = re.compile(f"[{plaintext.LIVE}. _-]+|[01][01 ,]*")
_COLUMN_TITLES = re.compile(r'"?[a-z]+"?\s*[,;\s]\s*"?[a-z]+"?', re.IGNORECASE)
_SAMPLE_LINES, _SAMPLE_WIDTH = 1000, 10_000  # ample, since RLE has evidence in nearly every line


def parser_for(lines: list[str]) -> Parser:
    comments, first, index = [], "", 0
    for index, line in enumerate(map(str.strip, lines)):  # noqa: B007, since it is used below
        if line[:6].lower() == "#mcell":
            return mcell.parse
        if line.startswith("#"):
            comments.append(line)
        elif first := line:
            break
    if not first and not comments:
        raise ValueError("there is no pattern: the text is empty")
    if (
        apgcode.CODE.fullmatch(first)
        and not comments
        and not any(map(str.strip, lines[index + 1 :]))
    ):
        return apgcode.parse
    if first[:4].upper() == "[M2]":
        return macrocell.parse
    if rle.HEADER_START.match(first):
        return rle.parse
    if any(map(lif.HEADER.match, comments)):
        return lif.parse
    sample = _sample(lines, index)
    _refuse_lookalikes(sample, index)
    if first and _looks_like_rle(sample, comments):
        return rle.parse
    if any(re.match(r"#[PI](\s|$)", comment, re.IGNORECASE) for comment in comments):
        return lif.parse
    if not first:
        return rle.parse if comments[-1].strip("#. \t_-") else plaintext.parse
    is_prose = first[0] == "A" and first.strip("A. ")  # as in "A glider"
    if (first[0] in plaintext.LIVE + '!.-_",0123456789' and not is_prose) or comments:
        return plaintext.parse
    raise fault(
        index,
        f"{brief(first)} does not start an RLE, plaintext, Life, macrocell or MCell file",
    )


def _sample(lines: list[str], first: int) -> list[str]:
    """Return the start of the data, without comments."""
    stripped = map(str.strip, islice(lines, first, None))
    data = (line for line in stripped if line and (line[0] != "#" or not line.strip("#._-")))
    return [line[:_SAMPLE_WIDTH] for line in islice(data, _SAMPLE_LINES)]


def _refuse_lookalikes(sample: list[str], index: int) -> None:
    """Name what a text seems to be, where a format's own error would only blame a character."""
    first, *rest = sample or [""]
    has_titles = bool(rest and _COLUMN_TITLES.fullmatch(first))
    pairs = rest if has_titles else sample
    if _is_drawn_in_wireworld_letters(sample):
        raise fault(
            index,
            "this looks like WireWorld in the letters 'H', 't' and '.'; write 1 for each head, 2 "
            "for each tail, 3 for wire and 0 for empty space, below the line '#R WireWorld'",
        )
    if pairs and all(re.fullmatch(plaintext.PAIR, line) for line in pairs):
        if has_titles:
            raise fault(index, f"remove these titles, and {plaintext.FOR_COORDINATES}")
        if first[0] in "([":
            raise fault(index, f"these look like coordinates; {plaintext.FOR_COORDINATES}")
    elif rest and _SIZE.fullmatch(first) and all(map(_PICTURE_ROW.fullmatch, rest)):
        is_row_of_grid = not first.strip("01 ,") and rest[0][0] in "01"
        if not is_row_of_grid and str(len(rest)) in re.findall("[0-9]+", first):
            raise fault(
                index,
                f"{brief(first)} looks like the size of the picture below it; remove this line, "
                "since a picture holds only cells, and a grid of numbers only 0 and 1",
            )


def _is_drawn_in_wireworld_letters(sample: list[str]) -> bool:
    marks = "".join(line for line in sample if line[0] != "!")
    return "H" in marks and not marks.strip("Ht. ")


def _looks_like_rle(sample: list[str], comments: list[str]) -> bool:
    """Dots, `o`, `x` and `A` are in pictures too, so they alone are no evidence of it."""
    data = "\n".join(line for line in sample if line[0] != "#")
    text, end, _ = data.partition("!")
    if not text:
        return bool(comments) and data == "!"
    first, _, rest = text.rstrip().partition("\n")
    has_extension = bool(comments) and is_extension(comments[0])
    if rest and not has_extension and not text.strip(".A\n"):  # it is like rows of dots and o
        text, first = text.replace("A", "o"), first.replace("A", "o")
    if not _RLE_ALPHABET.fullmatch(first):
        return "$" in text
    if _ONLY_IN_RLE.search(text):
        return True
    if not re.fullmatch(r"[\s0-9.op-y]*", text):
        return False
    if end and not text.endswith("\n"):  # a "!" that starts a line is a picture's comment
        return bool(rest) or first.islower()
    if end and not rest and first.islower():
        return True
    return has_extension and not (rest and "." in text)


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
