"""Why a task failed, read from its trace and its key."""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import product, takewhile

from emem_agent import Track
from emem_agent.actions import parse
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import Episode
from emem_bench.env.replay import action_of
from emem_bench.suites.standard.episode import StandardEpisode
from emem_eval.reports.runs import OpenRun, events_of
from emem_eval.scoring.evidence import TraceEvent, credited, lists_steps, steps_in
from emem_eval.scoring.results import Result
from scene_builder.world.actions import Action
from scene_builder.world.state import State

CAUSES = {
    "never_written": "A deciding fact was never written to memory.",
    "not_retrieved": "A deciding fact was missing from the evidence that the agent acted on.",
    "retrieved_not_used": "Every deciding fact was in the evidence, and the agent did not follow it.",
    "stale": "The agent followed an older clue in its evidence, to a candidate that had been right then.",
    "execution": "The agent made no memory error, but did not carry the task out.",
    "format": "A reply or an action could not be read.",
    "error": "The context overflowed, a request was refused, or the agent or the infrastructure failed.",
    "untraced": "The agent chose wrongly or not at all, and no traced evidence says why.",
}
Events = Sequence[TraceEvent]


def causes_in(runs: Sequence[OpenRun], dataset: Dataset) -> list[dict[str, str]]:
    """For each run, the cause of each failure, by task. A pair is unpacked once for all runs."""
    causes: list[dict[str, str]] = [{} for _ in runs]
    for pair in sorted({result.pair for run in runs for result in run.results.values() if not result.success}):
        for episode in dataset.packed(pair).unpack().twins:
            for key, (run, found) in product(episode.tasks, zip(runs, causes, strict=True)):
                if (result := run.results.get(key.id)) and not result.success:
                    found[key.id] = cause_of(episode, result, events_of(run.files, key.id), run.evidence_track)
    return causes


def cause_of(episode: Episode, result: Result, events: Events, track: Track = "captioned") -> str:
    """One of `CAUSES`, for a task that did not succeed. A memory error outranks whatever went wrong after it.

    Only a standard episode's key can show that a fact was never written, or that a clue was stale.
    """
    key, standard = episode.tasks[result.number], episode if isinstance(episode, StandardEpisode) else None
    if not result.memory_error and (cause := _apart_from_memory(standard, result)):
        return cause
    written = _written(standard, events) if standard else None
    if written is not None and any(written.isdisjoint(steps) for steps in key.evidence):
        return "never_written"
    if not (packets := _packets(result, events)) or not key.evidence:
        return "untraced"
    if standard and not steps_in(packets).isdisjoint(_outdated_clues(standard, result)):
        return "stale"
    retrieved = credited(key, track, packets)
    return "not_retrieved" if any(retrieved.isdisjoint(steps) for steps in key.evidence) else "retrieved_not_used"


def _apart_from_memory(episode: StandardEpisode | None, result: Result) -> str | None:
    """None if the agent simply never chose, which is a matter of what it remembered."""
    if result.ending in ("context_overflow", "request_refused", "agent_error", "infrastructure_error"):
        return "error"
    actions = [action_of(move.action) for move in result.moves if move.valid or parse(move.action)[0]]
    if result.ending == "format_error" or len(actions) < len(result.moves):
        return "format"
    chose = _chose_rightly(episode, actions) if episode else result.ending == "step_limit"
    return "execution" if chose or not all(move.valid for move in result.moves) else None


def _chose_rightly(episode: StandardEpisode, actions: Sequence[Action]) -> bool:
    answer = episode.key.answer
    aims = {answer.right, answer.place_of(episode.home, answer.right)}
    # Passing by shows no knowledge where going does not commit. Staying there does.
    stays = [action for action in actions if action.verb == "goto"][-1:]
    return any(action.target in aims and (action.verb in answer.committing or action in stays) for action in actions)


def _packets(result: Result, events: Events) -> Events:
    """The evidence before the first memory error. What a later query found came too late."""
    errors = (move.memory_error for move in result.moves)
    before = takewhile(lambda event: not (event["event"] == "move" and next(errors, False)), events)
    return [event for event in before if lists_steps(event, "evidence")]


def _written(episode: StandardEpisode, events: Events) -> set[int] | None:
    """A frame is noted for many things. Where the notes are traced, a seen clue counts only if they name its kind."""
    if not (writes := [event for event in events if lists_steps(event, "write")]):
        return None
    noted = defaultdict[int, str](str)
    for event in writes:
        notes = event.get("notes")
        for note in notes if isinstance(notes, list) else ():
            if isinstance(note, dict) and isinstance(note.get("step"), int):
                noted[note["step"]] += json.dumps(note).lower()
    overlooked = {step for step, item in episode.key.sightings if step in noted and item.split()[-1] not in noted[step]}
    return steps_in(writes) - overlooked


def _outdated_clues(episode: StandardEpisode, result: Result) -> set[int]:
    """The steps that showed the candidate of the first memory error to be the right one, as it then was."""
    wrong = next((action_of(move.action) for move in result.moves if move.memory_error), None)
    if wrong is None:
        return set()
    answer, entries = episode.key.answer, episode.history.steps
    chosen = [name for name in answer.candidates if wrong.target in (name, answer.place_of(episode.home, name))]
    clues = {step for span in episode.key.spans if span.role == "clue" for step in range(span.start, span.stop)}

    def points_to(name: str, step: int, state: State) -> bool:
        tried = entries[step].ok and parse(entries[step].action)[1] == name
        if answer.only_candidates:
            return tried and name not in state.faults
        if answer.goal.kind == "off":
            return tried and name in state.lit
        shown = step in clues or any(thing.name == answer.target for thing in entries[step].seen)
        return shown and state.base_of(answer.target) == name

    outcomes = enumerate(episode.replay())
    return {step for step, outcome in outcomes if any(points_to(name, step, outcome.state) for name in chosen)}
