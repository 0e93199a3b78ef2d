from fastlife._kernels.compiled.plans import Plan
from fastlife._shared.types import Array, Edges, Ints

class CountingRule:
    def __init__(self, instruction_set: str, plan: Plan, edges: Edges) -> None: ...
    def step(
        self,
        boards: Array,
        generations: Ints | int,
        keys: Array | None,
        numbers: Ints | None,
        workers: int,
    ) -> None: ...
