"""The result of looking for a cycle."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastlife._shared.public import public


@public
@dataclass(frozen=True)
class Cycle:
    """When a board first repeats itself, confirmed by exact comparison.

    Attributes
    ----------
    start, period : int, or int64 arrays for a stack
        Generation `start` is the first to recur, `period` generations later. Both are -1 if
        ``start + period`` would exceed the generations allowed.
    shift : (int, int)
        The rows and columns moved in a period: (0, 0) except on the unbounded plane.

    Examples
    --------
    >>> Cycle(start=0, period=2).found
    True
    """

    start: Any
    period: Any
    shift: tuple[int, int] = (0, 0)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cycle):
            return NotImplemented
        return all(map(np.array_equal, vars(self).values(), vars(other).values()))

    @property
    def found(self) -> Any:
        """Whether there is a cycle: a bool, or an array of them for a stack."""
        return self.period > 0
