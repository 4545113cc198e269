"""The files that `init`, `new-task` and `handout` start from."""

import jinja2

from warpgrade import layout
from warpgrade.errors import WarpgradeError
from warpgrade.scores import points

FOLDER = layout.PACKAGE / "templates"


def require_staff_copy() -> None:
    if not FOLDER.is_dir():
        raise WarpgradeError(
            "this copy of the grader can only grade. To write tasks, install the warpgrade package."
        )


def render(template: str, **values: object) -> str:
    require_staff_copy()
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER), undefined=jinja2.StrictUndefined, keep_trailing_newline=True
    )
    environment.filters["points"] = points
    return environment.get_template(template).render(values)
