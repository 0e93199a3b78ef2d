"""The command that counts what soups leave, and the file from which its search can go on.

A release must go on reading every version of the file that an earlier one wrote.
"""

import hashlib
import json
import os
import re
import shlex
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from time import perf_counter
from typing import Any, NamedTuple

from fastlife import Census, Rule
from fastlife._cli.terminal import exiting_on_signals, printable, progress_bar
from fastlife._objects import soups
from fastlife._objects.census import batch_size, new_tally, result_of
from fastlife._objects.soups import USUAL_SIZE
from fastlife._objects.tally import Tally
from fastlife._patterns import common_names
from fastlife._shared.api import brief
from fastlife._shared.files import claimed, write_atomically
from fastlife._shared.signals import signals_deferred
from fastlife._shared.types import Bytes

MAX_SIZE = 4096
_VERSION = 1


class Search(NamedTuple):
    prefix: str  # soup i is named this, and then i
    rule: str
    symmetry: str
    size: int

    def boards(self, indices: range) -> Bytes:
        return soups.named([f"{self.prefix}{index}" for index in indices], self.symmetry, self.size)

    def source(self, index: int) -> str:
        size = f":{self.size}" * (self.size != soups.USUAL_SIZE)
        return f"soup:{self.prefix}{index}{size}" + f":{self.symmetry}" * (self.symmetry != "C1")


def soup_from(source: str) -> Bytes:
    name, _, kind = source.removeprefix("soup:").partition(":")
    size = int(kind) if re.fullmatch("[0-9]{1,4}", kind) else 0
    is_symmetry = soups.usual_name(kind) in soups.SYMMETRIES
    if name and (1 <= size <= MAX_SIZE or is_symmetry or source.count(":") == 1):
        boards = soups.named([name], size=size) if size else soups.named([name], kind or "C1")
        return boards.reshape(boards.shape[1:])
    raise ValueError(
        f"{brief(source)} must be soup:NAME, soup:NAME:SYMMETRY, or soup:NAME:SIZE up to {MAX_SIZE}"
    )


def _checksum(state: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()


@contextmanager
def in_use(path: str) -> Iterator[None]:
    """Refuse a second search on the same file, since each would overwrite the other's counts."""
    with ExitStack() as stack:
        try:
            stack.enter_context(claimed(path))
        except BlockingIOError:
            raise ValueError(
                f"{brief(path)} is in use by another census; let that end, or name another file"
            ) from None
        yield


def save(path: str, search: Search, tally: Tally) -> None:
    state = {
        "version": _VERSION,
        **search._asdict(),
        "soups": tally.soups,
        **vars(result_of(tally)),
    }
    write_atomically(path, json.dumps(state | {"checksum": _checksum(state)}, indent=1).encode())


def load(path: str) -> dict[str, Any] | None:
    """Return a checked state, or None if there is no such file yet."""
    try:
        with open(path, "rb") as file:
            state = json.load(file)
        version, checksum = state["version"], state.pop("checksum", None)
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError, RecursionError):
        version = checksum = state = None
    if isinstance(version, int) and version > _VERSION:
        raise ValueError(f"{brief(path)} is a state of version {version}; upgrade fastlife")
    if version != _VERSION or checksum != _checksum(state):
        raise ValueError(f"{brief(path)} is damaged, or is not a search's state; name another file")
    return dict(state)


def resume(path: str, state: dict[str, Any], search: Search, tally: Tally) -> None:
    for field, wanted in search._asdict().items():
        if state[field] != wanted:
            raise ValueError(
                f"{brief(path)} is from a search whose {field.replace('prefix', 'seed')} is "
                f"{brief(state[field])}, not {brief(wanted)}; leave that out, or name another file"
            )
    tally.soups, tally.counts = state["soups"], Counter(state["counts"])
    tally.found_in, tally.growing = state["found_in"], state["growing"]
    tally.unsettled = state["unsettled"]


_RARE = 10  # an object that was seen no more often than this has its soup shown
_BATCH_SECONDS, _SLOW_BATCH_SECONDS = 0.5, 2
_SAVING_SECONDS = 60
_MAX_GENERATIONS = 100_000


def census(options: Namespace) -> None:
    path = options.state
    with in_use(path) if path else nullcontext():
        state = load(path) if path else None
        search = _search(options, state or {})
        tally = new_tally(search.rule, _MAX_GENERATIONS, options.workers)
        if state:
            resume(path, state, search, tally)
        if path:  # to find out now if the file cannot be written
            save(path, search, tally)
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
                save(path, search, tally)
                saved = perf_counter()


@contextmanager
def _saving_at_the_end(path: str, search: Search, tally: Tally) -> Iterator[None]:
    """Save however the run ends. A further signal waits until that is done."""
    with exiting_on_signals():
        try:
            yield
        finally:
            with signals_deferred():
                save(path, search, tally)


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
