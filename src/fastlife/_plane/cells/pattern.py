"""What files, pickles and copies hold of a universe."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from fastlife._rules.spec import LIFE, RuleSpec

Form = TypeVar("Form", covariant=True)


class Author(str):
    """A comment that a file marked as naming the pattern's author.

    Users get plain strings, but lists of comments that release 0.2.0 pickled name this class.
    """

    __slots__ = ()


@dataclass(frozen=True)
class Pattern(Generic[Form]):
    cells: Form
    rule: RuleSpec = LIFE
    generation: int = 0
    name: str | None = None
    comments: list[str] = field(default_factory=list)
