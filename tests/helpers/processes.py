"""Other interpreters, and Ctrl-C."""

import _thread
import contextlib
import os
import subprocess
import sys
import textwrap
import threading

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
def ctrl_c_after(seconds):
    """Interrupt a block that would otherwise never end."""
    timer = threading.Timer(seconds, _thread.interrupt_main)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        timer.cancel()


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
