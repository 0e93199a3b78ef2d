"""Soups that are made from their names, so that any of them can be had again."""

import hashlib
import re

import numpy as np

from fastlife._shared.messages import brief
from fastlife._shared.types import Bytes

USUAL_SIZE, MAX_SIZE = 16, 4096


def soups(names: list[str], size: int) -> Bytes:
    """At the usual size these are apgsearch's: the bits of the name's SHA-256, highest first."""
    texts = (name.encode() for name in names)
    if size == USUAL_SIZE:
        digests = [hashlib.sha256(text).digest() for text in texts]
    else:
        digests = [hashlib.shake_256(text).digest(size * size // 8 + 1) for text in texts]
    data = np.frombuffer(b"".join(digests), np.uint8).reshape(len(names), -1)
    return np.unpackbits(data, axis=1, count=size * size).reshape(-1, size, size)


def source_for(name: str, size: int) -> str:
    return f"soup:{name}" + f":{size}" * (size != USUAL_SIZE)


def from_source(source: str) -> Bytes:
    found = re.fullmatch("soup:([^:]+)(?::([0-9]{1,4}))?", source)
    if not found or not 1 <= (size := int(found[2] or USUAL_SIZE)) <= MAX_SIZE:
        raise ValueError(f"{brief(source)} must be soup:NAME, or soup:NAME:SIZE up to {MAX_SIZE}")
    board: Bytes = soups([found[1]], size)[0]
    return board
