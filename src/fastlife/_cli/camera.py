"""What `show` draws: a window of the plane, at two pixels to a character."""

import sys

import numpy as np

from fastlife import Universe
from fastlife._pictures import images
from fastlife._plane.cells.windows import contains
from fastlife._plane.universe import held, stage_of
from fastlife._rules import palettes
from fastlife._shared.types import NOWHERE, Array, Bounds, Bytes

_HALF_BLOCKS, _ASCII = " \u2580\u2584\u2588", " '.:"  # neither, upper, lower and both
# A terminal's colours 16 to 231 are a cube of side 6, and 232 to 255 go from black to white.
_CUBE_LEVELS = np.array([0, 95, 135, 175, 215, 255])
_GREYS = 232 + np.arange(256) * 24 // 256
_INKS = np.array([f"\x1b[38;5;{colour}m" for colour in range(256)], object)
_PAPERS = np.array([f"\x1b[48;5;{colour}m" for colour in range(256)], object)
_NO_PAPER, _PLAIN = "\x1b[49m", "\x1b[0m"
_PAN_SHARE = 8  # an arrow moves the view by this part of its side


class Camera:
    """It keeps still until the pattern leaves its view, and after a pan or zoom, for good."""

    def __init__(self, window: Bounds | None, has_colour: bool) -> None:
        self._window, self._has_colour, self._is_steered = window, has_colour, False
        self._view, self.pixel_side = NOWHERE, 0

    def pan(self, down: int, across: int) -> None:
        top, left, bottom, right = view = self._view
        down *= max(1, view.height // self.pixel_side // _PAN_SHARE) * self.pixel_side
        across *= max(1, view.width // self.pixel_side // _PAN_SHARE) * self.pixel_side
        self._view = Bounds(top + down, left + across, bottom + down, right + across)
        self._window, self._is_steered = None, True

    def zoom(self, inwards: bool) -> None:
        self.pixel_side = (self.pixel_side + 1) // 2 if inwards else 2 * self.pixel_side
        self._window, self._is_steered = None, True

    def _centre_on(self, stage: Bounds, height: int, width: int) -> None:
        height, width = height * self.pixel_side, width * self.pixel_side
        top, left = (
            (stage.top + stage.bottom - height) // 2,
            (stage.left + stage.right - width) // 2,
        )
        self._view = Bounds(top, left, top + height, left + width)

    def _follow(self, stage: Bounds, height: int, width: int) -> None:
        needed = max(1, -(-stage.height // height), -(-stage.width // width))
        screen = height * self.pixel_side, width * self.pixel_side
        fits = (self._view.height, self._view.width) == screen and contains(self._view, stage)
        if not fits or 2 * needed <= self.pixel_side:
            self.pixel_side = needed
            self._centre_on(stage, height, width)

    def picture(self, universe: Universe, height: int, width: int) -> list[str]:
        if self._is_steered:
            self._centre_on(self._view, height, width)
        else:
            self._follow(self._window or stage_of(universe), height, width)
        window, colours = self._window or self._view, None
        with held(universe) as pattern:
            if self._has_colour and pattern.rule.states > 2:
                colours = _nearest_colours(palettes.of_rule(pattern.rule))
                part = images.states_of_window(pattern.cells, window, self.pixel_side)
            else:
                colours = _GREYS if self._has_colour and self.pixel_side > 1 else None
                shade = colours is not None
                part = images.greys_of_window(pattern.cells, window, self.pixel_side, shade)
        pixels = np.zeros((height, width), np.uint8)
        top, left = (height - len(part)) // 2, (width - part.shape[1]) // 2
        pixels[top : top + len(part), left : left + part.shape[1]] = part
        return _lines(pixels[::2], pixels[1::2], colours)


def _nearest_colours(palette: Bytes) -> Array:
    levels = abs(palette[..., np.newaxis] - _CUBE_LEVELS).argmin(axis=-1)
    return np.asarray(16 + levels @ [36, 6, 1])


def _lines(upper: Bytes, lower: Bytes, colours: Array | None) -> list[str]:
    symbols = _symbols()
    glyphs = np.array(list(symbols), object)[(upper > 0) + 2 * (lower > 0)]
    if colours is None:
        return ["".join(line).rstrip() for line in glyphs.tolist()]
    ink, paper = colours[np.where(upper, upper, lower)], colours[lower]
    if symbols == _HALF_BLOCKS:  # two colours in one character: the lower is its background
        is_split = (lower > 0) & (ink != paper)
        glyphs[is_split] = _PAPERS[paper[is_split]] + (symbols[1] + _NO_PAPER)
    glyphs = np.where(upper | lower, _INKS[ink] + glyphs, glyphs)
    return ["".join(line).rstrip() + _PLAIN for line in glyphs.tolist()]


def _symbols() -> str:
    try:
        _HALF_BLOCKS.encode(sys.stdout.encoding)
    except UnicodeEncodeError:
        return _ASCII
    return _HALF_BLOCKS
