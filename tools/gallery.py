"""Draw the pictures of docs/gallery.md again, and the strip of them that the README shows."""

import os
import re
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).resolve().parent.parent / "docs"
STRIP = ["trails.png", "rule-30.png", "spirals.png", "sandpile.png", "fire.gif", "caves.png"]
SIDE, GAP = 144, 4  # pixels

os.chdir(DOCS / "gallery")
for program in re.findall(r"```python\n(.*?)```", (DOCS / "gallery.md").read_text(), re.DOTALL):
    exec(program, {})

strip = Image.new("RGBA", (len(STRIP) * (SIDE + GAP) - GAP, SIDE))
for place, name in enumerate(STRIP):
    with Image.open(name) as picture:
        part = picture.convert("RGBA").crop((SIDE // 2, SIDE // 2, 3 * SIDE // 2, 3 * SIDE // 2))
    strip.paste(part, (place * (SIDE + GAP), 0))
strip.save("strip.png")
