"""Grading a whole class: from the download of an LMS to a sheet that it imports."""
