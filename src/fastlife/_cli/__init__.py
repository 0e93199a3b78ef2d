"""The `fastlife` command's arguments, entry point and exit statuses."""

import argparse
import errno
import io
import os
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from fastlife import __version__
from fastlife._cli import census, commands, info, show
from fastlife._cli.terminal import printable
from fastlife._objects.soups import SYMMETRIES, usual_name
from fastlife._shared.api import brief
from fastlife._shared.types import MAX_BITS, Bounds

_FAILED, _MISUSED, _INTERRUPTED, _PIPE_CLOSED = 1, 2, 130, 141  # the last two as shells report them


def _complain(message: object, *_: object) -> None:
    print(f"fastlife: {printable(str(message))}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    for name in ("stdout", "stderr"):  # Python has None for one that the caller closed
        setattr(sys, name, getattr(sys, name) or open(os.devnull, "w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default")
            warnings.showwarning = _complain  # type: ignore[assignment]
            options = parse(sys.argv[1:] if arguments is None else arguments)
            options.command(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        # Windows reports a write to a closed pipe as an invalid argument.
        is_invalid = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
        if not (is_closed := is_invalid or isinstance(error, BrokenPipeError)):
            _complain(f"{error.filename}: {error.strerror}" if error.filename else error)
        if not error.filename:  # or Python would fail again as it flushes on the way out
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED if is_closed else _FAILED
    except (ValueError, OverflowError, MemoryError, ImportError) as error:
        _complain(str(error) or "out of memory")
        return _MISUSED if isinstance(error, UsageError) else _FAILED
    return 0


_SOURCE = (
    "a pattern file, - for standard input, a built-in pattern's name, an apgcode, "
    "random:ROWSxCOLS, or soup:NAME"
)


class UsageError(ValueError):
    pass


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def _count(text: str) -> int:
    """Read 5206, 1e9 or 2**40 exactly, as a float could not."""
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
            f"{brief(text)} is not a whole number below 2^{MAX_BITS}; write 5206, 1e9 or 2**40"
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


def _workers(text: str) -> int:
    if not re.fullmatch("-1|0*[1-9][0-9]{0,8}", text):
        raise argparse.ArgumentTypeError(
            f"must be 1 or more, or -1 for all cores, not {brief(text)}"
        )
    return int(text)


def _seed(text: str) -> str:
    if ":" in text or not text.isprintable():
        raise argparse.ArgumentTypeError(f"{brief(text)} may hold no colon or control character")
    return text


class _Window(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        namespace.bounds = window = Bounds(*values)
        if window.height <= 0 or window.width <= 0:
            parser.error("--bounds must be TOP LEFT BOTTOM RIGHT, the last two being larger")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """Parse the arguments. The four bounds may also come as one word, as `run` prints them."""
    words: list[str] = []
    for word in arguments:
        if word.startswith("--bounds=") or words[-1:] == ["--bounds"]:
            words += re.findall(r"[^=,()\s]+", word)
        else:
            words.append(word)
    return _parser().parse_args(words)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="fastlife", description="Run, watch and draw Life patterns.")
    parser.add_argument("--version", action="version", version=f"fastlife {__version__}")
    group = parser.add_subparsers(required=True, metavar="{run,show,render,info,census}")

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

    how_far = "how many generations, as 5206, 1e9 or 2**40"
    run = add(commands.run, "run a pattern and report on it", required=True, help=how_far)
    run.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="save as .rle, .cells, .lif or .mc (.gz); - is RLE on standard output",
    )
    run.add_argument("--json", action="store_true", help="report as JSON")

    watch = add(show.show, "animate a pattern in the terminal", help="stop after this many")
    watch.add_argument("--every", type=_within(_count, 1), default=1, help="generations a frame")
    watch.add_argument("--fps", type=_within(float, 0.01, 1000), default=30, help="frames a second")

    draw = add(commands.render, "draw a generation, or the way there", default=0, help=how_far)
    draw.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        required=True,
        help="a .png, a .gif, or - for standard output",
    )
    draw.add_argument("--every", type=_within(_count, 1), help="generations a frame of a GIF")
    draw.add_argument("--scale", type=_within(int, 1), help="pixels to a cell")
    draw.add_argument("--fps", type=_within(float, 0.01, 50), default=10, help="frames a second")

    for command in (watch, draw):
        edges = ("TOP", "LEFT", "BOTTOM", "RIGHT")
        command.add_argument(
            "--bounds", nargs=4, type=int, metavar=edges, action=_Window, help="the window to draw"
        )

    about = "describe a pattern or, with no source, this installation"
    add(info.info, about, help="how far to look for a period (1000) and a lifespan (100000)")

    summary = "count the objects that random soups leave"
    count = group.add_parser("census", help=summary, description=summary, allow_abbrev=False)
    count.set_defaults(command=census.census)
    count.add_argument("count", metavar="N", type=_count, help="how many soups, in all")
    naming = count.add_mutually_exclusive_group()
    naming.add_argument("--seed", type=_seed, help="any word; soup i is named SEED-i")
    naming.add_argument("--prefix", type=_seed, help="the same with no hyphen, as on Catagolue")
    count.add_argument("--rule", help="any isotropic rule without B0 (B3/S23)")
    count.add_argument("--size", type=_within(int, 1, census.MAX_SIZE), help="a soup's side (16)")
    count.add_argument(
        "--symmetry", type=usual_name, choices=SYMMETRIES, metavar="NAME", help="such as D8_1 (C1)"
    )
    count.add_argument("--workers", metavar="N", type=_workers, help="the most threads; -1 is all")
    count.add_argument("--state", metavar="FILE", help="save the counts here, and go on from them")
    count.add_argument("--json", action="store_true", help="report as JSON")
    return parser
