"""How much of this machine a command may use."""

import os
from pathlib import Path

CONTAINER_MEMORY_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def usable_memory() -> int:
    limits = [path.read_text().strip() for path in CONTAINER_MEMORY_LIMITS if os.access(path, os.R_OK)]
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([physical, *(int(limit) for limit in limits if limit.isdecimal())])
