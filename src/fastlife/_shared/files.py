"""Writing a file whole or not at all."""

import errno
import io
import os
from contextlib import suppress
from typing import Any, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


def write_all(file: Any, data: bytes) -> None:
    """An unbuffered file may take only part of what it is given."""
    if not isinstance(file, io.RawIOBase):
        file.write(data)
        return
    rest = memoryview(data)
    while rest:
        if not (taken := file.write(rest)):
            raise OSError(errno.EAGAIN, f"the file would not take the last {len(rest):,} bytes")
        rest = rest[taken:]


def write_atomically(path: FilePath, data: bytes) -> None:
    """A link stays a link, and a file that is replaced keeps its permissions."""
    target = os.path.realpath(path)
    if os.path.exists(path) and not os.path.isfile(path):  # a device or pipe cannot be replaced
        with open(path, "wb") as file:
            file.write(data)
        return
    scratch = os.path.join(os.path.dirname(target), f".fastlife-{os.urandom(6).hex()}.tmp")
    try:
        with suppress(FileNotFoundError), open(target, "r+b"):
            pass  # os.replace would overwrite a read-only file, so check that it is writable
        with open(scratch, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            os.chmod(scratch, os.stat(target).st_mode)
        os.replace(scratch, target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            os.unlink(scratch)
