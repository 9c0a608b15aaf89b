"""The instructor's commands: release an assignment, and grade the submissions."""


class CommandError(Exception):
    """A command cannot continue. The message gives the cause and the remedy."""


class SubmissionError(Exception):
    """One submission cannot be graded. The message is the cause, for the grade sheet."""
