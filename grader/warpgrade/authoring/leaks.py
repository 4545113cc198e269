"""Searches a handout for private files: within other files, inside archives, and under other comments."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from warpgrade.assignment import SECRET_FILE, Assignment
from warpgrade.batch.archives import SOURCE_SUFFIXES, Contents, packing
from warpgrade.batch.entries import entry_on_disk
from warpgrade.course_files import sources_of

DISTINCTIVE_BYTES = 48  # A shorter text may turn up inside another by chance.
_COMMENTS = {
    "code": re.compile(rb"//[^\n]*|/\*.*?(\*/|\Z)", re.S),
    "toml": re.compile(rb"#[^\n]*"),
    "data": re.compile(rb"^\xef\xbb\xbf"),
}


def _language(path: Path) -> str:
    return "code" if path.suffix in SOURCE_SUFFIXES else "toml" if path.suffix == ".toml" else "data"


def _squeezed(content: bytes, language: str) -> bytes:
    return b"".join(_COMMENTS[language].sub(b"", content.removeprefix(b"\xef\xbb\xbf")).split())


def _essence(path: Path) -> bytes:
    return _squeezed(path.read_bytes(), _language(path))


def _holds(content: bytes, text: bytes) -> bool:
    return text == content or (len(text) >= DISTINCTIVE_BYTES and text in content)


def _private_files(course: Assignment) -> Iterator[Path]:
    names = {Path(name).name for files in course.tasks.values() for name in files.student_files}
    public = {path for files in course.tasks.values() for path in files.data(hidden=False)}
    sources = sources_of(course, private=True)
    handed_out = set(map(_essence, sources.stubs))

    def is_handed_out(path: Path) -> bool:
        """Of a task's several files, a solution may leave some as they are."""
        return _essence(path) in handed_out

    # An oracle may share constants with the solution, but not the header that holds its kernels.
    shared = sorted(sources.solutions & sources.oracles)
    yield from (path for path in shared if b"__global__" in _essence(path) and not is_handed_out(path))
    passing = (course.root / "samples" / "passed").rglob("*")
    yield from (path for path in passing if path.name in names and not is_handed_out(path))
    if (course.root / SECRET_FILE).exists():
        yield course.root / SECRET_FILE
    for task, files in course.tasks.items():
        solutions = [course.solution(task).parent / name for name in files.student_files]
        yield from (path for path in solutions if len(solutions) == 1 or not is_handed_out(path))
        if files.hidden and files.hidden.get("cases"):
            yield course.root / "reference" / task / "hidden.toml"
            yield from files.data(hidden=True) - public


def leaks(course: Assignment, handout: Path) -> Iterator[str]:
    # Within a page or a string, comments may be beyond finding, so the text with them is looked for too.
    private = {
        path: {language: _squeezed(path.read_bytes(), language) for language in (_language(path), "data")}
        for path in _private_files(course)
        if _essence(path)
    }
    for file in sorted(path for path in handout.rglob("*") if path.is_file()):
        name = PurePosixPath(file.relative_to(handout))
        inside = Contents(everything=True)
        if packing(entry := entry_on_disk(name, file)):
            inside.add([entry])
        for problem in inside.problems:
            yield f"{name} can't be searched for solutions, so unpack it or take it out. {problem}"
        for path, content in {**inside.files, name: file.read_bytes()}.items():
            forms = {language: _squeezed(content, language) for language in _COMMENTS}
            for source, texts in private.items():
                if any(_holds(forms[language], text) for language, text in texts.items()):
                    place = name if path == name else f"{name}, in its {path.name},"
                    secret = source.relative_to(course.root)
                    yield f"{place} would give away {secret}. Remove it from there."
