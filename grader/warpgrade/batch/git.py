"""Takes the files of a clone from its last commit before the deadline."""

import io
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from warpgrade.batch.archives import SOURCE_SUFFIXES
from warpgrade.batch.entries import Entry, folder_entries, tidy_name, without_clutter
from warpgrade.batch.submission import Submission
from warpgrade.errors import WarpgradeError

NOTICE = (
    "Clones were graded at their last commit before the deadline. Commit dates come from the student's "
    "computer and can be forged: where it matters, compare them with the times of the pushes."
)
_SECONDS = 60  # Only catches a git that hangs on a hostile clone.


def _git(clone: Path, *words: str) -> bytes:
    """Only for commands that run no hook or filter, since .git may be the student's own."""
    environment = {"PATH": os.environ.get("PATH", ""), "GIT_ALLOW_PROTOCOL": "none"}
    command = ["git", f"--git-dir={clone / '.git'}", "--no-replace-objects", *words]
    try:
        return subprocess.run(
            command, env=environment, capture_output=True, check=True, timeout=_SECONDS
        ).stdout
    except FileNotFoundError as error:
        raise WarpgradeError("finding the last commit before late.due needs git. Install it.") from error
    except subprocess.SubprocessError as error:
        raise OSError(f"git {words[0]} failed in the clone") from error


@dataclass(frozen=True)
class _Commit:
    clone: Path
    name: str

    def __iter__(self) -> Iterator[Entry]:
        listing = _git(self.clone, "ls-tree", "-r", "-l", "-z", self.name)
        return without_clutter(map(self._entry, filter(None, listing.split(b"\0"))))

    def _entry(self, line: bytes) -> Entry:
        facts, _, name = line.partition(b"\t")
        mode, _, blob, size = facts.decode().split()
        path = tidy_name(os.fsdecode(name))
        if not (mode.startswith("100") and size.isdecimal()):
            return Entry(path, "link")
        return Entry(path, "file", int(size), partial(self._open, blob))

    def _open(self, blob: str) -> io.BytesIO:
        return io.BytesIO(_git(self.clone, "cat-file", "blob", blob))

    def has_edits(self) -> bool:
        """Whether the folder's source files are not the commit's, as in a student's own copy."""
        mine = {entry.path: entry.size for entry in self if entry.path.suffix in SOURCE_SUFFIXES}
        on_disk = (entry for entry in folder_entries(self.clone) if entry.path.suffix in SOURCE_SUFFIXES)
        return any(mine.get(entry.path) != entry.size for entry in on_disk if entry.kind == "file")


def take_last_commit(submission: Submission, clone: Path, deadline: datetime) -> None:
    try:
        # A merged branch's commits came into the work with the merge, whatever their own dates.
        lines = _git(clone, "rev-list", "--first-parent", "--timestamp", "HEAD").decode().splitlines()
        commits = [(int(time), name) for time, name in map(str.split, lines)]
        edited = _Commit(clone, commits[0][1]).has_edits()
    except OSError:
        submission.flags.append("The clone has no commit that can be read, so its folder was graded.")
        return
    later = next((n for n, (time, _) in enumerate(commits) if time <= deadline.timestamp()), len(commits))
    cure = "To grade later commits with their penalty, enter days_late in adjustments.csv."
    if later == len(commits):
        submission.parts = []
        submission.problems.append("No commit is from before the deadline.")
    else:
        time, name = commits[later]
        submission.parts = [_Commit(clone, name)]
        date = datetime.fromtimestamp(time, deadline.tzinfo).isoformat(" ", "minutes")
        submission.notes.append(f"Graded at commit {name[:10]} of {date}, the last before the deadline.")
    if later:
        submission.flags.append(f"Commits after the deadline were left out. {cure}")
    if edited:
        submission.flags.append("The folder has changes that were never committed. They were left out.")
    if later or edited:
        submission.zero_advice = "The work may be in the late or uncommitted changes that were left out."
