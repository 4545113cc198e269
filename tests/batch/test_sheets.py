"""The TA's sheets: reading them as they are saved, matching students, and filling them in."""

import csv
import io
from datetime import datetime, timedelta, timezone

import pytest

from warpgrade.batch.adjustments import Adjustment, read_adjustments
from warpgrade.batch.grades import Scheme
from warpgrade.batch.marks import HandMark, marks_of, read_marks
from warpgrade.batch.outcomes import Outcome
from warpgrade.batch.platforms import PLATFORMS
from warpgrade.batch.platforms.base import Download
from warpgrade.batch.platforms.folders import Folders
from warpgrade.batch.roster import Enrolment, enrol, read_sheet
from warpgrade.batch.sheet import Mark
from warpgrade.batch.submission import Student, Submission
from warpgrade.errors import WarpgradeError
from warpgrade.late import LatePolicy

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 2 (7000),Lab 3 (7001),Current Score
,,,,,Manual Posting,Manual Posting,
    Points Possible,,,,,50.00,100.00,(read only)
"Müller, Zoë",5150,00123,zmuller,A,41.50,,83.00
"=1+1, Student",5151,00124,two@example.edu,A,EX,12.00,12.00
"Three, Student",5152,5150,three,B,,70.00,70.00
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 11,Zoë Müller,one@example.edu,Submitted for grading - 1 day 2 hours late,Team A,,100.00,-,
Participant 12,@Two,two@example.edu,Submitted for grading,Team A,,100.00,-,- see me
Participant 13,Student Three,three@example.edu,No submission,Team_B,55.00,100.00,-,
"""
FRENCH_MOODLE = """\
Identifiant,Nom complet,Adresse de courriel,Statut,Note,Note maximale,Dernière modification (note)
Participant11,Zoë Müller,one@example.edu,Remis pour évaluation,,"100,00",-
"""
ADJUSTMENTS = """\
id,extension_days,days_late,override,same_as,note
00123,2,,,,"ill, with a note"
Ann,,1,87.5,,
bob,,,ex,Ann,
"""


def rewritten(text, separator=",", change=lambda rows: rows):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(change(list(csv.reader(io.StringIO(text)))))
    return out.getvalue()


AS_SAVED = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "semicolons": lambda text: "sep=;\n" + rewritten(text, ";"),
    "tabs": lambda text: rewritten(text, "\t"),
    "title and gaps": lambda text: rewritten(text, ",", lambda rows: [["Lab 3", ""], [], *rows, ["", ""]]),
    "empty columns": lambda text: rewritten(text, ",", lambda rows: [["", *row, ""] for row in rows]),
    "padded": lambda text: rewritten(text, ",", lambda rows: [[f" {c} " for c in row] for row in rows]),
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "sheet.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / "sheet.csv"

    return save


def download(platform, *students):
    platform = next((known for known in PLATFORMS if known.name == platform), Folders())
    return Download(platform, {student.id: Submission([student]) for student in students})


def pairs(enrolments):
    return {
        e.student.id: (e.submission and e.submission.id, e.roster_row and e.roster_row.student.id)
        for e in enrolments
    }


@pytest.mark.parametrize("form", AS_SAVED)
def test_canvas_gets_one_column_and_only_graded_students(saved, form):
    sheet = read_sheet(saved(AS_SAVED[form](CANVAS)), "lab 3")
    assert sheet.filled({"5150": Mark(87.5, ""), "5151": Mark(None, "")}) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Lab 3 (7001)"],
        ["Points Possible", "", "", "", "", "100"],
        ["Müller, Zoë", "5150", "00123", "zmuller", "A", "87.5"],
        ["'=1+1, Student", "5151", "00124", "two@example.edu", "A", "EX"],
    ]


@pytest.mark.parametrize("form", AS_SAVED)
def test_moodle_is_filled_in_place(saved, form):
    sheet = read_sheet(saved(AS_SAVED[form](MOODLE)), None)
    rows = sheet.filled({"11": Mark(87.5, "rmm 9/10"), "12": Mark(0, "rmm 0/10")})
    assert rows[0] == MOODLE.splitlines()[0].split(",")
    assert [[row[1], *row[5:]] for row in rows[1:]] == [
        ["Zoë Müller", "87.5", "100.00", "-", "Autograder: rmm 9/10"],
        ["'@Two", "0", "100.00", "-", "- see me"],
        ["Student Three", "", "100.00", "-", ""],
    ]
    assert [roster_row.late_by for roster_row in sheet.roster_rows] == [
        timedelta(hours=26),
        timedelta(),
        timedelta(),
    ]


def test_no_break_spaces_hide_no_lateness(saved):
    sheet = read_sheet(saved(MOODLE.replace(" ", "\N{NO-BREAK SPACE}")), None)
    assert (sheet.roster_rows[0].late_by, sheet.roster_rows[2].attempt) == (timedelta(hours=26), "")


def test_moodle_in_another_language(saved):
    with pytest.raises(WarpgradeError, match=r'--column.*"Note"'):
        read_sheet(saved(FRENCH_MOODLE), None)
    assert read_sheet(saved(FRENCH_MOODLE), "Note").filled({"11": Mark(87.5, "")})[1][4] == "87,5"


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        (CANVAS, None, r'--column.*"Lab 2 \(7000\)", "Lab 3 \(7001\)"\.'),
        (CANVAS.encode("cp1252"), "7001", "CSV UTF-8"),
        (CANVAS.replace("5151", "5150"), "7001", "sheet.csv:5: .* has a row already"),
        (CANVAS.replace('"Three, Student"', "Three, Student"), "7001", "sheet.csv:6: .*more cells"),
        ("name,score\nann,3\n", None, "Give --sheet Moodle.* or Canvas"),
    ],
)
def test_a_doubtful_sheet_is_refused(saved, text, column, message):
    with pytest.raises(WarpgradeError, match=message):
        read_sheet(saved(text), column)


def test_students_are_matched_by_what_their_platform_calls_an_id(saved):
    sheet = read_sheet(saved(CANVAS), "Lab 3")
    assert pairs(enrol(download("Canvas", Student("5150"), Student("9")), sheet)) == {
        "9": ("9", None),
        "5150": ("5150", "5150"),
        "5151": (None, "5151"),
        "5152": (None, "5152"),
    }
    exported = download("Gradescope", Student("5150"), Student("123"), Student("x", "", "TWO@example.edu"))
    assert pairs(enrol(exported, sheet)) == {
        "5150": ("5150", "5152"),
        "123": ("123", "5150"),
        "x": ("x", "5151"),
    }


def test_a_folder_is_matched_only_where_there_is_no_doubt(saved):
    folders = download("folders", *map(Student, ("zoë_müller", "5150", "5151", "00124")))
    matched = {
        id: roster_row
        for id, (work, roster_row) in pairs(enrol(folders, read_sheet(saved(CANVAS), "7001"))).items()
        if work
    }
    assert matched == {"zoë_müller": "5150", "5150": None, "5151": None, "00124": None}


def test_a_moodle_group_is_not_taken_for_the_participant_with_its_number(saved):
    groups = download("Moodle", Student("13", "Team A"), Student("12", "Team Z"))
    assert pairs(enrol(groups, read_sheet(saved(MOODLE), None))) == {
        "11": ("13", "11"),
        "12": ("13", "12"),
        "12 (unknown)": ("12", None),
        "13": (None, "13"),
    }


def test_moodle_groups_are_told_apart_by_their_punctuation(saved):
    sheet = read_sheet(saved(MOODLE.replace("Team A", "Group 1.1").replace("Team_B", "Group 11")), None)
    groups = download("Moodle", Student("7", "Group 1.1"), Student("8", "Group 11"))
    assert pairs(enrol(groups, sheet)) == {"11": ("7", "11"), "12": ("7", "12"), "13": ("8", "13")}


@pytest.mark.parametrize("form", AS_SAVED)
def test_adjustments(saved, form):
    text = AS_SAVED[form](ADJUSTMENTS.replace("00123", "123").replace("87.5", '"87,5"'))
    assert read_adjustments(saved(text), {"00123", "ann", "bob"}, 100) == {
        "00123": Adjustment(extension_days=2, note="ill, with a note"),
        "ann": Adjustment(days_late=1, override=87.5),
        "bob": Adjustment(excused=True, same_as="ann"),
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("override", "overide", '"overide" is unknown'),
        ("87.5", "875", ":3: .*above the maximum"),
        ("87.5", '"1,000"', ":3: .*is ambiguous"),
        ("87.5", "nan", ":3: .*must be a number"),
        ("87.5", "+1", ":3: .*use marks.csv"),
        ("87.5", "-1", ":3: .*use marks.csv"),
        (",,1,", ",,1e9,", ":3: .*3650 at most"),
        ("bob", "rob", ':4: no student has the id "rob"'),
        ("bob", "ann", ":4: .*has two rows"),
    ],
)
def test_a_doubtful_adjustment_is_refused(saved, old, new, message):
    with pytest.raises(WarpgradeError, match=message):
        read_adjustments(saved(ADJUSTMENTS.replace(old, new)), {"00123", "ann", "bob"}, 100)


DUE = datetime(2026, 3, 1, 23, 59, tzinfo=timezone.utc)
POLICY = LatePolicy(percent_per_day=10, max_percent=50, grace_minutes=15, due=DUE)


@pytest.mark.parametrize(
    ("hours_late", "adjustment", "raw", "final"),
    [
        (0.25, Adjustment(), 80, 80),
        (0.26, Adjustment(), 80, None),
        (0.26, Adjustment(confirmed="yes"), 80, 72),
        (49, Adjustment(extension_days=0), 80, 56),
        (49, Adjustment(extension_days=2), 80, 72),
        (900, Adjustment(confirmed="yes"), 80, 40),
        (49, Adjustment(days_late=0), 80, 80),
        (49, Adjustment(override=90), 80, 90),
        (49, Adjustment(), None, None),
        (None, Adjustment(), 80, None),
        (None, Adjustment(confirmed="yes"), 80, None),
        (None, Adjustment(days_late=1), 80, 72),
    ],
)
def test_lateness_leaves_the_raw_score_alone(hours_late, adjustment, raw, final):
    submitted = hours_late and DUE + timedelta(hours=hours_late)
    work = Submission([Student("ann")], submitted=submitted, marked_late=True)
    outcome = Outcome("graded", raw, {"sum": raw})
    grade = Scheme({"sum": 100}, POLICY).grade(Enrolment(Student("ann"), work), outcome, adjustment)
    assert (grade.outcome.raw, grade.final) == (raw, final)


def test_moodles_sheet_must_know_the_work_whose_lateness_it_gives(saved):
    scheme = Scheme({"sum": 100}, POLICY)

    def grade(text, row, work, **adjustment):
        roster_row = read_sheet(saved(text), None).roster_rows[row]
        enrolment = Enrolment(
            roster_row.student, Submission([roster_row.student], is_in_sheet=True), roster_row
        )
        return scheme.grade(
            enrolment, Outcome("graded", 80, {"sum": 80}, work=work), Adjustment(**adjustment)
        )

    assert grade(MOODLE, 2, "first").final is None
    assert grade(MOODLE, 1, "first").final == 80
    assert "older than this work" in grade(MOODLE, 1, "second").flags[0]
    assert grade(MOODLE, 1, "second").final is None
    assert grade(MOODLE, 1, "second", confirmed="yes").final == 80
    assert grade(MOODLE, 1, "third", confirmed="yes").final is None
    assert grade(MOODLE.replace("grading,", "grading - 3 hours late,"), 1, "third").final == 72
    assert "draft" in grade(MOODLE.replace("No submission", "Draft (not submitted)"), 2, "first").flags[0]


MARKS = """\
id,task,points,score,comment
ann,Sum,-2.5,,"No checks, at all"
ann,report,,8,
ann,,+1,,Found a typo
bob,report,,6,
"""
MAXIMA = {"sum": 90, "report": 10}


@pytest.mark.parametrize("form", AS_SAVED)
def test_marks_for_a_task_go_to_the_whole_group(saved, form):
    marks = read_marks(saved(AS_SAVED[form](MARKS)), {"ann", "bob"}, MAXIMA)
    assert marks_of("bob", ["ann", "bob"], marks) == [
        HandMark("report", score=6),
        HandMark("sum", -2.5, comment="No checks, at all"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Sum", "sun", 'no task "sun"'),
        (",,8", ",,11", "only 10"),
        (",,8", ",,+8", "no sign"),
        ("bob", "ann", "already"),
    ],
)
def test_a_doubtful_mark_is_refused(saved, old, new, message):
    with pytest.raises(WarpgradeError, match=message):
        read_marks(saved(MARKS.replace(old, new)), {"ann", "bob"}, MAXIMA)


REPORT = HandMark("report", score=8)


@pytest.mark.parametrize(
    ("raw", "marks", "adjustment", "final", "flag"),
    [
        (80, [], Adjustment(), None, "no score in marks.csv"),
        (80, [REPORT, HandMark("sum", 2), HandMark("", 1)], Adjustment(days_late=1), 82, ""),
        (89, [REPORT, HandMark("sum", 2)], Adjustment(), 98, "was capped"),
        (None, [REPORT, HandMark("sum", 2)], Adjustment(), None, ""),
        (None, [REPORT, HandMark("sum", score=0)], Adjustment(), 8, ""),
        (80, [REPORT, HandMark("sum", score=50)], Adjustment(), 58, "is below the 80"),
        (80, [REPORT], Adjustment(override=50), 50, "is below the 88"),
        (80, [REPORT], Adjustment(override=90), 90, ""),
    ],
)
def test_marks_and_overrides(raw, marks, adjustment, final, flag):
    enrolment = Enrolment(Student("ann"), Submission([Student("ann")]))
    grade = Scheme(MAXIMA, POLICY).grade(enrolment, Outcome("graded", raw, {"sum": raw}), adjustment, marks)
    assert grade.final == final
    assert [flag in each for each in grade.flags] == [True] * bool(flag)
