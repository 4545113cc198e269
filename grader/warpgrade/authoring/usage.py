"""Measures what this process's children cost together, to hold against a container's limits."""

import os
import re
import resource
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

SAMPLE_SECONDS = 0.1  # A large buffer lives longer than this.
FIELDS = re.compile(rb"^(PPid|RssAnon|RssShmem):\s*(\d+)", re.MULTILINE)


@dataclass
class Usage:
    cpu_seconds: float = 0
    peak_megabytes: float = 0


@contextmanager
def measured() -> Iterator[Usage]:
    usage, finished, start = Usage(), threading.Event(), children_seconds()

    def sample_memory() -> None:
        while not finished.wait(SAMPLE_SECONDS):
            usage.peak_megabytes = max(usage.peak_megabytes, _family_megabytes())

    sampler = threading.Thread(target=sample_memory)
    sampler.start()
    try:
        yield usage
    finally:
        finished.set()
        sampler.join()
        usage.cpu_seconds = children_seconds() - start


def children_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _family_megabytes() -> float:
    """Pages of files are left out, because the kernel drops them under pressure."""
    processes = {}
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):  # It has just ended.
            processes[int(status.parent.name)] = {
                key: int(n) for key, n in FIELDS.findall(status.read_bytes())
            }
    family = [os.getpid()]
    for parent in family:
        family += [pid for pid, fields in processes.items() if fields.get(b"PPid") == parent]
    private = sum(processes[pid].get(b"RssAnon", 0) for pid in family)
    # The family shares these pages, so adding them up would count each several times.
    return (private + max(processes[pid].get(b"RssShmem", 0) for pid in family)) / 1024
