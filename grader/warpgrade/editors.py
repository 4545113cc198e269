"""Tells clangd how the students' files are compiled. Only this machine knows where its toolkit is."""

import os
from pathlib import Path

from warpgrade.assignment import Assignment
from warpgrade.files import write_atomically


def write_compile_flags(course: Assignment, nvcc: Path, architecture: int) -> None:
    toolkit = nvcc.resolve().parent.parent
    folders = [
        folder
        for top in (toolkit, *toolkit.glob("targets/*"))
        for folder in (top / "include", top / "include/cccl")
    ]
    flags = ["-xcuda", "-std=c++17", f"--cuda-path={toolkit}", "-nocudalib", "-Wno-unknown-cuda-version"]
    flags.append(f"--cuda-gpu-arch=sm_{architecture}")
    flags += [f"-isystem{folder}" for folder in folders if folder.is_dir()]
    file, text = course.root / "compile_flags.txt", "\n".join(flags) + "\n"
    if os.access(course.root, os.W_OK) and not (file.exists() and file.read_text() == text):
        write_atomically(file, text)
