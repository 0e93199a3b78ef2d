"""A live animation, at two pixels to a character."""

import os
import sys
import time
from argparse import Namespace
from contextlib import ExitStack, suppress

import numpy as np

from fastlife import Universe
from fastlife._cells.images import greys_of_window
from fastlife._cells.windows import contains
from fastlife._cli.keys import Listen, keyboard
from fastlife._cli.sources import load
from fastlife._cli.terminal import own_screen, size_of
from fastlife._shared.messages import brief
from fastlife._shared.types import NOWHERE, Bounds
from fastlife._universe.universe import held, stage_of

_HALF_BLOCKS, _ASCII = " \u2580\u2584\u2588", " '.:"  # neither, upper, lower and both
# Colours 232 to 255 of a terminal go from black to white.
_GREY_CODES = np.array([f"\x1b[38;5;{232 + grey * 24 // 256}m" for grey in range(256)], object)
_PLAIN = "\x1b[0m"
_PAUSED_SECONDS = 0.25  # between frames, which still follow the size of the terminal


class _Camera:
    """It keeps still until the pattern leaves its view, so that movement can be seen."""

    def __init__(self, window: Bounds | None, has_colour: bool) -> None:
        self._window, self._has_colour = window, has_colour
        self.view, self.pixel_side = NOWHERE, 0

    def _aim(self, stage: Bounds, height: int, width: int) -> None:
        pixel_side = max(1, -(-stage.height // height), -(-stage.width // width))
        fits_screen = (self.view.height, self.view.width) == (
            height * self.pixel_side,
            width * self.pixel_side,
        )
        if not (fits_screen and contains(self.view, stage)) or 2 * pixel_side <= self.pixel_side:
            top = (stage.top + stage.bottom - height * pixel_side) // 2
            left = (stage.left + stage.right - width * pixel_side) // 2
            self.view = Bounds(top, left, top + height * pixel_side, left + width * pixel_side)
            self.pixel_side = pixel_side

    def picture(self, universe: Universe, height: int, width: int) -> list[str]:
        self._aim(self._window or stage_of(universe), height, width)
        is_shaded = self._has_colour and self.pixel_side > 1
        with held(universe) as pattern:
            part = greys_of_window(
                pattern.cells, self._window or self.view, self.pixel_side, is_shaded
            )
        greys = np.zeros((height, width), np.uint8)
        top, left = (height - len(part)) // 2, (width - part.shape[1]) // 2
        greys[top : top + len(part), left : left + part.shape[1]] = part
        glyphs = np.array(list(_glyphs()), object)[(greys[::2] > 0) + 2 * (greys[1::2] > 0)]
        if is_shaded:
            brightest = np.maximum(greys[::2], greys[1::2])
            glyphs = np.where(brightest, _GREY_CODES[brightest] + glyphs, glyphs)
        return ["".join(line).rstrip() + _PLAIN * is_shaded for line in glyphs.tolist()]

    def frame(self, universe: Universe, is_paused: bool) -> list[str]:
        rows, cols = size_of(sys.stdout)
        width = max(1, cols - 1)  # writing in the last column makes some terminals wrap
        lines = self.picture(universe, 2 * max(1, rows - 1), width)
        status = f"generation {brief(universe.generation)}  population {brief(universe.population)}"
        status += f"  scale 1:{brief(self.pixel_side)}" * (self.pixel_side > 1)
        return [*lines, (status + "  paused: space goes on, q quits" * is_paused)[:width]]


def _glyphs() -> str:
    try:
        _HALF_BLOCKS.encode(sys.stdout.encoding)
    except UnicodeEncodeError:
        return _ASCII
    return _HALF_BLOCKS


def _key_before(due: float, listen: Listen) -> str:
    while (key := listen(max(0, due - time.perf_counter())).lower()) not in (" ", "q"):
        if time.perf_counter() >= due:
            return ""
    return key


def show(options: Namespace) -> None:
    universe, is_live = load(options), sys.stdout.isatty()
    camera = _Camera(options.bounds, has_colour=is_live and not os.environ.get("NO_COLOR"))
    left, lines, is_paused = options.generations, [], False
    with suppress(KeyboardInterrupt), ExitStack() as terminal:
        if is_live:
            terminal.enter_context(own_screen())
            listen = terminal.enter_context(keyboard())
        while True:
            due = time.perf_counter() + (_PAUSED_SECONDS if is_paused else 1 / options.fps)
            lines = camera.frame(universe, is_paused)
            if is_live:  # overwrite the last frame, since clearing it first would flicker
                print("\x1b[H" + "\x1b[K\n".join(lines) + "\x1b[J", end="", flush=True)
            else:
                print(*lines, sep="\n", flush=True)
            if left == 0 or (key := _key_before(due, listen) if is_live else "") == "q":
                break
            if not (is_paused := is_paused ^ (key == " ")):
                stride = options.every if left is None else min(options.every, left)
                universe.step(stride)
                left = left and left - stride
    if is_live and left == 0:  # the alternate screen has taken the last frame with it
        print("\n".join(lines[:-1]).strip("\n"), lines[-1], sep="\n")
