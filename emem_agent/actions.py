"""Reading an action: exactly, as the menu spells it, or loosely, as a model may."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

VERBS = ("goto", "open", "close", "pick", "put", "turn on", "turn off")
LONGEST_ACTION = 200

_SPELLINGS = {
    "goto": "go ?to|(?:go|walk|move|head|navigate|return)(?: over| back)? to|go|navigate",
    "open": "open(?: up)?",
    "close": "close|shut",
    "pick": "pick ?up|pick|take|grab",
    "put": "put(?: down)?|place",
    "turn on": "(?:turn|switch|toggle) ?on",
    "turn off": "(?:turn|switch|toggle) ?off",
}
_VERB = re.compile("(?:" + "|".join(f"({spellings})" for spellings in _SPELLINGS.values()) + ")(?: (.+))?")
_BARE = {"done": "(?:i am |task (?:is )?)?(?:done|finished)|finish", "ask": "ask(?: for help| (?:resident|user))?"}
_LEAD = re.compile(r"(?:(?:\d+|step|action|next|first|then|now|please|i will) )*")
_PARTICLE = re.compile(r"(pick|turn|switch) (.+) (up|on|off)")
_ONTO = re.compile(r"\b(?:down )?(on top of|onto|on|into|inside of|inside|in|to)\b")
_ARTICLES = {"the", "a", "an"}
_JOINERS = {"of", "in", "on", "at"}


class UnclearAction(ValueError):
    """The text cannot be taken for exactly one action. The message is the reason, as feedback for the agent."""


def normalise(text: str) -> str:
    return " ".join(text.lower().split())


def parse(action: str) -> tuple[str, str]:
    """The verb and target of an action as the menu spells it, or two empty strings if it has no verb with a target.

    >>> parse("Turn on  desk lamp")
    ('turn on', 'desk lamp')
    """
    action = normalise(action)
    for verb in VERBS:
        if action.startswith(verb + " "):
            return verb, action[len(verb) + 1 :]
    return "", ""


def resolve(text: str, menu: Sequence[str], holding: str | None = None, place: str = "") -> str:
    """The one action that `text` plainly means, judged only by what the agent was shown. Raises `UnclearAction`.

    `place` is where the robot stands. A target that fits nothing shown is passed on, for the world to refuse.

    >>> menu = ["pick red mug", "goto living room sofa", "goto desk 1", "goto desk 2", "done"]
    >>> resolve("1. Go to the sofa.", menu), resolve("pick_up('mug')", menu)
    ('goto living room sofa', 'pick red mug')
    >>> resolve("goto desk", menu)
    Traceback (most recent call last):
    emem_agent.actions.UnclearAction: That could mean goto desk 1 or goto desk 2. Give one in full.
    """
    if (exact := normalise(text)) in menu:
        return exact
    words = _words(text) if len(exact) <= LONGEST_ACTION else ""
    words = _LEAD.sub("", words, count=1)
    for verb, spellings in _BARE.items():
        if verb in menu and re.fullmatch(spellings, words):
            return verb
    if split := _PARTICLE.fullmatch(words):
        words = f"{split[1]} {split[3]} {split[2]}"
    if not (match := _VERB.fullmatch(words)) or not (said := match[len(_SPELLINGS) + 1]):
        raise UnclearAction("That is not an action.")
    verb = next(verb for verb, spelt in zip(_SPELLINGS, match.groups(), strict=False) if spelt)
    shown = [parsed for action in (*menu, f"goto {place}") if (parsed := parse(action))[0]]
    offered = [name for own, name in shown if own == verb]
    named = {_words(name): name for _, name in shown}
    if said in named:
        return f"{verb} {named[said]}"
    inside = False
    if verb == "put":
        said, inside = _destination(said, holding)
    elif verb == "pick":
        said, _, source = re.sub(r" (?:up )?(?:from|off|out of) ", "\n", said, count=1).partition("\n")
        if source and not _fitting(source, [place, *(name for own, name in shown if own != "goto")]):
            raise UnclearAction(f"You are not at the {source}.")
    fitting = [named[said]] if said in named else _fitting(said, offered)
    if inside:  # "In the dresser" may be its open drawer as well as its top.
        fitting += [name for name in offered if any(name.startswith(f"{whole} ") for whole in fitting)]
    if len(fitting) > 1:
        choices = " or ".join(f"{verb} {name}" for name in fitting[:4]) + " or others" * (len(fitting) > 4)
        raise UnclearAction(f"That could mean {choices}. Give one in full.")
    return f"{verb} {fitting[0] if fitting else said}"


def _words(text: str) -> str:
    """Lower-case words, less articles, punctuation and the names of a call's arguments."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", text))
    text = re.sub(r"(?<=[(,])\s*\w+\s*=", " ", text)
    return " ".join(word for word in re.findall(r"[^\W\d_]+|\d+", text.lower()) if word not in _ARTICLES)


def _destination(said: str, holding: str | None) -> tuple[str, bool]:
    """Where `put X on Y` or `put(X, Y)` puts, and whether it says `in`. X must be what is held."""
    held = _words(holding or "")
    if onto := _ONTO.search(said):
        thing, where = said[: onto.start()].strip(), said[onto.end() :].strip()
        if thing not in ("", "it", "object", "item", "held object", "held item") and not _fitting(thing, [held]):
            raise UnclearAction(f"You are not holding the {thing}.")
        said, inside = where, onto[1].startswith("in")
    else:
        said, inside = f"{said} ".removeprefix(f"{held} ").strip(), False
    if not said:
        raise UnclearAction("Say where to put it.")
    return said, inside


def _fitting(said: str, names: Iterable[str]) -> list[str]:
    """The names that have every word that was said, provided that their own noun is among those words."""
    wanted, fitting = _parts(said), []
    for name in names:
        nouns = [word for word in _words(name).split() if not word.isdigit()]
        if nouns and nouns[-1] in wanted and wanted <= _parts(_words(name)):
            fitting.append(name)
    return fitting


def _parts(words: str) -> set[str]:
    """A number belongs to the word before it, so that `bedroom 2 table` is not `bedroom table 2`."""
    pairs = pairwise(["", *words.split()])
    return {f"{before} {word}" if word.isdigit() else word for before, word in pairs if word not in _JOINERS}
