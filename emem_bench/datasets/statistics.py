"""What a dataset holds, counted from its episodes."""

from collections import Counter, defaultdict
from statistics import mean, median
from typing import Any

from emem_bench.datasets.dataset import Dataset
from emem_bench.suites.standard.episode import StandardEpisode


def statistics(dataset: Dataset) -> dict[str, Any]:
    """Types are AI2-THOR's. A receptacle type counts if a history shows an item on or in one."""
    homes, rooms, visible, targets, receptacles = (set[str]() for _ in range(5))
    rows: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    variants: dict[str, Counter[str]] = defaultdict(Counter)
    crowds: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for episode in dataset.episodes():
        kinds = _kinds(episode)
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
    houses = Counter(listing.house for listing in dataset.listings.values() if listing.house)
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
        "episodes": 2 * len(dataset.listings),
        "homes": len(homes),
        "rooms": len(rooms),
        "visible_types": len(visible),
        "target_types": len(targets),
        "receptacle_types": len(receptacles),
        "digest": dataset.digest,
        "families": families,
        "houses": {name: 2 * pairs for name, pairs in sorted(houses.items())},
        "rejections": dataset.rejections(),
    }


def _kinds(episode: StandardEpisode) -> dict[str, str]:
    home = episode.home
    return {thing.name: thing.kind for things in (home.receptacles, home.fixtures, home.items) for thing in things}
