from fastlife._shared.types import Array, Edges

def instruction_sets() -> list[str]: ...

class CompiledRule:
    def __init__(
        self,
        instruction_set: str,
        table: bytes,
        edges: Edges,
        codes: Array | None = None,
        second_table: bytes | None = None,
    ) -> None: ...
