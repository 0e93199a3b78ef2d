"""A search through named soups, and the file from which it can go on.

A release must go on reading every version of the file that an earlier one wrote.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from fastlife._objects import soups
from fastlife._objects.census import result_of
from fastlife._objects.tally import Tally
from fastlife._shared.files import claimed, write_atomically
from fastlife._shared.messages import brief
from fastlife._shared.types import Bytes

MAX_SIZE = 4096
_VERSION = 1


class Search(NamedTuple):
    prefix: str  # soup i is named this, and then i
    rule: str
    symmetry: str
    size: int

    def boards(self, indices: range) -> Bytes:
        return soups.named([f"{self.prefix}{index}" for index in indices], self.symmetry, self.size)

    def source(self, index: int) -> str:
        size = f":{self.size}" * (self.size != soups.USUAL_SIZE)
        return f"soup:{self.prefix}{index}{size}" + f":{self.symmetry}" * (self.symmetry != "C1")


def soup_from(source: str) -> Bytes:
    name, _, kind = source.removeprefix("soup:").partition(":")
    size = int(kind) if re.fullmatch("[0-9]{1,4}", kind) else 0
    is_symmetry = soups.usual_name(kind) in soups.SYMMETRIES
    if name and (1 <= size <= MAX_SIZE or is_symmetry or source.count(":") == 1):
        boards = soups.named([name], size=size) if size else soups.named([name], kind or "C1")
        return boards.reshape(boards.shape[1:])
    raise ValueError(
        f"{brief(source)} must be soup:NAME, soup:NAME:SYMMETRY, or soup:NAME:SIZE up to {MAX_SIZE}"
    )


def _checksum(state: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()


@contextmanager
def in_use(path: str) -> Iterator[None]:
    """Refuse a second search on the same file, since each would overwrite the other's counts."""
    with ExitStack() as stack:
        try:
            stack.enter_context(claimed(path))
        except BlockingIOError:
            raise ValueError(
                f"{brief(path)} is in use by another census; let that end, or name another file"
            ) from None
        yield


def save(path: str, search: Search, tally: Tally) -> None:
    state = {
        "version": _VERSION,
        **search._asdict(),
        "soups": tally.soups,
        **vars(result_of(tally)),
    }
    write_atomically(path, json.dumps(state | {"checksum": _checksum(state)}, indent=1).encode())


def load(path: str) -> dict[str, Any] | None:
    """Return a checked state, or None if there is no such file yet."""
    try:
        with open(path, "rb") as file:
            state = json.load(file)
        version, checksum = state["version"], state.pop("checksum", None)
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError, RecursionError):
        version = checksum = state = None
    if isinstance(version, int) and version > _VERSION:
        raise ValueError(f"{brief(path)} is a state of version {version}; upgrade fastlife")
    if version != _VERSION or checksum != _checksum(state):
        raise ValueError(f"{brief(path)} is damaged, or is not a search's state; name another file")
    return dict(state)


def resume(path: str, state: dict[str, Any], search: Search, tally: Tally) -> None:
    for field, wanted in search._asdict().items():
        if state[field] != wanted:
            raise ValueError(
                f"{brief(path)} is from a search whose {field.replace('prefix', 'seed')} is "
                f"{brief(state[field])}, not {brief(wanted)}; leave that out, or name another file"
            )
    tally.soups, tally.counts = state["soups"], Counter(state["counts"])
    tally.found_in, tally.growing = state["found_in"], state["growing"]
    tally.unsettled = state["unsettled"]
