"""Who is in the class and what each handed in: the download, the sheet and the TA's own files together."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from warpgrade.batch.adjustments import Adjustment, read_adjustments
from warpgrade.batch.downloads import from_folders, items_on_disk
from warpgrade.batch.roster import Enrolment, enrol, natural_order, read_sheet
from warpgrade.batch.sheet import Sheet
from warpgrade.batch.store import Store
from warpgrade.batch.submission import Download, Student, Submission
from warpgrade.errors import WarpgradeError
from warpgrade.files import write_atomically


@dataclass
class Gradebook:
    sheet: Sheet
    scale: float  # From the assignment's points to the sheet's.


def open_gradebook(
    store: Store, given: Path | None, column: str | None, worth: float | None, max_score: float
) -> Gradebook | None:
    """The batch keeps the sheet, so that a rerun without --sheet never leaves a stale gradebook.csv."""
    kept, state = store.root / "sheet.csv", store.state()
    if not given and not kept.exists():
        if column or worth is not None:
            raise WarpgradeError("--column and --worth need a sheet. Name it with --sheet.")
        return None
    if not given:
        column, worth = column or state.get("column"), worth or state.get("worth")
    path = given or kept
    sheet = read_sheet(path, column)
    if worth is None and sheet.maximum not in (None, max_score):
        raise WarpgradeError(
            f"{path} gives this assignment {sheet.maximum:g} points, and the grader gives {max_score:g}. "
            f"Say how many of the sheet's points a full score is worth, as in: --worth {sheet.maximum:g}"
        )
    if worth and sheet.platform == "Moodle" and worth > (sheet.maximum or worth):
        raise WarpgradeError(f"Moodle would skip every grade above {sheet.maximum:g}. Lower --worth.")
    write_atomically(kept, path.read_bytes())
    store.update_state({"column": column, "worth": worth})
    return Gradebook(sheet, worth / max_score if worth else 1)


def _use_manual_files(folder: Path, enrolments: list[Enrolment]) -> None:
    """What the TA put in manual/ID is laid over that student's download."""
    by_id = {enrolment.student.id: enrolment for enrolment in enrolments}
    handed_in = {e.submission.id: e.submission for e in enrolments if e.submission}
    supplied = from_folders(items_on_disk(folder))
    if supplied.strays:
        raise WarpgradeError(f"{folder / supplied.strays[0]} belongs to no student. Move it to {folder}/ID/.")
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
    store: Store, download: Download, sheet: Sheet | None, max_score: float
) -> tuple[list[Enrolment], dict[str, Adjustment]]:
    enrolments = enrol(download, sheet)
    if (store.root / "manual").is_dir():
        _use_manual_files(store.root / "manual", enrolments)
    path = store.root / "adjustments.csv"
    adjustments = read_adjustments(path, {enrolment.student.id for enrolment in enrolments}, max_score)
    _share_work(path, enrolments, adjustments)
    return enrolments, adjustments
