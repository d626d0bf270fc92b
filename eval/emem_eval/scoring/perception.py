"""Scoring a perceiver alone: the fair clues that it finds, and how much of what it reports is really there."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from emem_agent import Context, InputError, Seen
from emem_agent.perception import find_perceiver
from emem_agent.perception.boxes import overlaps
from emem_agent.perception.seeing import perceive
from emem_agent.plugins import Plugin
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.packing import PackedPair
from emem_bench.env.captions import boxed_caption
from emem_bench.env.contract import pair_of, twin_of
from emem_bench.env.opening import open_environment
from emem_bench.env.senses import Sensors
from emem_bench.jobs.contract import Executor, Send
from emem_bench.jobs.draining import drain
from emem_bench.suites.life.episode import Life
from emem_bench.suites.standard.episode import StandardEpisode
from scene_builder.backends import open_backend
from scene_builder.backends.contract import LifelikeSimulation
from scene_builder.world.kinds import item_kinds, noun

LEAST_OVERLAP = 0.5
# Each rate's hits and trials.
_RATES = {
    "clue_kind": ("clue kinds", "clues"),
    "clue_recall": ("clues found", "clues"),
    "clue_support": ("clue supports", "clues"),
    "clue_overlap": ("overlap", "clue boxes"),
    "device_state": ("device states", "device_clues"),
    "precision_kind": ("kinds right", "reports"),
    "precision": ("right", "reports"),
    "item_precision": ("items right", "item_reports"),
}


def score_perceiver(
    dataset: Dataset,
    perceiver: str,
    episodes: Sequence[str],
    executor: Executor,
    sensors: Sensors,
    every: int,
    options: Mapping[str, str],
) -> dict[str, Any]:
    """The perceiver gets each step of the histories, but a frame only with one step in `every` and with the clues.

    Precision counts the former alone, so that it is not swayed by frames that were made to be clear.
    """
    if dataset.suite not in ("standard", "life"):
        raise InputError(f"{dataset.folder}: only a simulated home knows what its frames show")
    plugin, counts = find_perceiver(perceiver), Counter[str]()
    drain(
        executor,
        episodes,
        lambda name: _Viewing(name, dataset.packed(pair_of(name)), plugin, options, sensors, every),
        lambda _, more: counts.update(more),
        label="Episodes",
        kin=pair_of,
    )
    rates = {name: counts[hits] / counts[trials] if counts[trials] else None for name, (hits, trials) in _RATES.items()}
    totals = {name: counts[name] for name in ("frames", "clues", "device_clues", "reports", "item_reports")}
    return {"perceiver": perceiver, "noise": sensors.noise, "episodes": len(episodes), **totals, **rates}


def matches(reports: Sequence[Seen], truths: Sequence[Seen], *, colours: bool) -> Iterator[tuple[Seen, Seen]]:
    """Pairs each report with one true thing at most, of its kind and, where it has a box, in its place."""
    fits = [
        (float(overlaps(report.box, truth.box)[0]) if report.box and truth.box else LEAST_OVERLAP, r, t)
        for r, report in enumerate(reports)
        for t, truth in enumerate(truths)
        if report.kind == truth.kind and (not colours or report.colour == truth.colour)
    ]
    reported, shown = set(), set()
    for overlap, r, t in sorted(fits, reverse=True):
        if overlap >= LEAST_OVERLAP and r not in reported and t not in shown:
            reported.add(r)
            shown.add(t)
            yield reports[r], truths[t]


@dataclass(frozen=True)
class _Viewing:
    """The job of showing one episode's history to a perceiver. `key` is the episode's id."""

    key: str
    pair: PackedPair
    perceiver: Plugin
    options: Mapping[str, str]
    sensors: Sensors
    every: int

    def run(self, send: Send) -> Counter[str]:
        episode, backend = cast(StandardEpisode | Life, self.pair.unpack().twins[twin_of(self.key)]), open_backend()
        simulation = cast(LifelikeSimulation, backend.load(episode.home))
        environment = open_environment(episode, backend, "vision", simulation=simulation, sensors=self.sensors)
        home, clues, counts = episode.home, _clues(episode), Counter[str]()
        with TemporaryDirectory() as folder:
            perceiver = self.perceiver.build(Context(None, self.options, "vision", episode.seed, folder=Path(folder)))
            for step in (step for _ in episode.tasks for step in environment.history()):
                sampled, due = step.index % self.every == 0, clues.get(step.index, set())
                if not (sampled or due):
                    perceive(perceiver, replace(step, draw=None))
                    continue
                reports, state = perceive(perceiver, step), environment.state
                extents = simulation.extents(state)
                counts["frames"] += 1
                for name in due & extents.keys():
                    (clue,) = boxed_caption(home, state, {name: extents[name]}, least=1)
                    counts.update(_judge_item(reports, clue) if name in home.item else _judge_device(reports, clue))
                if sampled:
                    counts.update(_judge_reports(reports, boxed_caption(home, state, extents, least=1)))
                send(None)
        return counts


def _clues(episode: StandardEpisode | Life) -> dict[int, set[str]]:
    """By step, the things that the generator proved to be plain to see there."""
    clues = defaultdict(set)
    if isinstance(episode, Life):
        for position, name in (sighting for own in episode.key.rehearsals for sighting in own.sightings):
            clues[episode.history.indices[position]].add(name)
    else:
        for index, name in episode.key.sightings:
            clues[index].add(name)
    return clues


def _judge_item(reports: Sequence[Seen], clue: Seen) -> dict[str, float]:
    counts: dict[str, float] = {"clues": 1, "clue kinds": any(matches(reports, [clue], colours=False))}
    for found, _ in matches(reports, [clue], colours=True):
        counts |= {"clues found": 1, "clue supports": found.support == clue.support and found.relation == clue.relation}
        if found.box and clue.box:
            counts |= {"clue boxes": 1, "overlap": float(overlaps(found.box, clue.box)[0])}
    return counts


def _judge_device(reports: Sequence[Seen], clue: Seen) -> dict[str, float]:
    right = any(found.state == clue.state for found, _ in matches(reports, [clue], colours=False))
    return {"device_clues": 1, "device states": right} if clue.state in ("on", "off") else {}


def _judge_reports(reports: Sequence[Seen], truths: Sequence[Seen]) -> dict[str, float]:
    items, right = set(map(noun, item_kinds())), [report for report, _ in matches(reports, truths, colours=True)]
    return {
        "reports": len(reports),
        "kinds right": len(list(matches(reports, truths, colours=False))),
        "right": len(right),
        "item_reports": sum(report.kind in items for report in reports),
        "items right": sum(report.kind in items for report in right),
    }
