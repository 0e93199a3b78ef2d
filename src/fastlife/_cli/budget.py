"""Stopping optional work that takes too long, in the way that Ctrl-C would."""

import _thread
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Any signal that Python can handle on every system would do, since it is only simulated.
_SIGNAL = signal.SIGFPE
_POLL_SECONDS = 0.05


class OutOfTimeError(Exception):
    pass


@contextmanager
def time_budget(seconds: float | None) -> Iterator[None]:
    """Count processor time, so that a busy machine gives the same answers as an idle one."""
    if seconds is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    deadline, finished = time.process_time() + seconds, threading.Event()

    def watch() -> None:
        while not finished.wait(_POLL_SECONDS):
            if time.process_time() > deadline:
                _thread.interrupt_main(_SIGNAL)

    def stop(*_: object) -> None:
        if not finished.is_set():
            finished.set()
            raise OutOfTimeError

    before, watcher = signal.signal(_SIGNAL, stop), threading.Thread(target=watch, daemon=True)
    try:
        watcher.start()
        yield
    finally:
        finished.set()
        watcher.join()
        signal.signal(_SIGNAL, before)
