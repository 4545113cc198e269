"""One run of a batch, from the download to the gradebook."""

import hashlib
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from warpgrade import grading
from warpgrade.batch import devices, outputs
from warpgrade.batch.adjustments import Adjustment
from warpgrade.batch.course import Gradebook, gather_class, open_gradebook
from warpgrade.batch.downloads import open_download
from warpgrade.batch.grades import Grade, Outcome, grade_of, outcome_of
from warpgrade.batch.jobs import Job, Worker, plan
from warpgrade.batch.local import run_here
from warpgrade.batch.messages import print_summary, progress_of, say
from warpgrade.batch.overview import Overview, Who
from warpgrade.batch.remote import run_on_cluster
from warpgrade.batch.roster import Enrolment
from warpgrade.batch.slurm import Cluster
from warpgrade.batch.store import Store
from warpgrade.batch.submission import Download
from warpgrade.batch.unpacking import Unpacked, unpack
from warpgrade.errors import WarpgradeError
from warpgrade.late import read_policy
from warpgrade.merging import blank_report, merged


@dataclass
class Request:
    source: Path
    out: Path
    device: str
    jobs: int | None
    slurm: list[str] | None  # Options for sbatch; None grades on this machine.
    sheet: Path | None
    column: str | None
    worth: float | None
    regrade: bool


