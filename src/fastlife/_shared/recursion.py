"""Recursion as deep as a quadtree may be, which is deeper than Python allows."""

from collections.abc import Generator
from typing import Any, TypeAlias

Recursion: TypeAlias = Generator[Any, int, int]


def unwind(call: Recursion) -> int:
    """Run a generator that yields its recursive calls, and is sent their results."""
    stack = [call]
    result: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as returned:
            stack.pop()
            result = returned.value
    return int(result)
