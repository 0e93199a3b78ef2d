"""Writing a file whole or not at all, and from one process at a time."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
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


@contextmanager
def claimed(path: FilePath) -> Iterator[None]:
    """Keep other processes from claiming a file, or raise `BlockingIOError` if one has it.

    The lock is the system's, so it ends with the process. It is on an empty file beside this one,
    since `write_atomically` replaces the file itself.
    """
    folder, name = os.path.split(os.path.realpath(path))
    beside = os.path.join(folder, f".{name}.lock")
    with ExitStack() as stack:
        try:
            _lock(beside, stack)
        except OSError as error:
            raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
        yield


if sys.platform == "win32":

    def _lock(path: str, stack: ExitStack) -> None:
        try:  # Windows removes a temporary file when its process ends, however that happens
            descriptor = os.open(path, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        except FileExistsError as error:
            raise BlockingIOError(errno.EAGAIN, error.strerror) from None
        stack.callback(os.close, descriptor)

else:

    def _lock(path: str, stack: ExitStack) -> None:
        import fcntl

        while True:
            file = stack.enter_context(open(path, "ab"))  # noqa: SIM115
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise
            except OSError:  # some clusters' file systems have no locks
                break
            # The last holder removes the file, and may have done that since it was opened here.
            if os.fstat(file.fileno()).st_nlink:
                break
        stack.callback(Path(path).unlink, missing_ok=True)
