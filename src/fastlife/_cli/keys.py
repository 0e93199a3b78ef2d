"""Single key presses, without waiting for Enter."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listen = Callable[[float], str]  # waits so many seconds at most, and returns a key or ""


def _sleep(seconds: float) -> str:
    time.sleep(seconds)
    return ""


if sys.platform == "win32":
    import msvcrt

    _POLL_SECONDS = 0.02

    @contextmanager
    def keyboard() -> Iterator[Listen]:
        yield (
            lambda seconds: (
                msvcrt.getwch() if msvcrt.kbhit() else _sleep(min(seconds, _POLL_SECONDS))
            )
        )

else:
    import select
    import termios
    import tty
    from contextlib import suppress

    @contextmanager
    def keyboard() -> Iterator[Listen]:
        """Read the terminal that is being drawn on, since standard input may hold the pattern."""
        try:
            terminal = os.open(os.ttyname(sys.stdout.fileno()), os.O_RDONLY | os.O_NOCTTY)
        except OSError:
            yield _sleep
            return
        before = termios.tcgetattr(terminal)

        def listen(seconds: float) -> str:
            tty.setcbreak(terminal, termios.TCSANOW)  # each time, as the shell undoes it at Ctrl-Z
            is_ready = select.select([terminal], [], [], seconds)[0]
            return os.read(terminal, 1).decode(errors="replace") if is_ready else ""

        try:
            yield listen
        finally:
            with suppress(termios.error):  # after a hang-up there is no terminal to restore
                termios.tcsetattr(terminal, termios.TCSAFLUSH, before)
            os.close(terminal)
