"""Two short scripts with no model. A benchmark that they pass cannot rank memories."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar, Literal

from emem_agent.actions import parse
from emem_agent.baselines.dictionary import Dictionary, meant_by, named_by, starts
from emem_agent.contracts import Context, Step, Task, Track
from emem_agent.emem.agent import EMem
from emem_agent.emem.english import mentions, noun_phrase, uncoloured, words
from emem_agent.emem.matching import kinship, similarities
from emem_agent.errors import InputError
from emem_agent.events import KeptEvent
from emem_agent.options import Options

_Errand = Literal["try", "put away", "tour", "select", "fetch"]
_PREPOSITION = re.compile(r"\b(go to|from|at|to) (?=the )")
_SHARPNESS, _FADING, _TOLD = 20, 250, 5  # A lesson counts by its kinship, fades with the steps, and gains if spoken.


class _Script:
    """Tells the kind of errand from what the instruction names and what is held, and asks its dictionary."""

    name: ClassVar[str]
    track: ClassVar[Track]
    weighs_words: ClassVar[bool]  # Whether it passes over hedged remarks, and matches wishes to things by meaning.

    def __init__(self, context: Context) -> None:
        self.check(context.options, context.track, context.model is not None)
        self._context, self._known = context, Dictionary()
        self._task: Task | None = None  # As it began.
        self._tried: list[str] = []

    @classmethod
    def check(cls, options: Mapping[str, str], track: Track, has_model: bool) -> None:
        Options.read(options, cls.name)
        if has_model or track != cls.track:
            raise InputError(f"`agent={cls.name}` takes no model, and runs on `track={cls.track}`")

    @classmethod
    def default_track(cls, has_model: bool) -> Track:
        return cls.track

    @staticmethod
    def reads_frames(track: Track, has_model: bool) -> bool:
        return False

    @staticmethod
    def equipment(options: Mapping[str, str]) -> Mapping[str, Any]:
        return EMem.equipment(options)

    def observe(self, step: Step) -> None:
        self._known.write(step)

    def end_task(self) -> None:
        self._task, self._tried = None, []

    def choose(self, task: Task, candidates: Sequence[str]) -> str:
        """Its pick, were it told the candidates as the task begins. A set of places is written `A + B`."""
        self._known.learn(task.actions)
        errand = self._errand(task)
        leaning = self._wished(task, candidates) if errand == "select" else {}
        leaning = leaning or self._leaning(task, errand)
        return self._best(task, {one: sum(leaning.get(part, 0) for part in one.split(" + ")) for one in candidates})

    def act(self, task: Task) -> str:
        if self._task is None:
            self._task = task
            self._context.trace("kept", **KeptEvent(bytes=self._known.size))
        self._known.learn([*task.actions, *[f"goto {task.now.place}"] * bool(task.now.place)])
        action = next((one for one in self._plan(self._task, task) if self._is_open(one, task)), "done")
        self._tried.append(action)
        return "done" if self._tried.count(action) > 2 else action

    def _is_open(self, action: str, task: Task) -> bool:
        """A menu may offer the place where the robot already stands."""
        gone_to = [one for one in self._tried if one.startswith("goto ")]
        return action in task.actions and action not in gone_to[-1:]

    def _errand(self, task: Task) -> _Errand:
        named = self._known.fixtures(task.instruction)
        if sum(bool(self._known.names.roles(name) & {"device", "compartment"}) for name in named) > 1:
            return "try"
        if task.holding or not named:
            return "put away" if task.holding else "tour"
        return "select" if self._ends(task)[0] else "fetch"

    def _ends(self, task: Task) -> tuple[str | None, str]:
        """Where the instruction says to take something from, if it does, and where to."""
        known = self._known
        named, parts = known.fixtures(task.instruction), _PREPOSITION.split(task.instruction.lower())
        after = {
            word: name for word, rest in zip(parts[1::2], parts[2::2], strict=True) for name in known.fixtures(rest)[:1]
        }
        source = after.get("from") or after.get("at") or after.get("go to") if len(named) > 1 else None
        return source, after.get("to") or [name for name in named if name != source][-1]

    def _leaning(self, task: Task, errand: _Errand) -> dict[str, float]:
        """How much the dictionary favours each place, item or device, and `ask`."""
        known, things = self._known, self._known.things(task.instruction)
        if errand == "try":
            states, named = (
                known.lit if "off" in words(task.instruction) else known.worked,
                known.fixtures(task.instruction),
            )
            return {name: states.get(name, 0.5) for name in named}
        if errand == "put away":
            return self._homes(task)
        if errand == "tour":
            return {known.where[item].support: 1 for item in meant_by(things, known.where) if item not in known.gone}
        if errand == "select":
            return {item: last.step for item, last in known.where.items()}
        heard = [
            start for thing in things[:1] for start in starts(thing) if any(mentions(r, start) for r in known.said)
        ]
        items = (
            named_by(things, known.where)
            or heard
            or (meant_by(things, known.where) if self.track == "captioned" else [])
        )
        if not items or not (last := known.last_known(items[0], wary=self.weighs_words and bool(task.now.time))):
            goal = self._ends(task)[1]  # The best guess is somewhere that holds things, and was seldom looked at.
            return {name: (name in known.stores) + 1 / visits for name, visits in known.visits.items() if name != goal}
        box = None if known.place(last.support) else known.last_known(last.support)
        lost = items[0] in known.gone and last == known.where[items[0]] and "ask" in task.actions
        return {(box or last).support: 1, "ask": 2 if lost else -1}

    def _homes(self, task: Task) -> dict[str, float]:
        """Where the held item was, if it is to go back. Otherwise, where things of its colour or its sort go."""
        known, item = self._known, task.holding or ""
        if item in known.where and {"back", "return", "again", "was"} & set(words(task.instruction)):
            return {known.where[item].support: 1}
        lessons, kind = known.lessons(), uncoloured(item)
        if task.now.time:  # Over days, rules change and are also shown by habit, so all its kin have a say.
            habits = {name: known.where[name] for name in sorted(known.gone - known.handed)}
            lessons = habits | lessons
            closeness = dict(
                zip(lessons, similarities(f"a {kind}", [f"a {uncoloured(n)}" for n in lessons]), strict=True)
            )
            leaning: dict[str, float] = defaultdict(float)
            for name, lesson in lessons.items():
                age = task.now.index - lesson.step
                weight = 1 if name in habits else _TOLD
                leaning[lesson.support] += weight * math.exp(_SHARPNESS * closeness[name] - age / _FADING)
            return leaning
        kept = defaultdict(list)
        for name, lesson in lessons.items():
            kept[lesson.support].append(name)
        colours = {place: {noun_phrase(name).colours for name in names} for place, names in kept.items()}
        if all(len(own) == 1 and all(own) for own in colours.values()):
            return {place: noun_phrase(item).colours in own for place, own in colours.items()}
        return {place: kinship(kind, list(map(uncoloured, names))) for place, names in kept.items()}

    def _plan(self, first: Task, task: Task) -> list[str]:
        """Actions, of which the first that is on the menu is the next."""
        known, errand = self._known, self._errand(first)
        if errand in ("fetch", "select") and task.holding:
            return self._at(self._ends(first)[1], "put")
        leaning = self._leaning(first, errand)
        if errand == "tour":
            stops = {f"goto {known.place(name)}" for name in leaning} - {*self._tried}
            return sorted(stops)
        best, things = self._best(first, leaning), known.things(first.instruction)
        if errand == "try":
            return self._at(best, "turn off" if "off" in words(first.instruction) else "turn on", "put")
        if errand == "put away":
            return self._at(best, "put")
        best = self._ends(first)[0] or best
        way = ["ask"] if best == "ask" else self._at(best)
        if any(self._is_open(action, task) for action in way):
            return way
        here = [target for verb, target in map(parse, task.actions) if verb == "pick"]
        if errand == "fetch":
            return [f"pick {item}" for item in meant_by(things, here)]
        # A thing that the instruction names in full is a landmark. One that is new here is likelier to be meant.
        fitting = named_by([thing for thing in things if not noun_phrase(thing).colours], here) or here
        leaning = self._wished(first, fitting) or {item: item not in known.where for item in fitting}
        return [f"pick {self._best(first, leaning)}"]

    def _wished(self, task: Task, items: Sequence[str]) -> dict[str, float]:
        """How near each item comes to anything that the asker has said which names nothing known."""
        known = self._known
        own = [remark for remark, speaker in known.speakers.items() if speaker == task.speaker]
        if not self.weighs_words or not (wishes := [remark for remark in own if not known.names.find(remark)]):
            return {}
        return {item: max(similarities(uncoloured(item), wishes)) for item in items}

    def _at(self, name: str, *verbs: str) -> list[str]:
        return [f"goto {self._known.place(name)}", f"open {name}", *(f"{verb} {name}" for verb in verbs)]

    def _best(self, task: Task, leaning: Mapping[str, float]) -> str:
        """A tie goes by a lot that twins share."""
        lot = f"{self._context.seed}/{task.number}"
        tied = sorted(name for name, value in leaning.items() if value == max(leaning.values()))
        return Random(lot).choice(tied or [""])


class TextOnly(_Script):
    """Keeps the actions, their feedback and the speech, and never looks at a frame."""

    name, track, weighs_words = "text-only", "vision", True


class LastSeen(_Script):
    """A dictionary of where the captions last showed each thing, and of the last word on it, whatever that was."""

    name, track, weighs_words = "last-seen", "captioned", False
