"""Other interpreters, and Ctrl-C."""

import _thread
import contextlib
import gc
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time

import pytest


def run_python(code, *arguments, **environment):
    """Run code in a new interpreter."""
    return subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=600,
    )


def output_of(code, *arguments, **environment):
    result = run_python(code, *arguments, **environment)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


@contextlib.contextmanager
def _no_collections():
    """Hypothesis gives the collector a callback, and what a handler raises in that is lost."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


with_timers = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs setitimer")


@contextlib.contextmanager
def signal_after(seconds, handler):
    """Count the processor's time, so that it cannot come early. pytest-timeout needs SIGALRM."""
    before = signal.signal(signal.SIGVTALRM, handler)
    try:
        with _no_collections():
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
            yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@contextlib.contextmanager
def ctrl_c_when(is_due):
    """Interrupt a block that would otherwise never end."""
    finished = threading.Event()

    def watch():
        while not finished.wait(0.005):
            if is_due():
                _thread.interrupt_main()
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        with _no_collections(), pytest.raises(KeyboardInterrupt):
            yield
    finally:
        finished.set()


def ctrl_c_after(seconds):
    """Count the processor's time, so that the block gets somewhere however busy the machine is."""
    due = time.process_time() + seconds
    return ctrl_c_when(lambda: time.process_time() > due)


# Code for a child that measures or limits its memory.
PRELUDE = """
    import resource, sys, numpy as np, fastlife
    def peak():  # getrusage would start from the parent's peak, and hide anything smaller
        return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024
    def with_spare(size, call):
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        before = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (used + size, before[1]))
        try:
            call()
        except MemoryError:
            return False
        finally:
            resource.setrlimit(resource.RLIMIT_AS, before)
        return True
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and RLIMIT_AS")
