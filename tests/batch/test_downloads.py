"""Downloads as the platforms make them, and submissions as students pack them."""

import gzip
import io
import random
import stat
import tarfile
import unicodedata
import zipfile
from datetime import datetime, timezone

import pytest
from batch_files import notebook, zipped

from warpgrade.batch import archives
from warpgrade.batch.downloads import open_download
from warpgrade.batch.unpacking import unpack
from warpgrade.errors import WarpgradeError
from warpgrade.submission import find_files

TASK_FILES = ("sgemm_tiled.cu", "gpu_thread.h")
UUID = "0b0e5a52-6f3c-4d2b-9c55-2f4e7a1d9b10"


def tarred(files, mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


class Class:
    def __init__(self, source, out, roster=()):
        self.out = out
        with open_download(source, roster) as download:
            self.platform, self.unclaimed, self.submissions = (
                download.platform.name,
                download.unclaimed,
                download.submissions,
            )
            self.unpacked = {id: unpack(s, out / id, TASK_FILES) for id, s in self.submissions.items()}

    def candidates(self, student, name="sgemm_tiled.cu"):
        paths = find_files(self.out / student, [name])[name]
        return sorted((self.out / student / path).read_text() for path in paths)

    def work(self):
        return {student: self.candidates(student) for student in self.submissions}


@pytest.fixture(params=["zip", "unzipped"])
def download(request, tmp_path, submission):
    def read(files, roster=()):
        if request.param == "unzipped":
            return Class(submission(files), tmp_path / "out", roster)
        (tmp_path / "download.zip").write_bytes(zipped(files))
        return Class(tmp_path / "download.zip", tmp_path / "out", roster)

    return read


def test_canvas_names(download):
    got = download(
        {
            "onestudent_LATE_5150_880011_sgemm_tiled-2.cu": "one",
            "onestudent_LATE_5150_880012_tiles-1.cuh": "header",
            f"müllerzoë_5151_880013_SGEMM_Tiled-{UUID}.CU": "two",
            "team_1_5152_880014_sgemm_tiled.cu": "team",
            "four_5153_880015_20260301_lab.zip": zipped({"lab 3/src/sgemm_tiled.cu": "four"}),
            "five_5154_880016_lab.tar-1.gz": tarred({"./sgemm_tiled.cu": b"five"}),
            "six_5155_link.html": "<a>",
            "LATE_anon_Xy7Qa_880017_sgemm_tiled.cu": "anonymous",
            "__MACOSX/._onestudent_LATE_5150_880011_sgemm_tiled-2.cu": "junk",
            "notes.txt": "",
        }
    )
    assert got.platform == "Canvas"
    assert got.work() == {
        "5150": ["one"],
        "5151": ["two"],
        "5152": ["team"],
        "5153": ["four"],
        "5154": ["five"],
        "5155": [],
        "Xy7Qa": ["anonymous"],
    }
    assert {id for id, s in got.submissions.items() if s.marked_late} == {"5150", "Xy7Qa"}
    assert "sgemm_tiled-2.cu was renamed to sgemm_tiled.cu." in got.unpacked["5150"].notes
    assert (got.out / "5150/tiles.cuh").read_text() == "header"
    assert {id for id, unpacked in got.unpacked.items() if unpacked.problems} == {"5155"}
    assert got.unclaimed == ["notes.txt"]


def test_the_roster_settles_a_group_name_with_a_long_number(download):
    assert download({"team_101_5152_880014_sgemm_tiled.cu": "x"}, roster={"5152"}).work() == {"5152": ["x"]}


@pytest.mark.parametrize(
    ("files", "roster"),
    [
        (["team_101_5152_880014_sgemm_tiled.cu"], ()),
        (["team_101_5152_880014_sgemm_tiled.cu"], {"101", "5152"}),
        (["team_2026_5152_880014_sgemm_tiled.cu", "team_2026_5152_880015_a.h"], ()),
        (["team_2026_5152_880014_sgemm_tiled.cu", "ann_5150_880001_a.h"], {"2026", "5150", "5152"}),
        (["ann_5152_880014_20261234_a.h", "ann_5152_880015_sgemm_tiled.cu"], ()),
    ],
)
def test_a_number_in_a_canvas_name_is_no_student(download, files, roster):
    got = download(dict.fromkeys(files, "x"), roster)
    assert got.work()["5152"] == ["x"]
    assert got.submissions.keys() <= {"5150", "5152"}
    # Canvas takes the first two parts that are numbers.
    user, attachment = filter(str.isdecimal, got.submissions["5152"].feedback_name.split("_"))
    assert user == "5152" and attachment in ("880014", "880015")


def test_archives_are_opened_by_their_content(download):
    files = {"lab/sgemm_tiled.cu": b"work"}
    uploads = {
        "a.txz": tarred(files, "w:xz"),
        "b.tbz2": tarred(files, "w:bz2"),
        "c/sgemm_tiled.cu.gz": gzip.compress(b"work"),
        "d/work.tar (1).gz": tarred(files),
        "e/upload": zipped(files),
        "f": zipped(files),
        "g.zip": tarred(files),
        "h/sgemm_tiled.cu": zipped(files),
        "i/sgemm_tiled copy.cu": "work",
        "j/sgemm_tiled 2.cu": "work",
        "k/sgemm_tiled.cu.cu": "work",
        ".l/sgemm_tiled.cu": "work",
    }
    got = download(
        uploads | {"c/data.gz": gzip.compress(bytes(5 << 20)), "c/a.docx": zipped({"sgemm_tiled.cu": ""})}
    )
    assert got.work() == {name: ["work"] for name in [*"abcdefghijk", ".l"]}
    assert not any(unpacked.problems for unpacked in got.unpacked.values())


def test_a_notebook_gives_the_files_that_it_writes(download):
    cells = [
        "%%writefile a.cu\nold",
        "!nvcc a.cu",
        "\n%%writefile /content/a.cu\nnew\n",
        "%%writefile -a 'a.cu'\nmore",
    ]
    got = download(
        {"ann.ipynb": notebook(*cells, "%%cuda\nkernel"), "bob/lab.ipynb": "{", "cy/x": b"7z\xbc\xaf\x27\x1c"}
    )
    written = {path.name: path.read_text() for path in (got.out / "ann").rglob("*.cu")}
    assert written == {"a.cu": "new\nmore", "cell 5.cu": "kernel"}
    assert {id for id, unpacked in got.unpacked.items() if unpacked.problems} == {"bob", "cy"}


def test_two_versions_of_a_file_are_both_kept(download):
    got = download(
        {
            "one_5150_1001_sgemm_tiled.cu": "old",
            "one_5150_1002_sgemm_tiled-1.cu": "new",
            "two_5151_1003_gpu_thread.h": "old",
            "two_5151_1004_gpu_thread-1.h": "new",
            "three_5152_1005_sgemm_tiled.cu": "same",
            "three_5152_1006_sgemm_tiled (1).cu": "same",
            "four_5153_1007_sgemm_tiled.cu": "old",
            "four_5153_1008_sgemm_tiled.cu": "new",
        }
    )
    assert got.candidates("5150") == got.candidates("5151", "gpu_thread.h") == ["new", "old"]
    assert got.candidates("5152") == ["same"]
    assert got.candidates("5153") == ["new", "old"]


def test_moodle_names(download):
    got = download(
        {
            "Zoë Müller_11_assignsubmission_file/lab/sgemm_tiled.cu": "one",
            "Student Two_12_assignsubmission_file_/all.zip": zipped(
                {"a.tgz": tarred({"sgemm_tiled.cu": b"two"})}
            ),
            "Student Two_12_assignsubmission_onlinetext_/onlinetext.html": "hello",
            "Participant_13_assignsubmission_file_sgemm_tiled.cu": "three",
            "Default group_assignsubmission_file/sgemm_tiled.cu": "four",
            "Student Five_15_assignsubmission_onlinetext/onlinetext.html": "code",
        }
    )
    assert got.platform == "Moodle"
    assert got.work() == {"11": ["one"], "12": ["two"], "13": ["three"], "Default group": ["four"], "15": []}
    assert got.submissions["11"].students[0].name == "Zoë Müller"
    assert {id for id, unpacked in got.unpacked.items() if unpacked.problems} == {"15"}


EXPORT = """---
submission_1001:
  :submitters:
  - :name: Student Two
    :sid: 00124
    :email: two@example.edu
  - :name: Student One
    :sid: '00123'
    :email: one@example.edu
    section_name: A
  :created_at: &1 2026-03-02 02:04:05.123456000 Z
  :results:
    output: |-
      submission_1002:
        :submitters:
        - :sid: forged
  :history:
  - :created_at: 2026-02-01 00:00:00.000000000 Z
submission_1002:
  :submitters:
  - :name: No Number
    :sid:
    :email: three@example.edu
  :created_at: *1
submission_1003:
  :submitters: []
"""


@pytest.mark.parametrize("root", ["assignment_4242_export/", ""])
def test_gradescope_export(download, root):
    files = {f"{root}submission_100{n}/sgemm_tiled.cu": f"work {n}" for n in (1, 2, 3)}
    got = download({f"{root}submission_metadata.yml": EXPORT, **files})
    assert got.work() == {"00123": ["work 1"], "three@example.edu": ["work 2"], "submission_1003": ["work 3"]}
    assert [student.id for student in got.submissions["00123"].students] == ["00123", "00124"]
    time = datetime(2026, 3, 2, 2, 4, 5, 123456, timezone.utc)
    assert got.submissions["00123"].submitted == got.submissions["three@example.edu"].submitted == time


def test_clones_in_a_wrapping_folder(download):
    got = download(
        {
            "lab-3-submissions/lab-3-ann-lee/student/sgemm_tiled.cu": "ann",
            "lab-3-submissions/lab-3-ann-lee/assignment.toml": "",
            "lab-3-submissions/lab-3-ann-lee/examples/sgemm_tiled.cu": "ours",
            "lab-3-submissions/lab-3-ann-lee/.git/sgemm_tiled.cu": "junk",
            unicodedata.normalize("NFD", "lab-3-submissions/lab-3-zoë.zip"): zipped(
                {"a\\SGEMM_TILED.CU": "zoë"}
            ),
        }
    )
    assert got.work() == {"ann-lee": ["ann"], "zoë": ["zoë"]}
    assert not (got.out / "ann-lee/examples").exists()


def test_a_download_inside_another_archive(download):
    got = download({"lab 3/submissions.zip": zipped({"one_5150_1001_sgemm_tiled.cu": "one"})})
    assert got.work() == {"5150": ["one"]}


def test_a_class_of_one_is_not_taken_for_a_wrapping_folder(download):
    assert download({"ann/student/sgemm_tiled.cu": "ann", "ann/docs/a.txt": ""}).work() == {"ann": ["ann"]}


def test_a_zip_with_unflagged_utf8_names(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"zoXX/sgemm_tiled.cu": "x"}).replace(b"zoXX", "zoë".encode()))
    assert Class(tmp_path / "a.zip", tmp_path / "out").work() == {"zoë": ["x"]}


