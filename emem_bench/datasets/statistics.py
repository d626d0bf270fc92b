"""What a dataset holds, counted from its episodes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import mean, median
from typing import Any

from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import RECORDED, TaskKey
from emem_bench.suites.life.episode import Life
from emem_bench.suites.recorded.episode import RecordedEpisode
from emem_bench.suites.standard.episode import StandardEpisode
from scene_builder.world.home import Home

_SHORT_GAP = 100


def statistics(dataset: Dataset) -> dict[str, Any]:
    houses = Counter(listing.house for listing in dataset.listings.values() if listing.house)
    if dataset.suite == RECORDED:
        figures = _of_recorded(dataset)
    elif dataset.suite == "life":
        figures = _of_lives(dataset.episodes(Life))
    else:
        figures = _of_standard(dataset.episodes(StandardEpisode))
    return {
        "suite": dataset.suite,
        **figures,
        "digest": dataset.digest,
        "houses": {name: 2 * pairs for name, pairs in sorted(houses.items())},
        "rejections": dataset.rejections(),
    }


def _of_standard(episodes: Iterable[StandardEpisode]) -> dict[str, Any]:
    """Types are AI2-THOR's. A receptacle type counts if a history shows an item on or in one."""
    homes, rooms, visible, targets, receptacles = (set[str]() for _ in range(5))
    rows: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    variants: dict[str, Counter[str]] = defaultdict(Counter)
    crowds: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for episode in episodes:
        kinds = _kinds(episode.home)
        seen = {thing for entry in episode.history.steps for thing in entry.seen}
        homes.add(episode.home.name)
        rooms.update(room.source for room in episode.home.rooms)
        visible.update(kinds[thing.name] for thing in seen)
        targets.add(kinds[episode.key.answer.target])
        supports = {thing.support for thing in seen if thing.support and thing.relation in ("on", "in")}
        receptacles.update(r.kind if (r := episode.home.receptacle.get(name)) else kinds[name] for name in supports)
        rows[episode.family].append((len(episode.history.steps), episode.gap, episode.key.shortest))
        variants[episode.family].update(episode.variants)
        for step, item in episode.key.sightings:
            if item == episode.key.answer.target:
                crowds[episode.family][episode.variants[0]].append(len(episode.history.steps[step].seen))
    families = {}
    for family, figures in rows.items():
        lengths, gaps, plans = zip(*figures, strict=True)
        families[family] = {
            "episodes": len(figures),
            "median_history": median(lengths),
            "median_gap": median(gaps),
            "median_plan": median(plans),
            "objects_in_clue_frame": {name: round(mean(counts), 1) for name, counts in crowds[family].items()},
            "variants": dict(sorted(variants[family].items())),
        }
    return {
        "episodes": sum(map(len, rows.values())),
        "homes": len(homes),
        "rooms": len(rooms),
        "visible_types": len(visible),
        "target_types": len(targets),
        "receptacle_types": len(receptacles),
        "families": families,
    }


def _of_lives(lives: Iterable[Life]) -> dict[str, Any]:
    """`episodes` counts tasks, as it does in a run's summary."""
    homes, rooms, lengths, decoys = set[str](), set[str](), list[int](), 0
    tasks, crowds = defaultdict[str, list[TaskKey]](list), defaultdict[str, list[int]](list)
    for life in lives:
        homes.add(life.home.name)
        rooms.update(room.source for room in life.home.rooms)
        lengths.append(len(life.history.steps))
        decoys += life.key.decoys
        for task, own in zip(life.tasks, life.key.rehearsals, strict=True):
            tasks[task.family].append(task)
            crowds[task.family] += [len(life.history.steps[step].seen) for step in {n for n, _ in own.sightings}]
    return {
        "lives": len(lengths),
        "steps": sum(lengths),
        "homes": len(homes),
        "rooms": len(rooms),
        "decoys": decoys,
        **_of_tasks([task for own in tasks.values() for task in own], [n for own in crowds.values() for n in own]),
        "families": {family: _of_tasks(own, crowds[family]) | _variants(own) for family, own in sorted(tasks.items())},
    }


def _of_recorded(dataset: Dataset) -> dict[str, Any]:
    steps, frames, tasks = 0, 0, defaultdict[str, list[TaskKey]](list)
    for episode in dataset.episodes(RecordedEpisode):
        steps += len(episode.history.steps)
        frames += sum(bool(entry.picture) for entry in episode.history.steps)
        for task in episode.tasks:
            tasks[task.family].append(task)
    return {
        "source": dataset.settings.get("source"),
        "histories": len(dataset.listings),
        "episodes": sum(map(len, tasks.values())),
        "steps": steps,
        "frames": frames,
        "skipped": dataset.manifest.get("skipped", {}),
        "families": {
            family: {
                "episodes": len(own),
                "median_history": median(task.history for task in own),
                "median_choices": median(len(task.candidates) for task in own),
                "chance": mean(task.chance for task in own),
                **_variants(own),
            }
            for family, own in sorted(tasks.items())
        },
    }


def _variants(tasks: Sequence[TaskKey]) -> dict[str, Any]:
    return {"variants": dict(sorted(Counter(name for task in tasks for name in task.variants).items()))}


def _of_tasks(tasks: Sequence[TaskKey], crowds: Sequence[int]) -> dict[str, Any]:
    return {
        "episodes": len(tasks),
        "seen_share": sum(task.sense == "seen" for task in tasks) / len(tasks),
        "median_history": median(task.history for task in tasks),
        "median_gap": median(task.gap for task in tasks),
        "short_gap_share": sum(task.gap < _SHORT_GAP for task in tasks) / len(tasks),
        "median_plan": median(task.shortest for task in tasks),
        "objects_in_clue_frame": round(mean(crowds), 1) if crowds else None,
    }


def _kinds(home: Home) -> dict[str, str]:
    return {thing.name: thing.kind for things in (home.receptacles, home.fixtures, home.items) for thing in things}
