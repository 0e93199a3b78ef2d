"""`parse` and `read`, which make a `Universe` from a pattern file."""

import os
from typing import IO, Any

from fastlife import _formats
from fastlife._plane.universe import Universe
from fastlife._shared.api import brief, public
from fastlife._shared.files import FilePath


@public
def parse(text: str | bytes) -> Universe:
    """Make a universe from the text of an RLE, plaintext, Life, macrocell or MCell file.

    Parameters
    ----------
    text : str or bytes
        It may also be a picture, a grid of 0 and 1, or an apgcode.

    Raises
    ------
    ValueError
        Naming the line and the cause, if any part of the text cannot be read.

    Examples
    --------
    >>> parse("x = 3, y = 3, rule = B36/S23\\nbo$2bo$3o!")
    <Universe rule=B36/S23 generation=0 population=5 bounds=(0, 0, 3, 3)>
    """
    if not isinstance(text, str | bytes):
        raise TypeError(f"text must be a string, not {brief(text)}; for a file, use read()")
    return Universe._of(_formats.parse(text))


@public
def read(path_or_file: FilePath | IO[Any]) -> Universe:
    """Read a pattern file, gzipped or not. Its content tells the format, as for `parse`.

    Parameters
    ----------
    path_or_file : str, path or open file

    Examples
    --------
    >>> import io
    >>> read(io.StringIO("!Name: Blinker\\nOOO")).name
    'Blinker'
    """
    try:
        return Universe._of(_formats.parse(_formats.content_of(path_or_file)))
    except ValueError as error:
        if isinstance(path_or_file, str | os.PathLike):
            raise ValueError(f"{brief(os.fsdecode(path_or_file))}: {error}") from None
        raise
