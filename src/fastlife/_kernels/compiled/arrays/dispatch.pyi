from typing import Any

from fastlife._kernels.compiled.rules import CompiledRule
from fastlife._shared.types import Array, Ints

known_steppers: dict[Any, dict[Any, Any]]

def try_step(board: Any, generations: Any, rule: Any, boundary: Any, workers: Any) -> bool: ...
def try_step_packed(
    bits: Any, generations: Any, columns: Any, bitorder: Any, rule: Any, boundary: Any, workers: Any
) -> bool: ...
def advance(
    source: Array,
    target: Array | None,
    generations: Ints | int,
    rule: CompiledRule,
    workers: int,
    more_if_quiet: int = 0,
) -> int: ...
