"""The command that counts what soups leave."""

import json
import os
import shlex
from argparse import Namespace
from time import perf_counter

from fastlife import Census, Rule
from fastlife._cli import soups
from fastlife._cli.terminal import printable, progress_bar
from fastlife._objects.census import batch_size, new_tally, result_of
from fastlife._patterns import common_names

_RARE = 10  # an object that was seen no more often than this has its soup shown
_FIRST_BATCH = 64  # batches grow from here while they are quick, so Ctrl-C loses little
_BATCH_SECONDS = 0.5


def census(options: Namespace) -> None:
    seed = os.urandom(4).hex() if options.seed is None else options.seed
    tally, size = new_tally(options.rule, 100_000, None), options.size
    most, began, was_stopped = batch_size((size, size)), perf_counter(), False
    batch = min(_FIRST_BATCH, most)
    try:
        with progress_bar(lambda: tally.soups, options.count, "soup"):
            while left := options.count - tally.soups:
                indices, start = range(tally.soups, tally.soups + min(batch, left)), perf_counter()
                tally.add(soups.soups([f"{seed}-{index}" for index in indices], size))
                batch = min(2 * batch, most) if perf_counter() - start < _BATCH_SECONDS else batch
    except KeyboardInterrupt:
        was_stopped = True
    facts = {"soups": tally.soups, "seed": seed, "size": size, "rule": str(Rule(options.rule))}
    if options.json:
        print(json.dumps(facts | vars(result_of(tally))))
    else:
        print(f"{tally.soups:,} soups in {perf_counter() - began:.1f} s", end=": ")
        print(f"seed {printable(seed)}, size {size}, rule {facts['rule']}")
        _print_table(result_of(tally), seed, size, Rule(options.rule))
    if was_stopped:
        raise KeyboardInterrupt


def _print_table(result: Census, seed: str, size: int, rule: Rule) -> None:
    def source(index: int) -> str:
        return printable(soups.source_for(f"{seed}-{index}", size))

    is_life = rule == Rule("Life")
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
    if result.unsettled:
        first = source(result.unsettled[0])
        print(f"\n{len(result.unsettled):,} did not settle, the first being {first}")
    if result.counts:
        rarest = shlex.quote(source(result.found_in[rows[-1][2]][0]))
        print(f"\nTo get a soup back: fastlife run {rarest} -g 0 -o soup.rle", end="")
        print("" if is_life else f" --rule {rule}")
