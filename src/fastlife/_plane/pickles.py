"""What a pickled `Universe` holds: built-in types alone, so any backend and NumPy can load it.

Format 1 has one tree of live cells. Format 2, for rules with more than two states, adds "digits",
with a tree for each further layer. The rule is its spelling, or else the data of its table.

A release must go on reading every version that an earlier one wrote.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from fastlife._plane import arguments
from fastlife._plane.cells.forms import Author, Cells, Pattern, Snapshot, joined
from fastlife._plane.cells.moves import require_sound
from fastlife._plane.cells.tree import NodeTable
from fastlife._rules.rule import Rule, spec_of
from fastlife._rules.spec import Family
from fastlife._shared.api import integer

_LATEST = 2


def to_state(pattern: Pattern[Cells], max_memory: int | None) -> dict[str, Any]:
    rule = pattern.rule
    unspelt = rule.counting if rule.family is Family.FUNCTION else None
    state = {
        "version": 1,
        "rule": unspelt.as_data() if unspelt else str(rule),
        "generation": pattern.generation,
        "name": pattern.name,
        "comments": list(map(str, pattern.comments)),
        "authors": [i for i, text in enumerate(pattern.comments) if isinstance(text, Author)],
        "max_memory": max_memory,
        **_tree_state(pattern.cells),
    }
    if rule.states > 2:
        state |= {"version": 2, "digits": list(map(_tree_state, pattern.cells.digits))}
    return state


def _tree_state(cells: Cells) -> dict[str, Any]:
    node_table = cells.tree().node_table()
    return {
        "top": node_table.top,
        "left": node_table.left,
        "blocks": node_table.blocks.astype("<u8").tobytes(),
        "layers": [nodes.astype("<u4").tobytes() for nodes in node_table.levels],
    }


def from_state(state: dict[str, Any]) -> tuple[Pattern[Snapshot], int | None]:
    if isinstance(state, dict) and state.get("version") not in range(1, _LATEST + 1):
        raise ValueError(
            f"this Universe was pickled in format {state.get('version')}, and this fastlife reads "
            f"only formats up to {_LATEST}; upgrade fastlife"
        )
    try:
        generation = integer(state["generation"], "generation", most=arguments.LIMIT)
        comments = arguments.texts(state["comments"])
        for index in state.get("authors", ()):  # the first release wrote none
            comments[index] = Author(comments[index])
        data = state["rule"]
        rule = spec_of(Rule._from_data(data) if isinstance(data, dict) else data)
        details = rule, generation, arguments.name(state["name"]), comments
        max_memory = None if state["max_memory"] is None else arguments.memory(state["max_memory"])
        trees = [state, *(state["digits"] if state["version"] == 2 else ())]
        cells = joined(list(map(_node_table, trees)))
        if len(trees) > 1:
            require_sound(cells, rule.states)
        return Pattern(cells, *details), max_memory
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(f"this pickled Universe is damaged: {error!r}") from None


def _node_table(state: dict[str, Any]) -> NodeTable:
    blocks = np.frombuffer(state["blocks"], "<u8").astype(np.uint64)
    stored = (np.frombuffer(data, "<u4") for data in state["layers"])
    levels = [nodes.astype(np.int64).reshape(-1, 4) for nodes in stored]
    for below, nodes in pairwise([blocks, *levels]):
        if below[0].any() or nodes.max() >= len(below):
            raise ValueError("a node has a quarter that does not exist")
    top, left = (integer(state[edge], edge, least=None) for edge in ("top", "left"))
    return NodeTable(top, left, blocks, levels)


# Users get plain strings as comments, so a universe remembers which were a file's `#O` lines.
# They may add and remove comments, so a line is known by its text and which copy of that it is.
Authors = frozenset[tuple[str, int]]


def _numbered(comments: list[str]) -> Iterator[tuple[str, int]]:
    copies: Counter[str] = Counter()
    for text in comments:
        copies[text] += 1
        yield text, copies[text]


def authors_among(comments: list[str]) -> Authors:
    return frozenset(line for line in _numbered(comments) if isinstance(line[0], Author))


def with_authors(comments: list[str], authors: Authors) -> list[str]:
    return [Author(line[0]) if line in authors else line[0] for line in _numbered(comments)]
