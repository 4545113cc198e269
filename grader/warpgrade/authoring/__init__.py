"""The instructor's side: starting a course and its tasks, proving them sound, and handing them out."""
