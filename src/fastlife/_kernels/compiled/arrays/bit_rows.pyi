from fastlife._kernels.compiled.rules import CompiledRule
from fastlife._shared.types import Bytes, Ints

def advance(
    bits: Bytes,
    columns: int,
    is_big: bool,
    generations: Ints | int,
    rule: CompiledRule,
    workers: int,
) -> None: ...
