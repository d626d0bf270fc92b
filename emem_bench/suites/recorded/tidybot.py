"""Importing TidyBot's benchmark (Wu et al., 2023). Each scenario is an episode, and each unseen object a task."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from emem_agent import InputError
from emem_agent.actions import normalise
from emem_bench.storage.config import read_yaml
from emem_bench.storage.text import Id, check
from emem_bench.suites.recorded.drafts import Draft, Recording, right_choices
from emem_bench.suites.recorded.episode import (
    WAIT,
    RecordedEntry,
    RecordedHistory,
    RecordedKey,
    RecordedQuestion,
    Verdict,
)

_HEAP = "unsorted heap"
_Name = Annotated[Id, AfterValidator(lambda name: " ".join(name.split()))]
_Placements = Annotated[list[tuple[_Name, _Name]], Field(min_length=1)]


class _Scenario(BaseModel):
    """`annotator_notes` states the rule, so it is not even read."""

    room: _Name
    receptacles: list[_Name]
    seen_placements: _Placements
    unseen_placements: _Placements
    seen_objects: list[_Name] | None = None
    unseen_objects: list[_Name] | None = None
    tags: list[Id] = []


def read_tidybot(path: Path) -> Recording:
    return Recording("tidybot", _drafts(path / "scenarios.yml" if path.is_dir() else path))


def _drafts(path: Path) -> Iterator[Draft]:
    if not isinstance(scenarios := read_yaml(path), list):
        raise InputError(f"{path}: TidyBot's scenarios.yml is a list of scenarios, and this is not")
    for number, given in enumerate(scenarios):
        where = f"{path}, scenario {number}"
        if not isinstance(given, dict):
            raise InputError(f"{where}: a scenario is a mapping, with a room, receptacles and placements")
        scenario = check(_Scenario, given, where)
        for part in "seen", "unseen":
            listed, placed = getattr(scenario, f"{part}_objects"), getattr(scenario, f"{part}_placements")
            if listed is not None and sorted(listed) != sorted(item for item, _ in placed):
                raise InputError(f"{where}: {part}_objects and {part}_placements name different objects")
        yield _draft(number, scenario, where)


def _draft(number: int, scenario: _Scenario, where: str) -> Draft:
    """An example is taught as the standard suite teaches one: the robot sets a thing down, and is corrected."""
    steps, examples = list[RecordedEntry](), defaultdict[str, list[int]](list)
    for item, receptacle in scenario.seen_placements:
        if normalise(receptacle) not in map(normalise, scenario.receptacles):
            raise InputError(f"{where}: {item!r} is placed at {receptacle!r}, which is not among the receptacles")
        examples[normalise(receptacle)] += [len(steps) + 1, len(steps) + 3]
        steps += [
            RecordedEntry(scenario.room, f"pick {item}", ""),
            RecordedEntry(scenario.room, f"put {_HEAP}", "", speech=f"The place for the {item} is the {receptacle}."),
            RecordedEntry(scenario.room, f"pick {item}", ""),
            RecordedEntry(scenario.room, f"put {receptacle}", f"You put away the {item}."),
        ]
    steps.append(RecordedEntry(scenario.room, WAIT, ""))  # Tasks open on the last step, which must show no example.
    choices, questions, verdicts = tuple(f"put {name}" for name in scenario.receptacles), [], []
    variants = (f"{('even', 'odd')[number % 2]} scenarios", *dict.fromkeys(map(normalise, scenario.tags)))
    for item, receptacle in scenario.unseen_placements:
        questions.append(RecordedQuestion(len(steps), f"Put the {item} away.", choices, item))
        right, shown = right_choices(questions[-1], [f"put {receptacle}"], where), examples[normalise(receptacle)]
        verdicts.append(Verdict("tidybot", right, variants, (tuple(shown),) if shown else ()))
    name = f"scenario {number}"
    return Draft(name, RecordedHistory(tuple(steps), tuple(questions)), RecordedKey(name, tuple(verdicts)))
