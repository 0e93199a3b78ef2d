"""The command that counts what soups leave."""

import json
import os
import shlex
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from time import perf_counter
from typing import Any

from fastlife import Census, Rule
from fastlife._cli import searches
from fastlife._cli.searches import Search
from fastlife._cli.terminal import exiting_on_signals, printable, progress_bar
from fastlife._objects.census import batch_size, new_tally, result_of
from fastlife._objects.soups import USUAL_SIZE
from fastlife._objects.tally import Tally
from fastlife._patterns import common_names
from fastlife._shared.signals import signals_deferred

_RARE = 10  # an object that was seen no more often than this has its soup shown
_BATCH_SECONDS, _SLOW_BATCH_SECONDS = 0.5, 2
_SAVING_SECONDS = 60
_MAX_GENERATIONS = 100_000


def census(options: Namespace) -> None:
    path = options.state
    with searches.in_use(path) if path else nullcontext():
        state = searches.load(path) if path else None
        search = _search(options, state or {})
        tally = new_tally(search.rule, _MAX_GENERATIONS, None)
        if state:
            searches.resume(path, state, search, tally)
        if path:  # to find out now if the file cannot be written
            searches.save(path, search, tally)
        began, resumed = perf_counter(), tally.soups
        try:
            with _saving_at_the_end(path, search, tally) if path else nullcontext():
                _count(search, tally, options.count, path)
        except (KeyboardInterrupt, Exception):  # even if a save has failed, the counts are not lost
            _report(search, tally, resumed, perf_counter() - began, options.json)
            raise
        _report(search, tally, resumed, perf_counter() - began, options.json)


def _report(search: Search, tally: Tally, resumed: int, seconds: float, as_json: bool) -> None:
    seed = search.prefix.removesuffix("-")
    facts = {"soups": tally.soups, "seed": seed, "size": search.size, "rule": search.rule}
    if as_json:
        print(json.dumps(facts | search._asdict() | vars(result_of(tally))))
        return
    print(f"{tally.soups - resumed:,} soups in {seconds:.1f} s", end="")
    print(f", and {resumed:,} before" * bool(resumed), end=": ")
    print(f"seed {printable(seed)}, size {search.size}, rule {search.rule}", end="")
    print(f", symmetry {search.symmetry}" * (search.symmetry != "C1"))
    _print_result(result_of(tally), search)


def _search(options: Namespace, state: dict[str, Any]) -> Search:
    """What the options leave out comes from the state, or else is the usual."""
    given = {field: getattr(options, field) for field in Search._fields}
    given["prefix"] = options.prefix if options.seed is None else f"{options.seed}-"
    given["rule"] = None if options.rule is None else str(Rule(options.rule))
    usual = Search(f"{os.urandom(4).hex()}-", "B3/S23", "C1", USUAL_SIZE)._asdict()
    chosen = usual | state | {field: value for field, value in given.items() if value is not None}
    search = Search(*(chosen[field] for field in Search._fields))
    if search.size != USUAL_SIZE and search.symmetry != "C1":
        raise ValueError("symmetric soups have sizes of their own; leave out --size")
    return search


def _count(search: Search, tally: Tally, total: int, path: str | None) -> None:
    """Batches grow while they are quick and shrink when they are slow, so Ctrl-C loses little."""
    most = batch_size(search.boards(range(0)).shape)
    batch, saved = 1, perf_counter()
    with progress_bar(lambda: tally.soups, max(0, total - tally.soups), "soup"):
        while tally.soups < total:
            began = perf_counter()
            tally.add(search.boards(range(tally.soups, min(tally.soups + batch, total))))
            if (took := perf_counter() - began) < _BATCH_SECONDS:
                batch = min(2 * batch, most)
            elif took > _SLOW_BATCH_SECONDS:
                batch = max(1, batch // 2)
            if path and perf_counter() - saved > _SAVING_SECONDS:
                searches.save(path, search, tally)
                saved = perf_counter()


@contextmanager
def _saving_at_the_end(path: str, search: Search, tally: Tally) -> Iterator[None]:
    """Save however the run ends. A further signal waits until that is done."""
    with exiting_on_signals():
        try:
            yield
        finally:
            with signals_deferred():
                searches.save(path, search, tally)


def _print_result(result: Census, search: Search) -> None:
    def source(index: int) -> str:
        return printable(search.source(index))

    is_life = Rule(search.rule) == Rule("Life")
    names, total = common_names() if is_life else {}, result.counts.total()
    rows = [("count", "share", "apgcode", "name", "first seen in")]
    for code, count in result.counts.items():
        where = source(result.found_in[code][0]) if count <= _RARE else ""
        rows.append((f"{count:,}", f"{count / total:.3%}", code, names.get(code, ""), where))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for row in rows:
        cells = (
            f"{text:{side}{width}}" for text, side, width in zip(row, ">><<<", widths, strict=True)
        )
        print("  ".join(cells).rstrip())
    for code, indices in result.growing.items():
        print(f"\n{code} grows in:", *map(source, indices), sep="\n  ")
    if others := sorted(set(result.unsettled).difference(*result.growing.values())):
        print(f"\n{len(others):,} did not settle:", *map(source, others), sep="\n  ")
    if examples := result.found_in[rows[-1][2]] if result.counts else result.unsettled:
        rarest = shlex.quote(source(examples[0]))
        print(f"\nTo get a soup back: fastlife run {rarest} -g 0 -o soup.rle", end="")
        print("" if is_life else f" --rule {search.rule}")
