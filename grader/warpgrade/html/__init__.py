"""Reports as self-contained pages: no request, and all of a submission's text escaped."""

from warpgrade.html.submission_page import write_staff_page, write_student_page

__all__ = ["write_staff_page", "write_student_page"]
