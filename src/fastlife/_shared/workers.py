"""How many threads a call uses."""

import os
from typing import Any

from fastlife._shared.integers import integer
from fastlife._shared.machine import usable_cores
from fastlife._shared.messages import brief

# Cell updates, about 70 us of one generation, for which it is worth waking another thread.
WORK_PER_THREAD = 1 << 21
_MAX_THREADS = 512  # more than any machine gains from, and fewer than systems allow


def default_workers() -> int:
    text = os.environ.get("FASTLIFE_NUM_THREADS", "").strip() or "-1"
    if text != "-1" and not (text.isdecimal() and int(text)):
        raise ValueError(
            f"FASTLIFE_NUM_THREADS must be 1 or more, or -1 for all cores, not {brief(text)}"
        )
    return usable_cores() if text == "-1" else int(text)


def thread_count(workers: Any, work: int) -> int:
    """Return how many threads to use for this many cell updates."""
    if workers is not None:
        workers = integer(workers, "workers", least=None)
        if workers < 1 and workers != -1:
            raise ValueError(
                f"workers must be 1 or more, -1 for all cores, or None, not {brief(workers)}"
            )
    useful = min(work // WORK_PER_THREAD, _MAX_THREADS)
    if useful < 2:
        return 1
    if workers is None:
        return min(useful, default_workers())
    return min(useful, usable_cores() if workers == -1 else int(workers))
