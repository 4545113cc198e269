"""The sheet that the TA exported, and the one that they import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from warpgrade.batch.grades import Grade, Scheme
from warpgrade.batch.roster import read_sheet
from warpgrade.batch.settings import BatchSettings
from warpgrade.batch.sheet import Mark, Sheet
from warpgrade.batch.store import Store
from warpgrade.batch.tables import as_number, read_number, write_table
from warpgrade.errors import WarpgradeError
from warpgrade.files import write_atomically
from warpgrade.scores import LEAST_DIFFERENCE, points, rounded, total

# An LMS may round a grade's last digit the other way.
_SAME_GRADE = 1.2 * LEAST_DIFFERENCE


def _comment(grade: Grade, maxima: Mapping[str, float]) -> str:
    if grade.adjustment.decides_grade:
        parts = ["the grade was set by staff"]
    else:
        parts = [
            f"{task} {as_number(score)}/{as_number(maxima[task])}" for task, score in grade.tasks.items()
        ]
        parts += [f"less {as_number(grade.penalty)} for lateness"] * bool(grade.penalty)
        parts += [f"{points(grade.extra, signed=True)} from staff"] * bool(grade.extra)
    return ". ".join([", ".join(parts), *(mark.comment for mark in grade.marks if mark.comment)])


@dataclass
class Gradebook:
    sheet: Sheet
    scale: float  # From the assignment's points to the sheet's.

    def write(self, store: Store, grades: Sequence[Grade], scheme: Scheme) -> int:
        """Returns how many students it has a grade for. Flags those whose grade was entered by hand."""
        exported, marks = store.state().get("exported", {}), {}
        for grade in grades:
            if not (roster_row := grade.enrolment.roster_row):
                continue
            value = None if grade.final is None else rounded(grade.final * self.scale)
            ours = exported.get(grade.id, [])
            standing = "" if _is_among(roster_row.grade, [*ours, value], grade) else roster_row.grade
            decision = grade.adjustment.confirmed + grade.final_text * grade.adjustment.decides_grade
            is_stale = scheme.stamps.is_stale(f"gradebook {grade.id}", decision, standing)
            if not grade.final_text:
                continue
            grade.is_contested = bool(standing) and (is_stale or not decision)
            if grade.is_contested:
                grade.flags.append(
                    f"{self.sheet.platform} has the grade {standing}, which this batch did not give, "
                    'so it was kept. Copy it to "override" in adjustments.csv, or fill in "confirmed" anew '
                    "to replace it."
                )
                continue
            marks[roster_row.student.id] = Mark(value, _comment(grade, scheme.maxima))
            if value is not None and value not in ours:
                exported[grade.id] = [*ours, value]
        store.update_state({"exported": exported})
        write_table(store.root / "gradebook.csv", self.sheet.filled(marks), "utf-8-sig")
        return len(marks)


def _is_among(cell: str, values: Sequence[float | None], grade: Grade) -> bool:
    number = read_number(cell)
    if number is None:
        return cell in ("", "-") or cell.upper() == grade.final_text
    return any(value is not None and abs(value - number) < _SAME_GRADE for value in values)


def open_gradebook(store: Store, settings: BatchSettings, max_score: float) -> Gradebook | None:
    """The batch keeps the sheet, so that a rerun without --sheet never leaves a stale gradebook.csv."""
    kept, state = store.root / "sheet.csv", store.state()
    column, worth = settings.column, settings.worth
    if not settings.sheet and not kept.exists():
        if column or worth is not None:
            raise WarpgradeError("--column and --worth need a sheet. Name it with --sheet.")
        return None
    if not settings.sheet:
        column, worth = column or state.get("column"), worth or state.get("worth")
    path = settings.sheet or kept
    sheet = read_sheet(path, column)
    if worth is None and sheet.maximum is not None and total([sheet.maximum, -max_score]) != 0:
        raise WarpgradeError(
            f"{path} gives this assignment {points(sheet.maximum)} points, "
            f"and the grader gives {points(max_score)}. "
            f"Say how many of the sheet's points a full score is worth, "
            f"as in: --worth {points(sheet.maximum)}"
        )
    if worth and not sheet.allows_extra_credit and worth > (sheet.maximum or worth):
        raise WarpgradeError(
            f"{sheet.platform} would skip every grade above {as_number(sheet.maximum)}. Lower --worth."
        )
    write_atomically(kept, path.read_bytes())
    store.update_state({"column": column, "worth": worth})
    return Gradebook(sheet, worth / max_score if worth else 1)
