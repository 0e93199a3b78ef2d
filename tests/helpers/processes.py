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
