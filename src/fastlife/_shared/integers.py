"""Checking an argument that must be a whole number."""

import operator
from typing import Any

import numpy as np

from fastlife._shared.messages import brief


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
