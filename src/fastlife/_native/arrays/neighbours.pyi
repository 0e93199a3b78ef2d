from fastlife._native.rules import CompiledRule
from fastlife._shared.types import Array, Bytes

def count_neighbours(boards: Array, counts: Bytes, rule: CompiledRule) -> None: ...
