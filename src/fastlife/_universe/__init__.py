"""The `Universe` class, `read` and `parse`, their arguments, and pickles.

Pickles name these by this package, so they must stay importable from it.
"""

from fastlife._universe.reading import parse, read
from fastlife._universe.universe import Universe

__all__ = ["Universe", "parse", "read"]
