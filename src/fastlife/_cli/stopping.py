"""Stopping work that is no longer wanted, in the way that Ctrl-C would."""

import _thread
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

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
