"""The code that steps cells. This file chooses a backend, and prepares a rule for it.

Start with twopass.pyx, the plain kernel. `compiled` does the same many cells at a time, and steps
the plane too. `fallback` does all that in NumPy, and is where a backend's interface is stated.
"""

import os
import warnings
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from fastlife._kernels.stepper import Stepper
from fastlife._rules.masks import Mask
from fastlife._rules.spec import LIFE, RuleSpec
from fastlife._shared.types import Array, Edge, Edges

if TYPE_CHECKING:  # `select` sets it
    from fastlife._kernels import fallback as active

_RECENT_RULES = 256  # about 10 kB each, though a radius of hundreds takes a few megabytes


name: str
try_step: Callable[[Any, Any, Any, Any, Any, Any], bool]  # one lookup fewer on the hottest path
_instruction_set: str


def usable() -> list[str]:
    """Name every backend that can run here, best first. Raises if the extension is missing."""
    from fastlife._kernels.compiled.extension import instruction_sets

    return [*instruction_sets(), "twopass", "python"]


def select(backend_name: str) -> None:
    global name, active, try_step, _instruction_set
    package = "fallback" if backend_name == "python" else "compiled"
    active = import_module(f"{__name__}.{package}")
    name, try_step = backend_name, active.try_step
    _instruction_set = usable()[0] if name == "twopass" else name
    active.forget_steppers()
    stepper_for.cache_clear()
    stepper_for_plane.cache_clear()


def _table_stepper(table: bytes, edges: Edges, codes: Array | None = None) -> Stepper:
    if name == "twopass":
        from fastlife._kernels.compiled import TwoPassStepper

        return TwoPassStepper(table, edges, codes)
    return active.TableStepper(_instruction_set, table, edges, codes, None)


@lru_cache(maxsize=_RECENT_RULES)
def stepper_for(rule: RuleSpec, edges: Edges) -> Stepper:
    if rule.counting:
        return active.CountingStepper(_instruction_set, rule.counting, edges)
    return _table_stepper(rule.table, edges)


def counter_for(mask: Mask, edges: Edges) -> "active.Counter":
    return active.Counter(_instruction_set, mask, edges)


def stepper_for_codes(codes: Array, edges: Edges) -> Stepper:
    """Return a stepper for a stack in which each board has the B/S rule of its own code."""
    return _table_stepper(LIFE.table, edges, np.ascontiguousarray(codes, np.uint32))


@lru_cache(maxsize=_RECENT_RULES)
def stepper_for_plane(rule: RuleSpec, parity: int = 0) -> Stepper:
    """Prepare a rule for the plane's engines, which start at an even (0) or odd (1) generation."""
    if rule.counting:
        return stepper_for(rule, (Edge.DEAD, Edge.DEAD))
    first = rule.against_background(parity).table
    second = rule.against_background(parity + 1).table if rule.alternates else None
    return active.TableStepper(_instruction_set, first, (Edge.DEAD, Edge.DEAD), None, second)


def _choose(forced: str) -> str:
    if forced == "python":
        return forced
    try:
        names = usable()
    except ImportError as error:
        problem = (
            f"fastlife's compiled extension is missing ({error}); "
            "install a wheel, or reinstall with a C compiler"
        )
        if forced:
            raise ImportError(f"FASTLIFE_BACKEND is {forced!r}, but {problem}") from error
        warnings.warn(
            f"{problem}. Until then it runs on NumPy alone, which is many times slower. "
            "FASTLIFE_BACKEND=python chooses that without this warning.",
            RuntimeWarning,
            stacklevel=2,
        )
        return "python"
    if forced and forced not in names:
        raise ImportError(
            f"FASTLIFE_BACKEND is {forced!r}, which cannot run here; "
            f"unset it, or choose from {', '.join(names)}"
        )
    return forced or names[0]


select(_choose(os.environ.get("FASTLIFE_BACKEND", "").strip().lower()))
