"""A memory of topics, scenes and facts, found through triggers, after T-Mem (EMNLP 2026, arXiv 2606.15405)."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt

from emem_agent.contracts import Context, Evidence, Record
from emem_agent.embedders import embedder_from
from emem_agent.memories.prompting import Phrase, Sentence, numbered, places, prompt, required_model, tracing_loss
from emem_agent.memories.triggers import HybridIndex, Phrases
from emem_agent.memories.vectors import said
from emem_agent.memories.words import Scores, best
from emem_agent.options import MemoryOptions

Kind = Literal["entity", "scene", "bridge", "horizon"]
_FEWEST_TO_CUT = 5
_TOPICS_SHOWN = 5


class TMemOptions(MemoryOptions):
    window: PositiveInt = 32
    topics: PositiveInt = 5
    scenes: PositiveInt = 10
    triggers: NonNegativeInt = 10
    alike: float = Field(0.9, gt=0, le=1)


class Cuts(BaseModel):
    starts: Annotated[list[int], Field(json_schema_extra={"maxItems": 8})]


class CitedFact(BaseModel):
    text: Sentence
    turns: Annotated[list[int], Field(json_schema_extra={"maxItems": 4})]
    entity: Phrase
    bridges: Annotated[list[Phrase], Field(json_schema_extra={"maxItems": 3})]


class Reading(BaseModel):
    topic: Phrase
    profile: Sentence
    facts: Annotated[list[CitedFact], Field(json_schema_extra={"maxItems": 12})]
    horizons: Annotated[list[Phrase], Field(json_schema_extra={"maxItems": 3})]


@dataclass(frozen=True)
class _Item:
    """A fact, or a turn that no fact cites. Only these are ever returned."""

    text: str
    records: tuple[Record, ...]
    scene: int


class TMem:
    """`topics` point to scenes. `triggers` point to a scene and to one of its facts, or to None for the whole scene."""

    def __init__(self, context: Context | None = None) -> None:
        context = context or Context()
        self.settings = TMemOptions.of(context)
        self._model, self._trace = required_model(context, "tmem"), context.trace
        embedder = embedder_from(context.options)
        self.topics = Phrases[int](embedder, self.settings.alike)
        self.triggers = {
            kind: Phrases[tuple[int, int | None]](embedder, self.settings.alike) for kind in get_args(Kind)
        }
        self._scene_index, self._item_index = HybridIndex(embedder), HybridIndex(embedder)
        self._scenes = 0
        self._items: list[_Item] = []
        self._waiting: list[Record] = []

    def write(self, record: Record) -> None:
        self._waiting.append(record)
        if record.session != self._waiting[0].session or len(self._waiting) >= self.settings.window:
            self._read_waiting(more_to_come=True)

    def search(self, query: str, k: int) -> list[Evidence]:
        self._read_waiting()
        if not self._items:
            return []
        scenes, items = self._scene_index.scores(query), self._item_index.scores(query)
        owners = np.array([item.scene for item in self._items])
        np.maximum.at(scenes, owners, items)
        admitted = self._in_best_topics(query, scenes)
        for score, (scene, fact) in self._trigger_hits(query):
            admitted.add(scene)
            scenes[scene] = max(scenes[scene], score)
            if fact is not None:
                items[fact] = max(items[fact], score)
        scenes[[scene not in admitted for scene in range(self._scenes)]] = -np.inf
        chosen = best(scenes, self.settings.scenes)
        scores = np.where(np.isin(owners, chosen), (2 * scenes[owners] + items) / 3, -np.inf)
        return [Evidence(self._items[i].text, float(scores[i]), self._items[i].records) for i in best(scores, k)]

    def _in_best_topics(self, query: str, scenes: Scores) -> set[int]:
        """A topic is judged by its name, and by the mean of its scenes."""
        topics = self.topics.scores(query) + [scenes[sorted(own)].mean() for own in self.topics.targets]
        return {scene for topic in best(topics, self.settings.topics) for scene in self.topics.targets[topic]}

    def _trigger_hits(self, query: str) -> list[tuple[float, tuple[int, int | None]]]:
        hits = [
            hit
            for phrases in self.triggers.values()
            for hit in zip(phrases.scores(query), phrases.targets, strict=True)
        ]
        hits.sort(key=lambda hit: -hit[0])
        return [(score, target) for score, targets in hits[: self.settings.triggers] for target in targets]

    def _read_waiting(self, more_to_come: bool = False) -> None:
        """A turn leaves the queue only once its scene is stored, so a failed call loses none."""
        runs = [list(turns) for _, turns in groupby(self._waiting, lambda turn: turn.session)]
        for turns in runs:
            is_open = more_to_come and turns is runs[-1]
            if is_open and len(turns) < self.settings.window:
                break
            scenes = self._cut(turns)
            for scene in scenes[:-1] if is_open and len(scenes) > 1 else scenes:
                self._read_scene(scene)
                del self._waiting[: len(scene)]

    def _cut(self, turns: list[Record]) -> list[list[Record]]:
        edges = {0, len(turns)}
        if len(turns) >= _FEWEST_TO_CUT:
            with tracing_loss(self._trace, turns):
                cuts = self._model.ask(prompt("cut", "write", numbered(map(said, turns)), 128), Cuts)
                edges.update(places(cuts.starts, len(turns)))
        return [turns[start:end] for start, end in pairwise(sorted(edges))]

    def _read_scene(self, turns: list[Record]) -> None:
        whole = "\n".join(map(said, turns))
        known = [self.topics.texts[topic] for topic in best(self.topics.scores(whole), _TOPICS_SHOWN)]
        date = f"Date: {turns[0].time:%d %B %Y}\n" if turns[0].time else ""
        material = f"Known topics: {'; '.join(known) or 'none'}\n{date}Scene:\n{numbered(map(said, turns))}"
        # Topics are shown in later prompts, so that of a lost scene must not repeat words that a server refused.
        reading = Reading(topic="untitled", profile="", facts=[], horizons=[])
        with tracing_loss(self._trace, turns):
            reading = self._model.ask(prompt("scene", "write", material, 2048), Reading)
        scene, first = self._scenes, len(self._items)
        # Small models repeat themselves until the list is full.
        facts = list({fact.text.strip(): fact for fact in reading.facts if fact.text.strip()}.values())
        cited = [tuple(turns[place] for place in places(fact.turns, len(turns))) or tuple(turns) for fact in facts]
        items = [_Item(fact.text, records, scene) for fact, records in zip(facts, cited, strict=True)]
        covered = {place for fact in facts for place in places(fact.turns, len(turns))}
        items += [_Item(turn.text, (turn,), scene) for place, turn in enumerate(turns) if place not in covered]
        self._scenes += 1
        self._scene_index.add(whole)
        for item in items:
            self._items.append(item)
            self._item_index.add(item.text)
        self.topics.add([(reading.topic.strip() or whole[:60].strip() or "untitled", scene)])
        self.triggers["scene"].add([(reading.profile, (scene, None))])
        self.triggers["horizon"].add([(horizon, (scene, None)) for horizon in reading.horizons])
        for place, fact in enumerate(facts, first):
            self.triggers["entity"].add([(fact.entity, (scene, place))])
            self.triggers["bridge"].add([(bridge, (scene, place)) for bridge in fact.bridges])
