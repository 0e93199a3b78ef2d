"""Reading a Pillow picture as a board."""

from typing import Any

import numpy as np

from fastlife._rules import palettes
from fastlife._rules.rule import Rule, spec_of
from fastlife._rules.spec import RuleSpec
from fastlife._shared.messages import warn
from fastlife._shared.types import Array, Bytes

_TO_CHOOSE = "to choose the states yourself, pass an array such as np.asarray(picture)"


def has_palette(picture: Any) -> bool:
    return getattr(picture, "mode", None) == "P"


def cells_of_picture(picture: Any, name: str, rule: Any) -> Array:
    """The pixels of a GIF are places in its palette, where any colour may be anywhere."""
    if len(picture.getbands()) > 1:
        raise TypeError(f'{name} is a picture with several bands; pass its .convert("L")')
    pixels = np.asarray(picture)
    if not (has_palette(picture) and any(palette := picture.getpalette() or ())):
        return pixels
    colours = np.zeros((256, 3), np.uint8)
    colours[: len(palette) // 3] = np.reshape(palette, (-1, 3))
    if not (rules_colours := _colours_of_states(rule)):
        return _black_as_dead(pixels, colours, name)

    used = np.unique(pixels)
    is_match = (colours[:, np.newaxis] == rules_colours[0]).all(axis=2)  # by place and state
    if len(rules_colours) == 1 and is_match[used].any(axis=1).all():
        return np.asarray(is_match.argmax(axis=1).astype(np.uint8)[pixels])
    cells = _black_as_dead(pixels, colours, name)
    cause = f"{name} is a picture whose colours are not those of the rule's states"
    if cells is not pixels and np.count_nonzero(np.unique(colours[used], axis=0).any(axis=1)) > 1:
        raise ValueError(f"{cause}; draw it with palette=rule, or {_TO_CHOOSE}")
    meaning = "its place in the picture's palette" if cells is pixels else "1, unless it is black"
    warn(f"{cause}, so each colour's state is {meaning}; {_TO_CHOOSE}")
    return cells


def _colours_of_states(rule: Any) -> list[Bytes]:
    """Return the distinct palettes among some rules, or none if all of them have two states."""
    given = np.array(rule, object).flat
    specs = {spec_of(one) for one in given if isinstance(one, str | Rule)}
    specs |= {rule} if isinstance(rule, RuleSpec) else set()
    if all(spec.states == 2 for spec in specs):
        return []
    return list({colours.tobytes(): colours for colours in map(palettes.of_rule, specs)}.values())


def _black_as_dead(pixels: Array, colours: Bytes, name: str) -> Array:
    """Return the pixels themselves if they already say which cells are dead."""
    cells = np.asarray(colours.any(axis=1))[pixels]
    if np.array_equal(cells, pixels != 0):
        return pixels
    if cells.all() and pixels.any():
        warn(
            f"{name} is a picture with no black in it, so the first colour of its palette is taken "
            "as dead; to choose, pass a comparison such as np.asarray(picture.convert('L')) > 127"
        )
        return pixels
    return np.asarray(cells, np.uint8)
