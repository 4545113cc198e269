"""`batch`, from a download to the gradebook, with the real judge."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from batch_files import grades, rows, zipped
from slurm_cluster import obstacle, running_cluster, wait_until
from small_course import AGAIN, HIDDEN_SIZE, NO_GUARD, NO_TAIL, PRYING, RIGHT

from warpgrade import layout

pytestmark = pytest.mark.xdist_group("class")

CLASS = {
    "ann/twice.cu": RIGHT,
    "ann/again.cu": AGAIN,
    "bob/src/Twice.cu": NO_TAIL,
    "cy/twice.cu": NO_GUARD,
    "dee/report.pdf": "",
    "=eve/twice.cu": PRYING,
}


EXPECTED = [
    ["id", "status", "score", "twice", "again"],
    ["'=eve", "graded", "7.5", "7.5", "0"],
    ["ann", "graded", "15", "10", "5"],
    ["bob", "graded", "3.75", "3.75", "0"],
    ["cy", "graded", "3.75", "3.75", "0"],
    ["dee", "empty", "0", "0", "0"],
]


def test_from_canvas_to_its_gradebook(batch, out, tmp_path):
    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as archive:
        archive.writestr("oneann_5150_9001_twice (2).cu", RIGHT)
        archive.writestr("twobob_LATE_5151_9002_twice.cu", RIGHT)
        archive.writestr("threecy_5152_9003_twice.cu", RIGHT)
        archive.writestr("threecy_5152_9004_twice-1.cu", NO_TAIL)
        archive.writestr("fourdee_5153_9005_all.zip", "not a zip")
        archive.writestr("stranger_9999_9006_again.cu", AGAIN)
    people = "".join(f"{name},{5150 + n},A,\n" for n, name in enumerate(["Ann", "Bob", "Cy", "Dee", "Eve"]))
    sheet = tmp_path / "export.csv"
    sheet.write_text(f"Student,ID,Section,Lab (1)\nPoints Possible,,,30\n{people}")

    assert "--worth 30" in batch(tmp_path / "submissions.zip", "--sheet", sheet, status=2)
    said = batch(tmp_path / "submissions.zip", "--sheet", sheet, "--worth", 30)
    raw = {
        "5150": ["graded", "10", "10", "0"],
        "5151": ["graded", "10", "10", "0"],
        "5152": ["ambiguous", "", "", "0"],
        "5153": ["unreadable", "", "", ""],
        "5154": ["missing", "", "", ""],
        "9999": ["graded", "5", "0", "5"],
    }
    assert grades(out) == raw
    assert rows(out / "gradebook.csv")[2:] == [["Ann", "5150", "A", "20"]]
    for line in (
        "twice (2).cu was renamed",
        "Bob (5151): Late",
        "  Eve (5154)\n",
        "stranger (9999): Unknown",
    ):
        assert line in said

    (out / "manual/5152").mkdir(parents=True)
    (out / "manual/5152/twice.cu").write_text(NO_TAIL)
    adjustments = "id,days_late,extension_days,override,same_as\n5151,3,1,,\n5153,,,EX,\n5154,,,,9999\n"
    (out / "adjustments.csv").write_text(adjustments)
    assert "1 to grade" in batch(tmp_path / "submissions.zip")
    assert grades(out) == raw | {"5152": ["graded", "3.75", "3.75", "0"], "5154": raw["9999"]}
    assert [row[3] for row in rows(out / "gradebook.csv")[2:]] == ["20", "16", "7.5", "EX", "10"]
    assert (out / "adjustments.csv").read_text() == adjustments


def test_a_rerun_grades_only_what_changed(batch, submission, course, out):
    source = submission(CLASS)
    batch(source)
    assert rows(out / "grades.csv") == EXPECTED
    assert "0 to grade, 5 unchanged" in batch(source)

    (source / "cy/twice.cu").write_text(RIGHT)
    said = batch(source)
    assert "1 to grade" in said
    assert "Scores that moved:\n  cy: 3.75 -> 10\n" in said

    def twice_of_ann():
        return json.loads((out / "reports/ann.json").read_text())["tasks"][0]

    before = twice_of_ann()
    description = course / "reference/again/task.toml"
    description.write_text(description.read_text().replace("public = 5", "public = 7"))
    assert "Scores that moved:\n  ann: 15 -> 17\n\n" in batch(source)
    assert twice_of_ann() == before
    assert [row[1:] for row in rows(out / "history.csv")[1:]] == [["cy", "3.75", "10"], ["ann", "15", "17"]]

    settings = course / "assignment.toml"
    settings.write_text(settings.read_text().replace(', "again"', ""))
    assert "0 to grade" in batch(source)
    for page in ("reports/ann.html", "reports/ann.json", "feedback/ann.html"):
        assert "again.cu" not in (out / page).read_text()


def test_our_failure_is_no_zero_and_replaces_no_score(batch, submission, course, out):
    source = submission({"ann/twice.cu": RIGHT, "bob/notes.txt": ""})
    batch(source)
    (source / "bob/twice.cu").write_text(RIGHT)
    oracle = course / "reference/oracle.cpp"
    sound = oracle.read_text()
    oracle.write_text(sound.replace("const auto x", "hidden_recipe; const auto x"))
    batch(source, status=2)
    assert grades(out) == {"ann": ["outdated", "10", "10", "0"], "bob": ["not_graded", "", "", "0"]}
    assert "hidden_recipe" in (out / "reports/bob.html").read_text()
    for feedback in map(Path.read_text, out.glob("feedback/*")):
        assert "hidden_recipe" not in feedback and str(course) not in feedback
    oracle.write_text(sound)
    batch(source)
    assert grades(out) == {"ann": ["graded", "10", "10", "0"], "bob": ["graded", "10", "10", "0"]}


def test_a_lost_file_leaves_open_only_what_lacks_it(batch, submission, out):
    source = submission(
        {
            "ann/twice.cu": f'#include "tile.h"\n{RIGHT}',
            "bob/twice.cu": "no program",
            "cy/twice.cu": "no program",
            "cy/more.zip": "no archive",
        }
    )
    for student in ("ann", "bob"):
        (source / student / "tile.h").symlink_to("../cy/twice.cu")
    batch(source)
    assert grades(out) == {
        "ann": ["unreadable", "", "", "0"],
        "bob": ["graded", "0", "0", "0"],
        "cy": ["unreadable", "", "0", ""],
    }


def test_a_file_from_staff_replaces_that_task_alone(batch, submission, out):
    source = submission({"ann/src/twice.cu": NO_TAIL, "ann/src/work.h": RIGHT, "ann/src/again.cu": AGAIN})
    (out / "manual/ann").mkdir(parents=True)
    (out / "manual/twice.cu").write_text('#include "work.h"\n')
    assert "belongs to no student" in batch(source, status=2)
    (out / "manual/twice.cu").rename(out / "manual/ann/twice.cu")
    batch(source)
    assert grades(out) == {"ann": ["graded", "15", "10", "5"]}

    (source / "ann/src/twice.cu").write_text('#include "work.h"\n')
    (out / "manual/ann/twice.cu").write_text(NO_TAIL)
    assert "the download earns 10, and the files in manual/ only 3.75" in batch(source)


def test_a_killed_batch_resumes(batch, words, submission, out):
    source = submission(CLASS)
    command = [*layout.own_command(), *map(str, words(source, "--jobs", 1))]
    # Builds are shared between tests, so one new file makes sure that there is work left to kill.
    (source / "cy/twice.cu").write_text(f"{NO_GUARD}// killed\n")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as first:
        wait_until(lambda: any(out.glob("results/*.json")), "the first result")
        first.send_signal(signal.SIGSTOP)
        try:
            assert "another batch" in batch(source, status=2)
        finally:
            first.kill()
    done = len(list(out.glob("results/*.json")))
    assert f"{5 - done} to grade, {done} unchanged" in batch(source)
    assert rows(out / "grades.csv") == EXPECTED


def test_reports_answer_an_appeal_and_feedback_hides_hidden_cases(batch, submission, out, tmp_path):
    batch(submission({"eve/twice.cu": PRYING}))
    for kind in ("html", "json"):
        assert f"size {HIDDEN_SIZE}" in (out / f"reports/eve.{kind}").read_text()
        feedback = (out / f"feedback/eve.{kind}").read_text()
        assert f"size {HIDDEN_SIZE}" not in feedback
        assert "hidden 1" not in feedback
    report = json.loads((out / "reports/eve.json").read_text())
    page = (out / "reports/eve.html").read_text()
    for fact in (report["seed"], report["toolchain"], report["tasks"][0]["file_hashes"]["twice.cu"]):
        assert str(fact) in page
    subprocess.run([*shlex.split(report["command"]), "--json", tmp_path / "again.json"], capture_output=True)
    again = json.loads((tmp_path / "again.json").read_text())
    assert (again["seed"], again["score"]) == (report["seed"], 7.5)


def test_measured_and_modelled_runtime_never_mix(batch, submission, course):
    source = submission({"ann/twice.cu": RIGHT})
    batch(source)
    with (course / "assignment.toml").open("a") as settings:
        settings.write('[runtime]\nsource = "gpu"\n')
    assert "never mixes" in batch(source, status=2)


def test_a_folder_serves_one_assignment_and_one_secret(batch, submission, course, out):
    source = submission({"ann/notes.txt": ""})
    batch(source)
    secret, settings = course / "secret.txt", course / "assignment.toml"
    secret.unlink()
    assert "secret.txt is missing" in batch(source, status=2)
    assert not secret.exists()
    secret.write_text("another")
    assert "is not the one that the grades" in batch(source, status=2)
    settings.write_text(settings.read_text().replace("Vectors", "Lab 4").replace('"twice", ', ""))
    assert 'holds the grades of "Vectors"' in batch(source, "--regrade", status=2)


def test_a_damaged_download_costs_no_files_and_no_score(batch, submission, out):
    source = submission({"ann.zip": zipped({"twice.cu": RIGHT, "again.cu": AGAIN})})
    batch(source)
    (source / "ann.zip").write_bytes((source / "ann.zip").read_bytes()[:-40])
    batch(source, status=2)
    assert grades(out) == {"ann": ["outdated", "15", "10", "5"]}
    assert (out / "submissions/ann/ann_zip/twice.cu").read_text() == RIGHT


def test_a_batch_overwrites_no_file_of_the_ta(batch, submission, out):
    (out / "submissions/ann").mkdir(parents=True)
    assert "would write into" in batch(out / "submissions", status=2)
    assert "would be overwritten" in batch(submission(CLASS), status=2)


def test_the_folder_of_a_batch_is_no_submission(warpgrade, batch, submission, course, out):
    source = submission({"ann/again.cu": AGAIN, "bob/notes.txt": ""})
    for inside in ("graded", "bob/graded"):
        warpgrade("batch", source, "--out", source / inside, "--assignment", course, "--device", "cpu")
    batch(source)
    assert grades(out) == {"ann": ["graded", "5", "0", "5"], "bob": ["empty", "0", "0", "0"]}


def test_the_advice_on_a_damaged_file_works(batch, submission, out):
    source = submission({"ann/notes.txt": ""})
    batch(source)
    for name, damage in (("batch.json", ""), ("results/ann.json", "7")):
        (out / name).write_text(damage)
        assert "Delete it" in batch(source, status=2)
        (out / name).unlink()
        batch(source)


def test_a_batch_refuses_to_run_where_submissions_could_read_each_other(words, programs, root, out):
    # With no Landlock only permissions protect a folder, and a shared one can't be closed.
    with tempfile.TemporaryDirectory(dir="/tmp") as shared:
        Path(shared).chmod(0o1777)
        Path(shared, "ann").mkdir()
        command = [
            sys.executable,
            root / "tests/containment/without_landlock.py",
            *layout.own_command(),
            *words(shared),
        ]
        result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert "no Landlock" in result.stderr
    assert not (out / "results").exists()


@pytest.mark.skipif(bool(obstacle()), reason=obstacle())
def test_slurm_gives_the_same_grades_and_resubmits_what_is_missing(batch, words, submission, out):
    source = submission(CLASS)
    with running_cluster() as environment:

        def slurm(*command):
            env = {**os.environ, **environment}
            return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout.split()

        # The array is held until one of its tasks has been cancelled.
        command = [
            *layout.own_command(),
            *map(str, words(source, "--slurm", "--jobs=2", "--sbatch=--hold --gres=gpu:1")),
        ]
        with subprocess.Popen(
            command,
            env={**os.environ, **environment, "SQUEUE_PARTITION": "other"},
            stderr=subprocess.PIPE,
            text=True,
        ) as run:
            try:
                wait_until(lambda: slurm("squeue", "-h"), "the array")
                assert "gpu:1" in slurm("squeue", "-h", "-o", "%b")[0]
                _, second = slurm("squeue", "-hr", "-o", "%i")
                slurm("scancel", second)

                def release_all():
                    for job in set(slurm("squeue", "-h", "-t", "PENDING", "-o", "%F")):
                        subprocess.run(["scontrol", "release", job], env={**os.environ, **environment})
                    return run.poll() is not None

                wait_until(release_all, "the batch")
            finally:
                run.kill()
            assert "2 left no result. Submitting them again." in run.stderr.read()
        assert rows(out / "grades.csv") == EXPECTED

        (source / "ann/twice.cu").write_text(NO_TAIL)
        assert "invalid partition" in batch(source, "--slurm", "--sbatch=-p none", env=environment, status=2)
        assert rows(out / "grades.csv") == EXPECTED


@pytest.mark.gpu
def test_on_a_gpu_runtime_is_measured(warpgrade, submission, course, out):
    source = submission({"ann/twice.cu": RIGHT, "bob/twice.cu": f"{RIGHT}// bob\n"})
    assert warpgrade("batch", source, "--out", out, "--assignment", course).returncode == 0
    for student in ("ann", "bob"):
        report = json.loads((out / f"reports/{student}.json").read_text())
        assert report["tasks"][0]["runtime"]["source"] == "measured"


@pytest.mark.long
def test_regrade_trusts_nothing_earlier(batch, submission, out):
    source = submission(CLASS)
    batch(source)
    stored = out / "results/ann.json"
    result = json.loads(stored.read_text())
    result["report"]["tasks"][0]["score"] = 1
    stored.write_text(json.dumps(result))
    assert "5 to grade" in batch(source, "--regrade")
    assert rows(out / "grades.csv") == EXPECTED
    assert not any(task["cached"] for task in json.loads((out / "reports/ann.json").read_text())["tasks"])
