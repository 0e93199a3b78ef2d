"""How many cores and how much memory this process may use, and how many threads a call uses."""

import math
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any

from fastlife._shared.api import brief, integer

_ROOT = Path("/")


def _cgroup_settings(controller: str, *names: str) -> Iterator[list[int]]:
    """Yield the numbers in some files, for this process's cgroup and each above it that has them.

    Slurm and systemd set their limits part of the way down. Version 1 keeps a tree for each
    controller, and version 2 names no controller.
    """
    memberships = _ROOT / "proc/self/cgroup"
    for line in os.fsdecode(memberships.read_bytes()).splitlines() if memberships.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            folder = _ROOT / "sys/fs/cgroup" / (controllers and controller) / group
            try:
                numbers = [int(n) for name in names for n in (folder / name).read_bytes().split()]
            except (OSError, ValueError):  # absent, or "max"
                continue
            if numbers and numbers[0] > 0:
                yield numbers


@cache
def _cpu_quotas() -> list[int]:
    settings = [
        *_cgroup_settings("cpu", "cpu.max"),
        *_cgroup_settings("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    return [math.ceil(quota / period) for quota, period in settings]


def usable_cores() -> int:
    """Follow `os.process_cpu_count`, which needs Python 3.13, and a container's quota too."""
    chosen = str(sys._xoptions.get("cpu_count", os.environ.get("PYTHON_CPU_COUNT", "")))
    if chosen.isdecimal() and int(chosen):
        return int(chosen)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_cpu_quotas()])


@cache
def total_memory() -> int:
    """Return the bytes of physical memory, or a container's limit if that is less."""
    if sys.platform == "win32":
        import ctypes

        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its size and load, then ullTotalPhys
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return int(status[1])
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for name in ("memory.max", "memory.limit_in_bytes"):
        limits += [limit for (limit,) in _cgroup_settings("memory", name)]
    return min(limits)


def require_memory(size: int, what: str, advice: str) -> None:
    """Raise MemoryError now. The system might grant the memory, and later kill the process."""
    if size > total_memory():
        raise MemoryError(
            f"{what} needs {size / 1e9:.3g} GB, and this machine has "
            f"{total_memory() / 1e9:.3g} GB; {advice}"
        )


# Waking another thread pays off for this many cell updates, which take about 70 us.
WORK_PER_THREAD = 1 << 21
# A search for a cycle may end long before its limit, so assume this many generations for threads.
TYPICAL_LIFETIME = 1000
_MAX_THREADS = 512  # more than any machine gains from, and fewer than systems allow
# We measure what threads gain over several of the system's time slices. If that is under
# _LEAST_SPEEDUP, the other cores are busy, and calls rest on one thread. One poor measurement may
# be a passing hiccup, so each one makes the rest four times as long, and each good one halves it.
_JUDGED_SECONDS = 0.015
_LEAST_SPEEDUP = 1.35
_SHORTEST_REST, _FIRST_REST, _LONGEST_REST = 0.001, 0.016, 0.5  # seconds
_LONG_WORK = 1 << 36  # cell updates; a longer call always uses threads, as cores may come free

_taken = _taken_alone = _rest_until = 0.0
_rest = _FIRST_REST


def note_speedup(seconds: float, seconds_alone: float) -> None:
    """Record how long a call took with helpers, and how long it would have without."""
    global _taken, _taken_alone, _rest_until, _rest
    _taken, _taken_alone = _taken + seconds, _taken_alone + seconds_alone
    if _taken >= _JUDGED_SECONDS:
        if _taken_alone < _LEAST_SPEEDUP * _taken:
            _rest = min(4 * _rest, _LONGEST_REST)
            _rest_until = perf_counter() + _rest
        else:
            _rest = max(_rest / 2, _SHORTEST_REST)
        _taken = _taken_alone = 0.0


def _read_openmp_cap() -> None:
    """Read OMP_NUM_THREADS only as a process starts, as OpenMP does.

    A local Dask cluster sets the variable for its workers, and leaves it set in the parent.
    """
    global _openmp_cap
    # The variable lists a count for each level of nesting. A bad value is not ours to complain of.
    text = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    _openmp_cap = int(text) if text.isdecimal() and int(text) else _MAX_THREADS


_openmp_cap = _MAX_THREADS
_read_openmp_cap()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_read_openmp_cap)


def default_workers() -> int:
    text = os.environ.get("FASTLIFE_NUM_THREADS", "").strip()
    if not text:
        return min(usable_cores(), _openmp_cap)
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
        cores_are_busy = work < _LONG_WORK and perf_counter() < _rest_until
        return 1 if cores_are_busy else min(useful, default_workers())
    return min(useful, usable_cores() if workers == -1 else int(workers))
