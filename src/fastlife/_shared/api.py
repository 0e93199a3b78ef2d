"""What the public functions have in common: checks of integers, messages, and their one name."""

import inspect
import operator
import reprlib
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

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


def integer(value: Any, name: str, *, least: int | None = 0, most: int | None = None) -> int:
    if type(value) is not int and isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be an integer, not {value}")
    try:
        number = operator.index(value)
    except TypeError:
        fix = "; convert it with int()" if isinstance(value, float | np.floating) else ""
        raise TypeError(f"{name} must be an integer, not {brief(value)}{fix}") from None
    if least is not None and number < least:
        raise ValueError(f"{name} must be {least} or more, not {brief(number)}")
    if most is not None and number > most:
        raise ValueError(f"{name} must be {brief(most)} or less, not {brief(number)}")
    return number


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"this needs fastlife's [{extra}] extra ({error}); install it with "
            f"pip install 'fastlife-ca[{extra}]', or pip install '.[{extra}]' in a clone"
        ) from error


Exported = TypeVar("Exported")


def public(thing: Exported) -> Exported:
    """Have pickles and help() name a function or class by the one path that is promised to last."""
    thing.__module__ = "fastlife"
    for member in vars(thing).values() if isinstance(thing, type) else [thing]:
        if inspect.isfunction(function := getattr(member, "__func__", member)):
            _shorten_signature(function)
    return thing


def _shorten_signature(function: Any) -> None:
    """Keep types out of help(), which would spell out NumPy's `ArrayLike` in several lines."""
    if not function.__name__.startswith("_") or function.__name__ == "__init__":
        parameters = inspect.signature(function).parameters.values()
        bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
        function.__signature__ = inspect.Signature(bare)
