"""Writing to a terminal, and leaving it as it was."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from fastlife import Universe

_ENTER = "\x1b[?1049h\x1b[?25l"  # the alternate screen, with no cursor
_LEAVE = "\x1b[?25h\x1b[?1049l"
_BAR_DELAY, _BAR_INTERVAL = 1.0, 0.1  # seconds
_BAR_WIDTH = 30


def printable(text: str) -> str:
    """Disarm control characters: a file's comments could otherwise drive the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def size_of(stream: TextIO) -> tuple[int, int]:
    """Return the rows and columns, or the usual ones if the stream does not say."""
    try:
        cols, rows = os.get_terminal_size(stream.fileno())
    except (OSError, ValueError):
        rows = cols = 0
    return rows or 24, cols or 80


@contextmanager
def progress_bar(universe: Universe, total: int) -> Iterator[None]:
    """Watch from another thread, so that the run itself stays one call."""
    if not total or not sys.stderr.isatty():
        yield
        return
    first, finished = universe.generation, threading.Event()

    def watch() -> None:
        width, wait = 0, _BAR_DELAY
        while not finished.wait(wait):
            done, wait = universe.generation - first, _BAR_INTERVAL
            bar = "#" * (_BAR_WIDTH * done // total)
            line = f"{100 * done // total:3}% [{bar:{_BAR_WIDTH}}] generation {first + done}"
            line = line[: size_of(sys.stderr)[1] - 1]
            width = max(width, len(line))
            print("\r" + line, end="", file=sys.stderr, flush=True)
        if width:
            print("\r" + " " * width + "\r", end="", file=sys.stderr, flush=True)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


@contextmanager
def own_screen() -> Iterator[None]:
    """Take over the terminal, and give it back on an error, a signal to end, or Ctrl-Z."""

    def send(codes: str) -> None:
        with suppress(OSError):  # after a hang-up there is no terminal to restore
            os.write(sys.stdout.fileno(), codes.encode())

    def end(number: int, _: Any) -> None:
        sys.exit(128 + number)

    def pause(*_: Any) -> None:
        send(_LEAVE)
        os.kill(os.getpid(), signal.SIGSTOP)
        send(_ENTER)

    handlers = {"SIGTERM": end, "SIGHUP": end, "SIGQUIT": end, "SIGTSTP": pause}
    before = {
        number: signal.signal(number, handler)
        for name, handler in handlers.items()
        if (number := getattr(signal, name, None))
    }
    try:
        send(_ENTER)
        yield
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        send(_LEAVE)
        for number, handler in before.items():
            signal.signal(number, handler)
