"""What one run made of an episode, in the form that the page reads. Any agent may write a trace, in any shape."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from emem_agent import Track
from emem_bench.env.contract import Episode, TaskKey
from emem_eval.reports.failures import Events, causes_of
from emem_eval.scoring.evidence import before_move, credited, deciding_move, lists_steps, steps_in
from emem_eval.scoring.results import Result


@dataclass(frozen=True)
class RunExcerpt:
    """A run's results and traces for some episodes, by task. `track` is the one by which evidence is credited."""

    track: Track
    task_steps: int
    results: Mapping[str, Result]
    traces: Mapping[str, Events]

    def attempts(self, episode: Episode) -> dict[str, dict[str, Any]]:
        """By task, for those that were run."""
        causes = causes_of(episode, self.results, lambda task: self.traces.get(task, ()), self.track)
        return {
            key.id: self._attempt(episode, key, causes.get(key.id)) for key in episode.tasks if key.id in self.results
        }

    def _attempt(self, episode: Episode, key: TaskKey, cause: str | None) -> dict[str, Any]:
        """`timely` counts the events before the deciding move. Only what those retrieved can have led to the choice."""
        result, trace = self.results[key.id], self.traces.get(key.id, ())
        deciding = deciding_move(episode.home, key, result.moves)
        timely = before_move(trace, deciding)
        ever, packets = ([event for event in events if lists_steps(event, "evidence")] for events in (trace, timely))
        retrieved = credited(key, self.track, packets)
        # A run may have been scored when late evidence still counted, so its own recall is not shown.
        found = sum(not retrieved.isdisjoint(fact) for fact in key.evidence)
        return {
            "success": result.success,
            "cause": cause,
            "ending": result.ending,
            "message": result.message,
            "recall": found / len(key.evidence) if ever and key.evidence else None,
            "calls": result.usage.calls,
            "tokens": result.usage.tokens,
            "moves": [asdict(move) for move in result.moves],
            "deciding": deciding,
            "timely": len(timely),
            "retrieved": sorted(retrieved),
            "unseen": sorted(steps_in(packets) - retrieved),
            "late": sorted(steps_in(ever) - steps_in(packets) - retrieved),
            "framed": sorted(steps_in(packets, "frames")),
        }

    def writes(self, episode: Episode) -> dict[str, Any]:
        """What became of each step, by its index. A step is in the trace of whichever task came next."""
        steps = defaultdict[int, dict[str, Any]](dict)
        events = [event for key in episode.tasks for event in self.traces.get(key.id, ())]
        for event in events:
            if lists_steps(event, "write"):
                for step in steps_in([event]):
                    steps[step]["stored"] = True
                for step in steps_in([event], "skipped"):
                    steps[step]["skipped"] = True
                for note in notes if isinstance(notes := event.get("notes"), list) else ():
                    named = isinstance(note, dict) and isinstance(note.get("step"), int)
                    for step in [note["step"]] if named else steps_in([event]):
                        steps[step].setdefault("notes", []).append(note)
            elif lists_steps(event, "lost_write"):
                for step in steps_in([event]):
                    steps[step]["lost"] = str(event.get("reason") or "no reason was traced")
            elif event["event"] == "perceived" and isinstance(event.get("step"), int):
                steps[event["step"]]["perceived"] = event.get("things")
        return {"traced": any(lists_steps(event, "write") for event in events), "steps": dict(steps)}
