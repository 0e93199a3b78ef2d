"""Helpers for errors and warnings."""

import inspect
import reprlib
import warnings
from pathlib import Path

_PACKAGE_FOLDER = str(Path(__file__).parent.parent / "_")[:-1]  # with its final separator

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 100


def brief(value: object) -> str:
    """Return a repr that is short, on one line and free of control characters."""
    if isinstance(value, int) and value.bit_length() > 128:  # Python refuses to print huge ints
        return f"about {'-' * (value < 0)}2^{value.bit_length() - 1}"
    return " ".join(_SHORT.repr(value).splitlines())


def warn(message: str) -> None:
    """Issue a warning that names the user's line, however deep in fastlife it arises."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)
