from typing import Any

from fastlife._native.simd import Law
from fastlife._types import Array, Ints

laws: dict[Any, dict[Any, Law]]

def try_step(board: Any, generations: Any, rule: Any, boundary: Any, workers: Any) -> bool: ...
def advance(
    source: Array, target: Array | None, generations: Ints, law: Law, workers: int
) -> None: ...
