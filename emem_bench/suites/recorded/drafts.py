"""What an importer gives: episodes that have no id yet, with the pictures that their frames will come from."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from random import Random

from emem_agent import InputError
from emem_agent.actions import LONGEST_ACTION, normalise
from emem_bench.suites.recorded.episode import RecordedEpisode, RecordedHistory, RecordedKey, RecordedQuestion
from emem_bench.suites.recorded.pictures import Picture
from scene_builder.world.home import Home

MOST_CHOICES = 256


@dataclass(frozen=True)
class Draft:
    """Scores in one `home` are not taken to be independent. `pictures` are by step."""

    home: str
    history: RecordedHistory
    key: RecordedKey
    pictures: Mapping[int, Picture] = field(default_factory=dict)

    def episode(self, name: str) -> RecordedEpisode:
        """The order of each question's choices is drawn from nothing but the question, so it tells nothing."""
        questions = []
        for number, question in enumerate(self.history.questions):
            choices = sorted(question.choices)
            Random(f"{name}/{number}/{question.instruction}/{choices}").shuffle(choices)
            questions.append(replace(question, choices=tuple(choices)))
        history, home = replace(self.history, questions=tuple(questions)), Home(self.home, (), (), (), (), ())
        return RecordedEpisode(name, zlib.crc32(name.encode()), home, history, self.key)


@dataclass(frozen=True)
class Recording:
    """`skipped` counts tasks by reason, as the `drafts` are read. `note` goes into every report of a run."""

    source: str
    drafts: Iterator[Draft]
    note: str = ""
    skipped: Counter[str] = field(default_factory=Counter)


def right_choices(question: RecordedQuestion, answers: Iterable[str], where: str) -> tuple[str, ...]:
    """The answers as the choices spell them. Refuses a question that could not be scored."""
    choices = {normalise(choice): choice for choice in question.choices}
    if not 2 <= len(question.choices) <= MOST_CHOICES:
        raise InputError(f"{where}: a question needs from 2 to {MOST_CHOICES} choices, not {len(question.choices)}")
    if len(choices) < len(question.choices):
        twice = Counter(map(normalise, question.choices)).most_common(1)[0][0]
        raise InputError(f"{where}: the choice {twice!r} is given twice")
    if max(map(len, question.choices)) > LONGEST_ACTION:
        raise InputError(f"{where}: a choice may have {LONGEST_ACTION} characters at most")
    right = set()
    for answer in answers:
        if normalise(answer) not in choices:
            raise InputError(f"{where}: the answer {answer!r} is not among the choices: {' | '.join(choices.values())}")
        right.add(choices[normalise(answer)])
    if not 0 < len(right) < len(choices):
        raise InputError(f"{where}: " + ("every choice is right" if right else "the question has no answer"))
    return tuple(sorted(right))
