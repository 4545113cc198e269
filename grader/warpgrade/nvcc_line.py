"""Sorts the words of an nvcc command line, for `run`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from warpgrade.errors import WarpgradeError

SOURCE_ENDINGS = (".cu", ".cpp", ".cc", ".cxx", ".c")
_FOLDER_OPTION = re.compile(r"(?:-I|-isystem|--include-path|--system-include)=?(.*)")
# The assignment names the GPU, and the build chooses its own optimisation, outputs and libraries.
_DROPPED_WITH_VALUE = re.compile(
    r"(?:-[lLO]|(?:-o|-arch|-code|-gencode|-ccbin|--gpu-architecture|--gpu-code|--generate-code|--output-file"
    r"|--optimize|--library|--library-path|--compiler-bindir)(?==|$))=?(.*)"
)
_DROPPED = ("-g", "-G", "-lineinfo", "--generate-line-info", "--debug", "--device-debug", "-run", "--run")


class Project(NamedTuple):
    files: list[Path]  # A .cu file first.
    include_folders: list[Path]
    flags: list[str]
    root: Path  # Findings name the lines of files within it.


def read_project(words: Sequence[str]) -> Project:
    files: list[Path] = []
    folders: list[Path] = []
    flags: list[str] = []
    rest = iter(words)
    for word in rest:
        if word in _DROPPED:
            continue
        if match := _FOLDER_OPTION.fullmatch(word):
            folders += map(Path, (match[1] or next(rest, "")).split(","))
        elif match := _DROPPED_WITH_VALUE.fullmatch(word):
            if not match[1]:
                next(rest, None)
        elif word.startswith("-") or (flags and not word.endswith(SOURCE_ENDINGS)):
            flags.append(word)
        elif Path(word).is_file():
            files.append(Path(word).resolve())
        else:
            raise WarpgradeError(f"{word} is not a file.")
    if not files:
        raise WarpgradeError("name the program's .cu file.")
    files = sorted(dict.fromkeys(files), key=lambda file: file.suffix != ".cu")
    # A folder that is named in full is a library's.
    own = [file.parent for file in files] + [
        folder.resolve() for folder in folders if not folder.is_absolute()
    ]
    return Project(files, [folder.resolve() for folder in folders], flags, Path(os.path.commonpath(own)))