def test_archives_stay_in_their_folder(download, tmp_path):
    canary = tmp_path / "canary.cu"
    canary.write_text("canary")
    link = zipfile.ZipInfo("sgemm_tiled.cu")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    got = download(
        {
            "a.zip": zipped({"../../canary.cu": "x", str(canary): "x"}),
            "b.tar": tarred({"up": str(tmp_path), "up/canary.cu": b"x", "sgemm_tiled.cu": str(canary)}, "w"),
            "c.zip": zipped({link: str(canary)}),
        }
    )
    assert canary.read_text() == "canary"
    assert not any(path.is_symlink() for path in got.out.rglob("*"))
    assert got.work() == {"a": [], "b": [], "c": []}
    assert all(unpacked.problems for unpacked in got.unpacked.values())


def test_a_link_is_followed_only_inside_its_submission(submission, tmp_path):
    source = submission({"ann/work.cu": "ann", "bob/readme": ""})
    (source / "ann/sgemm_tiled.cu").symlink_to("work.cu")
    (source / "bob/sgemm_tiled.cu").symlink_to("../ann/work.cu")
    assert Class(source, tmp_path / "out").work() == {"ann": ["ann"], "bob": []}


def test_limits_and_damage_cost_one_student_alone(download, monkeypatch):
    monkeypatch.setattr(archives, "MAX_ARCHIVE_BYTES", 8 << 20)
    nested = zipped({"sgemm_tiled.cu": "deep"})
    for _ in range(archives.MAX_NESTING):
        nested = zipped({"again.zip": nested})
    got = download(
        {
            "large.zip": zipped({"sgemm_tiled.cu": bytes(5 << 20)}),
            "bomb.tgz": tarred({"zeros": bytes(9 << 20)}),
            "many.zip": zipped({f"{n}.h": "" for n in range(archives.MAX_FILES + 1)}),
            "nested.zip": nested,
            "deep.zip": zipped({"a/" * 1500 + "sgemm_tiled.cu": "x"}),
            "cut.zip": zipped({"sgemm_tiled.cu": "x"})[:-30],
            "other.rar": b"Rar!",
            "clash.zip": zipped({"a": "", "a/sgemm_tiled.cu": "x"}),
            "fine/sgemm_tiled.cu": "fine",
            "fine/report.pdf": bytes(5 << 20),
        }
    )
    problems = {id: " ".join(unpacked.problems) for id, unpacked in got.unpacked.items()}
    assert "over 4 MB" in problems["large"]
    assert "8 MB of archives" in problems["bomb"]
    assert "5000 files" in problems["many"]
    assert "inside each other" in problems["nested"]
    assert [id for id in problems if not problems[id]] == ["fine"]
    assert got.candidates("fine") == ["fine"]


