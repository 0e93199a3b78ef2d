"""Marking what `fastlife` exports."""

import inspect
from typing import Any, TypeVar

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
