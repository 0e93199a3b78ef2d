"""The command that describes a pattern, or this installation."""

import sys
import textwrap
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext, suppress

import fastlife
from fastlife import Cycle, Universe
from fastlife._cli.commands import load
from fastlife._cli.terminal import StoppedError, report, time_budget
from fastlife._objects.growth import gains_steadily, growth_period
from fastlife._patterns import common_names
from fastlife._plane.engines import Limits
from fastlife._shared.machine import default_workers

_PERIOD_GENERATIONS, _LIFESPAN_GENERATIONS = 1000, 100_000  # how far info looks, unless told
_MAX_FOLLOWED = 20_000  # cells; info gives up on a pattern once it has more, unless told
# For each fact beyond the kind. It is ample for the classic methuselahs, on either backend.
_SECONDS_PER_FACT, _SECONDS_PER_FACT_ON_FALLBACK = 1, 30
_PARTING_GENERATIONS = 256  # objects may still be moving apart when the population turns periodic


def info(options: Namespace) -> None:
    if options.source is None:
        _describe_installation()
        return
    universe, limit = load(options), options.generations
    top, left, bottom, right = universe.bounds or (0, 0, 0, 0)
    report({"name": universe.name} if universe.name else {})
    report(
        {
            "rule": universe.rule,
            "generation": universe.generation,
            "population": universe.population,
            "size": f"{bottom - top} rows x {right - left} columns",
        }
    )
    for comment in universe.comments:
        report({"comment": comment})
    sys.stdout.flush()
    period_limit = _PERIOD_GENERATIONS if limit is None else limit
    if universe.rule.table is None:  # many such patterns explode, and they have no further facts
        _report_within_budget(_kind_alone(universe, period_limit), has_budget=limit is None)
        return
    cycle = universe.find_cycle(period_limit) if universe.population else Cycle(0, 1)
    report({"kind": _kind(universe, cycle, period_limit)})
    _report_within_budget(_extra_facts(universe, cycle, limit), has_budget=limit is None)


def _describe_installation() -> None:
    threads = default_workers()
    report({"version": fastlife.__version__, "backend": fastlife.backend(), "threads": threads})
    names = "patterns: " + ", ".join(fastlife.pattern_names())
    print(textwrap.fill(names, 80, subsequent_indent="  ", break_on_hyphens=False))


def _kind(universe: Universe, cycle: Cycle, limit: int) -> str:
    if not universe.population:
        return "empty"
    if not cycle.found:
        return f"does not repeat within {limit} generations"
    settled = universe.evolved(cycle.start)
    if not settled.population:
        return f"dies out at generation {settled.generation}"
    if cycle.shift != (0, 0):
        kind = f"spaceship, period {cycle.period}, moving {cycle.shift} in (rows, columns)"
    else:
        kind = f"oscillator, period {cycle.period}" if cycle.period > 1 else "still life"
    return f"settles at generation {settled.generation}: {kind}" if cycle.start else kind


def _kind_alone(universe: Universe, limit: int) -> Iterator[dict[str, object]]:
    yield {"kind": _kind(universe, universe.find_cycle(limit), limit)}


def _report_within_budget(facts: Iterator[dict[str, object]], has_budget: bool) -> None:
    """Stop at the first fact that is too slow or too large to work out, or that does not apply."""
    is_fallback = fastlife.backend() == "python"
    seconds = _SECONDS_PER_FACT_ON_FALLBACK if is_fallback else _SECONDS_PER_FACT
    try:
        with suppress(StopIteration, ValueError, MemoryError, OverflowError):
            while True:
                sys.stdout.flush()
                with time_budget(seconds) if has_budget else nullcontext():
                    fact = next(facts)
                report(fact)
    except StoppedError:
        advice = f"-g {_LIFESPAN_GENERATIONS} looks that far with no limit on time"
        report({"left out": f"the next line took over {seconds} s; {advice}"})


def _extra_facts(
    universe: Universe, cycle: Cycle, limit: int | None
) -> Iterator[dict[str, object]]:
    if cycle.start == 0:
        with suppress(ValueError):  # its rule has no apgcodes, or it is too large for one
            yield {"apgcode": _named(universe.apgcode(cycle.period), universe)}
            return
    if not cycle.found and (growth := _growth(universe)):
        yield {"growth": growth}
    limit = _patience(universe) if limit is None else limit
    if (lifespan := universe.lifespan(limit)) is None:
        yield {"lifespan": f"does not settle within {limit} generations"}
        return
    yield {"lifespan": lifespan}
    objects = universe.evolved(limit + _PARTING_GENERATIONS).objects()
    counts = Counter(part.apgcode() for part in objects)
    left = (f"{count} x {_named(code, universe)}" for code, count in counts.most_common())
    yield {"leaves": ", ".join(left) or "nothing"}


def _growth(universe: Universe) -> str | None:
    cells, rule = universe._snapshot()
    limits = Limits(universe.max_memory)
    if rule.grid or not rule.keeps_space_empty or universe.population > _MAX_FOLLOWED:
        return None
    if not (gains_steadily(cells, rule, limits) and (found := growth_period(cells, rule, limits))):
        return None
    period, counts = found
    return f"linear, period {period}, gaining {counts[period] - counts[0]} cells in each"


def _named(code: str, universe: Universe) -> str:
    name = common_names().get(code) if universe.rule == fastlife.Rule("Life") else None
    return f"{code} ({name})" if name else code


def _patience(universe: Universe) -> int:
    """Return how far the pattern can be followed before it has too many cells."""
    scout, reach = universe.copy(), _PERIOD_GENERATIONS // 8
    while reach < _LIFESPAN_GENERATIONS and scout.population <= _MAX_FOLLOWED:
        reach = min(2 * reach, _LIFESPAN_GENERATIONS)
        scout.step(universe.generation + reach - scout.generation)
    return reach
