from typing import Any

from fastlife._kernels.compiled.plans import Plan, Tally
from fastlife._shared.types import Array, Bytes, Edges, Ints, Words

def advance_packed(
    bits: Bytes,
    columns: int,
    is_big: bool,
    generations: Ints | int,
    rule: CompiledRule,
    workers: int,
) -> None: ...

class Counter:
    def __init__(self, instruction_set: str, plan: Tally, edges: Edges) -> None: ...
    def count_neighbours(self, boards: Array, counts: Array | None) -> Array: ...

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

def find_cycles(
    boards: Array, limit: int, rule: CompiledRule, workers: int
) -> tuple[Ints, Ints]: ...
def find_period(board: Array, limit: int, rule: CompiledRule, workers: int) -> int: ...

known_steppers: dict[Any, dict[Any, Any]]

def try_step(board: Any, generations: Any, rule: Any, boundary: Any, workers: Any) -> bool: ...
def try_step_packed(
    bits: Any, generations: Any, columns: Any, bitorder: Any, rule: Any, boundary: Any, workers: Any
) -> bool: ...
def advance(
    source: Array,
    target: Array | None,
    generations: Ints | int,
    rule: CompiledRule,
    workers: int,
    more_if_quiet: int = 0,
) -> int: ...
def record_history(frames: Bytes, every: int, rule: CompiledRule, workers: int) -> None: ...
def record_populations(
    boards: Array, counts: Ints, every: int, rule: CompiledRule, workers: int
) -> None: ...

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

class NodeStore:
    def join(self, level: int, nw: int, ne: int, sw: int, se: int) -> int: ...
    def split(self, level: int, node: int) -> tuple[int, ...]: ...
    def join_all(self, level: int, quarters: Words) -> Words: ...
    def split_all(self, level: int, nodes: Words) -> Words: ...
    def population(self, level: int, node: int) -> int: ...
    def survey(self, level: int, node: int, rule: CompiledRule) -> tuple[float, float] | None: ...
    def tidy(self, level: int, root: int) -> None: ...

def settle(
    boards: Bytes, earliest: Ints, limit: int, max_population: int, rule: CompiledRule, workers: int
) -> tuple[Ints, Ints, Ints, list[bytes]]: ...

class Tiles:
    generation: int
    count: int
    awake_count: int
    version: int
    period: int
    def __init__(
        self, rule: CompiledRule, rows: Ints, cols: Ints, blocks: Words, max_memory: int
    ) -> None: ...
    def advance(self, generations: int, seconds: float, max_memory: int, workers: int) -> None: ...
    def assign(self, top: int, left: int, states: Bytes) -> bool: ...
    def measure(self) -> tuple[int, tuple[int, int, int, int]]: ...
    def blocks(self, top: int, left: int, bottom: int, right: int) -> tuple[Ints, Ints, Words]: ...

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
