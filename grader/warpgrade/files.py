"""Writing and locking files."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from warpgrade.errors import WarpgradeError


def write_atomically(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    """Replaces `path` in one step, so that a kill leaves the old file or the new one."""
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # Such as /dev/stdout, which must not be replaced.
        path.write_bytes(data)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        partial.touch(mode)
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def require_empty(folder: Path) -> None:
    """Guards a folder that is about to be filled. A fresh clone of an empty repository counts as empty."""
    if folder.exists() and (not folder.is_dir() or any(path.name != ".git" for path in folder.iterdir())):
        raise WarpgradeError(f"{folder} is not an empty folder, and nothing was overwritten. Name a new one.")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds a lock that other processes wait for."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
