"""What a pickled `Universe` holds: built-in types alone, so any backend and NumPy can load it.

A release must go on reading every version that an earlier one wrote.
"""

from typing import Any

import numpy as np

from fastlife._cells.node_table import NodeTable
from fastlife._cells.pattern import Pattern
from fastlife._rules.spec import parse_rule

VERSION = 1


def to_state(pattern: Pattern[NodeTable], max_memory: int | None) -> dict[str, Any]:
    node_table = pattern.cells
    return {
        "version": VERSION,
        "rule": str(pattern.rule),
        "generation": pattern.generation,
        "name": pattern.name,
        "comments": list(pattern.comments),
        "max_memory": max_memory,
        "top": node_table.top,
        "left": node_table.left,
        "blocks": node_table.blocks.astype("<u8").tobytes(),
        "layers": [layer.astype("<u4").tobytes() for layer in node_table.layers],
    }


def from_state(state: dict[str, Any]) -> tuple[Pattern[NodeTable], int | None]:
    if state.get("version") != VERSION:
        raise ValueError(
            f"this Universe was pickled in format {state.get('version')}, and this fastlife reads "
            f"only format {VERSION}; upgrade fastlife"
        )
    blocks = np.frombuffer(state["blocks"], "<u8").astype(np.uint64)
    layers = [
        np.frombuffer(data, "<u4").astype(np.int64).reshape(-1, 4) for data in state["layers"]
    ]
    node_table = NodeTable(state["top"], state["left"], blocks, layers)
    details = state["generation"], state["name"], state["comments"]
    return Pattern(node_table, parse_rule(state["rule"]), *details), state["max_memory"]
