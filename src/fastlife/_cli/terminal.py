"""Writing to a terminal, and leaving it as it was."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any, TextIO

_ENTER = "\x1b[?1049h\x1b[?25l"  # the alternate screen, with no cursor
_LEAVE = "\x1b[?25h\x1b[?1049l"
_VIRTUAL_TERMINAL = 0x0005  # ENABLE_PROCESSED_OUTPUT and ENABLE_VIRTUAL_TERMINAL_PROCESSING
_BAR_DELAY, _BAR_INTERVAL = 1.0, 0.1  # seconds
_BAR_WIDTH = 30


def printable(text: str) -> str:
    """Replace control characters: a file's comments could otherwise drive the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def report(facts: dict[str, object], file: TextIO | None = None) -> None:
    for name, value in facts.items():
        print(f"{name}: {printable(str(value))}", file=file)


def size_of(stream: TextIO) -> tuple[int, int]:
    """Return the rows and columns, or the usual ones if the stream does not say."""
    try:
        cols, rows = os.get_terminal_size(stream.fileno())
    except (OSError, ValueError):
        rows = cols = 0
    return rows or 24, cols or 80


@contextmanager
def progress_bar(
    position: Callable[[], int], total: int, unit: str = "generation"
) -> Iterator[None]:
    """Draw a bar from another thread, so that the run need not be cut into pieces."""
    if not total or not sys.stderr.isatty():
        yield
        return
    first, finished = position(), threading.Event()

    def watch() -> None:
        width, wait = 0, _BAR_DELAY
        while not finished.wait(wait):
            done, wait = position() - first, _BAR_INTERVAL
            bar = "#" * (_BAR_WIDTH * done // total)
            line = f"{100 * done // total:3}% [{bar:{_BAR_WIDTH}}] {unit} {first + done}"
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
def _handling(names: list[str], handler: Callable[[int, Any], None]) -> Iterator[None]:
    """Handle those signals that the system has, unless they are ignored, as under nohup."""
    with ExitStack() as restoring:
        for name in names:
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) != signal.SIG_IGN:
                restoring.callback(signal.signal, number, signal.signal(number, handler))
        yield


def exiting_on_signals() -> AbstractContextManager[None]:
    """Have a signal to end raise `SystemExit`, so that `finally` blocks run."""
    return _handling(["SIGTERM", "SIGHUP", "SIGQUIT"], lambda number, _: sys.exit(128 + number))


@contextmanager
def own_screen() -> Iterator[None]:
    """Take over the terminal, and give it back on an error, a signal to end, or Ctrl-Z."""

    def send(codes: str) -> None:
        with suppress(OSError):  # after a hang-up there is no terminal to restore
            os.write(sys.stdout.fileno(), codes.encode())

    def pause(*_: Any) -> None:
        send(_LEAVE)
        os.kill(os.getpid(), signal.SIGSTOP)
        send(_ENTER)

    with exiting_on_signals(), _handling(["SIGTSTP"], pause), _escape_sequences():
        try:
            send(_ENTER)
            yield
        finally:
            with suppress(OSError):
                sys.stdout.flush()
            send(_LEAVE)


@contextmanager
def _escape_sequences() -> Iterator[None]:
    """The classic Windows console prints them as text unless it is told not to."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        system, mode = ctypes.windll.kernel32, ctypes.c_uint32()
        console = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdout.fileno()))
        if system.GetConsoleMode(console, ctypes.byref(mode)):
            system.SetConsoleMode(console, mode.value | _VIRTUAL_TERMINAL)
            try:
                yield
            finally:
                system.SetConsoleMode(console, mode)
            return
    yield
