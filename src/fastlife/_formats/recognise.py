"""Telling a file's format from what it holds. Each format is chosen on evidence for it."""

import re
from collections.abc import Callable
from itertools import islice

from fastlife._cells.pattern import Pattern
from fastlife._cells.protocol import Snapshot
from fastlife._formats import apgcode, lif, macrocell, plaintext, rle
from fastlife._formats.fields import fault
from fastlife._shared.messages import brief

Parser = Callable[[list[str]], Pattern[Snapshot]]

_RLE_ALPHABET = re.compile(r"[\s0-9.$A-Xbop-y]*")
_ONLY_IN_RLE = re.compile(r"\$|[0-9][op-y]|[bA]")
_SAMPLE_LINES, _SAMPLE_WIDTH = 1000, 10_000  # ample, since RLE has evidence in nearly every line


def parser_for(lines: list[str]) -> Parser:
    comments, first, index = [], "", 0
    for index, line in enumerate(map(str.strip, lines)):
        if line[:6].lower() == "#mcell":
            raise fault(index, "MCell files are not supported; save the pattern as RLE")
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
    if first and _looks_like_rle(lines[index:], bool(comments)):
        return rle.parse
    if any(re.match(r"#[PI](\s|$)", comment, re.IGNORECASE) for comment in comments):
        return lif.parse
    if not first:
        return plaintext.parse if plaintext.is_drawn_in_hashes(comments[-1]) else rle.parse
    if first[0] in plaintext.LIVE + '!.-",0123456789' or comments:
        return plaintext.parse
    raise fault(
        index,
        f"{brief(first)} does not start an RLE, plaintext, Life 1.05 or 1.06, or macrocell file",
    )


def _looks_like_rle(lines: list[str], has_comments: bool) -> bool:
    """Dots, `o` and `x` are in pictures too, so they alone are no evidence of it."""
    data = (line for line in map(str.strip, lines) if line and line[0] != "#")
    sample = "\n".join(line[:_SAMPLE_WIDTH] for line in islice(data, _SAMPLE_LINES))
    text, end, _ = sample.partition("!")
    if not text:
        return has_comments and sample == "!"
    first, _, rest = text.rstrip().partition("\n")
    if not _RLE_ALPHABET.fullmatch(first):
        return "$" in text
    return bool(_ONLY_IN_RLE.search(text) or (end and not rest and first.islower()))
