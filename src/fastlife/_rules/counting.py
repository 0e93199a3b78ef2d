"""Counting rules: a cell's next state depends on its state and on a count of its neighbours.

That covers Generations, Larger than Life, WireWorld and rules made from functions. Counts are
grouped into intervals that behave alike, so that a radius of 500 needs no table of a million
entries. Bosco's rule, which has birth from 34 to 45 and survival from 33 to 57, is

    starts        0  33  34  46  58      the first count of each interval
    fates[0]      0   0   1   0   0      for a dead cell
    fates[1]      0   1   1   1   0      for a live one
    outcomes      [[0], [1]]             the next states that each fate may give
    limits        [[2^40], [2^40]]

The count adds, for each place of the mask, the number there times the weight of the cell there.

A fate with chance has several outcomes, in ascending order. A cell draws a number below 2^40, and
takes the first outcome whose limit is above that number. Shorter fates repeat their last outcome.
"""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fastlife._rules import tables
from fastlife._rules.masks import Mask, as_mask, reach_of, trimmed, with_centre
from fastlife._shared.types import Array, Bytes, Ints

MAX_STATES = 256
CERTAIN = 1 << 40  # a probability of 1


@dataclass(frozen=True, eq=False)
class Counting:
    mask: Mask  # its centre is never set
    weights: Ints  # by a neighbour's state; or a table, by the cell's own state and then that
    starts: Ints
    fates: Ints
    outcomes: Bytes
    limits: Ints
    # For a Generations rule that is isotropic or MAP: the "count" is then 1 where this two-state
    # table would give a live cell, and otherwise 0.
    table: bytes | None = None

    @classmethod
    def certain(cls, mask: Mask, weights: Any, starts: Any, next_states: Any) -> "Counting":
        """Make a rule without chance, from the next state for each state and interval."""
        outcomes = np.arange(len(weights), dtype=np.uint8)[:, None]
        numbers = (np.array(values, np.int64) for values in (weights, starts, next_states))
        weights, starts, fates = numbers
        limits = np.full(outcomes.shape, CERTAIN, np.int64)
        return cls(mask, weights, starts, fates, outcomes, limits).simplified()

    @property
    def states(self) -> int:
        return len(self.weights)

    @property
    def radius(self) -> int:
        return max(1, *reach_of(self.mask))

    @property
    def is_random(self) -> bool:
        return bool(self.outcomes.shape[1] > 1)

    @property
    def is_on_row(self) -> bool:
        """Whether no other row makes a difference to a cell."""
        if self.table:
            return tables.is_elementary(self.table)
        return len(self.mask) == 1 or len(self.starts) == 1

    @cached_property
    def max_count(self) -> int:
        return int(self.mask.sum()) * int(self.weights.max())

    def fates_at(self, states: Any, counts: Any) -> Array:
        """A count below 0 is taken as 0."""
        return np.asarray(self.fates[states, np.searchsorted(self.starts[1:], counts, "right")])

    def simplified(self) -> "Counting":
        """Merge what is the same, so that rules which behave alike hold equal arrays."""
        is_used = self.starts <= self.max_count
        used = sorted_distinct(fates := self.fates[:, is_used])
        choices = int((self.limits[used] < CERTAIN).sum(axis=1).max()) + 1
        both = np.concatenate([self.outcomes[used, :choices], self.limits[used, :choices]], axis=1)
        both, numbers = _sorted_distinct_rows(both)
        fates = numbers[used.searchsorted(fates)]
        is_new = np.concatenate([[True], (fates[:, 1:] != fates[:, :-1]).any(axis=0)])
        outcomes, limits = both[:, :choices].astype(np.uint8), both[:, choices:]
        starts = self.starts[is_used][is_new]
        return Counting(
            trimmed(self.mask), self.weights, starts, fates[:, is_new], outcomes, limits
        )

    def as_data(self) -> dict[str, Any]:
        """Return built-in types alone. Pickles hold this, so it must stay readable."""
        numbers = {name: getattr(self, name).tolist() for name in _NUMBER_FIELDS}
        if self.mask.dtype != bool:
            numbers["mask_numbers"] = self.mask[self.mask > 0].tolist()
        return {"shape": self.mask.shape, "mask": np.packbits(self.mask).tobytes(), **numbers}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Counting":
        rows, cols = data["shape"]
        bits = np.unpackbits(np.frombuffer(data["mask"], np.uint8), count=rows * cols)
        mask = bits.reshape(rows, cols).astype(np.int64)
        mask[mask > 0] = data.get("mask_numbers", 1)
        weights, starts, fates, outcomes, limits = (
            np.array(data[name], np.int64) for name in _NUMBER_FIELDS
        )
        if not (
            rows % 2 == cols % 2 == 1
            and 2 <= len(weights) <= MAX_STATES
            and weights.shape in {(len(weights),), (len(weights),) * 2}
            and min(weights.min(), mask.min()) >= 0
            and 0 <= outcomes.min() <= outcomes.max() < len(weights)
            and (limits[:, -1] == CERTAIN).all()
        ):
            raise ValueError("its rule is not one that fastlife made")
        mask = as_mask(with_centre(mask, False))
        return cls(mask, weights, starts, fates, outcomes.astype(np.uint8), limits).simplified()

    def digest(self) -> str:
        return hashlib.sha256(repr((self.as_data(), self.table)).encode()).hexdigest()

    def as_generations(self) -> bytes | None:
        """Return the two-state table, if this is a Generations rule or a two-state rule on 3x3."""
        if self.is_random or self.radius > 1:
            return None
        dying = np.arange(2, self.states)[:, None]
        if (self.outcomes[self.fates[2:], 0] != (dying + 1) % self.states).any():
            return None
        weights = np.broadcast_to(self.weights, (self.states, self.states))[:2]
        if (weights[:, 2:] != weights[:, :1]).any():
            return None
        down, across = reach_of(self.mask)
        cells = np.zeros((3, 3), np.int64)
        cells[1 - down : 2 + down, 1 - across : 2 + across] = self.mask
        centres = tables.ALIVE[:, 4].astype(np.int64)
        dead, live = weights[centres, 0], weights[centres, 1]
        counts = dead * cells.sum() + (live - dead) * (tables.ALIVE @ cells.reshape(9))
        following = self.outcomes[self.fates_at(centres, counts), 0]
        if ((following == 1) | (following == 2 * centres % self.states)).all():
            return bytes(following == 1)
        return None


