"""The instructor's side: starting a course and its tasks, proving them sound, and handing them out.

It may use the package's top-level modules, the archive reader of `batch`, and the limits in `gradescope`.
"""
