"""MCell's format, in which Golly keeps its WireWorld circuits. It is only read."""

import re
from typing import TypeAlias

from fastlife._formats import fields
from fastlife._formats.fields import MAX_DIGITS, FileStates, fault, number, rule_at
from fastlife._formats.runs import Decoder
from fastlife._plane.cells.forms import Pattern, Snapshot, as_cells, joined
from fastlife._plane.cells.windows import contains
from fastlife._rules.counting import MAX_STATES
from fastlife._rules.spec import LIFE, RuleSpec
from fastlife._shared.api import brief

_GAMES = ("", "life", "generations", "larger than life")  # whose #RULE is spelt as ours are
_PREFIXES = str.maketrans("abcdefghij", "pqrstuvwxy")  # of states above 24, here and in RLE
_NOT_DATA = re.compile(r"[^0-9.$A-Xa-j\s]|[a-j](?![A-X])")
_BOARD = re.compile(f"([0-9]{{1,{MAX_DIGITS}}}) *x *([0-9]{{1,{MAX_DIGITS}}})", re.IGNORECASE)

Fields: TypeAlias = dict[str, tuple[str, int]]  # the text and index of each tag's first line


def parse(lines: list[str]) -> Pattern[Snapshot]:
    found: Fields = {}
    data: dict[int, str] = {}
    comments: list[str] = []
    for index, line in enumerate(map(str.strip, lines)):
        if line and line[0] != "#":
            raise fault(index, f"{brief(line)} has no tag; in MCell's files, cells follow '#L'")
        tag, text, *_ = *line.split(maxsplit=1), "", ""
        if (tag := tag.upper()).startswith("#L"):
            if wrong := _NOT_DATA.search(text := line[len("#L") :].lstrip()):
                cause = "is not a cell; '#L' lines hold only counts, '.', '$' and letters of states"
                raise fault(index, f"{brief(wrong[0])} {cause}")
            data[index] = text.translate(_PREFIXES)
        elif tag == "#D":
            comments.append(text)
        elif tag == "#MCELL" and tag in found:
            raise fault(index, "a second pattern starts here; load each on its own")
        else:
            found.setdefault(tag, (text, index))
    if not data:
        raise fault(len(lines) - 1, "the file ends before any '#L' line; is it cut short?")
    rule, file_states = _rule_of(found)
    fields.refuse_too_many([data.get(index, "") for index in range(len(lines))], 0, fields.runs)
    layers, top, left = Decoder(data, file_states).layers(), 0, 0
    if (grid := rule.grid) and (live := as_cells(layers[0]).bounds):
        top, left = (
            corner + (side + 1 - extent) // 2 if side else 0
            for corner, side, extent in zip(
                grid.corner, (grid.height, grid.width), (live.height, live.width), strict=True
            )
        )
        if not contains(grid.extent, live.moved(top, left)):
            raise fault(found.get("#BOARD", ("", 0))[1], "the cells do not fit; enlarge the board")
    cells = joined([blocks._replace(top=top, left=left) for blocks in layers])
    return Pattern(cells, rule, 0, None, comments)


def _rule_of(found: Fields) -> tuple[RuleSpec, FileStates]:
    tag = next((tag for tag in found if tag in ("#GOLLY", "#RULE")), "#RULE")
    text, index = found.get(tag, (LIFE.text, 0))
    game, game_index = found.get("#GAME", ("", 0))
    if tag != "#GOLLY" and " ".join(game.lower().split()) not in _GAMES:
        raise fault(
            game_index,
            f"fastlife does not run MCell's family {brief(game)}; if the rule has another "
            "spelling, give it on a line such as '#GOLLY WireWorld', above '#RULE'",
        )
    name, *_ = *text.split(), ""
    rule, file_states = rule_at(name, index)
    if "#BOARD" in found and not rule.grid:
        size, index = found["#BOARD"]
        if not (sides := _BOARD.fullmatch(size)):
            raise fault(index, f"the board {brief(size)} is not like '#BOARD 60x40'")
        wraps = number(*found.get("#WRAP", ("0", 0)), "#WRAP")
        rule, file_states = rule_at(f"{name}:{'T' if wraps else 'P'}{sides[1]},{sides[2]}", index)
    if file_states.are_marks:
        return rule, file_states
    return rule, FileStates(MAX_STATES, kept=rule.states)
