"""A live animation in the terminal, and the keys that steer it."""

import os
import sys
import time
from argparse import Namespace
from contextlib import ExitStack, suppress

from fastlife import Universe
from fastlife._cli.camera import Camera
from fastlife._cli.keys import Listen, keyboard
from fastlife._cli.sources import load
from fastlife._cli.terminal import own_screen, size_of
from fastlife._shared.messages import brief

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
    return [*lines, (status + _HELP * is_paused)[:width]]


def _key_before(due: float, listen: Listen) -> str:
    while (key := listen(max(0, due - time.perf_counter())).lower()) not in _KEYS:
        if time.perf_counter() >= due:
            return ""
    return key


def show(options: Namespace) -> None:
    universe, is_live = load(options), sys.stdout.isatty()
    camera = Camera(options.bounds, has_colour=is_live and not os.environ.get("NO_COLOR"))
    left, lines, is_paused = options.generations, [], False
    with suppress(KeyboardInterrupt), ExitStack() as terminal:
        if is_live:
            terminal.enter_context(own_screen())
            listen = terminal.enter_context(keyboard())
        while True:
            due = time.perf_counter() + (_PAUSED_SECONDS if is_paused else 1 / options.fps)
            lines = _frame(camera, universe, is_paused)
            if is_live:  # overwrite the last frame, since clearing it first would flicker
                print("\x1b[H" + "\x1b[K\n".join(lines) + "\x1b[J", end="", flush=True)
            else:
                print(*lines, sep="\n", flush=True)
            if left == 0 or (key := _key_before(due, listen) if is_live else "") == "q":
                break
            is_paused ^= key == " "
            if key in _PANS:
                camera.pan(*_PANS[key])
            elif key in _ZOOMS:
                camera.zoom(inwards=_ZOOMS[key])
            elif key == "n" or not is_paused:
                stride = options.every if left is None else min(options.every, left)
                universe.step(stride)
                left = left and left - stride
    if is_live and left == 0:  # the alternate screen has taken the last frame with it
        print("\n".join(lines[:-1]).strip("\n"), lines[-1], sep="\n")
