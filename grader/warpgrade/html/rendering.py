"""Fills the templates."""

import base64
import functools
import hashlib
from pathlib import Path

import jinja2
from markupsafe import Markup

from warpgrade import __version__
from warpgrade.escaping import escaped
from warpgrade.files import write_atomically
from warpgrade.scores import points
from warpgrade.terminal.details import milliseconds, older_gpu_sentence

_TEMPLATES = Path(__file__).with_name("templates")


def _printable(value: object) -> object:
    # Markup is a kind of str that has been escaped already, and must stay so.
    return escaped(value) if type(value) is str else value


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    environment.filters["points"] = lambda value: "" if value is None else points(value)
    environment.filters["duration"] = milliseconds
    environment.filters["older_gpu"] = older_gpu_sentence
    environment.filters["words"] = lambda name: name.replace("_", " ")
    environment.globals["version"] = __version__
    # A page may run this one script, and its policy names it by digest.
    script = (_TEMPLATES / "review.js").read_text(encoding="utf-8")
    environment.globals["script"] = Markup(script)
    environment.globals["script_digest"] = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def write_page(path: Path, template: str, **values: object) -> None:
    write_atomically(path, render(template, **values))
