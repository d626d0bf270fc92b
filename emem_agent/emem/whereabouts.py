"""What the spatial memory answers: where a thing is, was or usually is, what a place holds, and what has changed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from emem_agent.emem.clock import PARTS, Clock, Moment, part_of_day
from emem_agent.emem.decisions import Recollection, Source, Topic
from emem_agent.emem.instances import believed, standing, tracks
from emem_agent.emem.names import Lexicon
from emem_agent.emem.spatial import LISTED, ROBOT, Placement, SpatialMemory
from emem_agent.events import GraphEvent

_DEEPEST = 8
_IN_A_HISTORY = 14
_CHANGES = 64
_FADING = 0.95  # What a sighting is worth to a habit, against one a day later.


class Locator:
    def __init__(self, spatial: SpatialMemory, lexicon: Lexicon, clock: Clock) -> None:
        self._spatial, self._lexicon, self._clock = spatial, lexicon, clock

    def now(self, name: str) -> list[Recollection]:
        """A finding for each thing of that name. One that is missing has the value `missing`."""
        stays = self._spatial.stays(name)
        if stays and stays[0].relation == "gone":
            text = f"{name} is no longer in the home ({self._how(stays[0])}, {self._clock.stamp(stays[0].last)})."
            return [replace(self._finding("location", stays[0], text), path=(), value="missing")]
        story = self._spatial.story(name)
        places, latest = standing(story), believed(story)
        found = [self._located(stay, "Another " * bool(at)) for at, stay in enumerate(places)]
        return [*found, self._located(latest)] if latest and latest.ended is not None else found

    def earlier(self, name: str, moment: Moment) -> list[Recollection]:
        """Where it was last known to be by the end of `moment`. If it moved within that, each place is given."""
        sighted = []
        for stay in self._spatial.stays(name, moment.last):
            step = stay.last if stay.last <= moment.last else next(iter(self._spatial.sightings(stay, moment.last)))
            sighted.append((step, stay))
        sighted.sort(key=lambda pair: (pair[1].support != ROBOT or pair[1].ended is None, *pair), reverse=True)
        found = []
        for step, stay in [pair for pair in sighted if pair[0] >= moment.first] or sighted[:1]:
            gone = stay.ended is not None and stay.ended < moment.first
            where = "not in the home" if stay.relation == "gone" else f"{stay.relation} {stay.support}"
            text = f"{moment.words[0].upper()}{moment.words[1:]}, {name} was {'last known ' * gone}{where}"
            text += f" ({self._how(stay)}, {self._clock.stamp(step)}"
            text += f", but not there at {self._clock.brief(stay.ended or 0)})." if gone and stay.support else ")."
            steps = tuple(dict.fromkeys((stay.first, step)))
            found.append(replace(self._finding("earlier", stay, text), steps=steps, learnt=step))
        return found

    def usual(self, name: str, part: str | None) -> list[Recollection]:
        """Its likeliest place in that part of the day, and then in the others. With no `part`, its likeliest of all."""
        story = [stay for stay in self._spatial.story(name) if stay.support != ROBOT]
        days: dict[str | None, dict[str, dict[date | int, int]]] = defaultdict(lambda: defaultdict(dict))
        for stay in story:
            for step in self._spatial.sightings(stay):
                time = self._clock.time(step)
                days[None][stay.support].setdefault(time.date() if time else step, step)
                if time:
                    days[part_of_day(time)][stay.support].setdefault(time.date(), step)
        parts = [part, *(other for other in PARTS if other != part)] if part in days else [None, *PARTS]
        found = []
        for when in (one for one in parts if days.get(one)):
            weights = {support: self._weight(seen) for support, seen in days[when].items()}
            # Of two places that are equally likely, the one that is used at other hours is the lapse.
            support = max(weights, key=lambda one: weights[one] - 0.1 * (len(days[None][one]) - len(days[when][one])))
            stay, steps = next(one for one in story if one.support == support), sorted(days[when][support].values())
            share = f"{len(steps)} of {sum(map(len, days[when].values()))} times"
            text = f"{name} is usually {stay.relation} {support}{f' in the {when}' if when else ''} ({share}, "
            text += f"last at {self._clock.stamp(steps[-1])})."
            found.append(replace(self._finding("habit", stay, text), steps=tuple(steps[-4:]), learnt=steps[-1]))
        return found if len({one.path for one in found}) > 1 else found[:1]

    def same(self, name: str, place: str) -> list[Recollection]:
        """Where the one that was at `place` is now. If several were, the one that began there comes first."""
        visiting = [
            (at > 0, -track[at].first, track[at:])
            for track in tracks(self._spatial.story(name))
            if (at := next((at for at, stay in enumerate(track) if self._is_at(stay, place)), None)) is not None
        ]
        found = []
        for *_, track in sorted(visiting):
            moves = ", ".join(
                f"gone from {stay.support} by {self._clock.brief(stay.ended)}" for stay in track[:-1] if stay.ended
            )
            now = self._located(track[-1])
            when = "; ".join(filter(None, (self._clock.brief(track[0].first), moves)))
            text = f"The {name} that was at {place} ({when}): {now.text}"
            steps = {step for stay in track for step in (*stay.steps, stay.ended) if step is not None}
            found.append(replace(now, text=text, action=place, steps=tuple(sorted(steps | set(now.steps)))))
        return found

    def history(self, name: str) -> list[Recollection]:
        """Its latest stays in one line, for a reader who wants to check an answer."""
        stays = sorted(self._spatial.story(name)[:_IN_A_HISTORY], key=lambda stay: stay.first)
        if len(stays) < 2:
            return []
        lines = []
        for stay in stays:
            times = " to ".join(map(self._clock.brief, stay.steps))
            ended = f", gone by {self._clock.brief(stay.ended)}" if stay.ended and stay.ending != "handled" else ""
            lines.append(f"{stay.support} ({self._how(stay)} {times}{ended})")
        steps = tuple(sorted({stay.first for stay in stays}))
        return [Recollection("history", name, f"Places of {name}, in order: {'; '.join(lines)}.", steps)]

    def contents(self, support: str, *, even_if_empty: bool = False) -> list[Recollection]:
        stays = [stay for stay in sorted(self._spatial.open_at(support)[: 2 * LISTED]) if self._stands(stay)]
        room, looked = self._lexicon.room(support), self._spatial.last_look(support)
        if not stays and (looked is None or not even_if_empty):
            return []
        steps = tuple(sorted({stay.last for stay in stays} or {looked or 0}))
        dated = f" (as of {self._clock.stamp(steps[-1])})" if self._clock.time(steps[-1]) else ""
        text = f"{support} holds {', '.join(stay.thing for stay in stays) or 'nothing'}{dated}."
        latest = max(stays, key=lambda stay: stay.last, default=None)
        found = Recollection("contents", support, text, steps, (support,), room=room)
        return [replace(found, source=latest.source, speaker=latest.speaker) if latest else found]

    def held(self, support: str, moment: Moment) -> list[Recollection]:
        """What was last known to be there at that time."""
        stays = [
            stay
            for stay in self._spatial.there_at(support, min(moment.first, moment.last), moment.last)[: 2 * LISTED]
            if stay.last >= moment.first or any(one.path == (support,) for one in self.earlier(stay.thing, moment))
        ]
        steps = tuple(sorted({stay.first for stay in stays}))
        text = f"{moment.words[0].upper()}{moment.words[1:]}, {support} held {', '.join(stay.thing for stay in stays)}."
        return [Recollection("contents", support, text, steps, (support,))] if stays else []

    def state(self, name: str) -> list[Recollection]:
        if not (known := self._spatial.state(name)):
            return []
        (state, step, source), place = known, self._lexicon.used_from(name)
        text = f"{name} is {state} ({self._clock.stamp(step)}){f', used from {place}' if place else ''}."
        path = (place,) if place else ()
        return [Recollection("state", name, text, (step,), path, state, self._lexicon.room(name), source=source)]

    def changes(self, since: int) -> list[Recollection]:
        """What differs from how it was at step `since`, the latest first. A first sight of a place is no change."""
        found = []
        for name in self._spatial.changed_since(since, _CHANGES):
            before = [stay for stay in self._spatial.stays(name, since) if stay.ended is None or stay.ended > since]
            was, stays = max(before, key=lambda stay: min(stay.last, since), default=None), self._spatial.stays(name)
            new = next((stay for stay in standing(self._spatial.story(name)) if stay.first > since), None)
            old = next((stay for stay in before if stay.ended is not None), None) or was
            if not old and stays and stays[-1] != new and stays[-1].first > since and _was_there(stays[-1]):
                old = stays[-1]
            if new and (old.support != new.support if old else new.looked is not None or new.source != "seen"):
                came = f"moved from {old.support}, and is" if old else "appeared"
                text = f"{name} {came} {new.relation} {new.support} ({self._how(new)}, {self._clock.stamp(new.first)})."
                found.append(replace(self._finding("change", new, text), learnt=new.first))
            elif old and not new and (last := old.ended or believed(stays).ended):  # type: ignore[union-attr]
                text = f"{name} has gone from {old.support} (noticed at {self._clock.stamp(last)})."
                source: Source = "told" if old.ending in ("gone", "denied") else "seen"
                found.append(Recollection("change", name, text, (old.last, last), value="missing", source=source))
        for name in self._spatial.switched_since(since, _CHANGES):
            then, (now,) = self._spatial.state(name, since), self.state(name)
            if then[0] != now.value if then else now.source == "did" and now.value in ("on", "open"):
                found.append(replace(now, about="change", text=now.text.replace(" is ", " is now ", 1)))
        return sorted(found, key=lambda one: -(one.learnt or one.steps[-1]))

    def graph(self, fixtures: Sequence[str]) -> GraphEvent:
        """An edge runs from a thing to what it is on or in now."""
        nodes: dict[str, dict[str, Any]] = {name: {} for name in fixtures}
        edges = []
        for name in self._spatial.things():
            kind, colour = self._lexicon.looks(name)
            nodes[name] = {"kind": kind, "colour": colour}
            for stay in standing(self._spatial.story(name)):
                nodes.setdefault(stay.support, {})
                edge = {"relation": stay.relation, "step": stay.first, "learnt": stay.source}
                edges.append({"source": name, "target": stay.support, **edge})
        for name, node in nodes.items():
            facts = {"room": self._lexicon.room(name), "used_from": self._lexicon.used_from(name)}
            node |= {key: fact for key, fact in facts.items() if fact}
            if state := self._spatial.state(name):
                node |= {"state": state[0], "state_step": state[1]}
        return {"nodes": [{"id": name, **node} for name, node in nodes.items()], "edges": edges}

    def _stands(self, stay: Placement) -> bool:
        return stay in standing(self._spatial.story(stay.thing))

    def _is_at(self, stay: Placement, place: str) -> bool:
        return place in (stay.support, self._lexicon.used_from(stay.support))

    def _weight(self, days: dict[date | int, int]) -> float:
        today = (now := self._clock.now) and now.date()
        return sum(_FADING ** max((today - day).days, 0) if today and isinstance(day, date) else 1 for day in days)

    def _chain(self, stay: Placement) -> list[Placement]:
        """A thing goes wherever its box goes. A model's notes can put two boxes inside each other."""
        chain = [stay]
        while len(chain) < _DEEPEST and all(chain[-1].support != inner.thing for inner in chain):
            if not (outer := believed(self._spatial.story(chain[-1].support))):
                break
            chain.append(outer)
        return chain

    def _located(self, stay: Placement, lead: str = "") -> Recollection:
        chain, clauses = self._chain(stay), []
        for one in chain:
            how = "said not to be" if one.ending == "denied" else "not seen"
            gone = "" if one.ended is None else f", but {how} there at {self._clock.stamp(one.ended)}"
            clauses.append(f"{one.relation} {one.support} ({self._how(one)}, {self._clock.stamp(one.last)}{gone})")
        missing = any(one.ended is not None for one in chain)
        lost = missing and self._clock.time(stay.last) is not None
        text = f"{lead}{stay.thing} {'was' if lost else 'is'} {', which is '.join(clauses)}."
        steps = {step for one in chain for step in (*one.steps, one.ended) if step is not None}
        steps |= {
            step for one in self._spatial.stays(stay.thing)[:2] if one.support == stay.support for step in one.steps
        }
        return replace(
            self._finding("location", stay, text + " Nothing since says where it is." * lost),
            steps=tuple(sorted(steps)),
            path=tuple(one.support for one in chain),
            value="missing" * missing,
            room=self._lexicon.room(chain[-1].support),
        )

    def _finding(self, about: Topic, stay: Placement, text: str) -> Recollection:
        path, room = (stay.support,) if stay.support else (), self._lexicon.room(stay.support)
        return Recollection(
            about,
            stay.thing,
            text,
            stay.steps,
            path,
            room=room,
            source=stay.source,
            speaker=stay.speaker,
            learnt=stay.last,
        )

    def _how(self, stay: Placement) -> str:
        told = f"told by {stay.speaker}" if stay.speaker else "told"
        return {"seen": "seen", "told": told, "did": "by me"}[stay.source]


def _was_there(stay: Placement) -> bool:
    """What the first look at a place shows is taken to have been there all along."""
    return stay.source == "seen" and stay.looked is None and stay.support != ROBOT
