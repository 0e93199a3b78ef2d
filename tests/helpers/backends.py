"""Using the fallback as a second opinion, on boards too large for the plain references."""

from fastlife import _kernels


def on_the_fallback(function, *arguments, **options):
    before = _kernels.name
    _kernels.select("python")
    try:
        return function(*arguments, **options)
    finally:
        _kernels.select(before)
