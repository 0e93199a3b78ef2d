"""A live animation in the terminal, and the keys that steer it."""

import os
import sys
import threading
import time
from argparse import Namespace
from collections import deque
from contextlib import ExitStack, suppress

from fastlife import Universe
from fastlife._cli.camera import Camera
from fastlife._cli.keys import Listen, keyboard
from fastlife._cli.sources import load
from fastlife._cli.stopping import StoppedError, stopped_when
from fastlife._cli.terminal import exiting_on_signals, own_screen, size_of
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
                stride = options.every if left is None else min(options.every, left)
                universe.step(stride)
                left = left and left - stride
    if can_redraw and left == 0:  # the alternate screen has taken the last frame with it
        print("\n".join(lines[:-1]).strip("\n"), lines[-1], sep="\n")
