"""A toy home and a scripted model, for testing agents without the benchmark."""

import hashlib

from PIL import Image

from emem_agent import Context, Seen, Step, Task
from emem_agent.actions import parse

PLACES = ("hall bench", "hall shelf", "hall shelf 2", "study desk", "study cabinet", "study safe", "porch")
COMPARTMENTS = {"study cabinet top drawer": "study cabinet", "study cabinet low drawer": "study cabinet"}
COMPARTMENTS["study safe"] = "study safe"
DEVICES = {"hall radio": "hall shelf", "study fan": "study desk", "porch heater": "porch"}


class ToyHome:
    """`where` maps each item to its support, or to `hand`. Actions on anything in `faulty` fail."""

    def __init__(self, where=None, captions=True):
        self.where = dict(where or {})
        self.captions = captions
        self.place = "porch"
        self.opened, self.lit, self.faulty = set(), set(), set()
        self.steps, self.drawn = [], []

    @property
    def holding(self):
        return next((item for item, support in self.where.items() if support == "hand"), None)

    def do(self, *actions, say=""):
        for action in actions:
            ok = action in self.menu() and parse(action)[1] not in self.faulty
            if ok:
                self._apply(*parse(action))
            self.steps.append(self._step(action, ok, say if action is actions[-1] else ""))
        return self

    def correct(self, item, wrong, right):
        """The resident hands over `item`, objects to where it is put, and takes it away once it is put right."""
        self.where[item] = "hand"
        self.do(f"goto {wrong}").do(f"put {wrong}", say=f"Hm, {right}, surely, rather than {wrong}?")
        self.do(f"pick {item}", f"goto {COMPARTMENTS.get(right, right)}")
        self.do(*([f"open {right}", f"put {right}", f"close {right}"] if right in COMPARTMENTS else [f"put {right}"]))
        del self.where[item]

    def menu(self):
        doors = [name for name, place in COMPARTMENTS.items() if place == self.place]
        actions = [f"goto {place}" for place in PLACES]
        actions += [f"{'close' if name in self.opened else 'open'} {name}" for name in doors]
        for device in (name for name, place in DEVICES.items() if place == self.place):
            actions.append(f"turn {'off' if device in self.lit else 'on'} {device}")
        if self.holding:
            return (*actions, *(f"put {name}" for name in self._reachable() if name != self.holding), "done")
        return (*actions, *(f"pick {item}" for item in self._items()), "done")

    def run(self, make_agent, instruction, until, limit=8, **context):
        """Shows the history to a new agent, then gives it the task. Returns its actions; `self.trace` has its notes."""
        self.trace = []
        sink = lambda event, **fields: self.trace.append({"event": event, **fields})  # noqa: E731
        agent = make_agent(Context(trace=sink, **context))
        for step in self.steps:
            agent.observe(step)
        actions = []
        while len(actions) < limit and not until(self) and "done" not in actions:
            actions.append(
                agent.act(Task(instruction, self.steps[-1], self.holding, self.menu(), limit - len(actions)))
            )
            self.do(actions[-1])
        return actions

    def traced(self, event):
        return [entry for entry in self.trace if entry["event"] == event]

    def _reachable(self):
        fixed = [name for name, place in COMPARTMENTS.items() if place == self.place and name in self.opened]
        fixed += [self.place] * (self.place not in COMPARTMENTS)
        return fixed + [item for item, support in self.where.items() if support in fixed and item.endswith("crate")]

    def _items(self):
        return [item for item, support in self.where.items() if support in self._reachable()]

    def _apply(self, verb, target):
        if verb == "goto":
            self.place = target
        elif verb == "pick":
            self.where[target] = "hand"
        elif verb == "put":
            self.where[self.holding] = target
        else:
            group = self.opened if verb in ("open", "close") else self.lit
            group.add(target) if verb in ("open", "turn on") else group.discard(target)

    def _step(self, action, ok, speech):
        seen = [Seen(self.place, self.place.split()[-1])]
        for item in (*self._items(), *filter(None, [self.holding])):
            colour, _, kind = item.rpartition(" ")
            support = None if item == self.holding else self.where[item]
            relation = "on" if support == self.place and support not in COMPARTMENTS else "in" if support else "held"
            seen.append(Seen(item, kind, colour or None, relation, support))
        for device in (name for name, place in DEVICES.items() if place == self.place):
            seen.append(Seen(device, device.split()[-1], state="on" if device in self.lit else "off"))
        index = len(self.steps)

        def draw():
            self.drawn.append(index)
            return Image.frombytes("RGB", (2, 2), hashlib.sha256(repr(seen).encode()).digest()[:12])

        room = self.place.split()[0]
        return Step(index, room, action, ok, "" if ok else "No.", speech, tuple(seen) if self.captions else (), draw)


class ScriptedModel:
    """Each purpose has one reply for every call, a list of replies in turn, or a function of the prompt."""

    def __init__(self, **replies):
        self.replies = {"write": {"notes": []}, "query": {"memories": [], "entities": []}} | replies
        self.prompts = []

    def ask(self, prompt, reply):
        self.prompts.append(prompt)
        script = self.replies[prompt.purpose]
        answer = script(prompt) if callable(script) else script.pop(0) if isinstance(script, list) else script
        return reply.model_validate(answer)

    def complete(self, prompt):
        raise AssertionError("agents ask for structured replies")

    def asked(self, purpose):
        return [prompt for prompt in self.prompts if prompt.purpose == purpose]


def text_of(prompt):
    return "\n".join(part for part in prompt.parts if isinstance(part, str))


def images_of(prompt):
    return [part for part in prompt.parts if not isinstance(part, str)]


def at(item, support):
    return lambda home: home.where.get(item) == support


def never(home):
    return False
