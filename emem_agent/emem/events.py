"""Event memory: attempts over time, remarks, owners and corrections."""

from dataclasses import dataclass

from emem_agent.actions import parse
from emem_agent.contracts import Step
from emem_agent.emem.clock import Clock, Moment
from emem_agent.emem.decisions import Correction, Note, Recollection
from emem_agent.emem.doings import PLAIN
from emem_agent.emem.matching import TextIndex, content_terms
from emem_agent.emem.names import Lexicon
from emem_agent.emem.store import Store

STATE_AFTER = {"open": "open", "close": "closed", "turn on": "on", "turn off": "off"}

_STOPS = ("close", "turn off")
_CORRECTIONS = 96
_REMARKS = 8
_IDLE_READ = 256
_OWNED = 64


@dataclass(frozen=True)
class Example:
    """One correction. It is `followed` once the robot has put the item where it was told to."""

    step: int
    item: str
    destination: str
    exception: bool
    followed: bool


class EventMemory:
    def __init__(self, store: Store, lexicon: Lexicon, clock: Clock) -> None:
        self.texts = TextIndex(store, "events")
        self._store, self._lexicon, self._clock = store, lexicon, clock

    def attempt(self, step: Step, note: Note, place: str | None) -> None:
        """A switch that clicks but leaves the lamp dark has not worked. An action of no known verb is a plain event."""
        verb, target = parse(step.action)
        if not verb:
            if content_terms(action := step.action.removeprefix(PLAIN)):
                self._store.run("INSERT INTO deeds VALUES (?, ?, ?, ?)", step.index, action, step.ok, step.feedback)
                self.texts.add(f"{action} {step.feedback}", step.index)
        elif not step.ok or verb in STATE_AFTER or self._last(target, verb):
            unchanged = any(one.name == target and one.state != STATE_AFTER.get(verb, one.state) for one in note.states)
            outcome = "failed" if not step.ok else "had no effect" if unchanged else "worked"
            row = (target, verb, step.index, outcome, "" if step.ok else step.feedback, place)
            self._store.run("INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?)", *row)

    def hear(self, step: Step, topics: list[str], *, idle: bool) -> None:
        """An `idle` remark is about no thing and no place, but may bear on a later choice."""
        self._store.run("INSERT INTO remarks VALUES (?, ?, ?, ?)", step.index, step.speaker, step.speech, idle)
        self._store.run_each("REPLACE INTO topics VALUES (?, ?)", ((name, step.index) for name in topics))
        self.texts.add(step.speech, step.index)

    def own(self, item: str, owner: str, step: int) -> None:
        """With no `owner`, the item is no longer anyone's."""
        if owner or self._store.one("SELECT 1 FROM owners WHERE item = ?", item):
            self._store.run("REPLACE INTO owners VALUES (?, ?, ?)", item, step, owner)

    def correct(self, correction: Correction, step: int) -> None:
        row = (step, correction.item, correction.destination, correction.exception)
        self._store.run("REPLACE INTO corrections VALUES (?, ?, ?, ?, 0)", *row)

    def lapse(self, sort: str, step: int) -> None:
        self._store.run("REPLACE INTO lapses VALUES (?, ?)", step, sort)

    def put(self, item: str, receptacle: str, heeded: int | None = None) -> None:
        """A correction that was loosely worded takes its names from the `put` that carries it out.

        `heeded` is the step of a remark that this `put` shows to have been one.
        """
        if heeded is not None:
            exception = self._store.one("SELECT exception FROM corrections WHERE step = ?", heeded)
            self.correct(Correction(item=item, destination=receptacle, exception=bool(exception)), heeded)
        own = self._store.rows("SELECT * FROM corrections WHERE item = ? ORDER BY step DESC LIMIT 1", item)
        for step, said, destination, *_ in own + self._store.rows(
            "SELECT * FROM corrections ORDER BY step DESC LIMIT 1"
        ):
            if self._lexicon.may_mean(said, item) and self._lexicon.may_mean(destination, receptacle):
                carried_out = "UPDATE corrections SET item = ?, destination = ?, followed = 1 WHERE step = ?"
                self._store.run(carried_out, item, receptacle, step)
                return

    def rename(self, old: str, new: str) -> None:
        columns = ("attempts target", "topics name", "owners item", "corrections item")
        for table, column in map(str.split, columns):
            self._store.run(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?", new, old)
        recent = f"SELECT step FROM corrections ORDER BY step DESC LIMIT {_CORRECTIONS}"
        self._store.run(
            f"UPDATE corrections SET destination = ? WHERE destination = ? AND step IN ({recent})", new, old
        )

    def attempts(self, name: str) -> list[Recollection]:
        """The latest attempt at each action. One at starting comes first, with the last one that went otherwise."""
        found: list[Recollection] = []
        for verb in ("open", "turn on", "close", "turn off", "goto", "pick", "put"):
            if not (rows := self._last(name, verb)):
                continue
            step, outcome, feedback, place = rows[0]
            if verb in _STOPS and outcome != "worked" and any(one.value == "failed" for one in found):
                continue  # What never opened cannot be closed, which is no news.
            text = f"S{self._clock.stamp(step)[1:]}: {verb} {name} {outcome}"
            text += f"{f' at {place}' if place else ''}{f' ({feedback})' if feedback else ''}"
            other = next((row for row in rows if (row[1] == "worked") != (outcome == "worked")), None)
            if other and verb not in _STOPS:
                text += f", superseding the {'success' if other[1] == 'worked' else 'failure'} at step {other[0]}"
            value, path = "worked" if outcome == "worked" else "failed", (place,) if place else ()
            room, action = self._clock.room(step), f"{verb} {name}"
            found.append(Recollection("attempt", name, f"{text}.", (step,), path, value, room, action, source="did"))
        return found

    def at(self, step: int, text: str = "") -> list[Recollection]:
        """What was said and done at a step. With `text`, only the one that was indexed under that."""
        found = self._remarks("step = ? AND ? IN ('', speech)", step, text)
        for action, ok, feedback in self._store.rows("SELECT action, ok, feedback FROM deeds WHERE step = ?", step):
            if text in ("", f"{action} {feedback}"):
                result = " failed" * (not ok) + f" ({feedback})" * bool(feedback)
                line = f"{self._clock.heading(step)}: {action}{result}."
                outcome, room = "worked" if ok else "failed", self._clock.room(step)
                found.append(Recollection("attempt", "", line, (step,), (), outcome, room, action, source="did"))
        return found

    def remarks_on(self, name: str, k: int = _REMARKS) -> list[Recollection]:
        latest = f"SELECT step FROM topics WHERE name = ? ORDER BY step DESC LIMIT {k}"
        return self._remarks(f"step IN ({latest}) ORDER BY step DESC", name)

    def remarks_by(self, speaker: str) -> list[Recollection]:
        latest = f"speaker = ? AND idle = ? ORDER BY step DESC LIMIT {_REMARKS}"
        said = self._remarks(latest, speaker, False) + self._remarks(latest, speaker, True)
        return sorted(said, key=lambda remark: -remark.steps[0])[:_REMARKS]

    def idle_remarks(self, speaker: str) -> list[Recollection]:
        """The latest first, each once."""
        said = self._remarks(f"speaker = ? AND idle = 1 ORDER BY step DESC LIMIT {_IDLE_READ}", speaker)
        latest = {remark.value: remark for remark in reversed(said)}
        return [remark for remark in said if latest[remark.value] is remark]

    def occasion(self, words: str) -> tuple[Moment, Recollection] | None:
        """The latest remark or plain event that has most of the words."""
        wanted = set(content_terms(words))
        shares = [(len(wanted & set(content_terms(text))), step, text) for text, step in self.texts.by_words(words, 8)]
        shared, step, text = max(shares, default=(0, 0, ""))
        return (Moment(step, step, words), self.at(step, text)[0]) if 2 * shared > len(wanted) else None

    def owner(self, item: str) -> list[Recollection]:
        rows = self._store.rows("SELECT step, owner FROM owners WHERE item = ? ORDER BY step DESC LIMIT 1", item)
        found = []
        for step, owner in (row for row in rows if row[1]):
            speaker = self._store.one("SELECT speaker FROM remarks WHERE step = ?", step) or ""
            told = f"told by {speaker}" if speaker else "told"
            text = f"{item} belongs to {owner.title()} ({told}, {self._clock.stamp(step)})."
            found.append(Recollection("owner", item, text, (step,), value=owner, source="told", speaker=speaker))
        return found

    def belongings(self, owner: str) -> list[str]:
        items = self._store.column("SELECT item FROM owners WHERE owner = ? ORDER BY step DESC LIMIT ?", owner, _OWNED)
        return [item for item in dict.fromkeys(items) if any(one.value == owner for one in self.owner(item))]

    def examples(self) -> list[Example]:
        """The latest correction of each item, the latest first."""
        rows = self._store.rows("SELECT * FROM corrections ORDER BY step DESC LIMIT ?", _CORRECTIONS)
        latest: dict[str, Example] = {}
        for step, item, destination, exception, followed in rows:
            latest.setdefault(item, Example(step, item, destination, bool(exception), bool(followed)))
        return list(latest.values())

    def lapses(self) -> list[tuple[int, str]]:
        return self._store.rows("SELECT * FROM lapses ORDER BY step DESC LIMIT ?", _CORRECTIONS // 4)

    def _last(self, target: str, verb: str) -> list[tuple[int, str, str, str | None]]:
        latest = "SELECT step, outcome, feedback, place FROM attempts WHERE target = ? AND verb = ?"
        return self._store.rows(f"{latest} ORDER BY step DESC LIMIT 16", target, verb)

    def _remarks(self, condition: str, *values: object) -> list[Recollection]:
        return [
            Recollection(
                "speech",
                "",
                f'{self._clock.heading(step)}, {speaker or "a resident"} said: "{speech}"',
                (step,),
                value=speech,
                room=self._clock.room(step),
                source="told",
                speaker=speaker,
            )
            for step, speaker, speech in self._store.rows(
                f"SELECT step, speaker, speech FROM remarks WHERE {condition}", *values
            )
        ]
