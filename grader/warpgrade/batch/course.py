"""Who is in the class and what each handed in: the download, the sheet and the TA's own files together."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from warpgrade.batch.adjustments import Adjustment, read_adjustments
from warpgrade.batch.downloads import items_on_disk
from warpgrade.batch.marks import HandMark, read_marks
from warpgrade.batch.platforms.base import Download
from warpgrade.batch.platforms.folders import Folders
from warpgrade.batch.roster import Enrolment, enrol, natural_order
from warpgrade.batch.sheet import Sheet
from warpgrade.batch.store import Store
from warpgrade.batch.submission import Student, Submission
from warpgrade.errors import WarpgradeError


@dataclass
class Course:
    enrolments: list[Enrolment]
    adjustments: dict[str, Adjustment]
    marks: dict[str, list[HandMark]]

    def __post_init__(self) -> None:
        self.submissions = {e.submission.id: e.submission for e in self.enrolments if e.submission}
        self.authors: dict[str, list[Student]] = {id: [] for id in self.submissions}
        for enrolment in self.enrolments:
            if enrolment.submission:
                self.authors[enrolment.submission.id].append(enrolment.student)

    def adjustment(self, student: Student) -> Adjustment:
        return self.adjustments.get(student.id, Adjustment())


def _use_manual_files(folder: Path, enrolments: list[Enrolment]) -> None:
    """What the TA put in manual/ID is laid over that student's download."""
    by_id = {enrolment.student.id: enrolment for enrolment in enrolments}
    handed_in = {e.submission.id: e.submission for e in enrolments if e.submission}
    supplied = Folders().split(items_on_disk(folder))
    if supplied.unclaimed:
        raise WarpgradeError(
            f"{folder / supplied.unclaimed[0]} belongs to no student. Move it to {folder}/ID/."
        )
    for student, manual in supplied.submissions.items():
        enrolment = by_id.get(student)
        submission = enrolment.submission if enrolment else handed_in.get(student)
        if not submission and enrolment:
            name = f"{student} (manual)" if student in handed_in else student
            submission = enrolment.submission = Submission([Student(name, enrolment.student.name)])
        elif not submission:
            submission = Submission(manual.students)
            enrolments.append(Enrolment(manual.students[0], submission))
        submission.staff_parts += manual.parts
    enrolments.sort(key=lambda enrolment: natural_order(enrolment.student.id))


def _share_work(path: Path, enrolments: list[Enrolment], adjustments: Mapping[str, Adjustment]) -> None:
    own_work = {enrolment.student.id: enrolment.submission for enrolment in enrolments}
    for enrolment in enrolments:
        if partner := adjustments.get(enrolment.student.id, Adjustment()).same_as:
            if own_work[partner] is None:
                raise WarpgradeError(f'{path}: same_as names "{partner}", who has no submission.')
            enrolment.submission = own_work[partner]


def gather_class(
    store: Store, download: Download, sheet: Sheet | None, maxima: Mapping[str, float]
) -> Course:
    enrolments = enrol(download, sheet)
    if (store.root / "manual").is_dir():
        _use_manual_files(store.root / "manual", enrolments)
    path = store.root / "adjustments.csv"
    ids = {enrolment.student.id for enrolment in enrolments}
    adjustments = read_adjustments(path, ids, sum(maxima.values()))
    _share_work(path, enrolments, adjustments)
    return Course(enrolments, adjustments, read_marks(store.root / "marks.csv", ids, maxima))
