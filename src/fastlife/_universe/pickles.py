"""What a pickled `Universe` holds: built-in types alone, so any backend and NumPy can load it.

A release must go on reading every version that an earlier one wrote.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from fastlife._cells.node_table import NodeTable
from fastlife._cells.pattern import Author, Pattern
from fastlife._rules.rule import spec_of
from fastlife._shared.integers import integer
from fastlife._universe import arguments

VERSION = 1


def to_state(pattern: Pattern[NodeTable], max_memory: int | None) -> dict[str, Any]:
    node_table = pattern.cells
    return {
        "version": VERSION,
        "rule": str(pattern.rule),
        "generation": pattern.generation,
        "name": pattern.name,
        "comments": list(map(str, pattern.comments)),
        "authors": [i for i, text in enumerate(pattern.comments) if isinstance(text, Author)],
        "max_memory": max_memory,
        "top": node_table.top,
        "left": node_table.left,
        "blocks": node_table.blocks.astype("<u8").tobytes(),
        "layers": [layer.astype("<u4").tobytes() for layer in node_table.layers],
    }


def from_state(state: dict[str, Any]) -> tuple[Pattern[NodeTable], int | None]:
    if isinstance(state, dict) and state.get("version") != VERSION:
        raise ValueError(
            f"this Universe was pickled in format {state.get('version')}, and this fastlife reads "
            f"only format {VERSION}; upgrade fastlife"
        )
    try:
        generation = integer(state["generation"], "generation", most=arguments.LIMIT)
        comments = arguments.texts(state["comments"])
        for index in state.get("authors", ()):  # the first release wrote none
            comments[index] = Author(comments[index])
        details = spec_of(state["rule"]), generation, arguments.name(state["name"]), comments
        max_memory = None if state["max_memory"] is None else arguments.memory(state["max_memory"])
        return Pattern(_node_table(state), *details), max_memory
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(f"this pickled Universe is damaged: {error!r}") from None


def _node_table(state: dict[str, Any]) -> NodeTable:
    blocks = np.frombuffer(state["blocks"], "<u8").astype(np.uint64)
    layers = [
        np.frombuffer(data, "<u4").astype(np.int64).reshape(-1, 4) for data in state["layers"]
    ]
    for below, layer in pairwise([blocks, *layers]):
        if below[0].any() or layer.max() >= len(below):
            raise ValueError("a node has a quarter that does not exist")
    top, left = (integer(state[edge], edge, least=None) for edge in ("top", "left"))
    return NodeTable(top, left, blocks, layers)
