from fastlife._native.rules import CompiledRule
from fastlife._shared.types import Array, Bytes, Ints

def record_history(frames: Bytes, every: int, rule: CompiledRule, workers: int) -> None: ...
def record_populations(
    boards: Array, counts: Ints, every: int, rule: CompiledRule, workers: int
) -> None: ...
