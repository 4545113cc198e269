"""The page for a whole class. It takes reports one at a time, and keeps only counts."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from warpgrade.batch.grades import Grade
from warpgrade.html.rendering import write_page
from warpgrade.report import FAILURES, Outline, Report, Task

BINS = 10
LEADERS = 10
LONGEST_SUMMARY = 160


class StudentLink(NamedTuple):
    label: str
    page: str


class Time(NamedTuple):
    ratio: float
    ms: float
    who: StudentLink


@dataclass
class TaskStatistics:
    name: str
    title: str
    verdicts: Counter[str] = field(default_factory=Counter)
    tried: Counter[str] = field(default_factory=Counter)  # By case, as is `passed`.
    passed: Counter[str] = field(default_factory=Counter)
    causes: dict[str, list[tuple[StudentLink, str]]] = field(default_factory=lambda: defaultdict(list))
    times: list[Time] = field(default_factory=list)

    def add(self, task: Task, who: StudentLink) -> None:
        self.verdicts[task["verdict"]] += 1
        if task["verdict"] in ("not_started", "not_graded"):
            return
        for case in task["cases"]:
            # The case for the timed size is listed only where it failed, so it has no rate.
            if case["max_score"]:
                name = f"{case['name']} {case.get('size', '')}".rstrip()
                self.tried[name] += 1
                self.passed[name] += case["verdict"] == "passed"
        if task["verdict"] in FAILURES:
            errors = (finding["kind"] for finding in task["findings"] if finding["severity"] == "error")
            self.causes[next(errors, task["verdict"])].append((who, task["summary"][:LONGEST_SUMMARY]))
        elif (runtime := task["runtime"]) and runtime["points"] > 0:
            self.times.append(Time(runtime["ratio"], runtime["ms"], who))

    def ranked_causes(self) -> list[tuple[str, list[tuple[StudentLink, str]]]]:
        return sorted(self.causes.items(), key=lambda cause: -len(cause[1]))

    def fastest(self) -> list[Time]:
        return sorted(self.times)[:LEADERS]


@dataclass
class Cause:
    """One kind of mistake, over all tasks."""

    name: str
    students: dict[StudentLink, list[str]] = field(default_factory=dict)  # With what went wrong in each task.


class Section(NamedTuple):
    name: str
    students: int
    blank: int
    median: float | None
    mean: float | None


def _section(name: str, grades: Sequence[Grade]) -> Section:
    finals = [grade.final for grade in grades if grade.final is not None]
    averages = (statistics.median(finals), statistics.fmean(finals)) if finals else (None, None)
    return Section(name, len(grades), sum(not grade.final_text for grade in grades), *averages)


def _queue(grades: Sequence[Grade]) -> list[tuple[str, Grade]]:
    """Who needs a look, the most pressing first."""
    tests: dict[str, Callable[[Grade], object]] = {
        "blank": lambda grade: not grade.final_text and grade.outcome.status != "missing",
        "zero": lambda grade: 0 in (grade.final, grade.outcome.raw),
        "flagged": lambda grade: grade.flags,
        "missing": lambda grade: not grade.final_text,
    }
    reasons = [(next((name for name, test in tests.items() if test(g)), ""), g) for g in grades]
    return [(reason, grade) for name in tests for reason, grade in reasons if reason == name]


class Overview:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._tasks = {task["name"]: TaskStatistics(task["name"], task["title"]) for task in outline["tasks"]}
        self.gpus: set[str] = set()  # Those that times were measured on or modelled for.

    def add(self, report: Report, who: StudentLink) -> None:
        for task in report["tasks"]:
            self._tasks[task["name"]].add(task, who)
            if task["runtime"]:
                self.gpus.add(task["runtime"]["gpu"])

    def _causes(self) -> list[Cause]:
        causes: dict[str, Cause] = {}
        for task in self._tasks.values():
            for name, failures in task.causes.items():
                students = causes.setdefault(name, Cause(name)).students
                for who, summary in failures:
                    students.setdefault(who, []).append(f"{task.name}: {summary}")
        return sorted(causes.values(), key=lambda cause: -len(cause.students))

    def write(
        self,
        path: Path,
        grades: Sequence[Grade],
        maxima: Mapping[str, float],
        runtime_source: str,
        notices: Sequence[str],
    ) -> None:
        causes = self._causes()
        failures: dict[str, list[str]] = defaultdict(list)  # By page.
        for cause in causes:
            for who, summaries in cause.students.items():
                failures[who.page] += summaries
        sections: dict[str, list[Grade]] = defaultdict(list)
        for grade in grades:
            sections[grade.enrolment.student.section].append(grade)
        maximum = self._outline["max_score"]
        scores = [grade.outcome.raw for grade in grades if grade.outcome.raw is not None]
        bins = Counter(min(int(BINS * score / maximum), BINS - 1) for score in scores if maximum)
        write_page(
            path,
            "class.html",
            title=self._outline["title"],
            max_score=maximum,
            runtime_source=runtime_source,
            notices=notices,
            grades=grades,
            flagged=sum(bool(grade.flags) for grade in grades),
            queue=_queue(grades),
            causes=causes,
            failures=failures,
            sections=[_section(*each) for each in sorted(sections.items())] if any(sections) else [],
            task_names=list(maxima),
            has_copies=path.with_name("similar.html").exists(),
            scores=scores,
            median=statistics.median(scores) if scores else None,
            mean=statistics.fmean(scores) if scores else None,
            histogram=[bins[index] for index in range(BINS)],
            tasks=list(self._tasks.values()),
        )
