"""How many cores and how much memory this process may use."""

import os
import sys
from functools import cache

_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def total_memory() -> int:
    """Return the bytes of physical memory, or a container's limit if that is less."""
    if sys.platform == "win32":
        import ctypes

        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its size and load, then ullTotalPhys
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return int(status[1])
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for name in _CGROUP_LIMITS:
        try:
            with open(name, "rb") as file:
                limits.append(int(file.read()))
        except (OSError, ValueError):  # absent, or "max"
            continue
    return min(limits)


def require_memory(size: int, what: str, advice: str) -> None:
    """Refuse now what the system might promise, and then kill the process for using."""
    if size > total_memory():
        raise MemoryError(
            f"{what} needs {size / 1e9:.3g} GB, and this machine has "
            f"{total_memory() / 1e9:.3g} GB; {advice}"
        )
