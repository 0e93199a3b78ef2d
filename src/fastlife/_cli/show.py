"""A live animation in the terminal, at two pixels to a character, and the keys that steer it."""

import os
import sys
import threading
import time
from argparse import Namespace
from collections import deque
from contextlib import ExitStack, suppress

import numpy as np

from fastlife import Universe
from fastlife._cli.commands import load
from fastlife._cli.terminal import (
    Listen,
    StoppedError,
    exiting_on_signals,
    keyboard,
    own_screen,
    size_of,
    stopped_when,
)
from fastlife._pictures import pixels
from fastlife._plane.cells.windows import contains
from fastlife._plane.universe import extent_of, held
from fastlife._rules import palettes
from fastlife._shared.api import brief
from fastlife._shared.types import NOWHERE, Array, Bounds, Bytes

_HALF_BLOCKS, _ASCII = " \u2580\u2584\u2588", " '.:"  # neither, upper, lower and both
# A terminal's colours 16 to 231 are a cube of side 6, and 232 to 255 go from black to white.
_CUBE_LEVELS = np.array([0, 95, 135, 175, 215, 255])
_GREYS = 232 + np.arange(256) * 24 // 256
_INKS = np.array([f"\x1b[38;5;{colour}m" for colour in range(256)], object)
_PAPERS = np.array([f"\x1b[48;5;{colour}m" for colour in range(256)], object)
_NO_PAPER, _PLAIN = "\x1b[49m", "\x1b[0m"
_PAN_SHARE = 8  # an arrow moves the view by this part of its side
_LARGEST_CELL = 16  # pixels, of which a usual terminal has 46 from top to bottom


