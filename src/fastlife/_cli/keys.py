"""Single key presses, without waiting for Enter."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# It waits so many seconds at most, and returns a character, an arrow such as "up", or "".
Listen = Callable[[float], str]


def _sleep(seconds: float) -> str:
    time.sleep(seconds)
    return ""


if sys.platform == "win32":
    import msvcrt

    _POLL_SECONDS = 0.02

    _ARROWS = {"H": "up", "P": "down", "M": "right", "K": "left"}

    def _listen(seconds: float) -> str:
        key = msvcrt.getwch() if msvcrt.kbhit() else _sleep(min(seconds, _POLL_SECONDS))
        return _ARROWS.get(msvcrt.getwch(), "") if key in ("\0", "\xe0") else key

    @contextmanager
    def keyboard() -> Iterator[Listen]:
        yield _listen

else:
    import select
    import termios
    import tty
    from contextlib import suppress

    _ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}  # after Escape and "[" or "O"

    @contextmanager
    def keyboard() -> Iterator[Listen]:
        """Read the terminal that is being drawn on, since standard input may hold the pattern."""
        try:
            terminal = os.open(os.ttyname(sys.stdout.fileno()), os.O_RDONLY | os.O_NOCTTY)
        except OSError:
            yield _sleep
            return
        before = termios.tcgetattr(terminal)

        def read(seconds: float, count: int) -> str:
            is_ready = select.select([terminal], [], [], seconds)[0]
            return os.read(terminal, count).decode(errors="replace") if is_ready else ""

        def listen(seconds: float) -> str:
            tty.setcbreak(terminal, termios.TCSANOW)  # each time, as the shell undoes it at Ctrl-Z
            key = read(seconds, 1)
            return _ARROWS.get(read(0, 2)[1:], "") if key == "\x1b" else key

        try:
            yield listen
        finally:
            with suppress(termios.error):  # after a hang-up there is no terminal to restore
                termios.tcsetattr(terminal, termios.TCSAFLUSH, before)
            os.close(terminal)
