"""Rules as users see them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastlife._rules import tables
from fastlife._rules.counting import Counting
from fastlife._rules.functions import rule_of_cells, rule_of_counts
from fastlife._rules.spec import Family, RuleSpec, parse_rule, spec_for, spec_for_counting
from fastlife._shared.api import brief, integer, public, warn


@public
class Rule:
    """How each cell's next state follows from its own state and its neighbours'.

    Rules are immutable and hashable, and equal when they behave alike on the same grid. `str()`
    gives the canonical spelling: B/S if there is one, then Hensel's notation, then MAP. A rule
    made from a function may have no spelling, and then `str()` describes it.

    Parameters
    ----------
    text : str or Rule
        B/S notation in any usual spelling, with a final ``V`` or ``H`` for the von Neumann or
        hexagonal neighbourhood; Hensel's isotropic notation; a MAP string; Generations, as in
        ``345/2/4``; Larger than Life, as in ``R5,C2,S33-57,B34-45``; Wolfram's ``W30`` or
        ``Rule 30``; or a common name such as ``HighLife`` or ``WireWorld``. For a `Universe`, a
        grid such as ``:T30,20`` may follow.

    Examples
    --------
    >>> Rule("23/36")
    Rule('B36/S23')
    >>> Rule("Life") == Rule("b3s23")
    True
    """

    __slots__ = ("_key", "_spec")
    _key: tuple[str]  # stands for the rule in a dict, where `__hash__` would slow a small step
    _spec: RuleSpec

    def __new__(cls, text: "str | Rule") -> "Rule":
        if type(text) is Rule:
            return text
        if type(text) is str:
            return rule_for(parse_rule(text), cls)
        return text if isinstance(text, Rule) else rule_for(spec_of(text), cls)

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
        return rule_for(spec_for(tables.from_code(tables.code_of(*lists))), cls)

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
        warn_of_probabilities(states, "table", "from_cells")
        return rule_for(spec_for((states != 0).tobytes()), cls)

    @classmethod
    def from_function(
        cls,
        function: Callable[[int, int], int | Mapping[int, float]],
        *,
        states: int = 2,
        neighborhood: ArrayLike = 1,
        weights: Iterable[int] | Iterable[Iterable[int]] | None = None,
    ) -> "Rule":
        """Make a rule in which a cell's state and a count of its neighbours decide its next state.

        The function is called now, once for each state and count, and is not kept.

        Parameters
        ----------
        function : callable
            ``function(state, count)`` returns the next state, or a dict from next states to their
            probabilities. Whatever those leave of 1 is the chance that the cell stays as it is.
        states : int
            From 2 to 256. States times counts may be 2^20 at most.
        neighborhood : int, str or array of ints
            A radius, up to 500, for a square without its centre; or "moore" or "von neumann". Or
            a mask with odd sides, which says how many times each cell counts, the centre too. Its
            ``[0, 0]`` lies to the north-west, and a flat list is one row.
        weights : list of int, or a table of shape (states, states), optional
            What a neighbour in each state adds to the count. By default only state 1 adds 1. In a
            table, ``weights[own][other]`` is what it adds for a cell in state `own`.

        Examples
        --------
        >>> Rule.from_function(lambda state, count: count == 3 or (state == 1 and count == 2))
        Rule('B3/S23')
        >>> spreading = Rule.from_function(lambda state, count: {1: count / 16})
        >>> spreading.is_random
        True
        """
        counting = rule_of_counts(function, states, neighborhood, weights)
        return rule_for(spec_for_counting(counting), cls)

    @classmethod
    def from_cells(
        cls,
        function: Callable[[tuple[int, ...]], int | Mapping[int, float]],
        *,
        states: int = 2,
        neighborhood: ArrayLike = 1,
    ) -> "Rule":
        """Make a rule in which the cells of a neighbourhood, each in its place, decide its centre.

        The function is called now, once for each way to fill the neighbourhood, and is not kept.

        Parameters
        ----------
        function : callable
            ``function(cells)`` returns what that of `from_function` does. `cells` is a tuple of
            states in reading order, and always holds the centre.
        states : int
            From 2 to 256. To the power of the number of cells, that may be 2^20 at most.
        neighborhood : int, str or array of 0 and 1
            As for `from_function`. With "von neumann" the cells are N, W, the centre, E and S.

        Examples
        --------
        >>> Rule.from_cells(lambda c: c[0] ^ (c[1] | c[2]), neighborhood=[1, 1, 1]) == Rule("W30")
        True
        """
        return rule_for(spec_for_counting(rule_of_cells(function, states, neighborhood)), cls)

    @classmethod
    def _from_data(cls, data: dict[str, Any]) -> "Rule":
        """Pickles of rules that have no spelling call this by name."""
        return rule_for(spec_for_counting(Counting.from_data(data)), cls)

    @property
    def states(self) -> int:
        """How many states a cell has."""
        return self._spec.states

    @property
    def radius(self) -> int:
        """How many rows or columns away the furthest neighbour lies."""
        return self._spec.radius

    @property
    def is_random(self) -> bool:
        """Whether chance decides any cell."""
        return self._spec.is_random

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
    def table(self) -> NDArray[np.bool_] | None:
        """The 512 next states that `from_table` takes, or None if they cannot describe the rule."""
        return None if self._spec.counting else np.frombuffer(self._spec.table, bool)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Rule cannot be changed; make a new one")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)

    def __eq__(self, other: object) -> bool:
        return self._spec == other._spec if isinstance(other, Rule) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._spec.identity)

    def __str__(self) -> str:
        return self._spec.text

    def __repr__(self) -> str:
        text = self._spec.text
        return (
            f"<Rule from {text[1:]}" if self._spec.family is Family.FUNCTION else f"Rule({text!r})"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        if self._spec.counting and self._spec.family is Family.FUNCTION:
            return Rule._from_data, (self._spec.counting.as_data(),)
        return Rule, (self._spec.text,)


# These get past `Rule.__setattr__` in half the time that `object.__setattr__` takes.
_set_spec, _set_key = vars(Rule)["_spec"].__set__, vars(Rule)["_key"].__set__
_new = object.__new__  # looking this up each time is a twentieth of `Rule(text)`


def rule_for(spec: RuleSpec, cls: type[Rule] = Rule) -> Rule:
    rule = _new(cls)
    _set_spec(rule, spec)
    _set_key(rule, (spec.identity,))
    return rule


def _counts(counts: Any, name: str) -> list[int]:
    if isinstance(counts, str) or not isinstance(counts, Iterable):
        raise TypeError(f"{name} must be a list of counts such as [2, 3], not {brief(counts)}")
    return [integer(count, f"each count in {name}", most=8) for count in counts]


def warn_of_probabilities(truths: NDArray[Any], name: str, maker: str) -> None:
    if truths.dtype.kind == "f" and ((truths > 0) & (truths < 1)).any():
        warn(
            f"{name} holds fractions, but anything other than 0 counts as true; "
            f"for a rule with chance, use Rule.{maker}"
        )


def spec_of(rule: object) -> RuleSpec:
    """Check a user's `rule` argument, and return what engines need to know of it."""
    if isinstance(rule, str):
        return parse_rule(rule)
    if isinstance(rule, Rule):
        return rule._spec
    raise TypeError(f"rule must be a string such as 'B3/S23' or a Rule, not {brief(rule)}")
