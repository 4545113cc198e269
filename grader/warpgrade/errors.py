"""The one kind of failure that reaches users as a message."""


class WarpgradeError(Exception):
    """The call or the grader is at fault, never the submission. The message names the cause and the cure."""
