"""The proofs of `verify`. Each gives the problems that it found."""

import math
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import get_args

from warpgrade import assignment
from warpgrade.authoring import handout, stubs
from warpgrade.authoring.usage import Usage
from warpgrade.errors import WarpgradeError
from warpgrade.gradescope import container
from warpgrade.grading import Grader, Options
from warpgrade.report import Finding, Task, Verdict
from warpgrade.scores import exceeds, points

WRONG_ANSWERS = {"zeros": "an output of all zeros"}


class Proofs:
    def __init__(self, grader: Grader, tasks: list[str], seeds: int) -> None:
        self.grader = grader
        self.root = grader.assignment.root
        self.seeds = seeds
        self.options = Options(tasks=tasks, device="cpu", runtime="none")
        self.tasks = tasks
        self.costs: dict[str, Usage] = {}
        self.outline = grader.outline()
        self.advice: list[str] = []
        self.outlines = [task for task in self.outline["tasks"] if task["name"] in tasks]
        self.left_to_gpu = {task["name"] for task in self.outlines if task["timed_on_gpu_alone"]}
        self.sample_count = 0

    def in_order(self) -> dict[Callable[[], Iterator[str]], Callable[[], str]]:
        """Each proof, and what it claims. A claim may quote what its proof measured."""
        return {
            self.keys: lambda: "every key of the tasks' descriptions has an effect",
            self.solutions: lambda: f"\n{'':10}advice: ".join(
                [f"solutions earn full marks with no errors, on {self.seeds} seeds", *self.advice]
            ),
            self.stubs: lambda: "stubs compile, count as not started, and earn nothing",
            self.tolerances: lambda: (
                "tolerances allow for a GPU's rounding, and fail all-zero or low-precision answers; "
                "budgets allow for slower solutions"
            ),
            self.samples: lambda: f"{self.sample_count} samples get the verdict that they are filed under",
            self.handout: lambda: "the handout works, and holds no solution, hidden case or secret",
            self.gradescope: lambda: (
                f"a run fits Gradescope: {self.usage.cpu_seconds / container.CPU_SHARE:.0f} s on half a CPU, "
                f"{self.usage.peak_megabytes:.0f} MB\n{'':10}CPU-seconds for a grade: "
                + ", ".join(f"{task} {usage.cpu_seconds:.1f}" for task, usage in self.costs.items())
            ),
        }

    @property
    def usage(self) -> Usage:
        costs = self.costs.values()
        return Usage(sum(cost.cpu_seconds for cost in costs), max(cost.peak_megabytes for cost in costs))

    def _place(self, task: str, key: str) -> str:
        return self.grader.assignment.place(f"reference/{task}/task.toml", key)

    def keys(self) -> Iterator[str]:
        for task in self.outlines:
            for key, _, problem in (each.partition(": ") for each in task["idle_keys"]):
                yield f"{self._place(task['name'], key)}: {problem}"

    def solutions(self) -> Iterator[str]:
        folder = self.root / "reference"
        # The first run is made as Gradescope would make it, and the second on the GPU if there is one.
        faulty = {}
        for name, key in ((task["name"], task["key"]) for task in self.outlines):
            task, self.costs[name] = container.measured_grade(self.grader, name, key)
            # A plain solution may be meant to draw performance hints.
            advice = (f for f in task["findings"] if f["severity"] == "advice" and f["kind"] != "performance")
            self.advice += (_worded(finding, task) for finding in advice)
            if fault := _fault(task, 1, timed=name not in self.left_to_gpu):
                faulty[name] = fault
        for seed in range(2, self.seeds + 1):
            if rest := [name for name in self.tasks if name not in faulty]:
                options = self.options._replace(tasks=rest, seed=seed, device="auto" if seed == 2 else "cpu")
                tasks = self.grader.grade(folder, options)["tasks"]
                faulty |= {
                    task["name"]: fault for task in tasks if (fault := _fault(task, seed, timed=False))
                }
        yield from faulty.values()

    def stubs(self) -> Iterator[str]:
        yield from filter(None, (stubs.problem(self.grader, task) for task in self.tasks))
        for task in self.grader.grade(self.root / "student", self.options._replace(recognise_stubs=False))[
            "tasks"
        ]:
            if task["score"] > 0:
                earning = ", ".join(case["name"] for case in task["cases"] if case["score"] > 0)
                yield f"student/{task['file']} earns {points(task['score'])} points as it is, on: {earning}"
            elif task["verdict"] in ("compile_error", "not_graded"):
                yield f"student/{task['file']}: {task['verdict']}: {task['summary']}"

    def tolerances(self) -> Iterator[str]:
        for task in self.grader.ask("tolerance", self.options)["tasks"]:
            for name, cases in task["accepted_in"].items():
                answer = WRONG_ANSWERS.get(name, f"an answer from inputs rounded to {name}")
                yield (
                    f"{self._place(task['name'], 'tolerance')}: {answer} would earn points in the "
                    f"cases {', '.join(cases)}. Give them other sizes or values, or tighten the tolerance."
                )
            if tight := task["too_tight_at"]:
                yield (
                    f"{self._place(task['name'], 'tolerance')}: a GPU's tensor cores could fail it at "
                    f"{', '.join(tight)}, where the CPU device passes. Use "
                    f'relative = "{math.ceil(max(tight.values()) * 2**24)} * 2^-24", '
                    "or shorter sums, or values of both signs."
                )
            for size, instructions in task["short_of_budget_at"].items():
                yield (
                    f"{self._place(task['name'], 'cases')}: at {size}, your solution takes "
                    f"{instructions:,} warp instructions, so a slower one that is right could time out. "
                    "Declare the task's work, or set instruction_budget."
                )

    def samples(self) -> Iterator[str]:
        for sample in sorted((self.root / "samples").glob("[!.]*/[!.]*")):
            name, verdict = sample.relative_to(self.root), sample.parent.name
            found = self.grader.candidates(sample) if sample.is_dir() else {}
            attempted = [task for task, files in found.items() if files]
            if verdict not in get_args(Verdict):
                yield f"{name}: {verdict} is not a verdict. Use one of: {', '.join(get_args(Verdict))}"
            elif not attempted:
                yield f"{name}: a sample is a folder with a task's file in it, named as in student/"
            elif chosen := [task for task in attempted if task in self.tasks]:
                self.sample_count += 1
                options = self.options._replace(tasks=chosen, seed=1, runtime="model")
                tasks = self.grader.grade(sample, options)["tasks"]
                # A sample may be about just one of the tasks that share its file.
                shown = {task["file"] for task in tasks if task["verdict"] == verdict}
                shown |= {str(found[other][0]) for other in attempted if other not in chosen}
                for task in tasks:
                    is_aside = task["file"] in shown and task["verdict"] in ("passed", "not_started")
                    if task["verdict"] != verdict and not is_aside:
                        yield f"{name}: {task['name']} gets {task['verdict']}. {task['summary']}".rstrip()

    def handout(self) -> Iterator[str]:
        with tempfile.TemporaryDirectory(prefix="warpgrade-") as scratch:
            try:
                handout.write(self.grader, Path(scratch))
            except WarpgradeError as error:
                yield from str(error).splitlines()
            else:
                yield from self._oracles_in_handout(Path(scratch))

    def _oracles_in_handout(self, folder: Path) -> Iterator[str]:
        """Only a run shows which files a NumPy oracle opens."""
        if not any((folder / "reference").rglob("*.py")):
            return
        students_copy = Grader(assignment.load(folder), self.grader.programs)
        for task in students_copy.grade(self.root / "reference", self.options._replace(quick=True))["tasks"]:
            if task["verdict"] == "not_graded":
                yield (
                    f"{self._place(task['name'], 'provided')}: the handout can't grade this task: "
                    f"{task['summary']}. If the oracle opens a file, list it in provided."
                )

    def gradescope(self) -> Iterator[str]:
        yield from container.missing_packages(self.grader)
        yield from container.excesses(self.costs, self.outline, container.SHARE_OF_TIME_FOR_SOLUTIONS)


def _worded(finding: Finding, task: Task) -> str:
    place = f"{finding['file']}:{finding['line']}" if finding["line"] else task["file"]
    return f"reference/{place}: {finding['kind']}: {finding['message']}"


def _fault(task: Task, seed: int, *, timed: bool) -> str | None:
    solution = f"reference/{task['file']}"
    if finding := next((finding for finding in task["findings"] if finding["severity"] == "error"), None):
        return f"{_worded(finding, task)} (seed {seed})"
    if task["verdict"] != "passed":
        return f"{solution}: {task['verdict']}: {task['summary']} (seed {seed})"
    due = task["max_score"] - (0 if timed else task["runtime_max_points"])
    if exceeds(due, task["score"]):
        why = "hidden.toml has no cases" if task["hidden_points"] else task["runtime_note"]
        return f"{solution} earns {points(task['score'])} of {points(due)} points: {why}"
    return None
