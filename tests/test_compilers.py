"""Set-up's choice of an nvcc and a host compiler, and `doctor`'s trial of them."""

import shutil
from pathlib import Path

import pytest

from courses import HOST_LINE, solution, vector_course
from warpgrade import layout
from warpgrade.errors import WarpgradeError
from warpgrade.setup import compilers, conda


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def clashing_compiler(programs, tmp_path):
    """Declares a function otherwise than CUDA's headers do, as a C library does that is newer than nvcc."""
    (tmp_path / "clash.h").write_text('extern "C" int cospi(int) noexcept;\n')
    return script(tmp_path / "bin/g++", f'exec {programs.host_compiler} -include {tmp_path}/clash.h "$@"')


@pytest.fixture
def own_compiler():
    if not conda.HOST_COMPILER.is_installed():
        pytest.skip("needs the host compiler that set-up installs")
    return conda.HOST_COMPILER.prefix / "bin/g++"


def test_doctor_fails_on_a_broken_pair_and_names_the_cure(warpgrade, clashing_compiler):
    result = warpgrade("doctor", env={"WARPGRADE_CXX": str(clashing_compiler)})
    assert result.returncode == 2
    assert f"with {clashing_compiler}:" in result.stderr
    assert "cospi" in result.stderr
    assert "Unset WARPGRADE_NVCC and WARPGRADE_CXX" in result.stderr
    assert "Enough to grade" not in result.stdout


def test_doctor_fails_when_the_trial_does_not_link_with_the_stand_in(warpgrade, programs, tmp_path):
    shutil.copytree(programs.folder / "bin", tmp_path / "bin", ignore=shutil.ignore_patterns("test_*"))
    shutil.copytree(programs.folder / "lib", tmp_path / "lib")
    for library in tmp_path.glob("lib/cuda*/libwarpgrade_cudart.a"):
        library.write_text("damaged")
    result = warpgrade("doctor", env={"WARPGRADE_PREBUILT": str(tmp_path)})
    assert result.returncode == 2
    assert "The trial kernel does not run" in result.stdout
    assert "libwarpgrade_cudart.a" in result.stdout
    assert "Enough to grade" not in result.stdout


def test_another_pair_is_chosen_once(clashing_compiler, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("NVCC_CCBIN", str(clashing_compiler))
    monkeypatch.delenv("WARPGRADE_CXX")
    chosen = compilers.provide_compilers()
    assert chosen.host != clashing_compiler
    monkeypatch.setattr(compilers, "run_step", lambda *_: pytest.fail("a second trial"))
    assert compilers.provide_compilers() == chosen


def test_an_nvcc_too_new_for_the_driver_gives_way_or_else_still_grades(programs, monkeypatch, tmp_path):
    # The trial's answer on such a driver is made up here, as no machine can have two drivers.
    writes_trial = 'for out; do :; done; printf "#!/bin/sh\\necho too old" > "$out"; chmod +x "$out"'
    too_new = script(
        tmp_path / "new/nvcc", f'echo "release 13.0"; [ "$1" = --version ] || {{ {writes_trial}; }}'
    )
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("WARPGRADE_NVCC")
    present = [too_new]
    monkeypatch.setattr(compilers, "_nvccs", lambda: present)

    def offline(environment):
        assert environment == conda.NVCC
        raise WarpgradeError("no network")

    monkeypatch.setattr(conda.Environment, "provide", offline)
    assert compilers.provide_compilers(afresh=True).nvcc == too_new
    monkeypatch.setattr(conda.Environment, "provide", lambda _: present.append(programs.nvcc))
    assert compilers.provide_compilers(afresh=True).nvcc == programs.nvcc


def test_a_compiler_that_needs_the_users_environment_is_refused(warpgrade, programs, tmp_path):
    wrapper = script(tmp_path / "bin/g++", 'exec "$REAL_CXX" "$@"')
    result = warpgrade("doctor", env={"WARPGRADE_CXX": str(wrapper), "REAL_CXX": str(programs.host_compiler)})
    assert result.returncode == 2
    assert "no nvcc of CUDA 12 or later was found that works" in result.stderr


def test_without_a_home_folder_the_cache_lies_in_the_source_tree(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", "~nobody-at-all/.cache")
    assert layout.user_cache().is_relative_to(layout.SOURCE / ".deps")


def test_one_choice_reaches_nvcc_the_linker_and_the_oracle(own_course, own_compiler):
    """The chosen compiler has the headers of glibc 2.28, and libraries that the machine lacks."""
    only_there = "static_assert(__GLIBC_MINOR__ == 28);"
    files = vector_course(flags='["-Xcompiler=-fopenmp"]')
    files["reference/solve/oracle.cpp"] += f"#include <features.h>\n{only_there}"
    grade = own_course(files)
    host = f'{only_there} std::thread([] {{ _Pragma("omp parallel") std::vector<int>(9); }}).join();'
    choice = {"WARPGRADE_CXX": str(own_compiler)}
    assert grade(solution(host=host), env=choice)["verdict"] == "passed"
    crashed = grade(solution(host="*(volatile int*)8 = 0;"), env=choice)["findings"][0]
    assert (Path(crashed["file"]).name, crashed["line"]) == ("solve.cu", HOST_LINE)