_NUMBER_FIELDS = ("weights", "starts", "fates", "outcomes", "limits")


def distinct(arrays: Array) -> tuple[Array, Ints]:
    """Return the distinct arrays, flat and in order of appearance, and which of those each is."""
    rows = np.ascontiguousarray(arrays).reshape(len(arrays), -1)
    size = rows.shape[1] * rows.itemsize
    keys = rows.view(f"V{size}")[:, 0].tolist() if size else [b""] * len(rows)
    known: dict[bytes, int] = {}
    numbers = np.array([known.setdefault(key, len(known)) for key in keys], np.int64)
    return np.frombuffer(b"".join(known), rows.dtype).reshape(len(known), -1), numbers


def sorted_distinct(values: Array) -> Array:
    """`np.unique` is slow on a few values, and imports numpy.ma, which takes over 10 ms."""
    ordered = np.sort(values, axis=None)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def _sorted_distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    """As `distinct`, but sorted, since that order is part of a rule's digest and its pickles."""
    order = np.lexsort(rows.T[::-1])
    rows, numbers = rows[order], np.empty(len(rows), np.int64)
    is_first = np.concatenate([[True], (rows[1:] != rows[:-1]).any(axis=1)])
    numbers[order] = is_first.cumsum() - 1
    return rows[is_first], numbers


def with_ages(mask: Mask, states: int, starts: Any, is_born: Any, survives: Any) -> Counting:
    """Make a rule in which only state 1 counts, and a cell that dies ages through the rest."""
    next_states = np.repeat((np.arange(states)[:, None] + 1) % states, len(starts), axis=1)
    next_states[0], next_states[1] = is_born, np.where(survives, 1, 2 % states)
    return Counting.certain(mask, np.arange(states) == 1, starts, next_states)


def generations(table: bytes, states: int) -> Counting:
    for neighbours in (tables.MOORE, tables.VON_NEUMANN, tables.HEXAGONAL):
        if (code := tables.as_code(table, neighbours)) is not None:
            mask = (np.reshape(tables.CELLS, (3, 3)) & neighbours) != 0
            is_born, survives = (np.isin(tables.COUNTS, part) for part in tables.counts_of(code))
            return with_ages(mask, states, tables.COUNTS, is_born, survives)
    square = with_centre(np.ones((3, 3), bool), False)
    return replace(with_ages(square, states, [0, 1], [0, 1], [0, 1]), table=table)
