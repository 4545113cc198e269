"""All that a report says about one task: causes first, then evidence, then advice."""

import re
from collections.abc import Iterator, Sequence

from rich.text import Text

from warpgrade.report import FAILURES, Case, Finding, Mismatch, OlderGpuRun, Runtime, Task
from warpgrade.scores import points
from warpgrade.terminal.findings import finding_lines, symptom_line
from warpgrade.terminal.text import harmless, indented
from warpgrade.terminal.values import value_paragraphs

SHOWN_ERRORS = 5
SHOWN_ADVICE = 3
SHOWN_COMPILER_LINES = 24
SHOWN_OUTPUT_LINES = 12
MAP_STYLES = {".": "green", "x": "bold red", "o": "yellow", "?": "magenta"}
MAP_LEGEND = {".": "right", "x": "wrong", "o": "partly wrong", "?": "never written"}
OUTPUT_FAULTS = ("mismatch", "unwritten_output")
# A note that points into a library's header, with its indented lines. One error can bring dozens.
LIBRARY_NOTE = re.compile(r"^/.*: note\b.*\n(?: .*\n)*", re.MULTILINE)

Paragraph = list[Text]


def task_paragraphs(task: Task, *, verbose: bool = False) -> list[Paragraph]:
    """Empty when the task's row in the table says it all."""
    return [paragraph for paragraph in _paragraphs(task, verbose) if paragraph]


def milliseconds(value: float) -> str:
    return f"{value:,.0f} ms" if value >= 1000 else f"{value:.3g} ms"


def older_gpu_sentence(run: OlderGpuRun) -> str:
    times = (f"{'over ' * t['cut_short']}{milliseconds(t['ms'])} at {t['size']}" for t in run["times"])
    took = f"It takes {', '.join(times)}." if run["times"] else ""
    return " ".join(filter(None, (took, run["note"]))) or "Its public cases give the same results there."


def _paragraphs(task: Task, verbose: bool) -> Iterator[Paragraph]:
    errors = [finding for finding in task["findings"] if finding["severity"] == "error"]
    advice = [finding for finding in task["findings"] if finding["severity"] == "advice"]
    failed = [case for case in task["cases"] if case["verdict"] in FAILURES]
    if not errors and task["verdict"] not in ("passed", "not_started"):
        yield indented(task["summary"], by=0)
    yield from _findings(errors, None if verbose else SHOWN_ERRORS, failed)
    if task["compiler_output"] and (verbose or task["verdict"] == "compile_error"):
        said = task["compiler_output"] if verbose else LIBRARY_NOTE.sub("", task["compiler_output"])
        yield [Text("The compiler said:"), *_excerpt(said, None if verbose else SHOWN_COMPILER_LINES)]
    if task["verdict"] != "not_started":
        yield _every_case(task) if verbose else _failed_cases(task, failed)
    chosen = [case for case in task["cases"] if "values" in case]
    for case in chosen:
        yield from value_paragraphs(case["values"])
    whole = verbose or bool(chosen)
    for case in [case for case in (task["cases"] if whole else failed) if case["output"]][
        : None if whole else 1
    ]:
        heading = harmless(f"Case {case['name']} printed:")
        yield [heading, *_excerpt(case["output"], None if whole else SHOWN_OUTPUT_LINES)]
    yield from _findings(advice, None if verbose else SHOWN_ADVICE)
    yield _runtime(task, verbose)
    yield [harmless(notice, "yellow") for notice in task["notices"]]
    yield [harmless(f"For staff: {flag['message']}", "magenta") for flag in task.get("flags", [])]


def _findings(findings: list[Finding], most: int | None, cases: Sequence[Case] = ()) -> Iterator[Paragraph]:
    mismatches = {case["name"]: case["mismatch"] for case in cases if "values" not in case}
    faults: list[list[Finding]] = []
    for finding in findings:
        if finding.get("symptom") and faults:
            faults[-1].append(finding)
        else:
            faults.append([finding])
    for finding, *symptoms in faults[:most]:
        mismatch = mismatches.pop(finding["case"], None) if finding["kind"] in OUTPUT_FAULTS else None
        # Beside a cause with a line, the map adds nothing.
        wanted = most is None or (findings[0]["kind"] in OUTPUT_FAULTS and not finding["line"])
        evidence = _evidence(mismatch, finding) if mismatch and wanted else []
        yield finding_lines(finding) + evidence + [symptom_line(symptom) for symptom in symptoms[:most]]
    if most and len(faults) > most:
        yield [Text(f"... and {len(faults) - most} more (--verbose shows all)", "dim")]


