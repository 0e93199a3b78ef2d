from fastlife._kernels.compiled.plane.nodes import NodeStore
from fastlife._kernels.compiled.rules import CompiledRule

class HashLife:
    novelty: float
    def __init__(self, store: NodeStore, rule: CompiledRule) -> None: ...
    def advance(
        self,
        level: int,
        node: int,
        generations: int,
        keep: tuple[int, int],
        seconds: float,
        max_memory: int,
        starts_with_second: bool,
    ) -> int | None: ...
