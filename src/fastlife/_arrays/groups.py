"""Running a stack whose boards have different rules, or a rule with chance."""

from typing import Any, NamedTuple

import numpy as np

from fastlife._kernels.stepper import Noise, Stepper
from fastlife._shared.messages import brief
from fastlife._shared.types import Array, Bytes, Ints

ALL_BOARDS = slice(None)
_KEYS_AT_A_TIME = 4096  # generations; drawing this many takes about as long as one tiny step


class RuleGroup(NamedTuple):
    """Boards that one stepper can run, by their places in the flattened stack."""

    boards: slice | Ints
    stepper: Stepper

    def counts(self, generations: Ints | int) -> Ints | int:
        """Return the generations of these boards, from those of the whole stack."""
        return generations if isinstance(generations, int) else generations.reshape(-1)[self.boards]


def generator_for(rng: Any) -> "np.random.Generator":
    """Do as `default_rng` does today. NumPy may change its bit generator, and so a seed's cells."""
    is_seed = not isinstance(
        rng, np.random.Generator | np.random.BitGenerator | np.random.RandomState
    )
    return np.random.default_rng(np.random.PCG64(rng) if is_seed else rng)


class ChanceStepper(Stepper):
    """Draws one key for each generation, which all the groups of a stack share."""

    is_random = True

    def __init__(self, groups: list[RuleGroup], rng: Any) -> None:
        try:
            self._bits = generator_for(rng).bit_generator
        except (TypeError, ValueError) as error:
            raise type(error)(
                f"rng must be a np.random.Generator, a seed of 0 or more, or None, not {brief(rng)}"
            ) from None
        self._groups = groups

    def states_of(self, boards: Array) -> Bytes:
        states = np.empty(boards.shape, np.uint8)
        self.advance(boards, states, 0, 1)
        return states

    def advance(
        self, source: Array, target: Array | None, generations: Ints | int, workers: int
    ) -> None:
        most = generations if isinstance(generations, int) else int(generations.max())
        results = source if target is None else target
        numbers = np.arange(len(source), dtype=np.int64)
        for done in range(0, most or 1, _KEYS_AT_A_TIME):
            length = min(_KEYS_AT_A_TIME, most - done)
            # NumPy promises that raw output stays the same, but some generators give only 32 bits.
            keys = np.asarray(self._bits.random_raw((length, 2))).astype(np.uint32)
            counts = (
                length if isinstance(generations, int) else np.clip(generations - done, 0, length)
            )
            for group in self._groups:
                noise, part = Noise(keys, numbers[group.boards]), source[group.boards]
                into = target if group.boards is ALL_BOARDS else None
                group.stepper.advance_with_noise(part, into, group.counts(counts), workers, noise)
                if group.boards is not ALL_BOARDS:
                    results[group.boards] = part
            source, target = results, None
