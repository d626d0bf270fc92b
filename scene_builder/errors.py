"""What can go wrong with a home or a back end."""


class SceneInputError(ValueError):
    """A file or option is wrong. The message names it and the cause."""


class UnusableHomeError(Exception):
    """A well-formed home cannot host episodes. The message is a short reason with no particulars, to be counted."""


class BackendError(RuntimeError):
    """The simulator or renderer failed. It is never the agent's fault."""
