"""Checks that EMem's success does not depend on how a model spells. It proves plumbing, and is never a score.

Run `python scripts/sloppy_model.py DATASET`. Two scripted models drive EMem through each episode of a standard dataset.
Both are told what each frame shows, and plan by EMem's rules from the evidence that EMem hands them. One is tidy. The
other has real models' habits at random, in its replies, notes, names and actions. EMem is on the vision track, so no
caption gives it a name. The exit status is 1 if the two differ by more than 2 points.
"""

import hashlib
import json
import re
import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from PIL import Image

from emem_agent import Context, FormatError, Step, Task
from emem_agent.actions import parse
from emem_agent.actor import Plan
from emem_agent.emem import ActRequest, EMem, ModelDecider, Query, QueryRequest, RuleDecider, Write, WriteRequest
from emem_agent.emem.bank import Bank
from emem_agent.emem.decisions import Note
from emem_agent.emem.names import having
from emem_agent.models import MeteredModel, ModelSpec, Reply, Request
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.opening import open_environment
from emem_bench.suites.standard.episode import StandardEpisode
from emem_train.data.labels import vocabulary_of
from scene_builder.backends import open_backend

MARGIN = 0.02
OFTEN, LOOPS, LOOPS_AGAIN = 0.3, 0.05, 0.2
OTHER_WORDS = {
    "mug": "cup", "cup": "mug", "compact disc": "cd", "cell phone": "smartphone", "remote control": "remote",
    "pillow": "cushion", "key chain": "keys", "statue": "figurine", "box": "carton", "teddy bear": "teddy",
    "laptop": "computer", "watch": "wristwatch", "cloth": "rag", "pan": "frying pan", "plate": "dish", "sofa": "couch",
    "fridge": "refrigerator", "counter": "countertop", "desk lamp": "table lamp", "floor lamp": "light",
}  # fmt: skip
NAMES = ("the {}", "a {}", "my {}", "{}.", "'{}'")
ACTIONS = ("{verb} the {target}", "1. {verb} {target}", "{verb} {target}.", "{verb}('{target}')", "{verb} {joined}")
VERBS = {"goto": "go to", "pick": "pick up", "turn on": "switch on", "turn off": "switch off"}


