"""Rules as users see them."""

from typing import Any, NoReturn

from fastlife._rules.spec import RuleSpec, parse_rule
from fastlife._shared.messages import brief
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
        hexagonal neighbourhood; Hensel's isotropic notation; or a MAP string. For a `Universe`,
        ``:Tw,h`` or ``:Pw,h`` may follow.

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
        if isinstance(text, Rule):
            return text
        rule = super().__new__(cls)
        object.__setattr__(rule, "_spec", spec_of(text))
        return rule

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Rule cannot be changed; make a new one")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)

    def __eq__(self, other: object) -> bool:
        return self._spec.text == other._spec.text if isinstance(other, Rule) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._spec.table)

    def __str__(self) -> str:
        return self._spec.text

    def __repr__(self) -> str:
        return f"Rule({self._spec.text!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Rule, (self._spec.text,)


def spec_of(rule: object) -> RuleSpec:
    """Settle a caller's `rule` argument."""
    if isinstance(rule, str):
        return parse_rule(rule)
    if isinstance(rule, Rule):
        return rule._spec
    raise TypeError(f"rule must be a string such as 'B3/S23' or a Rule, not {brief(rule)}")
