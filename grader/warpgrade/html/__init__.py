"""Reports as self-contained pages: no request, and all of a submission's text escaped.

It may use the package's top-level modules, and the wording in `terminal`.
"""

from warpgrade.html.submission_page import write_staff_page, write_student_page

__all__ = ["write_staff_page", "write_student_page"]
