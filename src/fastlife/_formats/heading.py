"""The `#` lines above an RLE file's data, which people also put above pictures."""

import re

from fastlife._formats.fields import number
from fastlife._plane.cells.pattern import Author

_OLD_POSITION = re.compile(r"([+-]?[0-9]+[\s,]+[+-]?[0-9]+)?")


def is_extension(line: str) -> bool:
    """Golly's `#CXRLE` lines give a position and a generation, if nothing comes before them."""
    return line[: len("#CXRLE")].upper() == "#CXRLE"


class Heading:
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
