"""From a file's bytes, however an editor saved them, to its lines."""

import codecs
import io
import json
import zlib
from typing import IO, Any

from fastlife._formats.fields import fault

MAX_BYTES = 1 << 28  # after decompression; about ten times the largest patterns in circulation
MAX_LINES = 1 << 24
_CHUNK = 1 << 22


def size_fault(size: int, lines: int = 0) -> str | None:
    if size > MAX_BYTES or lines > MAX_LINES:
        return f"the text is over the limit of {MAX_BYTES >> 20} MiB or {MAX_LINES:,} lines"
    return None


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