class Camera:
    """It keeps still until the pattern leaves its view, and after a pan or zoom, for good."""

    def __init__(self, window: Bounds | None, has_colour: bool) -> None:
        self._window, self._has_colour, self._is_steered = window, has_colour, False
        # The cells along a pixel's side, and the pixels along a cell's. Only one may exceed 1.
        self._view, self.pixel_side, self.cell_side = NOWHERE, 0, 1

    def pan(self, down: int, across: int) -> None:
        view = self._view
        down *= max(1, view.height // self.pixel_side // _PAN_SHARE) * self.pixel_side
        across *= max(1, view.width // self.pixel_side // _PAN_SHARE) * self.pixel_side
        self._view = view.moved(down, across)
        self._window, self._is_steered = None, True

    def zoom(self, inwards: bool) -> None:
        if inwards and self.pixel_side > 1:
            self.pixel_side = (self.pixel_side + 1) // 2
        elif inwards:
            self.cell_side = min(2 * self.cell_side, _LARGEST_CELL)
        elif self.cell_side > 1:
            self.cell_side //= 2
        else:
            self.pixel_side *= 2
        self._window, self._is_steered = None, True

    def _centre_on(self, extent: Bounds, height: int, width: int) -> None:
        height, width = (-(-size * self.pixel_side // self.cell_side) for size in (height, width))
        top = (extent.top + extent.bottom - height) // 2
        left = (extent.left + extent.right - width) // 2
        self._view = Bounds(top, left, top + height, left + width)

    def _follow(self, extent: Bounds, height: int, width: int) -> None:
        needed = max(1, -(-extent.height // height), -(-extent.width // width))
        screen = height * self.pixel_side, width * self.pixel_side
        fits = (self._view.height, self._view.width) == screen and contains(self._view, extent)
        if not fits or 2 * needed <= self.pixel_side:
            self.pixel_side = needed
            self._centre_on(extent, height, width)

    def picture(self, universe: Universe, height: int, width: int) -> list[str]:
        if self._is_steered:
            self._centre_on(self._view, height, width)
        else:
            self._follow(self._window or extent_of(universe), height, width)
        window, is_shaded = self._window or self._view, self._has_colour and self.pixel_side > 1
        with held(universe) as pattern:
            palette = palettes.unless_plain(pattern.rule) if self._has_colour else None
            picture = pixels.of_window(pattern.cells, window, self.pixel_side, palette, is_shaded)
        part = _terminal_colours(*picture).repeat(self.cell_side, 0).repeat(self.cell_side, 1)
        screen, part = np.zeros((height, width), np.uint8), part[:height, :width]
        top, left = (height - len(part)) // 2, (width - part.shape[1]) // 2
        screen[top : top + len(part), left : left + part.shape[1]] = part
        return _lines(screen[::2], screen[1::2], is_shaded or palette is not None)


def _terminal_colours(values: Bytes, palette: Bytes | None) -> Array:
    """Return the nearest colour that a terminal has, or 0 where the picture is black."""
    if palette is not None:
        return np.asarray(_terminal_colours(palette[np.newaxis], None)[0, values])
    if values.ndim == 2:
        return np.where(values, _GREYS[values], 0)
    levels = abs(values[..., np.newaxis] - _CUBE_LEVELS).argmin(axis=-1)
    return np.where(values.any(axis=-1), 16 + levels @ [36, 6, 1], 0)


def _lines(upper: Bytes, lower: Bytes, has_colour: bool) -> list[str]:
    symbols = _symbols()
    glyphs = np.array(list(symbols), object)[(upper > 0) + 2 * (lower > 0)]
    if not has_colour:
        return ["".join(line).rstrip() for line in glyphs.tolist()]
    ink = np.where(upper, upper, lower)
    if symbols == _HALF_BLOCKS:  # two colours in one character: the lower is its background
        is_split = (lower > 0) & (ink != lower)
        glyphs[is_split] = _PAPERS[lower[is_split]] + (symbols[1] + _NO_PAPER)
    glyphs = np.where(ink, _INKS[ink] + glyphs, glyphs)
    return ["".join(line).rstrip() + _PLAIN for line in glyphs.tolist()]


def _symbols() -> str:
    try:
        _HALF_BLOCKS.encode(sys.stdout.encoding)
    except UnicodeEncodeError:
        return _ASCII
    return _HALF_BLOCKS


_PAUSED_SECONDS = 0.25  # between frames, which still follow the size of the terminal
_PANS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
_ZOOMS = {"+": True, "=": True, "-": False}  # "=" is "+" without Shift
_KEYS = {" ", "n", "q", *_PANS, *_ZOOMS}
_HELP = "  paused: space goes on, n steps, q quits"


def _frame(camera: Camera, universe: Universe, is_paused: bool) -> list[str]:
    rows, cols = size_of(sys.stdout)
    width = max(1, cols - 1)  # writing in the last column makes some terminals wrap
    lines = camera.picture(universe, 2 * max(1, rows - 1), width)
    status = f"generation {brief(universe.generation)}  population {brief(universe.population)}"
    status += f"  scale 1:{brief(camera.pixel_side)}" * (camera.pixel_side > 1)
    status += f"  scale {camera.cell_side}:1" * (camera.cell_side > 1)
    return [*lines, (status + _HELP * is_paused)[:width]]


class _Keys:
    """The keys that mean something here, in the order in which they were pressed."""

    def __init__(self, listen: Listen) -> None:
        self._listen, self._waiting, self._lock = listen, deque[str](), threading.Lock()

    def _read(self, seconds: float) -> str:
        with self._lock:
            if (key := self._listen(0 if self._waiting else seconds).lower()) in _KEYS:
                self._waiting.append(key)
        return key

    def next_before(self, due: float) -> str:
        while not self._waiting:
            self._read(max(0, due - time.perf_counter()))
            if time.perf_counter() >= due:
                break
        return self._waiting.popleft() if self._waiting else ""

    def wants_to_quit(self) -> bool:
        """Another thread calls this, to see q during a long step. Other keys wait their turn."""
        while self._read(0):
            pass
        return "q" in self._waiting.copy()


def show(options: Namespace) -> None:
    universe, is_terminal = load(options), sys.stdout.isatty()
    can_redraw = is_terminal and os.environ.get("TERM") != "dumb"
    camera = Camera(options.bounds, has_colour=can_redraw and not os.environ.get("NO_COLOR"))
    left, lines, is_paused = options.generations, list[str](), False
    with suppress(KeyboardInterrupt, StoppedError), ExitStack() as terminal:
        keys = None
        if is_terminal:
            terminal.enter_context(own_screen() if can_redraw else exiting_on_signals())
            keys = _Keys(terminal.enter_context(keyboard()))
            terminal.enter_context(stopped_when(keys.wants_to_quit))
        while True:
            due = time.perf_counter() + (_PAUSED_SECONDS if is_paused else 1 / options.fps)
            shown, lines = lines, _frame(camera, universe, is_paused)
            if can_redraw:  # overwrite the last frame, since clearing it first would flicker
                print("\x1b[H" + "\x1b[K\n".join(lines) + "\x1b[J", end="", flush=True)
            elif lines != shown or not is_paused:
                print(*lines, sep="\n", flush=True)
            if left == 0 or (key := keys.next_before(due) if keys else "") == "q":
                break
            is_paused ^= key == " "
            if key in _PANS:
                camera.pan(*_PANS[key])
            elif key in _ZOOMS:
                camera.zoom(inwards=_ZOOMS[key])
            elif key == "n" or not is_paused:
                jump = options.every if left is None else min(options.every, left)
                universe.step(jump)
                left = left and left - jump
    if can_redraw and left == 0:  # the alternate screen has taken the last frame with it
        print("\n".join(lines[:-1]).strip("\n"), lines[-1], sep="\n")
