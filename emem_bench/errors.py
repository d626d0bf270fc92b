"""The failure that is not the user's input."""


class IncompleteError(Exception):
    """The work stopped short. What was finished is kept, and the same command resumes."""
