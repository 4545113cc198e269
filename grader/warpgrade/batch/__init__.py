"""Grading a whole class: from the download of an LMS to a sheet that it imports.

It may use the package's top-level modules, `html`, `terminal` and `setup`. Only `platforms` knows one LMS
from another.
"""
