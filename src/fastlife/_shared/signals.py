"""Holding back signal handlers, which may raise, while a change is half made."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

_SIGNALS = [int(number) for number in signal.valid_signals()]


@contextmanager
def signals_deferred() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # handlers run only there
        yield
        return
    handlers = {n: handler for n in _SIGNALS if callable(handler := signal.getsignal(n))}
    afterwards, is_over = ExitStack(), False

    def defer(number: int, frame: FrameType | None) -> None:
        if is_over:  # a handler that was already restored raised before this one could be
            handlers[number](number, frame)
        else:
            afterwards.callback(handlers[number], number, frame)

    try:
        with afterwards, ExitStack() as restoring:
            for number, handler in handlers.items():
                restoring.callback(signal.signal, number, handler)
                signal.signal(number, defer)
            yield
    finally:
        is_over = True
