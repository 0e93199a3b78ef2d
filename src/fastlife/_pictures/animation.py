"""Images as one looping animation."""

import io
import numbers
import os
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from fastlife._shared.api import brief, require

if TYPE_CHECKING:
    from PIL.Image import Image

_LONGEST_SIDES = {"GIF": 65535, "PNG": 2**31 - 1, "WEBP": 16383}
_VIDEO_SUFFIXES = {"avi", "flv", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "ogv", "webm", "wmv"}
_LONGEST_PAUSE = 65_535  # milliseconds, which every format can hold
_LEAST_FPS = 0.01
# A GIF's delay is in hundredths of a second, and viewers slow down any under two. The other formats
# count in milliseconds.
_MOST_FPS = {"GIF": 50, "PNG": 1000, "WEBP": 1000}


def format_for(name: Any) -> str:
    suffix = os.path.splitext(os.fsdecode(name))[1][1:]
    if suffix.lower() in _VIDEO_SUFFIXES:
        raise ValueError(
            f"{brief(os.fsdecode(name))} names a video; write a .gif, .png or .webp, "
            "and convert that with a tool such as ffmpeg"
        )
    return {"png": "PNG", "apng": "PNG", "webp": "WEBP"}.get(suffix.lower(), "GIF")


def require_rate(fps: Any, kind: str) -> None:
    if not isinstance(fps, numbers.Real) or not _LEAST_FPS <= float(fps) <= _MOST_FPS[kind]:
        raise ValueError(
            f"fps must be from {_LEAST_FPS} to {_MOST_FPS[kind]} in a {kind}, not {brief(fps)}"
            + "; a .png or .webp can go faster" * (kind == "GIF")
        )


def encode(frames: "Iterable[Image]", kind: str, fps: float) -> bytes:
    images = [_prepared(image, kind) for image in frames]
    if kind == "PNG" and 1000 / fps > _LONGEST_PAUSE:
        return encode([part for image in images for part in (image, image.copy())], kind, 2 * fps)
    # Round the moment at which each frame starts, not its delay, so that errors do not add up.
    tick = 10 if kind == "GIF" else 1  # milliseconds
    starts = [tick * round(index * 1000 / fps / tick) for index in range(len(images) + 1)]
    delays = [end - start for start, end in pairwise(starts)]
    most = max(1, _LONGEST_PAUSE // max(delays))
    if any(images[i] == images[i + 1] == images[i + most] for i in range(len(images) - most)):
        # Pillow adds up the delays of equal frames, so make some differ by one shade of one pixel.
        images = [image.convert("RGB") if image.mode == "P" else image for image in images]
        for image in (image for index, image in enumerate(images) if (index // most) % 2):
            shade = (np.asarray(image.crop((0, 0, 1, 1)))[0, 0] ^ 1).tolist()
            image.putpixel((0, 0), tuple(shade) if image.mode == "RGB" else shade)
    if kind == "PNG" and any(image.getpalette() != images[0].getpalette() for image in images):
        images = [image.convert("RGB") for image in images]  # the file can hold only one palette
    file = io.BytesIO()
    options = {"duration": delays if len(delays) > 1 else delays[0], "loop": 0, "lossless": True}
    images[0].save(file, kind, save_all=True, append_images=images[1:], **options)
    return file.getvalue()


def _prepared(image: "Image", kind: str) -> "Image":
    if max(image.size) > _LONGEST_SIDES[kind]:
        raise ValueError(
            f"a {kind}'s side is {_LONGEST_SIDES[kind]} pixels at most; lower the scale"
        )
    if not (kind == "GIF" and image.mode == "RGB" and (counted := image.getcolors())):
        return image
    # A shrunk picture seldom has more colours than a GIF can hold, but Pillow is slow to find them.
    palette = np.array([(*colour, 255) for _, colour in counted], np.uint8)  # type: ignore[misc]
    places = np.empty(1 << 24, np.uint8)
    places[palette.view("<u4")[:, 0] & 0xFFFFFF] = range(len(palette))
    colours = np.asarray(image.convert("RGBX")).view("<u4")[..., 0] & 0xFFFFFF
    indexed: Image = require("PIL.Image", "plot").fromarray(places.take(colours))
    indexed.putpalette(palette[:, :3].tobytes())
    return indexed
