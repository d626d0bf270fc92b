"""The record of one episode, and the scores of many."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any, Literal, get_args

from pydantic import BaseModel

from emem_agent.models import Usage
from emem_bench.env.contract import Move
from emem_bench.suites.standard.episode import StandardEpisode

Ending = Literal[
    "goal",
    "gave_up",
    "step_limit",
    "memory_error",
    "format_error",
    "context_overflow",
    "agent_error",
    "infrastructure_error",
]
METRICS = ("success", "goal_reached", "pair_success", "memory_error")


class Result(BaseModel, frozen=True):
    """Evidence figures are None where the agent traced no evidence."""

    episode: str
    family: str
    variants: tuple[str, ...]
    home: str
    history: int
    gap: int
    candidates: int
    shortest: int
    ending: Ending
    message: str = ""
    moves: tuple[Move, ...] = ()
    usage: Usage = Usage()
    evidence_recall: float | None = None
    evidence_precision: float | None = None
    evidence_tokens: int | None = None

    @classmethod
    def of(cls, episode: StandardEpisode, ending: Ending, **fields: Any) -> "Result":
        return cls(
            episode=episode.id,
            family=episode.family,
            variants=episode.variants,
            home=episode.home.name,
            history=len(episode.history.steps),
            gap=episode.gap,
            candidates=len(episode.key.answer.candidates),
            shortest=episode.key.shortest,
            ending=ending,
            **fields,
        )

    @property
    def pair(self) -> str:
        return self.episode.rpartition("-")[0]

    @property
    def goal_reached(self) -> bool:
        return self.ending == "goal"

    @property
    def memory_error(self) -> bool:
        return any(move.memory_error for move in self.moves)

    @property
    def success(self) -> bool:
        return self.goal_reached and not self.memory_error

    @property
    def redundant_steps(self) -> int:
        """Steps that were refused, or repeated an earlier action."""
        actions = [move.action for move in self.moves]
        return sum(not move.ok or move.action in actions[:n] for n, move in enumerate(self.moves))


def scores(results: Sequence[Result]) -> dict[str, float]:
    """The four metrics. Every episode counts, however it ended."""
    wins = Counter(result.pair for result in results if result.success)
    return {
        "success": fmean(result.success for result in results),
        "goal_reached": fmean(result.goal_reached for result in results),
        "pair_success": fmean(wins[pair] == 2 for pair in {result.pair for result in results}),
        "memory_error": fmean(result.memory_error for result in results),
    }


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def summarise(results: Sequence[Result]) -> dict[str, Any]:
    """The mean weighs the families equally."""
    by_family: dict[str, list[Result]] = defaultdict(list)
    by_variant: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        by_family[result.family].append(result)
        for variant in result.variants:
            by_variant[result.family][variant].append(result)
    families = {name: scores(group) for name, group in by_family.items()}
    usage, endings = sum((result.usage for result in results), Usage()), Counter(result.ending for result in results)
    return {
        "episodes": len(results),
        "mean": {metric: _mean(family[metric] for family in families.values()) for metric in METRICS},
        "families": {name: {**row, "episodes": len(by_family[name])} for name, row in families.items()},
        "variants": {
            family: {name: {**scores(group), "episodes": len(group)} for name, group in sorted(groups.items())}
            for family, groups in by_variant.items()
        },
        "endings": {ending: endings[ending] for ending in get_args(Ending)},
        "model_calls": usage.calls,
        "usage": asdict(usage),
        "redundant_steps": _mean(result.redundant_steps for result in results),
        "steps_over_shortest": _mean(len(r.moves) / r.shortest for r in results if r.goal_reached),
        "evidence": {
            "recall": _mean(result.evidence_recall for result in results),
            "precision": _mean(result.evidence_precision for result in results),
            "tokens": _mean(result.evidence_tokens for result in results),
        },
    }
