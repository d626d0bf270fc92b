"""The verbs of an action."""

VERBS = ("goto", "open", "close", "pick", "put", "turn on", "turn off")


def normalise(text: str) -> str:
    """Forgives case and spacing, as the environment does."""
    return " ".join(text.lower().split())


def parse(action: str) -> tuple[str, str]:
    """The verb and its target, or two empty strings for an action with no known verb.

    >>> parse("Turn on  desk lamp")
    ('turn on', 'desk lamp')
    """
    action = normalise(action)
    for verb in VERBS:
        if action.startswith(verb + " "):
            return verb, action[len(verb) + 1 :]
    return "", ""
