"""From SOURCE and its options to a universe."""

import os
import re
import sys
from argparse import Namespace

import numpy as np

import fastlife
from fastlife import Universe
from fastlife._arrays.groups import generator_for
from fastlife._cli.searches import soup_from
from fastlife._formats import apgcode
from fastlife._shared.machine import require_memory
from fastlife._shared.messages import brief

_DENSITY = 0.5
_BYTES_PER_RANDOM_CELL = 8  # its random number, and then the blocks and tree made from it


def load(options: Namespace) -> Universe:
    source, rule = options.source, options.rule
    if source.startswith("random:"):
        return Universe(_soup(options), rule="B3/S23" if rule is None else rule)
    if options.density is not None or options.seed is not None:
        raise ValueError("--density and --seed are only for a random:ROWSxCOLS source")
    if source.startswith("soup:"):
        return Universe(soup_from(source), rule="B3/S23" if rule is None else rule)
    is_code = apgcode.CODE.fullmatch(source) and not os.path.exists(source)
    if (
        is_code
        or source == "-"
        or re.search(r"[./\\]", source)
        or (os.path.exists(source) and not os.path.isdir(source))
    ):
        if source == "-" and sys.stdin is None:
            raise ValueError("standard input is closed; name a file, or pipe one in")
        place = sys.stdin.buffer if source == "-" else source
        universe = fastlife.parse(source) if is_code else fastlife.read(place)
        if rule is not None:
            universe.rule = rule
        return universe
    try:
        board = fastlife.pattern(source)
    except ValueError as error:
        cause = str(error).replace("no pattern", "no file or pattern")
        raise ValueError(cause.replace("pattern_names()", "fastlife info")) from None
    universe = Universe(board, rule="B3/S23" if rule is None else rule)
    universe.name = source
    return universe


def _soup(options: Namespace) -> np.typing.NDArray[np.bool_]:
    if not (size := re.fullmatch("random:([0-9]{1,9})[xX]([0-9]{1,9})", options.source)):
        raise ValueError(f"{brief(options.source)} must be random:ROWSxCOLS, as in random:64x128")
    rows, cols = int(size[1]), int(size[2])
    require_memory(rows * cols * _BYTES_PER_RANDOM_CELL, options.source, "make it smaller")
    density = _DENSITY if options.density is None else options.density
    return generator_for(options.seed).random((rows, cols), np.float32) < float(density)
