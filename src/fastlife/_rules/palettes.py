"""The colour of each state, as an array of (red, green, blue) bytes."""

from typing import Any

import numpy as np

from fastlife._rules.rule import Rule, spec_of
from fastlife._rules.spec import Family, RuleSpec
from fastlife._shared.api import brief, require
from fastlife._shared.types import Bytes

_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_WIREWORLD = [(0, 128, 255), _WHITE, (255, 128, 0)]  # heads, tails and wire
_EMBERS = [(255, 240, 150), (255, 130, 20), (200, 30, 40), (90, 20, 90)]  # a cell as it ages
# A function's states may mean anything, so a few of them get colours that are far apart.
_DISTINCT = [(60, 200, 90), (255, 110, 30), (70, 140, 255), (250, 220, 60), (220, 90, 220), _WHITE]


def of_rule(rule: RuleSpec) -> Bytes:
    count = rule.states - 1
    if count == 1:
        colours: Any = [_WHITE]
    elif rule.family is Family.WIREWORLD:
        colours = _WIREWORLD
    elif rule.family is Family.FUNCTION and count <= len(_DISTINCT):
        colours = _DISTINCT[:count]
    else:
        colours = gradient(_EMBERS[: count + 1], count)
    return np.array([_BLACK, *colours], np.uint8)


def unless_plain(rule: RuleSpec) -> Bytes | None:
    """Two states are drawn in shades of grey, which need no palette."""
    return of_rule(rule) if rule.states > 2 else None


def gradient(stops: Any, count: int) -> Bytes:
    places = np.linspace(0, len(stops) - 1, count)
    channels = [np.interp(places, range(len(stops)), channel) for channel in np.transpose(stops)]
    return np.stack(channels, axis=1).round().astype(np.uint8)


def checked(palette: Any) -> Bytes:
    if isinstance(palette, Rule):
        return of_rule(spec_of(palette))
    if isinstance(palette, str | bytes | dict) or not hasattr(palette, "__iter__"):
        raise TypeError(f"palette must be a list of colours or a Rule, not {brief(palette)}")
    colours = list(map(_colour, palette))
    if not 2 <= len(colours) <= 256:
        raise ValueError(f"palette has {len(colours)} colours; give 2 to 256, one for each state")
    return np.array(colours, np.uint8)


def _colour(colour: Any) -> Any:
    if isinstance(colour, str):
        return require("PIL.ImageColor", "plot").getcolor(colour, "RGB")
    channels = np.asarray(colour)
    if channels.dtype.kind not in "iu" or channels.shape != (3,) or (channels >> 8).any():
        raise ValueError(
            f"palette holds {brief(colour)}; give a name such as 'red' or '#ff8000', or three "
            "integers from 0 to 255"
        )
    return channels
