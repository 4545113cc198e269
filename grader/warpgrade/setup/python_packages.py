"""Python packages: those of the running interpreter where it has them, otherwise a local environment's."""

import importlib
import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path

from warpgrade import layout
from warpgrade.errors import WarpgradeError
from warpgrade.files import locked
from warpgrade.setup.steps import announce, run_step

# By the module that each one provides.
RUNTIME = {"rich": "rich>=13", "jinja2": "Jinja2>=3", "pygments": "Pygments>=2.13", "yaml": "PyYAML>=5.4"}
if sys.version_info < (3, 11):
    RUNTIME["tomli"] = "tomli>=2"
COMPARING = {"copydetect": "copydetect>=0.5,<0.6"}
WATCHING = {"watchfiles": "watchfiles>=0.18"}


def environment() -> Path:
    return layout.workspace() / ".venv"


def local_python() -> Path:
    return environment() / "bin" / "python"


def missing(packages: Mapping[str, str]) -> list[str]:
    return [requirement for module, requirement in packages.items() if find_spec(module) is None]


def install(requirements: Iterable[str]) -> None:
    """Installs into the local environment, which is made when it is first needed.

    `make` prefers that environment once it exists, so it is never left without the runtime's packages.
    """
    wanted = list(dict.fromkeys([*RUNTIME.values(), *requirements]))
    with locked(layout.workspace() / ".deps" / "python.lock"):
        is_new = not local_python().exists()
        announce(f"Installing into {layout.shown(environment())}: {' '.join(wanted)}")
        try:
            if is_new or not (environment() / "bin" / "pip").exists():
                _create_environment(afresh=is_new)
            _pip_install(wanted)
        except BaseException:
            if is_new:
                shutil.rmtree(environment(), ignore_errors=True)
            raise


def _create_environment(*, afresh: bool) -> None:
    # Colab's Python has pip, but not the module that puts a copy of it into a new environment.
    borrows_pip = find_spec("ensurepip") is None and find_spec("pip") is not None
    options = ["--clear"] * afresh + ["--without-pip"] * borrows_pip
    try:
        run_step([sys.executable, "-m", "venv", *options, environment()])
        if borrows_pip:
            run_step(
                [sys.executable, "-m", "pip", "--python", local_python(), "install", "--retries=1", "pip"]
            )
    except WarpgradeError as error:
        if find_spec("ensurepip") is not None:
            raise
        raise WarpgradeError(
            "this Python cannot make virtual environments. Run:\n  sudo apt-get install python3-venv"
        ) from error


def _pip_install(wanted: list[str]) -> None:
    pip = [str(local_python()), "-m", "pip", "install"]
    try:
        run_step([*pip, "--quiet", "--disable-pip-version-check", "--retries=1", *wanted])
    except WarpgradeError as error:
        create = [sys.executable, "-m", "venv", str(environment())]
        raise WarpgradeError(
            f"{error}\nPython packages are missing. With a network connection, run:\n"
            f"  {shlex.join(create)} && {shlex.join([*pip, *wanted])}"
        ) from error


def _inside_environment() -> bool:
    return Path(sys.prefix).resolve() == environment().resolve()


def enter_environment() -> None:
    """Starts this script again in the local environment, unless it is running there."""
    if not _inside_environment():
        os.execv(local_python(), [str(local_python()), *sys.argv])
    importlib.invalidate_caches()


def require(packages: Mapping[str, str]) -> None:
    """Returns once `packages` can be imported, which may take a restart in the local environment."""
    if not missing(packages):
        return
    if _inside_environment() or not local_python().exists():
        install(packages.values())
    enter_environment()


def borrow(packages: Mapping[str, str]) -> None:
    """Like `require`, with no restart, so that it serves the installed package too."""
    if missing(packages):
        sys.path.append(sysconfig.get_path("purelib", "posix_prefix", {"base": str(environment())}))
    if missing(packages):
        install(packages.values())
        importlib.invalidate_caches()


def interpreter_with(packages: Mapping[str, str]) -> Path:
    """For a script that needs packages which this process does not."""
    try:
        run_step([local_python(), "-c", f"import {', '.join(packages)}"])
    except WarpgradeError:
        install(packages.values())
    return local_python()


def distribution_name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def _versions(requirements: Iterable[str]) -> list[str | None]:
    from importlib import metadata  # It takes as long as the rest of a start.

    found = (next(iter(metadata.distributions(name=distribution_name(each))), None) for each in requirements)
    return [each.version if each else None for each in found]


def provide(requirements: list[str]) -> str:
    """Like `require`, for an assignment's own packages. Returns their versions."""
    if not all(_versions(requirements)):
        if layout.INSTALLED:
            pip = shlex.join([sys.executable, "-m", "pip", "install", *requirements])
            raise WarpgradeError(f"this assignment needs Python packages that are missing. Run:\n  {pip}")
        if _inside_environment() or not local_python().exists():
            install(requirements)
        enter_environment()
    return str(_versions(requirements))
