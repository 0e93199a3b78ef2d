"""The notations of Larger than Life, such as `R5,C0,M1,S34..58,B34..45,NM`."""

import re
from typing import NamedTuple

import numpy as np

from fastlife._rules.counting import MAX_STATES, Counting, sorted_distinct, with_ages
from fastlife._rules.masks import MAX_RADIUS, SHAPES, shaped
from fastlife._shared.types import Ints

START = re.compile(r"r[0-9]+,|[(\[]? ?[0-9]+(,[0-9]+){4} ?[)\]]?$|(g[0-9]+)?r[0-9]+b[0-9]+t")
_EVANS = re.compile(r"[(\[]? ?([0-9]+),([0-9]+),([0-9]+),([0-9]+),([0-9]+) ?[)\]]?")
_CATAGOLUE = re.compile(r"(?:g([0-9]+))?r([0-9]+)b([0-9]+)t([0-9]+)s([0-9]+)t([0-9]+)")
_RANGE = r"([0-9]{1,9})(?:(?:-|\.\.)([0-9]{1,9}))?"
# MCell's notation and HROT differ only in M, in their lists and in the mark within a range.
_FIELDS = re.compile(
    r"r([0-9]{1,9}),c([0-9]{1,9})(?:,m([01]))?,s([0-9,.-]*),b([0-9,.-]*?)(?:,n(.).*)?"
)
_BY_MASK = "give its cells to Rule.from_function as a mask of 0 and 1"
_BY_WEIGHTS = "give its weights to Rule.from_function as a mask of integers from 0"
_OTHER_SHAPES = {
    "3": ("tripod", _BY_MASK),
    "@": ("custom", _BY_MASK),
    "G": ("Gaussian", _BY_WEIGHTS),
    "W": ("weighted", _BY_WEIGHTS),
    "L": ("triangular", "fastlife has only square cells"),
}
# A rule's table has a fate for each state and interval of counts. This many take about 700 MB.
_MAX_FATES = 1 << 24


class Larger(NamedTuple):
    counting: Counting
    text: str
    radius: int


def parse(text: str) -> Larger:
    """Take lower-case text. An error's message follows on from "rule 'R9' "."""
    if evans := _EVANS.fullmatch(text):
        text = evans.expand(r"r\1,c0,m1,s\4..\5,b\2..\3,nm")
    elif short := _CATAGOLUE.fullmatch(text):
        text = short.expand(r"r\2,c0\1,m1,s\5..\6,b\3..\4,nm")
    if not (found := _FIELDS.fullmatch(text)):
        raise _unreadable()
    radius, states, letter = int(found[1]), max(2, int(found[2])), (found[6] or "m").upper()
    if letter in _OTHER_SHAPES:
        shape, advice = _OTHER_SHAPES[letter]
        raise ValueError(f"has a {shape} neighbourhood, which fastlife does not read; {advice}")
    if letter not in SHAPES or (found[6] and found.end(6) < len(text)):
        raise ValueError(f"has an unknown neighbourhood; after N write one of {' '.join(SHAPES)}")
    if not 1 <= radius <= MAX_RADIUS:
        raise ValueError(f"has radius {radius}, but that must be from 1 to {MAX_RADIUS}")
    if states > MAX_STATES:
        raise ValueError(f"has {states} states, but the limit is {MAX_STATES}")

    mask, counts_centre = shaped(letter, radius), found[3] == "1"
    cells = int(mask.sum())
    survival, birth = _ranges(found[4], cells) - counts_centre, _ranges(found[5], cells)
    starts = sorted_distinct(np.concatenate([[0], survival.flat, birth.flat]).clip(0, cells))
    if states * len(starts) > _MAX_FATES:
        raise ValueError(
            f"has {states} states and cuts the counts into {len(starts):,} ranges, and their "
            "product may be 2^24 at most; use fewer states or fewer ranges"
        )
    counting = with_ages(mask, states, starts, _within(birth, starts), _within(survival, starts))
    return Larger(counting, _spelling(counting, radius, letter), radius)


def _unreadable() -> ValueError:
    return ValueError(
        "cannot be read as Larger than Life; write it as 'R5,C0,M1,S34..58,B34..45,NM', "
        "'R5,C2,S33-57,B34-45' or '5,34,45,34,58'"
    )


def _ranges(text: str, cells: int) -> Ints:
    """Return the first count of each range, and the one after its last."""
    ranges = []
    for item in text.split(",") if text else []:
        if not (found := re.fullmatch(_RANGE, item)):
            raise _unreadable()
        first, last = int(found[1]), int(found[2] or found[1])
        if first > last:
            raise ValueError(f"has the range {item}, which runs backwards")
        if last > cells + 1:  # the notations allow for the centre
            raise ValueError(f"counts {last} neighbours, but a cell has {cells}")
        ranges.append((first, last + 1))
    return np.array(ranges, np.int64).reshape(-1, 2)


def _within(ranges: Ints, counts: Ints) -> Ints:
    begun, ended = (np.searchsorted(np.sort(edges), counts, "right") for edges in ranges.T)
    return np.asarray(begun > ended)


def _spelling(counting: Counting, radius: int, letter: str) -> str:
    """Prefer MCell's notation, which every Golly reads. It cannot say that nothing survives."""
    edges = np.append(counting.starts, counting.max_count + 1)
    lives = counting.outcomes[counting.fates[:2], 0] == 1
    birth, survival = (
        (edges[np.diff(row, prepend=False, append=False)].reshape(-1, 2) - [0, 1]).tolist()
        for row in lives
    )
    if len(birth) == len(survival) == 1:
        low, high = (count + 1 for count in survival[0])
        states = counting.states if counting.states > 2 else 0
        return f"R{radius},C{states},M1,S{low}..{high},B{birth[0][0]}..{birth[0][1]},N{letter}"
    stays, born = (
        ",".join(f"{first}-{last}" if last > first else str(first) for first, last in ranges)
        for ranges in (survival, birth)
    )
    return f"R{radius},C{counting.states},S{stays},B{born}" + f",N{letter}" * (letter != "M")
