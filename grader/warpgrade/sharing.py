"""Staff share a folder by giving it to their Unix group. What is made in it then goes to that group too."""

import os
import stat
from pathlib import Path


def staff_group(*folders: Path) -> int | None:
    """That of the first folder which its group may write, or which passes its group on."""
    for status in (folder.stat() for folder in folders):
        is_member = os.geteuid() == 0 or status.st_gid in (os.getegid(), *os.getgroups())
        if status.st_mode & (stat.S_IWGRP | stat.S_ISGID) and not status.st_mode & stat.S_IWOTH and is_member:
            return status.st_gid
    return None


def give_to(group: int, path: Path) -> None:
    """Lets the group do what the owner may. Only the owner can arrange that."""
    status = path.stat()
    if status.st_uid == os.geteuid():
        os.chown(path, -1, group)
        path.chmod(status.st_mode | (status.st_mode & 0o700) >> 3 | stat.S_ISGID * path.is_dir())


def write_for_group() -> None:
    """From now on, in this process and those that it starts."""
    os.umask(os.umask(0o077) & ~0o070)