class Batch:
    """Whatever can be wrong with the call is found before the first submission is graded."""

    def __init__(self, grader: grading.Grader, store: Store, request: Request) -> None:
        self._grader, self._store, self._request = grader, store, request
        self._outline = grader.outline()
        self._policy = read_policy(grader.assignment)
        self._machine = grading.machine(grader.programs, grader.assignment.cache)
        self._gpus = devices.usable_gpus(self._machine, grader.assignment)
        self._notices: list[str] = []

        sbatch = request.slurm or []
        asks_for_gpu = any(re.match(r"--gpus|-G|--gres.*gpu|gpu(:|$)", option) for option in sbatch)
        has_gpu = bool(self._gpus) if request.slurm is None else asks_for_gpu
        chosen = devices.choose(store, request.device, has_gpu, self._outline["runtime_source"])
        if chosen.device == "gpu" and not asks_for_gpu:
            sbatch = ["--gres=gpu:1", *sbatch]
        self._cluster = Cluster(store.root / "slurm", sbatch, request.jobs)
        self._runtime_source = devices.SOURCES[chosen.runtime]

        protect = [request.source, store.root, *filter(None, [request.sheet])]
        options = grading.Options(
            mode="staff",
            device=chosen.device,
            runtime=chosen.runtime,
            reuse=not request.regrade,
            protect=protect,
        )
        self._worker = Worker(grader, store, options, blank_report(grader, options._replace(device="cpu")))

    def run(self) -> int:
        request, store, max_score = self._request, self._store, self._outline["max_score"]
        gradebook = open_gradebook(store, request.sheet, request.column, request.worth, max_score)
        sheet = gradebook.sheet if gradebook else None
        roster = {seat.student.id for seat in sheet.seats} if sheet else set()
        self._cluster.wait_for_earlier_jobs()
        with open_download(request.source, roster) as download:
            enrolments, adjustments = gather_class(store, download, sheet, max_score)
            submissions = {e.submission.id: e.submission for e in enrolments if e.submission}
            files = [task["file"] for task in self._outline["tasks"]]
            unpacked = {id: unpack(submissions[id], store.folder_of(id), files) for id in submissions}

        task_keys = self._task_keys()
        jobs = [
            job
            for id in submissions
            if (job := plan(store, id, unpacked[id], task_keys, request.regrade)).keys
        ]
        for job in jobs:
            for note in unpacked[job.submission].notes:
                say(f"{job.submission}: {note}")
        say(
            f"{len(submissions)} submissions from {download.platform}: {len(jobs)} to grade, "
            f"{len(submissions) - len(jobs)} unchanged. Runtime is {self._runtime_source}."
        )
        if jobs:
            self._grade(jobs)

        overview = Overview(self._outline)
        authors: dict[str, list[str]] = {id: [] for id in submissions}
        for enrolment in enrolments:
            if enrolment.submission:
                authors[enrolment.submission.id].append(enrolment.student.label)
        outcomes = {
            id: self._report(id, "; ".join(authors[id]), unpacked[id], overview) for id in submissions
        }
        grades = self._grades(enrolments, outcomes, adjustments, has_sheet=sheet is not None)
        self._take_notice(download, grades, overview)
        self._publish(grades, overview, gradebook)
        return 2 if any(g.outcome.grader_failed and not g.decided_by_staff for g in grades) else 0

    def _task_keys(self) -> dict[str, str]:
        options = self._worker.options
        secret = hashlib.sha256(self._grader.assignment.secret().encode()).hexdigest()
        shared = f"{self._machine['key']} {options.device} {options.runtime} {secret}"
        return {task["name"]: f"{task['key']} {shared}" for task in self._outline["tasks"]}

    def _grade(self, jobs: Sequence[Job]) -> None:
        on_cluster = self._request.slurm is not None
        if on_cluster and not shutil.which("sbatch"):
            raise WarpgradeError("--slurm needs sbatch, which is not on PATH. Run this on the login node.")
        if not on_cluster and self._worker.options.device == "gpu" and not self._gpus:
            problem = self._machine["gpu_problem"] or "those here are too old for the assignment"
            raise WarpgradeError(
                f"this class is graded on a GPU, and this machine has none to use: {problem}"
            )
        with progress_of([job.submission for job in jobs]) as on_finished:
            if on_cluster:
                run_on_cluster(self._worker, jobs, self._cluster, on_finished)
            else:
                run_here(self._worker, jobs, self._request.jobs, self._gpus, on_finished)

    def _report(self, submission: str, names: str, unpacked: Unpacked, overview: Overview) -> Outcome:
        result = self._store.result(submission)
        if result is None:
            raise WarpgradeError(f"{self._store.result_file(submission)} has gone. Run the batch again.")
        # A task may have left the assignment since this result was stored.
        report = result["report"] = merged(
            result["report"], result["report"], (), self._grader.assignment.tasks
        )
        page = outputs.write_reports(self._worker, submission, report, names, unpacked.notes)
        overview.add(report, Who(names, page))
        candidates = self._grader.candidates(self._store.folder_of(submission)) if result["failures"] else {}
        return outcome_of(result, page, unpacked, any(len(files) > 1 for files in candidates.values()))

    def _grades(
        self,
        enrolments: Sequence[Enrolment],
        outcomes: Mapping[str, Outcome],
        adjustments: Mapping[str, Adjustment],
        has_sheet: bool,
    ) -> list[Grade]:
        claimed = {adjustment.same_as for adjustment in adjustments.values()}
        grades = []
        for enrolment in enrolments:
            outcome = outcomes[enrolment.submission.id] if enrolment.submission else Outcome()
            adjustment = adjustments.get(enrolment.student.id, Adjustment())
            grade = grade_of(enrolment, outcome, adjustment, self._policy)
            if has_sheet and not enrolment.seat and grade.id not in claimed:
                grade.flags.append("Unknown: no single row of the sheet matches. Link one with same_as.")
            grades.append(grade)
        return grades

    def _take_notice(self, download: Download, grades: Sequence[Grade], overview: Overview) -> None:
        if download.strays:
            self._notices.append(f"These files belong to no student: {', '.join(download.strays)}")
        if gone := sorted(self._store.state().get("scores", {}).keys() - {grade.id for grade in grades}):
            self._notices.append(f"Graded earlier, but not in this download: {', '.join(gone)}")
        if len(overview.gpus) > 1:
            self._notices.append(f"Times come from different GPUs: {', '.join(sorted(overview.gpus))}")
        untimed = download.platform != "Canvas" and all(grade.days_late is None for grade in grades)
        if self._policy.percent_per_day and untimed:
            self._notices.append(
                "There is a late policy, but nothing says who was late. It needs late.due for Gradescope, "
                "the worksheet for Moodle, or days_late in adjustments.csv."
            )

    def _publish(self, grades: Sequence[Grade], overview: Overview, gradebook: Gradebook | None) -> None:
        store, out = self._store, self._request.out
        outputs.write_grades(store, grades, self._grader.assignment.tasks)
        filled = outputs.write_gradebook(store, grades, gradebook.sheet, gradebook.scale) if gradebook else 0
        overview.write(store.root / "class.html", grades, self._runtime_source, self._notices)
        print_summary(grades, outputs.record_moves(store, grades), self._notices)
        say(f"Raw scores are in {out / 'grades.csv'}, and those after adjustments in {out / 'final.csv'}.")
        if gradebook:
            say(f"Import {out / 'gradebook.csv'} into {gradebook.sheet.platform}. It has {filled} grades.")
            say(gradebook.sheet.import_advice)
        say(f"Open {out / 'class.html'} for the overview. Only {out / 'feedback'} may go to students.")
