"""Cutting English into clauses, and finding the names in it, whether they are known or not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile

from PIL.ImageColor import colormap

from emem_agent.emem.english import cue, may_mean, noun_phrase, singular, word_set, words
from emem_agent.emem.names import LONGEST_NAME, Lexicon, Role, Roles, name_spans

FURNITURE, ROOMS = word_set("furniture"), word_set("rooms")
_HOLDERS = FURNITURE | ROOMS | word_set("containers")
_BREAKS = word_set("breaks")
_DEFINITE = {"the", "my", "your", "our", "his", "her", "their", "this", "that", "'s"}
_CONTRACTIONS = {
    r"\bwon't": "will not",
    r"\b(?:can't|cannot)": "can not",
    r"\blet's": "let us",
    r"\b(it|that|here|there|what|where|who|he|she|one)'s": r"\1 is",
    r"\b(do|does|did|is|was|are|have|has)nt\b": r"\1 not",
    r"n't\b": " not",
    r" or not$": "?",
    r"'ll\b": " will",
    r"'ve\b": " have",
    r"'re\b": " are",
    r"'m\b": " am",
    r"'d(?= (?:just |already )?(?:\w+ed|done|been|left|got)\b)": " had",
    r"'d\b": " would",
    r"\byou(?: should| ought to| (?:would|might) (?:like|want) to) know(?: that)?\b": "you know;",
    r"\b(tell you|note|know|remember|mention|aware|mind) that (?=the|my|your|our|i\b)": r"\1; ",
    r"\bnot(?= \w+ (?:minutes?|seconds?|hours?) ago)": "",
    r"'s(?= (?:on|in|at|inside|under|not|now|still|back|been|gone)\b)": " is",
    r"\b(?:(?:any|every)where (?:but|except|other than)|rather than|instead of|as opposed to)\b": ", not",
}
_TOKEN = re.compile(r"'s\b|[^\W_]+|[.!?;,\u2014\u2013()]|:(?!\d)|(?<= )-(?= )")
_JOINERS = {"and", "but", "so", "then", "because", "while", "although", "though", "whereas", "or", "if", "unless"}
_LONGEST_TEXT = 4000


@dataclass(frozen=True)
class Word:
    """A word or a mark, or a whole name, which has `roles`. A `vague` name fits several known ones."""

    text: str
    roles: frozenset[Role] = frozenset()
    known: bool = False
    vague: bool = False

    @property
    def is_item(self) -> bool:
        return bool(self.roles & {"item", "kind"}) and "place" not in self.roles

    @property
    def is_place(self) -> bool:
        return "receptacle" in self.roles

    @property
    def tag(self) -> str:
        if "person" in self.roles:
            return "PERSON"
        return "ITEM" if self.is_item else "PLACE" if self.roles else self.text


@dataclass(frozen=True)
class Wording:
    """A run of words: a clause, a sentence or a whole remark. `joiner` is the word or mark that led to it."""

    words: tuple[Word, ...]
    joiner: str = ""

    @cached_property
    def shape(self) -> str:
        """The words with a tag for each name, which is what a cue is matched against."""
        return " ".join(word.tag for word in self.words if word.roles or word.text[-1].isalnum())

    def has(self, *cues: str) -> bool:
        return any(cue(name).search(self.shape) for name in cues)

    def says(self, pattern: str) -> bool:
        return re.search(rf"(?<!\S)(?:{pattern})(?!\S)", self.shape) is not None

    def before(self, position: int) -> "Wording":
        return Wording(self.words[:position])

    def sentences(self) -> Iterator["Wording"]:
        """Each keeps its closing mark."""
        start = 0
        for at, word in enumerate(self.words, 1):
            if word.text in (".", "!", "?") or at == len(self.words):
                yield Wording(self.words[start:at])
                start = at

    def clauses(self) -> Iterator["Wording"]:
        """`X and Y` between two names is one clause, unless the first ends a clause of its own."""
        run: list[Word] = []
        joiner = ""
        for at, word in enumerate(self.words):
            mark = not word.roles and not word.text[-1].isalnum()
            listed = word.text in ("and", "or") and self._lists(at)
            if mark or (word.text in _JOINERS and not listed):
                if run:
                    yield Wording(tuple(run), joiner)
                opens = word.text in ("if", "unless") or [one.text for one in self.words[at : at + 2]] == ["so", "that"]
                run, joiner = [word] * opens, word.text
            else:
                run.append(word)
        if run:
            yield Wording(tuple(run), joiner)

    def _lists(self, at: int) -> bool:
        following = next(
            (word for word in self.words[at + 1 : at + 4] if word.text not in _DEFINITE | {"on", "in"}), None
        )
        tags = (self.words[at - 1].tag if at else "", following.tag if following else "")
        return tags in (("ITEM", "ITEM"), ("PLACE", "PLACE"))


def read(text: str, names: Roles) -> Wording:
    """A noun phrase that is none of `names` is still a name if it begins with a colour, or ends in furniture.

    >>> read("I've put Ana's green mug in the hall chest's top drawer.", {}).shape
    "i have put PERSON 's ITEM in the PLACE"
    """
    return _read(text, tuple(names.items()))


@lru_cache(maxsize=64)
def _read(text: str, known: tuple[tuple[str, frozenset[Role]], ...]) -> Wording:
    tokens, names = _tokens(text), dict(known)
    lower = [token.lower() for token in tokens]
    spellings: dict[str, list[str]] = {}
    for name in names:
        spellings.setdefault(noun_phrase(name).spelling, []).append(name)
    found: list[Word] = []
    at = 0
    while at < len(tokens):
        word, at = _name_at(at, lower, names, spellings) or (_plain_word(at, tokens), at + 1)
        found.append(word)
    return Wording(tuple(found))


def names_in(text: str, lexicon: Lexicon, people: Sequence[str] = ()) -> dict[str, frozenset[Role]]:
    """All that `read` needs of a lexicon: the names, kinds and people in `text`, and what its loose names may mean."""
    names = lexicon.find(text[:_LONGEST_TEXT])
    said = words(text[:_LONGEST_TEXT])
    for start, end in name_spans(said):
        short = end - start <= 4 and _BREAKS.isdisjoint((said[start], said[end - 1]))
        if short and (kind := lexicon.kind_called(" ".join(said[start:end]))):
            names.setdefault(kind, frozenset({"kind"}))
    names |= {person: frozenset({"person"}) for person in people if person in said and person not in names}
    for before, noun in pairwise(said):
        if before in ("the", "or") and not any(noun in name for name in names):
            names |= {name: roles for name in lexicon.meanings(noun) if "device" in (roles := lexicon.roles(name))}
    for word in read(text, names).words:
        if (word.is_item or word.is_place) and not (word.known and word.text in lexicon):
            names |= {name: lexicon.roles(name) for name in lexicon.meanings(word.text)}
    return names


def settled(word: Word, names: Roles) -> Word:
    """The one known name that a kind or a loose name means, if there is just one. The very noun outranks a like one."""
    if (word.known and "kind" not in word.roles) or "person" in word.roles:
        return word
    wanted = {"item", "device"} if word.is_item else {"receptacle", "device"}
    fitting = [name for name, roles in names.items() if roles & wanted and may_mean(word.text, name)]
    noun = noun_phrase(word.text).noun
    fitting = [name for name in fitting if noun_phrase(name).noun == noun] or fitting
    fitting = [name for name in fitting if "place" in names[name]] or fitting if word.is_place else fitting
    if len(fitting) == 1:
        return Word(fitting[0], names[fitting[0]], known=True)
    return Word(word.text, word.roles, word.known, vague=bool(fitting))


def _tokens(text: str) -> list[str]:
    text = text[:_LONGEST_TEXT].replace("\u2019", "'")
    for short, long in _CONTRACTIONS.items():
        text = re.sub(short, long, text, flags=re.IGNORECASE)
    return _TOKEN.findall(text)


def _name_at(at: int, lower: list[str], names: Roles, spellings: dict[str, list[str]]) -> tuple[Word, int] | None:
    if not lower[at][0].isalnum() or (lower[at] in _DEFINITE | {"a", "an", "some", "its", "these", "those"}):
        return None
    known, end = _known_at(at, lower, names, spellings)
    if known and "person" in known.roles:
        return known, end
    run = _run_at(at, lower)
    holder = max((stop for stop in range(at + 1, run + 1) if _ends_in_holder(lower[at:stop])), default=at)
    holder += at < holder < run and lower[holder].isdigit()
    coloured = lower[at] in colormap and run > at + 1
    inner = (_known_at(start, lower, names, spellings) for start in range(at + 1, holder - 1))
    if not coloured and any(word and word.is_item and stop == holder for word, stop in inner):
        holder = at  # "A spare tissue box" is no new place.
    if holder > end and not (known and known.is_item and holder > end + 1) and not (coloured and holder < run):
        said = " ".join(word for word in lower[at:holder] if word != "'s")
        noun = noun_phrase(said).noun
        definite = (
            at == 0 or not lower[at - 1][-1].isalnum() or lower[at - 1] in _DEFINITE or holder > at + 1 or coloured
        )
        if coloured and noun not in FURNITURE:
            return Word(said, frozenset({"item", "receptacle"})), holder
        verb = said == "stand" and lower[at - 1] not in _DEFINITE
        if definite and not verb and lower[at] not in ("left", "right"):
            return Word(said, frozenset({"receptacle"})), holder
    if coloured and end <= at + 1:
        kind, stop = _known_at(at + 1, lower, names, spellings)
        stop = stop if kind else next((stop for stop in range(at + 2, run) if _is_verb(lower[stop])), run)
        name = f"{lower[at]} {kind.text}" if kind else " ".join(lower[at:stop])
        return Word(name, kind.roles - {"kind"} or frozenset({"item"}) if kind else frozenset({"item"})), stop
    if known:
        return known, end
    devices = [name for name, roles in names.items() if "device" in roles and may_mean(lower[at], name)]
    return (Word(lower[at], frozenset({"device"})), at + 1) if devices else None


def _known_at(at: int, lower: list[str], names: Roles, spellings: dict[str, list[str]]) -> tuple[Word | None, int]:
    for _, end in takewhile(lambda span: span[0] == 0, name_spans(lower[at : at + LONGEST_NAME])) if names else ():
        end += at
        said = " ".join(lower[at:end])
        spelt = spellings.get(noun_phrase(said).spelling)
        plural = [name for name in spellings.get(noun_phrase(singular(said)).spelling, ()) if "kind" in names[name]]
        if fitting := spelt or plural:
            name = next((name for name in fitting if words(name) == words(said)), fitting[0])
            return Word(name, names[name], known=True), end
    return None, at


def _run_at(at: int, lower: list[str]) -> int:
    """Where a noun phrase that starts here must end. It takes in `of soap`, and the `'s` after furniture."""
    end = at
    while end < min(len(lower), at + LONGEST_NAME):
        word, following = lower[end], lower[end + 1 : end + 2]
        part = end > at and word == "of" and following and following[0].isalpha() and following[0] not in _BREAKS
        whole = end > at and word == "'s" and lower[end - 1] in FURNITURE
        can = end > at and word == "can" and lower[end - 1] in ("garbage", "trash", "watering")
        if not (part or whole or can or (word.isalnum() and word not in _BREAKS)):
            break
        end += 1
    return end


def _ends_in_holder(said: list[str]) -> bool:
    return said[-1] in _HOLDERS or (not said[-1].isdigit() and noun_phrase(" ".join(said[-2:])).noun == "bin")


def _is_verb(word: str) -> bool:
    return word == "left" or (len(word) > 5 and word.endswith(("ed", "ly")))


def _plain_word(at: int, tokens: list[str]) -> Word:
    """A capital marks a person, but at the start of a sentence only with the grammar of one."""
    word, following = tokens[at].lower(), [token.lower() for token in tokens[at + 1 : at + 2]]
    opens = at == 0 or tokens[at - 1] in (".", "!", "?")
    acts = bool(following) and following[0] in ("'s", "lent", "loaned", "owns", "has")
    named = tokens[at].istitle() and word.isalpha() and word not in _BREAKS and not word.endswith("day")
    named = named and not cue("long ago").search(f"in {word} at {word}")  # January and Easter.
    return Word(word, frozenset({"person"})) if named and (acts or not opens) else Word(word)
