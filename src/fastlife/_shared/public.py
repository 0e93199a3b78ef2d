"""Marking what `fastlife` exports."""

from typing import TypeVar

Exported = TypeVar("Exported")


def public(thing: Exported) -> Exported:
    """Have pickles and help() name a function or class by the one path that is promised to last."""
    thing.__module__ = "fastlife"
    return thing
