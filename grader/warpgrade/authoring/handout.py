"""The students' copy. It is made of files that are known to be public, and then searched for private ones."""

import json
import shutil
from pathlib import Path

from warpgrade import course_files, distribution, layout
from warpgrade.authoring import notebook, stubs
from warpgrade.authoring.leaks import leaks
from warpgrade.authoring.templates import FOLDER, render
from warpgrade.errors import WarpgradeError
from warpgrade.grading import Grader

STUDENT_DOCS = ("student-guide.md", "findings.md", "speed.md", "cpu-device.md")


def write(grader: Grader, out: Path) -> None:
    """Fills the empty folder `out`, all but the recorded figures."""
    course = grader.assignment
    outline = grader.outline()
    course.require_solutions("A handout")
    if problems := [problem for task in course.tasks if (problem := stubs.problem(grader, task))]:
        raise WarpgradeError("\n".join(problems))

    hidden_points = sum(task["hidden_points"] for task in outline["tasks"])
    readme = render("handout/README.md.j2", **outline, hidden_points=hidden_points)
    (out / "README.md").write_text(readme, encoding="utf-8")
    (out / "Makefile").write_text(render("handout/Makefile.j2"))
    (out / ".gitignore").write_text(render("gitignore"))
    distribution.copy_grader(out)
    course_files.copy_assignment(course, out, private=False)
    course_files.copy_provided(course, out)
    notebook.write(outline, out)
    course_files.copy_files(layout.SOURCE / "docs", map(Path, STUDENT_DOCS), out / "docs")
    shutil.copytree(layout.SOURCE / ".devcontainer", out / ".devcontainer")
    shutil.copytree(FOLDER / "handout" / "vscode", out / ".vscode")
    shutil.copytree(FOLDER / "handout" / "github", out / ".github")
    if (course.root / "materials").is_dir():
        shutil.copytree(course.root / "materials", out, dirs_exist_ok=True)
    if found := list(leaks(course, out)):
        raise WarpgradeError("\n".join(found))


def record_figures(grader: Grader, out: Path) -> None:
    """The solutions' times stand in for the solutions: modelled, and also measured if there is a GPU."""
    for task, figures in grader.ask("record")["figures"].items():
        (out / "reference" / task / "figures.json").write_text(json.dumps(figures, indent=1) + "\n")
