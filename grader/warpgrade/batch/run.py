"""One run of a batch, from the download to the gradebook."""

import hashlib
import re
import shutil
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import PurePosixPath

from warpgrade import grading
from warpgrade.batch import devices, git, outputs, ownership, release
from warpgrade.batch.copies import Copies
from warpgrade.batch.course import Course, gather_class
from warpgrade.batch.downloads import open_download
from warpgrade.batch.gradebook import Gradebook, open_gradebook
from warpgrade.batch.grades import Grade, Scheme
from warpgrade.batch.jobs import Job, Worker, plan
from warpgrade.batch.local import run_here
from warpgrade.batch.marks import marks_of, read_hand_tasks
from warpgrade.batch.messages import print_moves, print_summary, progress_of, say
from warpgrade.batch.outcomes import Outcome, better_as_handed_in, files_lacking, outcome_of
from warpgrade.batch.overview import Overview, StudentLink
from warpgrade.batch.platforms.base import Download
from warpgrade.batch.remote import run_on_cluster
from warpgrade.batch.settings import BatchSettings
from warpgrade.batch.slurm import Cluster
from warpgrade.batch.stamps import StatementHistory
from warpgrade.batch.store import Result, Store
from warpgrade.batch.unpacking import Unpacked, unpack
from warpgrade.errors import WarpgradeError
from warpgrade.late import read_policy
from warpgrade.merging import only

# Where staff have supplied files, the student's own are graded too, under this name.
HANDED_IN = "{} (as handed in)"


