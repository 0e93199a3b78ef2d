"""A live animation, at two pixels to a character."""

import sys
import time
from argparse import Namespace
from contextlib import nullcontext, suppress

import numpy as np

from fastlife import Universe
from fastlife._cli.sources import load
from fastlife._cli.terminal import own_screen, size_of
from fastlife._shared.messages import brief
from fastlife._universe.universe import stage_of

_HALF_BLOCKS, _ASCII = " \u2580\u2584\u2588", " '.:"  # neither, upper, lower and both


class _Camera:
    """It keeps still until the pattern leaves its view, so that movement can be seen."""

    def __init__(self) -> None:
        self.top = self.left = self.pixel_side = 0

    def picture(self, universe: Universe, height: int, width: int) -> list[str]:
        top, left, bottom, right = stage_of(universe)
        pixel_side = max(-((top - bottom) // height), -((left - right) // width))
        is_in_view = (
            self.top <= top <= bottom <= self.top + height * self.pixel_side
            and self.left <= left <= right <= self.left + width * self.pixel_side
        )
        if not is_in_view or 2 * pixel_side <= self.pixel_side:
            self.pixel_side = pixel_side
            self.top, self.left = (
                (top + bottom - height * pixel_side) // 2,
                (left + right - width * pixel_side) // 2,
            )
        view = (
            self.top,
            self.left,
            self.top + height * self.pixel_side,
            self.left + width * self.pixel_side,
        )
        pixels = universe.to_array(bounds=view, block=self.pixel_side)
        glyphs = np.array(list(_glyphs()))[pixels[::2] + 2 * pixels[1::2]]
        return ["".join(line).rstrip() for line in glyphs.tolist()]

    def frame(self, universe: Universe) -> list[str]:
        rows, cols = size_of(sys.stdout)
        width = max(1, cols - 1)  # writing in the last column makes some terminals wrap
        lines = self.picture(universe, 2 * max(1, rows - 1), width)
        status = f"generation {brief(universe.generation)}  population {brief(universe.population)}"
        return [
            *lines,
            (status + f"  scale 1:{brief(self.pixel_side)}" * (self.pixel_side > 1))[:width],
        ]


def _glyphs() -> str:
    try:
        _HALF_BLOCKS.encode(sys.stdout.encoding)
    except UnicodeEncodeError:
        return _ASCII
    return _HALF_BLOCKS


def show(options: Namespace) -> None:
    universe, camera, is_live = load(options), _Camera(), sys.stdout.isatty()
    left, lines = options.generations, []
    with suppress(KeyboardInterrupt), own_screen() if is_live else nullcontext():
        while True:
            due, lines = time.monotonic() + 1 / options.fps, camera.frame(universe)
            if is_live:  # overwrite the last frame, since clearing it first would flicker
                print("\x1b[H" + "\x1b[K\n".join(lines) + "\x1b[J", end="", flush=True)
            else:
                print(*lines, sep="\n", flush=True)
            if left == 0:
                break
            stride = options.every if left is None else min(options.every, left)
            universe.step(stride)
            left = left and left - stride
            time.sleep(max(0, due - time.monotonic()) if is_live else 0)
    if is_live and left == 0:  # the alternate screen has taken the last frame with it
        print("\n".join(lines[:-1]).strip("\n"), lines[-1], sep="\n")
