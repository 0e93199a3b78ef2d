"""The lock that protects a universe from other threads, signal handlers and forks."""

import os
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])

_ABANDONED_SECONDS = 0.1  # far longer than a living thread takes over the check in `lock`
_forks = 0


def _count_fork() -> None:
    global _forks
    _forks += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_count_fork)


def locked(method: Method) -> Method:
    """Have a method wait for other threads that are using the same universe.

    The wrapper costs a sixth of a microsecond, so the quickest methods take the lock themselves.
    """

    @wraps(method)
    def with_lock(self: Any, *arguments: Any, **options: Any) -> Any:
        with self._guard.lock():
            return method(self, *arguments, **options)

    return cast(Method, with_lock)


class Guard:
    def __init__(self) -> None:
        self._lock, self._forks, self._is_changing = threading.RLock(), _forks, False

    def lock(self) -> "threading.RLock":
        """A thread that held the lock during a fork does not exist in the child to release it."""
        if self._forks != _forks:
            if self._lock.acquire(timeout=_ABANDONED_SECONDS):
                self._forks = _forks
                self._lock.release()
            elif self._forks != _forks:
                raise RuntimeError(
                    "this process was forked while another thread was using the Universe, so its "
                    "cells may be half changed; fork before that, or pass the child a copy"
                )
        return self._lock

    def change(self, change: Callable[[], None]) -> None:
        """Make a change under the lock. A signal handler that interrupts it may only read."""
        with self.lock():
            if self._is_changing:
                raise RuntimeError("a Universe cannot be changed from within its own step")
            try:
                self._is_changing = True
                change()
            finally:
                self._is_changing = False
