from fastlife._kernels.compiled.rules import CompiledRule
from fastlife._shared.types import Bytes, Ints

def settle(
    boards: Bytes, earliest: Ints, limit: int, max_population: int, rule: CompiledRule, workers: int
) -> tuple[Ints, Ints, Ints, list[bytes]]: ...
