"""How work stops short."""


class IncompleteError(Exception):
    """What was finished is kept, and the same command resumes."""
