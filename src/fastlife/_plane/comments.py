"""Giving users plain strings as comments, while remembering which were a file's `#O` lines."""

from collections import Counter
from collections.abc import Iterator

from fastlife._plane.cells.pattern import Author

# Users may add and remove comments, so a line is known by its text and which copy of that it is.
Authors = frozenset[tuple[str, int]]


def _numbered(comments: list[str]) -> Iterator[tuple[str, int]]:
    copies: Counter[str] = Counter()
    for text in comments:
        copies[text] += 1
        yield text, copies[text]


def authors_among(comments: list[str]) -> Authors:
    return frozenset(line for line in _numbered(comments) if isinstance(line[0], Author))


def with_authors(comments: list[str], authors: Authors) -> list[str]:
    return [Author(line[0]) if line in authors else line[0] for line in _numbered(comments)]
