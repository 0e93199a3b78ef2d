from fastlife._native.simd import Law
from fastlife._types import Array, Ints

def find_cycles(boards: Array, limit: int, law: Law, workers: int) -> tuple[Ints, Ints]: ...
