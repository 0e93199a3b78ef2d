"""How many cores and how much memory this process may use."""

import math
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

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
