"""Grades one submission. Every command that needs the judge's opinion comes through here."""

import os
import sys
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

from warpgrade import judge, layout
from warpgrade.assignment import Assignment
from warpgrade.errors import WarpgradeError
from warpgrade.protection import protect
from warpgrade.report import FAILURES, Machine, Outline, Progress, Report
from warpgrade.setup import python_packages
from warpgrade.setup.programs import Programs, provide_programs
from warpgrade.submission import all_files, find_files, read_source


class Options(NamedTuple):
    """The judge's request keys of the same names; None leaves the choice to it."""

    tasks: Sequence[str] | None = None
    input: Path | None = None
    case: str | None = None
    device: str = "auto"
    gpu: int = 0
    mode: Literal["student", "staff"] = "student"
    seed: int | None = None
    runtime: str | None = None
    quick: bool = False
    reuse: bool = True
    recognise_stubs: bool = True
    jobs: int | None = None
    threads: int | None = None
    deadline_seconds: float | None = None
    losses: Mapping[str, str] | None = None
    failure: str | None = None
    protect: Sequence[Path] = ()  # Kept from submissions, like the assignment's folder.


DEFAULTS = Options()
MOST_FILES = 5000  # The judge may read each one, in its search for misnamed work.


def _interpreter(versions: str) -> dict[str, object]:
    """How the judge starts an oracle's Python, which is this one."""
    host = layout.PACKAGE / "oracle_host.py"
    folders = [str(layout.PACKAGE.parent), *(folder for folder in sys.path[1:] if os.path.isabs(folder))]
    return {
        "command": [sys.executable, "-B", "-m", f"warpgrade.{host.stem}"],
        "module_path": os.pathsep.join(folders),
        "version": f"{sys.version_info[:2]} {versions} {zlib.crc32(host.read_bytes())}",
    }


class Grader:
    """An assignment and the programs that grade it. Safe to use from several threads."""

    def __init__(self, assignment: Assignment, programs: Programs | None = None) -> None:
        self.assignment = assignment
        self.programs = programs or provide_programs()
        packages = assignment.python_packages()
        self._python = {"python": _interpreter(python_packages.provide(packages))} if packages else {}

    def candidates(self, submission: Path) -> dict[str, list[Path]]:
        """By task: the files that go by its name."""
        names = {task: files.file for task, files in self.assignment.tasks.items()}
        found = find_files(submission, names.values())
        chosen = {task: found[name] for task, name in names.items()}
        for task in filter(self.assignment.shares_file, names):
            # Each of these tasks may have its own version, in a folder of its name, as in reference/.
            for folder in (self.assignment.solution(task).parent.name, task):
                if (submission / folder / names[task]).is_file() and not (submission / names[task]).exists():
                    chosen[task] = [Path(folder, names[task])]
        return chosen

    def grade(
        self,
        submission: Path,
        options: Options = DEFAULTS,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> Report:
        """Staff mode also protects the assignment's private files, or fails and says why it can't."""
        request = self.files_of(submission) | {"progress": on_progress is not None}
        return cast(Report, self.ask("grade", options, on_progress, **request))

    def files_of(self, submission: Path) -> dict[str, Any]:
        """The keys of a request that name the submission."""
        files = {
            task: found[0] if len(found) == 1 else found or None
            for task, found in self.candidates(submission).items()
        }
        return {"submission": submission.resolve(), "files": files, "all_files": self._own_files(submission)}

    def _own_files(self, submission: Path) -> list[str]:
        """Without the handout's materials, which may hold kernels too."""
        materials = self.assignment.root / "materials"
        given = {path.name: path for path in materials.rglob("*") if path.is_file()}
        own = (
            str(path)
            for path in sorted(all_files(submission), key=lambda path: (len(path.parts), path))
            if path.name not in given
            or read_source(submission, path) != read_source(materials, given[path.name])
        )
        return [name for name in own if name.isprintable()][:MOST_FILES]

    def outline(self, tasks: Sequence[str] | None = None) -> Outline:
        """Fails with every mistake in the assignment's files, or if it lacks one of `tasks`."""
        request = {"assignment": self.assignment.as_request(), "tasks": tasks}
        return cast(Outline, judge.ask(self.programs, "validate", request))

    def ask(
        self,
        command: str,
        options: Options = DEFAULTS,
        on_progress: Callable[[Progress], None] | None = None,
        **more: object,
    ) -> Any:
        """Any of the judge's commands that take a request like that of `grade`."""
        request = {key: value for key, value in options._asdict().items() if value is not None}
        if options.input:
            request["input"] = options.input.absolute()
        if options.mode == "staff":
            request["secret"] = self.assignment.secret()
        self._protect(request.pop("protect"), required=options.mode == "staff")
        request |= {"assignment": self.assignment.as_request(), "nvcc": self.programs.nvcc} | self._python
        return judge.ask(
            self.programs, command, {**request, "cache": self.assignment.cache, **more}, on_progress
        )

    def _protect(self, paths: Sequence[Path], *, required: bool) -> None:
        course = self.assignment
        if required:
            course.cache.mkdir(parents=True, exist_ok=True)
            if refusal := protect(self.programs, [*paths, course.root, course.cache])["refusal"]:
                raise WarpgradeError(f"submissions can't be confined on this machine: {refusal}")
        elif os.geteuid() == 0:  # A student's run goes on with what is available. Only root can add to that.
            protect(self.programs, [*paths, *course.private_paths()])


def machine(programs: Programs, cache: Path) -> Machine:
    return cast(Machine, judge.ask(programs, "doctor", {"nvcc": programs.nvcc, "cache": cache}))


def exit_status(report: Report) -> int:
    verdicts = {task["verdict"] for task in report["tasks"]}
    return 2 if "not_graded" in verdicts else 1 if verdicts & FAILURES else 0
