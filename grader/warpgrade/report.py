"""The judge's answers, as docs/report-format.md describes them."""

from typing import Literal, TypedDict

Verdict = Literal[
    "passed",
    "not_started",
    "compile_error",
    "wrong_answer",
    "runtime_error",
    "timeout",
    "rule_violation",
    "not_graded",
]
FAILURES = frozenset({"compile_error", "wrong_answer", "runtime_error", "timeout", "rule_violation"})


class Note(TypedDict):
    file: str
    line: int
    text: str
    source: str


class _OrderedFinding(TypedDict, total=False):
    symptom: bool


class Finding(_OrderedFinding):
    kind: str
    severity: Literal["error", "advice"]
    file: str
    line: int
    case: str
    message: str
    cure: str
    source: str
    notes: list[Note]


class Mismatch(TypedDict):
    argument: str
    shape: list[int]
    index: list[int]
    got: str
    expected: str
    bound: str
    wrong: int
    unwritten: int
    total: int
    map: list[str]
    picture: list[str]


class ValueTable(TypedDict):
    argument: str
    role: Literal["input", "result", "expected"]
    shape: list[int]
    rows: list[list[str]]
    wrong: list[list[bool]]


class _CaseExtras(TypedDict, total=False):
    size: str
    values: list[ValueTable]


class Case(_CaseExtras):
    name: str
    hidden: bool
    verdict: Verdict
    score: float
    max_score: float
    kinds: list[str]
    detail: str
    output: str
    ms: float | None
    mismatch: Mismatch | None


class _RuntimeExtras(TypedDict, total=False):
    work: float
    work_unit: str
    workloads: list["Runtime"]


class Runtime(_RuntimeExtras):
    source: Literal["measured", "modelled"]
    gpu: str
    size: str
    ms: float
    reference_ms: float
    ratio: float
    points: float
    max_points: float
    share: float
    reference_recorded: bool
    whole_call_ms: float | None
    vendor_share: float | None
    samples: int
    cut_short: bool
    breakdown: dict[str, float]


class Flag(TypedDict):
    kind: str
    message: str


class OlderGpuTime(TypedDict):
    size: str
    ms: float
    cut_short: bool


class OlderGpuRun(TypedDict):
    gpu: str
    times: list[OlderGpuTime]
    note: str


class _TaskExtras(TypedDict, total=False):
    older_gpu: OlderGpuRun
    flags: list[Flag]
    doubt: Literal["ambiguous", "unreadable"]


class Task(_TaskExtras):
    name: str
    title: str
    file: str
    signature: str
    verdict: Verdict
    summary: str
    score: float
    max_score: float
    open_points: float
    hidden_points: float
    device: str
    provisional: bool
    cached: bool
    notices: list[str]
    file_hashes: dict[str, str]
    compiler_output: str
    findings: list[Finding]
    cases: list[Case]
    runtime: Runtime | None
    runtime_max_points: float
    runtime_note: str


class _ReportExtras(TypedDict, total=False):
    architecture: int  # Earlier versions' reports lack it.
    student_view: "Report"


class Report(_ReportExtras):
    format: int
    title: str
    mode: Literal["student", "staff"]
    device: str
    gpu: str | None
    seed: int
    input: str | None
    toolchain: str
    notices: list[str]
    score: float
    max_score: float
    open_points: float
    hidden_points: float
    tasks: list[Task]


class Progress(TypedDict, total=False):
    task: str
    stage: str
    done: float
    total: float
    verdict: Verdict
    report: Task


class TaskOutline(TypedDict):
    name: str
    title: str
    file: str
    signature: str
    max_score: float
    hidden_points: float
    timed: bool
    timed_on_gpu_alone: bool
    sources: list[str]
    buffer_bytes: int
    reads_data: bool
    rejects: list[str]
    idle_keys: list[str]
    key: str


class Outline(TypedDict):
    title: str
    architecture: int
    max_score: float
    key: str
    runtime_source: str
    container_mib: float
    container_seconds: float
    tasks: list[TaskOutline]


class InstalledGpu(TypedDict):
    index: int
    name: str
    uuid: str
    architecture: int
    memory_mib: int


class Machine(TypedDict):
    gpus: list[InstalledGpu]
    gpu_problem: str
    toolchain: str
    toolchain_problem: str
    key: str
