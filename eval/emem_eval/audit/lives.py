"""The audit of a dataset of lives: scripts that must do badly, the oracle, the shortcuts, and the rules' figures."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean, median
from typing import Any

from emem_agent.baselines import LastSeen, TextOnly
from emem_bench.env.contract import Pair, TaskKey
from emem_bench.suites.life.episode import Life
from emem_bench.suites.life.family import built_in
from emem_bench.suites.life.shortcuts import MOST_SHORT, SHORT_GAP, DrawnTask, Rate, as_lived, shortcut_rates
from emem_eval.audit.playing import play_oracle, play_told
from emem_eval.scoring.results import Result

LEAST_TASKS = 40  # Of a family. With fewer, a shortcut that is right three times in four could be luck.
_FALSE_ALARMS = 0.01 / 3  # For the agents, for the shortcuts, and for the figures.
_DICTIONARY_MAY_GAIN = 0.1
_WEEK, _MEDIAN_GAP, _MOST_TOLD, _OBJECTS = 7, 200, 1 / 3, 8
_AGENTS: dict[str, Callable[[Life], list[Result]]] = {
    "no-memory": partial(play_told, script=TextOnly, remembers=False),
    "text-only": partial(play_told, script=TextOnly),
    "last-seen": partial(play_told, script=LastSeen),
    "oracle": play_oracle,
}
_JUDGED_ON = {"no-memory": "all", "text-only": "seen", "last-seen": "hard"}
_SHARES: dict[str, tuple[Callable[[TaskKey], bool], float]] = {
    f"rule 7: gaps under {_MEDIAN_GAP} steps": (lambda key: key.gap < _MEDIAN_GAP, 1 / 2),
    f"rule 7: gaps under {SHORT_GAP} steps": (lambda key: key.gap < SHORT_GAP, MOST_SHORT),
    "rule 3: told tasks": (lambda key: key.sense == "told", _MOST_TOLD),
}


@dataclass
class _Tally:
    """What is kept of the lives, which are read one pair at a time. A trial is one task in both twins."""

    agents: dict[tuple[str, str], list[DrawnTask]] = field(default_factory=lambda: defaultdict(list))
    shares: dict[str, list[DrawnTask]] = field(default_factory=lambda: defaultdict(list))
    gaps: list[int] = field(default_factory=list)
    objects: list[int] = field(default_factory=list)
    lives: int = 0

    def add(self, pair: Pair[Life]) -> Pair[Life]:
        first, second = pair.twins
        for agent, play in _AGENTS.items():
            for key, own, a, b in zip(first.tasks, first.key.rehearsals, play(first), play(second), strict=True):
                for group in ("all", own.sense, *["hard"] * own.hard):
                    self.agents[agent, group].append(
                        DrawnTask((a.success + b.success) / 2, key.chance, pair.id, key.family)
                    )
        for name, (holds, most) in _SHARES.items():
            both = zip(first.tasks, second.tasks, strict=True)
            self.shares[name] += [DrawnTask((holds(a) + holds(b)) / 2, most, pair.id) for a, b in both]
        for life in pair.twins:
            self.lives += 1
            self.gaps += [key.gap for key in life.tasks]
            clues = {position for own in life.key.rehearsals for position, _ in own.sightings}
            self.objects += [len(life.history.steps[position].seen) for position in clues]
        return pair


def audit_lives(pairs: Iterable[Pair[Life]], settings: Mapping[str, Any]) -> dict[str, Any]:
    """`settings` are the dataset's. A figure that they deliberately change is given, but not judged."""
    tally = _Tally()
    shortcuts = shortcut_rates(task for pair in pairs for task in as_lived(tally.add(pair)))
    agents, figures = _agents(tally), _figures(tally, settings)
    cheats = [
        {"cheat": name, "family": family, **_score(rate), "works": rate.departs(_FALSE_ALARMS / len(shortcuts))}
        for (family, name), rate in shortcuts.items()
    ]
    sizes = Counter(one.family for one in tally.agents["oracle", "all"])
    return {
        "passed": not any(row["works"] for row in cheats) and not any(row["fails"] for row in (*agents, *figures)),
        "episodes": tally.lives,
        "too_small": sorted(family for family, size in sizes.items() if 2 * size < LEAST_TASKS),
        "agents": agents,
        "cheats": cheats,
        "figures": figures,
    }


def _score(rate: Rate) -> dict[str, Any]:
    low, high = rate.interval()
    return {"score": rate.value, "low": low, "high": high, "chance": rate.expected}


def _agents(tally: _Tally) -> list[dict[str, Any]]:
    """Each script is judged on all the tasks that it should not win, and again on each family of them."""

    def row(
        agent: str, on: str, tried: list[DrawnTask], gain: float | None = None, fails: bool = False
    ) -> dict[str, Any]:
        score = _score(Rate.of(tried))
        most = None if gain is None else score["chance"] + gain
        return {"agent": agent, "on": on, **score, "tasks": 2 * len(tried), "most": most, "fails": fails}

    judged: list[tuple[str, str, list[DrawnTask]]] = []
    for agent, group in _JUDGED_ON.items():
        if every := tally.agents[agent, group]:
            families = sorted({one.family for one in every})
            judged += [(agent, group, every)]
            judged += [(agent, name, [one for one in every if one.family == name]) for name in families]
    rows = []
    for agent, on, tried in judged:
        rate, false_alarms = Rate.of(tried), _FALSE_ALARMS / len(judged)
        gain = _DICTIONARY_MAY_GAIN * (agent == "last-seen")
        fails = rate.departs(false_alarms) if agent == "text-only" else rate.luck(gain) < false_alarms
        wins_a_pair = agent == "no-memory" and any(one.value == 1 for one in tried)
        rows.append(row(agent, on, tried, gain, fails or wins_a_pair))
    rows += [row(agent, "all", tally.agents[agent, "all"]) for agent in ("text-only", "last-seen")]
    solved = tally.agents["oracle", "all"]
    return [*rows, row("oracle", "all", solved, fails=any(one.value < 1 for one in solved))]


def _figures(tally: _Tally, settings: Mapping[str, Any]) -> list[dict[str, Any]]:
    options, mixed = settings.get("options", {}), set(settings.get("families", ())) == set(built_in())
    usual_gaps = mixed and settings.get("days", _WEEK) >= _WEEK and not options.get("gap")

    def row(name: str, value: float, bound: str | None, fails: bool = False) -> dict[str, Any]:
        return {"figure": name, "value": value, "bound": bound, "fails": bool(bound) and fails}

    def share(name: str, rate: Rate) -> dict[str, Any]:
        bound = f"at most {rate.expected:.2f}" if (usual_gaps if "gaps" in name else mixed) else None
        return row(name, rate.value, bound, rate.luck() < _FALSE_ALARMS / len(_SHARES))

    rows = [row("rule 7: median gap", median(tally.gaps), None)]
    rows += [share(name, Rate.of(tried)) for name, tried in tally.shares.items()]
    if tally.objects:
        bound, objects = None if "clutter" in options else f"at least {_OBJECTS}", fmean(tally.objects)
        rows.append(row("rule 8: objects in a clue frame", objects, bound, objects < _OBJECTS))
    return rows
