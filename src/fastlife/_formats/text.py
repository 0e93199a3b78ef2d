"""From a file's bytes, however an editor saved them, to its lines."""

import codecs
import io
import zlib
from typing import IO, Any

from fastlife._formats.fields import fault

MAX_BYTES = 1 << 28  # after decompression; about ten times the largest patterns in circulation
MAX_LINES = 1 << 24
_CHUNK = 1 << 22
_MARKS = {  # UTF-32 first, since one of its marks starts with one of UTF-16's
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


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
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)
    if not encoding and data[:2].count(0) == 1:  # every format starts in ASCII
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding:
            raise ValueError(
                f"the text looks like {encoding.upper()}, but has {error.reason}"
            ) from None
    # Only comments can be other than ASCII, and a file may have had several editors.
    return data.decode("utf-8", "fastlife-legacy")


def _as_legacy_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("fastlife-legacy", _as_legacy_text)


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