def test_no_damage_to_an_archive_stops_the_batch(submission, tmp_path):
    files = {"lab/sgemm_tiled.cu": b"int x;" * 20, "lab/" + "é" * 60 + ".h": b"y"}
    packed = {"zip": zipped(files), "tar": tarred(files, "w")[:4096], "tar.xz": tarred(files, "w:xz")}
    generator, damaged = random.Random(6), {}
    for number in range(600):
        suffix = generator.choice(list(packed))
        content = bytearray(packed[suffix])
        for _ in range(3):
            content[generator.randrange(len(content))] = generator.choice(
                [0, 47, 255, generator.randrange(256)]
            )
        damaged[f"{number}.{suffix}"] = bytes(content)
    assert len(Class(submission(damaged), tmp_path / "out").unpacked) == 600


def test_a_source_with_no_students_is_refused(submission, tmp_path):
    with pytest.raises(WarpgradeError, match="use `grade`"):
        Class(submission({"sgemm_tiled.cu": ""}), tmp_path / "out")
    with pytest.raises(WarpgradeError, match="can't be read as a folder or a zip"):
        Class(submission({"a.csv": "x"}) / "a.csv", tmp_path / "out")


def test_no_file_can_be_named_into_another_submission(download):
    files = {
        "ann_5150_1001_x_LATE_5151_1_sgemm_tiled.cu": "ann",
        "ann_5150_1002_x_LATE_5151_link.html": "",
        "ann_5150_1003_text.html": "",
        "bob_5151_1004_sgemm_tiled.cu": "bob",
    }
    got = download(files, roster={"5150", "5151"})
    assert got.work() == {"5150": [], "5151": ["bob"]}
    assert not any(submission.marked_late or submission.problems for submission in got.submissions.values())