def _excerpt(text: str, most: int | None) -> Paragraph:
    lines = indented(text)
    if most is None or len(lines) <= most:
        return lines
    tail = most // 4
    gap = Text(f"  ... {len(lines) - most} lines left out (--verbose shows them)", "dim")
    return [*lines[: most - tail], gap, *lines[-tail:]]


def _evidence(mismatch: Mismatch, finding: Finding) -> Paragraph:
    name = mismatch["argument"]
    lines = []
    if finding["kind"] != "mismatch" and mismatch["expected"]:  # Otherwise the message gives these values.
        element = name + "".join(f"[{index}]" for index in mismatch["index"])
        bound = f" within {mismatch['bound']}" if mismatch["bound"] not in ("", "0") else ""
        lines.append(harmless(f"  {element} is {mismatch['got']}, expected {mismatch['expected']}{bound}"))
    if mismatch["total"] > 1:
        cells = "".join(mismatch["map"])
        legend = "  ".join(f"{mark} {meaning}" for mark, meaning in MAP_LEGEND.items() if mark in cells)
        lines.append(harmless(f"  Where, in {name} ({' x '.join(map(str, mismatch['shape']))}):  {legend}"))
        for row in mismatch["map"]:
            lines.append(Text.assemble("    ", *(harmless(cell, MAP_STYLES.get(cell, "")) for cell in row)))
    return lines


def _failed_cases(task: Task, failed: list[Case]) -> Paragraph:
    passed = [case for case in task["cases"] if case["verdict"] == "passed"]
    if not (failed and passed):
        return []
    return [
        harmless(f"{label}: {', '.join(case['name'] for case in cases)}")
        for label, cases in (("Failed", failed), ("Passed", passed))
    ]


def _every_case(task: Task) -> Paragraph:
    names = [f"{case['name']} {case.get('size', '')}".rstrip() for case in task["cases"]]
    lines = []
    for name, case in zip(names, task["cases"], strict=True):
        score = f"{points(case['score'])} / {points(case['max_score'])}"
        row = f"  {name:{max(map(len, names))}}  {case['verdict']:14} {score:>12}  {case['detail']}"
        lines.append(harmless(row.rstrip()))
    return lines


def _runtime(task: Task, verbose: bool) -> Paragraph:
    runtime = task["runtime"]
    timed = [f"Case {case['name']} took {milliseconds(case['ms'])}." for case in task["cases"] if case["ms"]]
    if runtime is None:
        unexplained = task["verdict"] == "passed" and task["runtime_max_points"] > 0
        lines = (
            [f"Runtime: {task['runtime_note']}"] if task["runtime_note"] and (unexplained or verbose) else []
        )
    elif verbose or runtime["points"] < runtime["max_points"]:
        lines = [
            *_runtime_sentences(runtime, verbose),
            task["runtime_note"] * (verbose or task["verdict"] == "passed"),
        ]
    else:
        lines = []
    return [harmless(line) for line in timed + lines if line]


def _runtime_sentences(runtime: Runtime, verbose: bool) -> list[str]:
    def comparison(timed: Runtime) -> str:
        text = (
            f"At {timed['size']} it takes {'over ' * timed['cut_short']}{timed['ratio']:.2f} times as long "
            f"as the reference ({timed['source']}, {timed['gpu']})."
        )
        if verbose and timed.get("work") and not timed["cut_short"]:
            unit = timed["work_unit"].replace("_", "-")
            text += f" That is {timed['work'] / timed['ms'] / 1e6:,.1f} billion {unit} a second."
        return text

    workloads = runtime.get("workloads", [])
    sentence = f"Runtime: {points(runtime['points'])} of {points(runtime['max_points'])} points."
    if not workloads:
        sentence += f" {comparison(runtime)}"
    if runtime["share"] < 1:
        sentence += f" The points are scaled by the {runtime['share']:.0%} of correctness points earned."
    return [
        sentence,
        *(f"  {points(w['points'])} of {points(w['max_points'])}: {comparison(w)}" for w in workloads),
    ]
