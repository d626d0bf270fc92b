"""When two names are one name differently spelt, and when one may be a loose way to say the other."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import yaml
from PIL.ImageColor import colormap

_ENGLISH = yaml.safe_load(files("emem_agent.emem").joinpath("english.yaml").read_text("utf-8"))
_SAME = {other: word for word, others in _ENGLISH["same"].items() for other in others}
_OTHER_WORD = re.compile(rf"\b(?:{'|'.join(sorted(_SAME, key=len, reverse=True))})\b")
_DETERMINERS = re.compile(rf"^(?:(?:{'|'.join(_ENGLISH['determiners'])}) )+")
_WHOLE = re.compile(r" (?:of|in) ")
_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))


def mentions(text: str, name: str) -> bool:
    return f" {' '.join(words(name))} " in f" {' '.join(words(text))} "


def word_set(name: str) -> frozenset[str]:
    """One of the lists under `words` in english.yaml."""
    return frozenset(_ENGLISH["words"][name].split())


@cache
def cue(name: str) -> re.Pattern[str]:
    """Finds any of the phrases listed under `cues` in english.yaml, as whole words."""
    return re.compile(rf"(?<!\S)(?:{'|'.join(_ENGLISH['cues'][name])})(?!\S)")


@lru_cache(maxsize=8192)
def singular(name: str) -> str:
    """
    >>> singular("tissue boxes"), singular("teddies"), singular("glass"), singular("knives")
    ('tissue box', 'teddy', 'glass', 'knife')
    """
    if not name.endswith("s"):
        return name
    for plural, one in (
        ("(?<=kni)ves", "fe"),
        ("(?<=l|a)ves", "f"),
        ("ies", "y"),
        ("(?:(?<=x)|(?<=ch|sh|ss|to))es", ""),
    ):
        if (found := re.sub(f"{plural}$", one, name)) != name:
            return found
    return re.sub("(?<=[^su ])s$", "", name)


def tidy(name: str) -> str:
    """A name without its wrapping, or nothing for a blank.

    >>> tidy("'the red_mug'."), tidy("..."), tidy("N/A")
    ('red mug', '', '')
    """
    name = _DETERMINERS.sub("", " ".join(name.lower().replace("_", " ").split()).strip(" .,;:!?*`'\"<>[]"))
    return name if words(name) and " ".join(words(name)) not in _ENGLISH["blanks"] else ""


class NounPhrase(NamedTuple):
    """Names with the same `spelling` are one name. `qualifiers` are the words that are neither noun nor colour."""

    spelling: str
    noun: str
    colours: frozenset[str]
    qualifiers: frozenset[str]


@lru_cache(maxsize=8192)
def noun_phrase(name: str) -> NounPhrase:
    """
    >>> noun_phrase("the couch in the den").spelling == noun_phrase("Den_Sofa").spelling
    True
    """
    text = _OTHER_WORD.sub(lambda found: _SAME[found[0]], " ".join(words(name)))
    head, *wholes = _WHOLE.split(text)
    said = [word for part in (*map(singular, reversed(wholes)), head) for word in _DETERMINERS.sub("", part).split()]
    colours = [word for word in said if word in colormap]
    if len(colours) == len(said) or (len(colours) > 1 and said[-1] in colormap):
        colours = colours[:-1]  # An orange, or a red tomato.
    rest = [word for word in said if word not in colours] or said
    noun = next((word for word in reversed(rest) if not word.isdigit()), "")
    qualifiers = frozenset(rest) - {noun, *_ENGLISH["fillers"]}
    return NounPhrase("".join(colours + rest), noun, frozenset(colours), qualifiers)


@lru_cache(maxsize=4096)
def confusable(noun: str) -> tuple[str, ...]:
    """The noun itself, its plural or singular, and those that are taken for it."""
    others = (other for nouns in _ENGLISH["confusable"] if noun in nouns for other in nouns)
    return tuple(dict.fromkeys((noun, singular(noun), f"{noun}s", *others)))


def may_mean(loose: str, name: str) -> bool:
    """Whether `loose` says nothing that `name` does not.

    >>> may_mean("cup", "red mug"), may_mean("red mug", "mug"), may_mean("blue mug", "red mug")
    (True, False, False)
    >>> may_mean("table lamp", "study desk lamp 2"), may_mean("floor lamp", "study desk lamp 2")
    (True, False)
    """
    said, meant = noun_phrase(loose), noun_phrase(name)
    return (
        said.noun in confusable(meant.noun)
        and said.colours <= meant.colours
        and all(not meant.qualifiers.isdisjoint(confusable(word)) for word in said.qualifiers)
    )


def only_meaning(loose: str, names: Iterable[str]) -> str | None:
    """The one of `names` that `loose` may mean, if there is just one."""
    fitting = {name for name in names if tidy(loose) and may_mean(loose, name)}
    return fitting.pop() if len(fitting) == 1 else None


def uncoloured(name: str) -> str:
    return " ".join(word for word in words(name) if word not in noun_phrase(name).colours)