class Batch:
    """Whatever can be wrong with the call is found before the first submission is graded."""

    def __init__(self, grader: grading.Grader, store: Store, settings: BatchSettings) -> None:
        self._grader, self._store, self._settings = grader, store, settings
        assignment, self._outline = grader.assignment, grader.outline()
        maxima = {task["name"]: task["max_score"] for task in self._outline["tasks"]} | read_hand_tasks(
            assignment
        )
        policy = read_policy(assignment)
        ownership.claim_for(store, assignment, self._outline)
        if not settings.regrade or settings.dry_run:
            ownership.require_secret(store, assignment)
        state = store.state()
        self._scheme = Scheme(
            maxima, policy, StatementHistory(state.get("stamps", {})), state.get("accepted", {})
        )
        self._machine = grading.machine(grader.programs, assignment.cache)
        self._gpus = devices.usable_gpus(self._machine, self._outline["architecture"])
        self._overview, self._copies = Overview(self._outline), Copies(store, assignment)
        self._notices: list[str] = []
        self._incomplete: list[str] = []  # Whose earlier attempts may hold more.

        sbatch = settings.slurm or []
        asks_for_gpu = any(re.match(r"--gpus|-G|--gres.*gpu|gpu(:|$)", option) for option in sbatch)
        has_gpu = bool(self._gpus) if settings.slurm is None else asks_for_gpu
        chosen = devices.choose(store, settings.device, has_gpu, self._outline["runtime_source"])
        if chosen.device == "gpu" and not asks_for_gpu:
            sbatch = ["--gres=gpu:1", *sbatch]
        self._cluster = Cluster(store.root / "slurm", sbatch, settings.jobs)
        self._runtime_source = devices.SOURCES[chosen.runtime]

        options = grading.Options(
            mode="staff",
            device=chosen.device,
            runtime=chosen.runtime,
            reuse=not settings.regrade,
            protect=[settings.source, settings.out, *filter(None, [settings.sheet])],
        )
        self._worker = Worker.make(grader, store, options, settings.keep_higher)
        if not settings.regrade:
            ownership.require_seed(store, assignment, self._worker.ungraded["seed"])

    def run(self) -> int:
        settings, store, maxima = self._settings, self._store, self._scheme.maxima
        gradebook = open_gradebook(store, settings, sum(maxima.values()))
        sheet = gradebook.sheet if gradebook else None
        roster = {roster_row.student.id for roster_row in sheet.roster_rows} if sheet else set()
        with open_download(settings.source, roster) as download:
            course = gather_class(store, download, sheet, maxima)
            self._choose_commits(course)
            unpacked = self._unpack(course)
        self._grade_what_changed(download, unpacked)

        outcomes = {id: self._report(course, id, unpacked[id]) for id in course.submissions}
        grades = self._grades(course, outcomes, download.unmatched_advice if sheet else "")
        self._take_notice(download, grades)
        if settings.dry_run:
            moves = outputs.final_moves(store, grades)
            print_summary(grades, self._notices)
            print_moves("Final scores that would move:", moves)
            say(f"\nThis was a dry run: {len(moves)} would move, and nothing in {settings.out} has changed.")
        else:
            self._publish(download, grades, gradebook, {id: each.notes for id, each in unpacked.items()})
        if sheet and not any(grade.enrolment.roster_row and grade.enrolment.submission for grade in grades):
            raise WarpgradeError(f"no grade could be put in the gradebook: {download.unmatched_advice}")
        return 2 if any(grade.is_unfinished for grade in grades) else 0

    def _choose_commits(self, course: Course) -> None:
        policy = self._scheme.policy
        clones = {id: work.clone for id, work in course.submissions.items() if work.clone}
        if not (clones and policy.due):
            return
        if self._store.state().get("ignores_commits"):
            self._notices.append(
                "Clones were graded at their latest state. To apply late.due, use a new --out."
            )
            return
        self._notices.append(git.NOTICE)
        for id, clone in clones.items():
            adjustments = map(course.adjustment, course.authors[id])
            days = max(max(each.extension_days or 0, each.days_late or 0) for each in adjustments)
            deadline = policy.due + timedelta(days=days, minutes=policy.grace_minutes)
            git.take_last_commit(course.submissions[id], clone, deadline)

    def _unpack(self, course: Course) -> dict[str, Unpacked]:
        tasks, folder_of = self._grader.assignment.tasks.values(), self._store.folder_of
        files = [PurePosixPath(name).name for task in tasks for name in task.student_files]
        return {
            id: unpack(work, folder_of(id), files, folder_of(HANDED_IN.format(id)))
            for id, work in course.submissions.items()
        }

    def _grade_what_changed(self, download: Download, unpacked: Mapping[str, Unpacked]) -> None:
        options = self._worker.options
        secret = hashlib.sha256(self._grader.assignment.secret().encode()).hexdigest()
        shared = f"{self._machine['key']} {options.device} {options.runtime} {secret}"
        keys = {task["name"]: f"{task['key']} {shared}" for task in self._outline["tasks"]}
        own = {HANDED_IN.format(id): each.handed_in for id, each in unpacked.items() if each.handed_in}
        plans = (
            plan(self._store, id, each, keys, self._settings.regrade)
            for id, each in {**unpacked, **own}.items()
        )
        jobs = [job for job in plans if job.keys]
        changed = [job.submission for job in jobs if job.submission in unpacked]
        for id in changed:
            for note in unpacked[id].notes:
                say(f"{id}: {note}")
        say(
            f"{len(unpacked)} submissions from {download.platform.name}: {len(changed)} to grade, "
            f"{len(unpacked) - len(changed)} unchanged. Runtime is {self._runtime_source}."
        )
        if jobs:
            self._grade(jobs)

    def _grade(self, jobs: Sequence[Job]) -> None:
        on_cluster, gpus = self._settings.slurm is not None, self._gpus
        if on_cluster and not shutil.which("sbatch"):
            raise WarpgradeError("--slurm needs sbatch, which is not on PATH. Run this on the login node.")
        if not on_cluster and self._worker.options.device == "gpu":
            if not gpus:
                problem = self._machine["gpu_problem"] or "those here are too old for the assignment"
                raise WarpgradeError(
                    f"this class is graded on a GPU, and this machine has none to use: {problem}"
                )
            gpus = devices.shared_gpus(self._machine, gpus)
        with progress_of([job.submission for job in jobs]) as on_finished:
            if on_cluster:
                run_on_cluster(self._worker, jobs, self._cluster, on_finished)
            else:
                run_here(self._worker, jobs, self._settings.jobs, gpus, on_finished)

    def _result(self, submission: str) -> Result:
        result = self._store.result(submission)
        if result is None:
            raise WarpgradeError(f"{self._store.result_file(submission)} has gone. Run the batch again.")
        # A task may have left the assignment since this result was stored.
        result["report"] = only(result["report"], self._grader.assignment.tasks)
        return result

    def _report(self, course: Course, id: str, unpacked: Unpacked) -> Outcome:
        result, authors = self._result(id), course.authors[id]
        report, outcome = result["report"], outcome_of(course.submissions[id], result, unpacked)
        if unpacked.handed_in:
            outcome.flags += better_as_handed_in(report, self._result(HANDED_IN.format(id))["report"])
        names = "; ".join(student.label for student in authors)
        if course.submissions[id].partial and files_lacking(report):
            self._incomplete.append(names)
        if result.get("kept_higher"):
            self._notices.append(f"{names}: a regrade gave less, and the earlier score was kept.")
        if not self._settings.dry_run:
            outputs.write_reports(self._worker, id, report, names, list(dict.fromkeys(unpacked.notes)))
            self._overview.add(report, StudentLink(names, outcome.page))
            self._copies.add(id, authors, report)
        return outcome

    def _grades(self, course: Course, outcomes: Mapping[str, Outcome], unmatched_advice: str) -> list[Grade]:
        claimed = {adjustment.same_as for adjustment in course.adjustments.values()}
        grades = []
        for enrolment in course.enrolments:
            student, work = enrolment.student, enrolment.submission
            group = [member.id for member in course.authors[work.id]] if work else []
            outcome, marks = (
                outcomes[work.id] if work else Outcome(),
                marks_of(student.id, group, course.marks),
            )
            grade = self._scheme.grade(enrolment, outcome, course.adjustment(student), marks)
            if unmatched_advice and not enrolment.roster_row and grade.id not in claimed:
                grade.flags.append(f"Unknown: {unmatched_advice}")
            grades.append(grade)
        return grades

    def _take_notice(self, download: Download, grades: Sequence[Grade]) -> None:
        if unclaimed := [name for name in download.unclaimed if not name.startswith(".")]:
            self._notices.append(f"These files belong to no student: {', '.join(unclaimed)}")
        if gone := sorted(self._store.state().get("scores", {}).keys() - {grade.id for grade in grades}):
            self._notices.append(f"Graded earlier, but not in this download: {', '.join(gone)}")
        if self._incomplete:
            self._notices.append(
                f"{download.platform.name} downloads only the latest attempt. These lack a task's file, "
                f"so see whether they made an earlier one: {'; '.join(self._incomplete)}"
            )
        if len(gpus := self._overview.gpus) > 1:
            self._notices.append(f"Times come from different GPUs: {', '.join(sorted(gpus))}")
        is_timed = git.NOTICE in self._notices or any(grade.days_late is not None for grade in grades)
        if (
            self._scheme.policy.percent_per_day
            and not is_timed
            and (advice := download.platform.lateness_advice)
        ):
            self._notices.append(f"There is a late policy, but nothing says who was late. It needs {advice}.")

    def _publish(
        self,
        download: Download,
        grades: Sequence[Grade],
        gradebook: Gradebook | None,
        notes: Mapping[str, list[str]],
    ) -> None:
        store, out, scheme, platform = self._store, self._settings.out, self._scheme, download.platform
        outputs.write_grades(store, grades, self._grader.assignment.tasks)
        filled = gradebook.write(store, grades, scheme) if gradebook else 0
        is_released = self._settings.release or store.state().get("released", False)
        store.update_state({"stamps": scheme.stamps.known, "released": is_released})
        if is_released:
            scale = gradebook.scale if gradebook else 1
            self._notices += release.Release(store, platform, scheme.maxima, scale).write(grades, notes)
        self._notices += self._copies.write(self._outline["title"])
        self._overview.write(
            store.root / "class.html", grades, scheme.maxima, self._runtime_source, self._notices
        )

        raw_moves, final_moves = outputs.record_moves(store, grades), outputs.final_moves(store, grades)
        print_moves("Scores that moved:", raw_moves)
        told = {(grade.id, old, new) for grade, old, new in raw_moves}
        print_moves(
            "Final scores that moved:",
            (m for m in final_moves if (m.grade.id, m.before, m.after) not in told),
        )
        print_summary(grades, self._notices)
        say(f"Raw scores are in {out / 'grades.csv'}, and those after adjustments in {out / 'final.csv'}.")
        say(f"Review the class in {out / 'class.html'}, and likely copies in {out / 'similar.html'}.")
        if gradebook and filled:
            say(f"Import {out / 'gradebook.csv'} into {gradebook.sheet.platform}. It has {filled} grades.")
            if gradebook.sheet.import_advice:
                say(gradebook.sheet.import_advice)
        if not is_released:
            say(f"Only {out / 'feedback'} may go to students. Once the grades are final, add --release.")
        elif platform.upload_advice:
            say(f"Give {out / release.ARCHIVE} to {platform.name}, {platform.upload_advice}.")
        else:
            say(f"Each student's feedback, with the final score, is in {out / release.FOLDER}.")
