"""Text to and from a `Pattern`. Reading goes by content, and writing by name.

A format is a module with `parse(lines)` and `compose(pattern)`.
"""

import codecs
import io
import json
import os
import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import IO, Any, NamedTuple

from fastlife._formats import lif, macrocell, plaintext, rle
from fastlife._formats.fields import POSITION_BITS, fault, size_fault, too_large
from fastlife._formats.recognise import parser_for, unwrapped
from fastlife._plane.cells.forms import Cells, Pattern, Snapshot
from fastlife._rules.spec import LIFE, Family
from fastlife._shared.api import brief, warn
from fastlife._shared.files import FilePath, write_all, write_atomically


class _Format(NamedTuple):
    compose: Callable[[Pattern[Cells]], list[str]]
    suffixes: tuple[str, ...]
    holds_rule: bool


_FORMATS = {
    "rle": _Format(rle.compose, (".rle",), True),
    "cells": _Format(plaintext.compose, (".cells",), False),
    "life106": _Format(lif.compose, (".lif", ".life"), False),
    "mc": _Format(macrocell.compose, (".mc",), True),
}
_GZIP_PIECE = 1 << 18  # bytes, compressed between looks for Ctrl-C
_GZIP_LEVEL = 6  # 9 takes several times as long, to save a few parts in a hundred


def parse(content: str | bytes) -> Pattern[Snapshot]:
    lines = lines_of(content)
    try:
        return parser_for(lines)(lines)
    except ValueError:
        if not (paste := unwrapped(lines)):
            raise
    pattern = parser_for(paste.lines)(paste.lines)
    return replace(pattern, comments=paste.script + pattern.comments)


def content_of(source: FilePath | IO[Any]) -> str | bytes:
    if hasattr(source, "read"):
        try:
            return read_within_limit(source)  # type: ignore[arg-type]
        except UnicodeDecodeError as error:
            raise ValueError(
                f"the file is not {error.encoding} text; pass its path, or open it with 'rb'"
            ) from None
    with open(_path(source), "rb") as file:
        return read_within_limit(file)


def _path(place: Any) -> str:
    if not isinstance(place, str | os.PathLike):
        raise TypeError(f"path_or_file must be a path or an open file, not {brief(place)}")
    if "\n" in (path := os.fsdecode(place)) and not os.path.exists(path):
        raise ValueError("path_or_file has a line break; for a pattern's text, use parse()")
    return path


def compose(pattern: Pattern[Cells], name: Any) -> str:
    if not isinstance(name, str) or name not in _FORMATS:
        raise ValueError(
            f"format must be one of {', '.join(map(repr, _FORMATS))}, not {brief(name)}"
        )
    _require_room_for_rule(pattern, name)
    if name != "cells" and max(map(abs, pattern.cells.bounds or [0])).bit_length() > POSITION_BITS:
        raise ValueError(f"cells lie beyond the limit of 2^{POSITION_BITS}; move them nearer")
    lines = _FORMATS[name].compose(pattern)
    text = "\n".join(lines) + "\n"
    if cause := size_fault(len(text.encode()), len(lines)):  # never write what cannot be read
        raise (
            ValueError(f"{cause}; pickle the universe instead")
            if name == "mc"
            else too_large(cause)
        )
    if pattern.rule != LIFE and not _FORMATS[name].holds_rule:
        warn(
            f"the {name} format cannot hold the rule {pattern.rule}, so the file will be read as "
            "B3/S23; use rle or mc to keep it"
        )
    if name == "mc" and (pattern.rule.alternates or pattern.rule.family is Family.LARGER):
        beyond = "a background that blinks" if pattern.rule.alternates else "Larger than Life"
        warn(
            f"Golly refuses a macrocell file under {pattern.rule}, because its HashLife cannot run "
            f"{beyond}; use RLE if Golly is to open it"
        )
    return text


def _require_room_for_rule(pattern: Pattern[Cells], name: str) -> None:
    rule = pattern.rule
    if rule.states > 2 and not _FORMATS[name].holds_rule:
        raise ValueError(
            f"the {name} format would lose the states of rule {brief(rule.text)}; write rle or mc"
        )
    if _FORMATS[name].holds_rule and rule.family is Family.FUNCTION:
        raise ValueError(
            "a rule made from a function has no spelling for a file; pickle the universe, or give "
            "a copy another rule with as many states"
        )


def choose(destination: FilePath | IO[Any], name: str | None) -> tuple[str, bool]:
    """Return the format, and whether to compress it, which an open file is left to do itself."""
    is_file = hasattr(destination, "write")
    path = str(getattr(destination, "name", "")) if is_file else _path(destination)
    stem = path.lower().removesuffix(".gz")
    if name is None:
        name = next((key for key, kind in _FORMATS.items() if stem.endswith(kind.suffixes)), None)
    if name is None and not is_file:
        raise ValueError(
            f"the name {brief(path)} does not say which format to write; end it in .rle, .cells, "
            ".lif or .mc, with .gz after that to compress it"
        )
    return "rle" if name is None else name, not is_file and path.lower().endswith(".gz")


def write(pattern: Pattern[Cells], destination: Any, name: str | None) -> None:
    name, compressed = choose(destination, name)
    text = compose(pattern, name)
    if hasattr(destination, "write"):
        mode = getattr(destination, "mode", None)
        is_binary = isinstance(destination, io.RawIOBase | io.BufferedIOBase) or "b" in str(mode)
        if is_binary:
            write_all(destination, text.encode())
        else:
            destination.write(text)
    elif compressed:
        write_atomically(destination, _compressed(text.encode()))
    else:
        write_atomically(destination, text.encode())


def _compressed(data: bytes) -> bytes:
    import gzip

    result = io.BytesIO()
    with gzip.GzipFile("", "wb", _GZIP_LEVEL, result, mtime=0) as file:
        for start in range(0, len(data), _GZIP_PIECE):
            file.write(data[start : start + _GZIP_PIECE])
    return result.getvalue()


_CHUNK = 1 << 22


def read_within_limit(file: IO[Any]) -> str | bytes:
    chunks: list[Any] = []
    size = 0
    while chunk := file.read(_CHUNK):
        chunks.append(chunk)
        size += len(chunk)
        if cause := size_fault(size):
            raise ValueError(cause)
    return "".join(chunks) if chunks and isinstance(chunks[0], str) else b"".join(chunks)


def _decode(data: bytes) -> str:
    if data.startswith(b"\x1f\x8b"):
        import gzip

        try:
            data = bytes(read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data))))  # type: ignore[arg-type]
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"the gzip data is damaged or cut short ({error})") from None
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if not encoding.startswith("utf-8"):
            raise ValueError(
                f"the text looks like {encoding.upper()}, but has {error.reason}"
            ) from None
    return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")  # old files' comments


def lines_of(content: str | bytes) -> list[str]:
    """Split only at real line ends: a comment may hold Unicode's other separators."""
    text = content if isinstance(content, str) else _decode(content)
    text = text.lstrip("\ufeff").rstrip("\x1a")  # DOS ends a file with Ctrl-Z
    if "\r" in text:
        doubled = text.count("\r\r\n") == text.count("\n")  # CRLF written again in text mode
        text = text.replace("\r\r\n" if doubled else "\r\n", "\n").replace("\r", "\n")
    if cause := size_fault(len(text), text.count("\n")):
        raise ValueError(cause)
    if "\0" in text[:8]:
        raise fault(0, "this is not a text file; fastlife reads RLE, plaintext, Life and macrocell")
    return text.split("\n")
