from fastlife._kernels.compiled.rules import CompiledRule
from fastlife._shared.types import Array, Ints

def find_cycles(
    boards: Array, limit: int, rule: CompiledRule, workers: int
) -> tuple[Ints, Ints]: ...
def find_period(board: Array, limit: int, rule: CompiledRule, workers: int) -> int: ...
