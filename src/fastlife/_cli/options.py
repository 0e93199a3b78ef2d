"""The command's grammar."""

import argparse
import re
from collections.abc import Callable
from typing import Any, NoReturn

from fastlife import __version__
from fastlife._cli import commands, show
from fastlife._shared.messages import brief
from fastlife._shared.types import MAX_BITS

_SOURCE = "a pattern file, - for standard input, a built-in pattern's name, or random:ROWSxCOLS"


class UsageError(ValueError):
    pass


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def _count(text: str) -> int:
    """Read 5206, 1e9 or 2^40 exactly, as a float could not."""
    plain = text.replace("_", "")
    if power := re.fullmatch(r"([0-9]{1,18})(?:\^|\*\*)([0-9]{1,4})", plain):
        count = int(int(power[1]) ** int(power[2]))
    elif decimal := re.fullmatch(
        r"([0-9]{1,1300})(?:\.([0-9]{0,99}))?(?:[eE]\+?([0-9]{1,4}))?", plain
    ):
        whole, fraction, exponent = decimal.groups("")
        count, rest = divmod(int(whole + fraction) * 10 ** int(exponent or 0), 10 ** len(fraction))
        count = -1 if rest else count
    else:
        count = -1
    if count < 0 or count.bit_length() > MAX_BITS:
        raise argparse.ArgumentTypeError(
            f"{brief(text)} is not a whole number below 2^{MAX_BITS}; write 5206, 1e9 or 2^40"
        )
    return count


def _within(kind: Callable[[str], Any], least: float, most: float | None = None) -> Any:
    def number(text: str) -> Any:
        value = kind(text)
        if not (least <= value and (most is None or value <= most)):
            span = f"{least} or more" if most is None else f"from {least} to {most}"
            raise argparse.ArgumentTypeError(f"must be {span}, not {brief(text)}")
        return value

    return number


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="fastlife", description="Run, watch and draw Life patterns.")
    parser.add_argument("--version", action="version", version=f"fastlife {__version__}")
    group = parser.add_subparsers(required=True, metavar="{run,show,render,info}")

    def add(
        command: Callable[[argparse.Namespace], None], summary: str, **generations: Any
    ) -> argparse.ArgumentParser:
        name = command.__name__
        sub = group.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(command=command)
        sub.add_argument(
            "source", metavar="SOURCE", help=_SOURCE, nargs="?" if name == "info" else None
        )
        sub.add_argument("-g", "--generations", metavar="N", type=_count, **generations)
        sub.add_argument("--rule", help="use this rule instead of the source's")
        sub.add_argument("--density", type=_within(float, 0, 1), help="of a random source (0.5)")
        sub.add_argument("--seed", type=_within(int, 0), help="of a random source")
        return sub

    how_far = "how many generations, as 5206, 1e9 or 2^40"
    run = add(commands.run, "run a pattern and report on it", required=True, help=how_far)
    run.add_argument(
        "-o", "--output", metavar="FILE", help="save as .rle, .cells, .lif or .mc (.gz)"
    )
    run.add_argument("--json", action="store_true", help="report as JSON")

    watch = add(show.show, "animate a pattern in the terminal", help="stop after this many")
    watch.add_argument("--every", type=_within(_count, 1), default=1, help="generations a frame")
    watch.add_argument("--fps", type=_within(float, 0.01, 1000), default=30, help="frames a second")

    draw = add(commands.render, "draw a generation, or the way there", default=0, help=how_far)
    draw.add_argument("-o", "--output", metavar="FILE", required=True, help="a .png or a .gif")
    draw.add_argument("--every", type=_within(_count, 1), help="generations a frame of a GIF")
    draw.add_argument("--scale", type=_within(int, 1), help="pixels to a cell")
    draw.add_argument("--fps", type=_within(float, 0.01, 50), default=10, help="frames a second")

    about = "describe a pattern or, with no source, this installation"
    add(commands.info, about, default=1000, help="how far to look for a period (1000)")
    return parser
