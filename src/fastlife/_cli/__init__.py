"""The `fastlife` command's entry point and exit statuses. `options` parses its arguments."""

import errno
import io
import os
import sys
import warnings
from collections.abc import Sequence

from fastlife._cli.options import UsageError, parse
from fastlife._cli.terminal import printable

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