@pytest.mark.parametrize("pattern", ["{}_2026_03_01", "lab_3_2026_{}"])
def test_numbers_in_names_do_not_make_a_download_from_canvas(download, pattern):
    work = {pattern.format(name): [name] for name in ("ann", "bob")}
    got = download({f"{id}.zip": zipped({"sgemm_tiled.cu": name}) for id, (name,) in work.items()})
    assert got.work() == work


def test_a_student_with_one_name_is_no_hidden_file(download):
    got = download({". Zoë_11_assignsubmission_file/sgemm_tiled.cu": "one", ".DS_Store": ""})
    assert got.work() == {"11": ["one"]}


def test_a_renamed_file_keeps_its_own_headers(download):
    got = download(
        {
            "one_5150_1001_tile-2.h": "other",
            "one_5150_1002_tile.h": "meant",
            "one_5150_1003_sgemm_tiled.cu": "stub",
            "one_5150_1004_sgemm_tiled (1).cu": "work",
            "one_5150_1005_gpu_thread.h.txt": "",
        }
    )
    candidates = find_files(got.out / "5150", ["sgemm_tiled.cu"])["sgemm_tiled.cu"]
    (found,) = (path for path in candidates if (got.out / "5150" / path).read_text() == "work")
    assert (got.out / "5150" / found).with_name("tile.h").read_text() == "meant"
    assert "gpu_thread.h.txt was renamed to gpu_thread.h." in got.unpacked["5150"].notes
