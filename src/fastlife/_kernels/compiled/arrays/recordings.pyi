from fastlife._kernels.compiled.rules import CompiledRule
from fastlife._shared.types import Array, Bytes, Ints

def record_history(frames: Bytes, every: int, rule: CompiledRule, workers: int) -> None: ...
def record_populations(
    boards: Array, counts: Ints, every: int, rule: CompiledRule, workers: int
) -> None: ...
