"""The `#` lines above an RLE file's data, which people also put above pictures."""

import re

from fastlife._cells.pattern import Author

_OLD_POSITION = re.compile(r"([+-]?[0-9]+[\s,]+[+-]?[0-9]+)?")


class Heading:
    def __init__(self) -> None:
        self.name: str | None = None
        self.comments: list[str] = []
        self.rule: tuple[str, int] | None = None  # its text, and the index of its line

    def read(self, line: str, index: int) -> None:
        is_tagged = not line[2:3].strip()
        tag, text = (line[1:2].upper(), line[2:].strip()) if is_tagged else ("", line[1:].strip())
        if tag == "N" and self.name is None:
            self.name = text or None
        elif tag == "R" and not _OLD_POSITION.fullmatch(text):
            self.rule = text, index
        elif tag not in ("P", "R"):
            self.comments.append(Author(text) if tag == "O" else text)
