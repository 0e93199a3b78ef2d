"""The colour of each state, as an array of (red, green, blue) bytes."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from typing import Any, TypeAlias, cast

import numpy as np

from fastlife._rules.rule import Rule, spec_of
from fastlife._rules.spec import Family, RuleSpec
from fastlife._shared.api import brief, require
from fastlife._shared.types import Bytes

Colormap: TypeAlias = Callable[..., Bytes]  # Matplotlib's

MOST_COLOURS = 256
_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_WIREWORLD = [(0, 128, 255), _WHITE, (255, 128, 0)]  # heads, tails and wire
_EMBERS = [(255, 240, 150), (255, 130, 20), (200, 30, 40), (90, 20, 90)]  # a cell as it ages
# A function's states may mean anything, so a few of them get colours that are far apart.
_DISTINCT = [(60, 200, 90), (255, 110, 30), (70, 140, 255), (250, 220, 60), (220, 90, 220), _WHITE]


def of_rule(rule: RuleSpec) -> Bytes:
    """No caller may change the result."""
    return _of_family(rule.family, rule.states - 1)


@lru_cache(maxsize=8)
def _of_family(family: Family, count: int) -> Bytes:
    if count == 1:
        colours: Any = [_WHITE]
    elif family is Family.WIREWORLD:
        colours = _WIREWORLD
    elif family is Family.FUNCTION and count <= len(_DISTINCT):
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


def checked(palette: Any) -> Bytes | Colormap | None:
    """A continuous colormap is left for `for_states`. Any other is a list of colours."""
    if palette is None or isinstance(palette, Rule):
        return None if palette is None else of_rule(spec_of(palette))
    if isinstance(palette, str):
        with suppress(ImportError, KeyError):
            palette = import_module("matplotlib").colormaps[palette]
    if callable(palette) and hasattr(palette, "N"):
        if palette.N >= MOST_COLOURS:
            return cast(Colormap, palette)
        palette = palette(np.arange(palette.N), bytes=True)
    if isinstance(palette, str | bytes | dict) or not hasattr(palette, "__iter__"):
        raise TypeError(
            "palette must be a list of colours, a Rule or, with Matplotlib installed, a colormap "
            f"or its name, not {brief(palette)}"
        )
    colours = list(map(_channels, palette))
    if not 2 <= len(colours) <= MOST_COLOURS:
        raise ValueError(f"palette has {len(colours)} colours; give 2 to 256, one for each state")
    if any(type(colour[0]) is float for colour in colours):  # then (1, 0, 0) must mean red
        colours = [[round(255 * c) for c in rgb] if max(rgb) <= 1 else rgb for rgb in colours]
    return np.array(colours, np.uint8)


def _channels(colour: Any) -> Any:
    if isinstance(colour, str):
        return require("PIL.ImageColor", "plot").getcolor(colour, "RGB")
    channels = np.asarray(colour)
    most = {"i": 255, "u": 255, "f": 1}.get(channels.dtype.kind)
    if not (
        most and channels.shape in ((3,), (4,)) and all(0 <= c <= most for c in channels.tolist())
    ):
        raise ValueError(
            f"palette holds {brief(colour)}; give a name such as 'red' or '#ff8000', or three "
            "integers from 0 to 255, or three floats from 0 to 1"
        )
    return channels[:3].tolist()  # pictures are opaque


def for_states(palette: Bytes | Colormap | None, states: int) -> Bytes | None:
    """Spread the states evenly over a continuous colormap."""
    return palette(np.linspace(0, 1, states), bytes=True)[:, :3] if callable(palette) else palette