class ScriptedModel(ModelDecider):
    """Its replies are text, which goes through the same reader as a served model's. `used` counts its habits."""

    spec = ModelSpec.parse("openai/scripted")

    def __init__(self, episode: StandardEpisode, sloppy: bool, used: Counter[str]) -> None:
        super().__init__(MeteredModel(self))
        self._random, self._sloppy, self._used = Random(episode.id), sloppy, used
        self._truth = Bank("captioned")
        self._names = vocabulary_of(episode, self._truth.lexicon)
        self._things = [*episode.home.item, *episode.home.place]
        self._rooms = sorted({place.room for place in episode.home.places}, key=len, reverse=True)
        self._notes: dict[int, Note] = {}
        self._texts: list[str] = []

    def see(self, step: Step) -> Step:
        """Takes the step's caption for itself. EMem gets a stand-in for the frame, which is the same if that is."""
        if step.index not in self._notes:
            self._latest = step
            self._truth.meet(step)
            written = RuleDecider.write(replace(self._truth.request([step]), track="vision")).notes
            self._notes[step.index] = note = written[0] if written else Note(step=step.index)
            self._truth.write(step, note)
        pixels = hashlib.sha256(repr(step.seen).encode()).digest()
        return replace(step, seen=(), draw=partial(Image.frombytes, "L", (8, 4), pixels))

    def write(self, request: WriteRequest) -> Write:
        first = self._random.choice((0, 1)) if self._has("counts the batch") else None
        notes = [
            self._note(self._notes[step.index]) | {"step": step.index if first is None else first + position}
            for position, step in enumerate(request.steps)
            if self._notes[step.index] != Note(step=step.index)
        ]
        self._reply({"notes": notes})
        return super().write(request)

    def query(self, request: QueryRequest) -> Query:
        query = RuleDecider.query(replace(request, names=self._names.find(request.task.instruction)))
        room = self._random.choice(("lounge", "null", "")) if self._has("unknown room") else None
        self._reply({"memories": query.memories, "entities": list(map(self._name, query.entities)), "room": room})
        return super().query(request)

    def act(self, request: ActRequest) -> Plan:
        """It knows its own words for the things in the task, but takes the evidence in EMem's order and as it is."""
        task, names = request.task, self._names.find(request.task.instruction)
        meant = {said: name for name in (*names, task.holding or "") for said in self._wordings(name)}
        findings = tuple(replace(one, entity=meant.get(one.entity, one.entity)) for one in request.findings)
        named = self._names.find(". ".join([*names, *(name for one in findings for name in one.path)]))
        known = replace(request, task=replace(task, now=self._latest), names=names, findings=findings)
        actions = RuleDecider.act(replace(known, compartments=frozenset(having(named, "compartment")))).actions
        held = task.holding or next((target for verb, target in map(parse, actions) if verb == "pick"), "it")
        self._reply({"actions": [self._action(action, held) for action in actions]}, may_loop_again=False)
        return super().act(request)

    def send(self, request: Request) -> Reply:
        return Reply(self._texts.pop(0))

    def _has(self, habit: str, chance: float = OFTEN) -> bool:
        has = self._sloppy and self._random.random() < chance
        self._used[habit] += has
        return has

    def _wordings(self, name: str, *, in_view: bool = False) -> list[str]:
        """Its words for a thing. None fits another thing in the home, unless the robot is standing at this one."""
        room = next((room for room in self._rooms if name.startswith(f"{room} ")), None)
        colour = self._names.looks(name)[1]
        short = name.removeprefix(f"{room or colour} ")
        said = [name, short, *([re.sub(r" \d+", "", short)] if in_view else [])]
        said += [re.sub(rf"\b{a}\b(?= \d+$|$)", b, one) for one in said for a, b in OTHER_WORDS.items() if a in one]
        if in_view and room:
            return list(dict.fromkeys(said))
        if room and name not in self._things:  # A compartment or a device that is spoken of is named in full.
            return [name]
        others = [set(other.split()) for other in self._things if other != name]
        return [one for one in dict.fromkeys(said) if one == name or not any(set(one.split()) <= o for o in others)]

    def _name(self, name: str, *, in_view: bool = False) -> str:
        if self._has("another word"):
            name = self._random.choice(self._wordings(name, in_view=in_view))
        if self._has("underscores"):
            name = name.replace(" ", "_")
        return self._random.choice(NAMES).format(name) if self._has("wrapped name") else name

    def _note(self, note: Note) -> dict[str, Any]:
        said = note.model_dump(exclude_defaults=True)
        for field in ("seen", "told"):
            for group in said.get(field, ()):
                group["support"] = self._name(group["support"], in_view=field == "seen")
                group["objects"] = list(map(self._name, group["objects"]))
        for state in said.get("states", ()):
            state["name"] = self._name(state["name"], in_view=True)
        if note.handed:
            said["handed"] = self._name(note.handed)
        if note.correction:
            said["correction"] = {
                field: self._name(getattr(note.correction, field)) for field in ("item", "destination")
            }
        elif self._has("blank correction"):
            said["correction"] = dict.fromkeys(("item", "destination"), self._random.choice(("", "...")))
        return ({"told": None, "caption": None} if self._has("nulls") else {}) | said

    def _action(self, action: str, held: str) -> str:
        verb, target = parse(action)
        if not verb or not self._has("loose action", 2 * OFTEN):
            return action
        if verb == "put" and self._has("put X on Y"):
            return f"put the {held} on the {target}"
        verb = self._random.choice((verb, VERBS.get(verb, verb)))
        return self._random.choice(ACTIONS).format(verb=verb, target=target, joined=target.replace(" ", "_"))

    def _reply(self, answer: dict[str, Any], *, may_loop_again: bool = True) -> None:
        text = plain = json.dumps(answer)
        if self._has("loose reply", 2 * OFTEN):
            forms = [repr(answer), f"{plain[:-1]},}}", json.dumps({"why": "I looked.", **answer})]
            forms += [f"Let me think. I must be careful.\n{plain}", f"```json\n{plain}\n```", plain + " \n" * 500]
            forms += [json.dumps(only) for only in answer.values() if len(answer) == 1 and only]
            text = self._random.choice(forms)
        self._texts = [text, "The first reply should have been read."]
        if self._has("loops", LOOPS):
            loop = "Let me look again. " * 100
            self._texts = [loop, loop if may_loop_again and self._has("loops again", LOOPS_AGAIN) else text]


def succeeds(episode: StandardEpisode, sloppy: bool, used: Counter[str]) -> bool:
    model = ScriptedModel(episode, sloppy, used)
    agent = EMem(Context(track="vision", trace=lambda event, /, **fields: used.update([f"event {event}"])), model)
    environment = open_environment(episode, open_backend("embedded", "cpu"), "captioned")
    try:
        for step in environment.history():
            agent.observe(model.see(step))
        while not environment.ending:
            task: Task = environment.task()
            environment.act(agent.act(replace(task, now=model.see(task.now))))
    except FormatError:
        return False
    return environment.ending == "goal" and not any(move.memory_error for move in environment.moves)


def main(dataset: str) -> int:
    used: Counter[str] = Counter()
    episodes = open_dataset(dataset).episodes(StandardEpisode)
    won = {episode.id: (succeeds(episode, False, Counter()), succeeds(episode, True, used)) for episode in episodes}
    tidy, sloppy = map(sum, zip(*won.values(), strict=True))
    habits = {habit: count for habit, count in sorted(used.items()) if not habit.startswith("event ")}
    print(f"habits: {habits}; writes lost: {used['event lost_write']}")
    print("differ:", *(name for name, (one, other) in won.items() if one != other))
    print(f"of {len(won)} episodes, the tidy script wins {tidy} and the sloppy one {sloppy}")
    return int(abs(tidy - sloppy) > MARGIN * len(won))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
