"""Whether Gradescope's container can grade an assignment."""

import json
from collections.abc import Iterator, Mapping
from importlib import metadata

from warpgrade import oracle_imports
from warpgrade.authoring.usage import Usage, measured
from warpgrade.files import write_atomically
from warpgrade.grading import Grader, Options
from warpgrade.report import Outline, Task
from warpgrade.setup.python_packages import distribution_name

CPU_SHARE = 0.5  # Of Gradescope's default container.
SHARE_OF_TIME_IN_A_RUN = 0.8  # A run stops there, to have time to write its results.
SHARE_OF_TIME_FOR_SOLUTIONS = 0.5  # The rest is for submissions that are slower than the reference.
COPIES_OF_BUFFERS = 2  # At least the judge's and the program's.


def measured_grade(grader: Grader, task: str, key: str) -> tuple[Task, Usage]:
    """Grades the solution as Gradescope would, and keeps what that cost under the task's key."""
    options = Options(tasks=[task], device="cpu", seed=1, runtime="model", reuse=False)
    with measured() as usage:
        (graded,) = grader.grade(grader.assignment.root / "reference", options)["tasks"]
    if graded["verdict"] == "passed":
        write_atomically(grader.assignment.cache / f"usage-{task}.json", json.dumps({key: vars(usage)}))
    return graded, usage


def _usage(grader: Grader, task: str, key: str) -> Usage:
    file = grader.assignment.cache / f"usage-{task}.json"
    known = json.loads(file.read_text()).get(key) if file.exists() else None
    return Usage(**known) if known else measured_grade(grader, task, key)[1]


def missing_packages(grader: Grader) -> Iterator[str]:
    course = grader.assignment
    listed = set(map(distribution_name, course.python_packages()))
    oracles = {task.oracle for task in course.tasks.values() if task.oracle}
    for file, line, module in (
        each for oracle in sorted(oracles) for each in oracle_imports.foreign_imports(oracle)
    ):
        names = (
            [module]
            if distribution_name(module) in listed
            else metadata.packages_distributions().get(module, [module])
        )
        if listed.isdisjoint(map(distribution_name, names)):
            yield (
                f"{file.relative_to(course.root)}:{line}: {module} would be missing in handouts and on "
                f'Gradescope. Add python_packages = ["{names[0]}"] to assignment.toml.'
            )


def _too_large(task: str, megabytes: float, outline: Outline) -> str:
    return (
        f"{task} needs at least {megabytes:.0f} MB, and the container has {outline['container_mib']:.0f} MB. "
        "Make its largest case or timed size smaller, or choose a larger container and set "
        "gradescope.memory_mib."
    )


def excesses(costs: Mapping[str, Usage], outline: Outline, share_of_time: float) -> Iterator[str]:
    seconds = sum(cost.cpu_seconds for cost in costs.values()) / CPU_SHARE
    if seconds > (allowed := share_of_time * outline["container_seconds"]):
        yield (
            f"the solutions take {seconds:.0f} s on half a CPU, and should need at most {allowed:.0f} s. "
            "Use fewer or smaller cases, or choose a longer timeout and set gradescope.seconds."
        )
    for task, cost in costs.items():
        if cost.peak_megabytes > outline["container_mib"]:
            yield _too_large(task, cost.peak_megabytes, outline)


def refusals(grader: Grader, outline: Outline) -> list[str]:
    """What can be told without a run comes first."""
    least = {task["name"]: COPIES_OF_BUFFERS * task["buffer_bytes"] / 2**20 for task in outline["tasks"]}
    plain = [
        _too_large(task, size, outline) for task, size in least.items() if size > outline["container_mib"]
    ]
    if plain := [*missing_packages(grader), *plain]:
        return plain
    costs = {task["name"]: _usage(grader, task["name"], task["key"]) for task in outline["tasks"]}
    return list(excesses(costs, outline, SHARE_OF_TIME_IN_A_RUN))
