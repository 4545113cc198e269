"""Fills the templates."""

import functools
from pathlib import Path

import jinja2

from warpgrade import __version__
from warpgrade.files import write_atomically
from warpgrade.report import points
from warpgrade.terminal.details import milliseconds
from warpgrade.terminal.text import harmless


def _printable(value: object) -> object:
    # Markup is a kind of str that has been escaped already, and must stay so.
    return harmless(value).plain if type(value) is str else value


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    environment.filters["points"] = lambda value: "" if value is None else points(value)
    environment.filters["duration"] = milliseconds
    environment.filters["words"] = lambda name: name.replace("_", " ")
    environment.globals["version"] = __version__
    return environment


def write_page(path: Path, template: str, **values: object) -> None:
    write_atomically(path, _environment().get_template(template).render(values))
