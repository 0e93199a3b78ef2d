"""The terminal: writing to it, reading its keys, stopping work, and leaving it as it was."""

import _thread
import os
import signal
import sys
import threading
import time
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


# Any signal that Python can handle on every system would do, since it is only simulated.
_SIGNAL = signal.SIGFPE
_POLL_SECONDS = 0.05


class StoppedError(Exception):
    pass


def time_budget(seconds: float) -> AbstractContextManager[None]:
    """Count processor time, so that a busy machine gives the same answers as an idle one."""
    deadline = time.process_time() + seconds
    return stopped_when(lambda: time.process_time() > deadline)


@contextmanager
def stopped_when(should_stop: Callable[[], bool]) -> Iterator[None]:
    """Ask now and then, from another thread, and raise `StoppedError` in the block if so."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(_POLL_SECONDS):
            if should_stop():
                _thread.interrupt_main(_SIGNAL)

    def stop(*_: object) -> None:
        if not finished.is_set():
            finished.set()
            raise StoppedError

    before, watcher = signal.signal(_SIGNAL, stop), threading.Thread(target=watch, daemon=True)
    try:
        watcher.start()
        yield
    finally:
        finished.set()
        if watcher.is_alive():  # Ctrl-C may have come before it started
            watcher.join()
        signal.signal(_SIGNAL, before)
