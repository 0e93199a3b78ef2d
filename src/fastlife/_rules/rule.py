"""Rules as users see them."""

from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastlife._rules import tables
from fastlife._rules.spec import RuleSpec, parse_rule, spec_for
from fastlife._shared.integers import integer
from fastlife._shared.messages import brief, warn
from fastlife._shared.public import public


@public
class Rule:
    """A two-state rule on the 3x3 neighbourhood.

    Rules are immutable and hashable, and equal when they behave alike on the same grid. `str()`
    gives the canonical spelling: B/S if there is one, then Hensel's notation, then MAP.

    Parameters
    ----------
    text : str or Rule
        B/S notation in any usual spelling, with a final ``V`` or ``H`` for the von Neumann or
        hexagonal neighbourhood; Hensel's isotropic notation; a MAP string; or a common name such as
        ``HighLife``. For a `Universe`, a grid such as ``:T30,20`` may follow.

    Examples
    --------
    >>> Rule("23/36")
    Rule('B36/S23')
    >>> Rule("Life") == Rule("b3s23")
    True
    """

    __slots__ = ("_spec",)
    _spec: RuleSpec

    def __new__(cls, text: "str | Rule") -> "Rule":
        return text if isinstance(text, Rule) else cls._holding(spec_of(text))

    @classmethod
    def _holding(cls, spec: RuleSpec) -> "Rule":
        rule = object.__new__(cls)
        object.__setattr__(rule, "_spec", spec)
        return rule

    @classmethod
    def from_counts(cls, birth: Iterable[int], survival: Iterable[int]) -> "Rule":
        """Make a rule that counts all eight neighbours.

        Parameters
        ----------
        birth, survival : iterable of int
            The counts, from 0 to 8, at which a dead cell is born and a live one survives.

        Examples
        --------
        >>> Rule.from_counts([3, 6], range(2, 4))
        Rule('B36/S23')
        """
        lists = _counts(birth, "birth"), _counts(survival, "survival")
        if any(len(counts) > 2 and max(counts) <= 1 for counts in lists):
            warn(
                "from_counts takes the counts themselves, such as [2, 3], but this looks like a "
                "mask of zeros and ones; pass np.flatnonzero(mask)"
            )
        return cls._holding(spec_for(tables.from_code(tables.code_of(*lists))))

    @classmethod
    def from_table(cls, table: ArrayLike) -> "Rule":
        """Make any rule from the next state of each neighbourhood.

        Parameters
        ----------
        table : 512 truth values
            A neighbourhood's number is its nine cells in reading order, as binary digits: NW is
            256, the centre 16 and SE 1.

        Examples
        --------
        >>> Rule.from_table([number & 16 for number in range(512)])
        Rule('B/S012345678')
        """
        states = np.asarray(list(table) if isinstance(table, Iterable) else table)
        if states.dtype.kind not in "biuf":
            raise TypeError(f"table must hold truth values, not {brief(table)}; pass 512 bools")
        if states.shape != (512,):
            raise ValueError(
                f"table has shape {states.shape}; give 512 values, one for each neighbourhood"
            )
        warn_of_probabilities(states, "table")
        return cls._holding(spec_for((states != 0).tobytes()))

    @property
    def birth(self) -> frozenset[int] | None:
        """The counts at which a cell is born, or None unless the count of all eight decides."""
        code = self._spec.code
        return None if code is None else frozenset(tables.counts_of(code)[0])

    @property
    def survival(self) -> frozenset[int] | None:
        """The counts at which a cell survives, or None as for `birth`."""
        code = self._spec.code
        return None if code is None else frozenset(tables.counts_of(code)[1])

    @property
    def table(self) -> NDArray[np.bool_]:
        """The 512 next states, read-only, as `from_table` takes them."""
        return np.frombuffer(self._spec.table, bool)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Rule cannot be changed; make a new one")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)

    def __eq__(self, other: object) -> bool:
        return self._spec.text == other._spec.text if isinstance(other, Rule) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._spec.text)

    def __str__(self) -> str:
        return self._spec.text

    def __repr__(self) -> str:
        return f"Rule({self._spec.text!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Rule, (self._spec.text,)


def _counts(counts: Any, name: str) -> list[int]:
    if isinstance(counts, str) or not isinstance(counts, Iterable):
        raise TypeError(f"{name} must be a list of counts such as [2, 3], not {brief(counts)}")
    return [integer(count, f"each count in {name}", most=8) for count in counts]


def warn_of_probabilities(truths: NDArray[Any], name: str) -> None:
    if truths.dtype.kind == "f" and ((truths > 0) & (truths < 1)).any():
        warn(
            f"{name} holds fractions, but anything other than 0 counts as true; "
            "for a rule with chance, use Rule.from_function"
        )


def spec_of(rule: object) -> RuleSpec:
    """Check a user's `rule` argument, and return what engines need to know of it."""
    if isinstance(rule, str):
        return parse_rule(rule)
    if isinstance(rule, Rule):
        return rule._spec
    raise TypeError(f"rule must be a string such as 'B3/S23' or a Rule, not {brief(rule)}")
