"""Why a task failed, read from its trace and its key."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from emem_agent import Track
from emem_agent.actions import parse
from emem_agent.memories.words import terms
from emem_bench.datasets.dataset import Dataset
from emem_bench.env.contract import Episode, TaskKey
from emem_bench.env.replay import action_of
from emem_bench.suites.life.episode import Life
from emem_bench.suites.standard.episode import StandardEpisode
from emem_eval.reports.runs import OpenRun, events_of
from emem_eval.scoring.evidence import TraceEvent, before_move, credited, deciding_move, lists_steps, steps_in
from emem_eval.scoring.results import ERRORS, Result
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
_LEFT_OUT: TraceEvent = {"event": "left_out"}


def causes_in(runs: Sequence[OpenRun], dataset: Dataset) -> list[dict[str, str]]:
    """For each run, the cause of each failure, by task. A pair is unpacked once for all runs."""
    causes: list[dict[str, str]] = [{} for _ in runs]
    for pair in sorted({result.pair for run in runs for result in run.results.values() if not result.success}):
        for episode in dataset.packed(pair).unpack().twins:
            for run, found in zip(runs, causes, strict=True):
                found |= causes_of(episode, run.results, partial(events_of, run.files), run.evidence_track)
    return causes


def causes_of(
    episode: Episode, results: Mapping[str, Result], trace_of: Callable[[str], Events], track: Track = "captioned"
) -> dict[str, str]:
    """The cause of each of the episode's failures, by task. `trace_of` gives a task's trace, or nothing if it has none.

    A clue is written long before its task, so the traces of the earlier tasks are read too.
    """
    failed = [key.number for key in episode.tasks if key.id in results and not results[key.id].success]
    causes, earlier = {}, list[TraceEvent]()
    for key in episode.tasks[: failed[-1] + 1 if failed else 0]:
        events = trace_of(key.id)
        if key.number in failed:
            causes[key.id] = cause_of(episode, results[key.id], events, track, earlier)
        lost = key.id in results and not events
        earlier += [_LEFT_OUT] if lost else [event for event in events if event["event"] in ("write", "left_out")]
    return causes


def cause_of(
    episode: Episode, result: Result, events: Events, track: Track = "captioned", earlier: Events | None = None
) -> str:
    """One of `CAUSES`, for a task that did not succeed. A memory error outranks whatever went wrong after it.

    `earlier` has the writes of the tasks before it. Without them, only an episode's first task can be `never_written`.
    Only a standard episode's key can show that a clue was stale.
    """
    key, standard = episode.tasks[result.number], episode if isinstance(episode, StandardEpisode) else None
    if not result.memory_error and (cause := _apart_from_memory(standard, result)):
        return cause
    timely = before_move(events, deciding_move(episode.home, key, result.moves))
    packets = [event for event in timely if lists_steps(event, "evidence")]
    whole = (earlier is not None or not key.number) and all(
        e["event"] != "left_out" for e in (*(earlier or ()), *events)
    )
    writes = [event for event in (*(earlier or ()), *timely) if lists_steps(event, "write")]
    if whole and writes and _never_written(episode, key, writes, packets):
        return "never_written"
    if not (key.evidence and any(lists_steps(event, "evidence") for event in events)):
        return "untraced"
    if standard and not steps_in(packets).isdisjoint(_outdated_clues(standard, result)):
        return "stale"
    retrieved = credited(key, track, packets)
    return "not_retrieved" if any(retrieved.isdisjoint(steps) for steps in key.evidence) else "retrieved_not_used"


def _apart_from_memory(episode: StandardEpisode | None, result: Result) -> str | None:
    """None if the agent simply never chose, which is a matter of what it remembered."""
    if result.ending in ERRORS:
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


def _never_written(episode: Episode, key: TaskKey, writes: Events, packets: Events) -> bool:
    """Whether some deciding fact left nothing in memory. What was retrieved must have been there.

    A step is written for many things, its action among them. So where an agent traces its notes, a seen clue counts
    only if the step's notes name the kind of each thing that it shows, or if the actor was shown its frame.
    """
    written, framed = steps_in([*writes, *packets]), steps_in(packets, "frames")
    notes = [note for event in writes if isinstance(event.get("notes"), list) for note in event["notes"]]
    takes_notes, noted = any(isinstance(event.get("notes"), list) for event in writes), defaultdict[int, set[str]](set)
    for note in notes:
        if isinstance(note, dict) and isinstance(step := note.get("step"), int) and step in key.pictured:
            noted[step].update(term for text in _texts(note) for term in terms(text))

    def holds(step: int, kinds: set[str]) -> bool:
        overlooked = takes_notes and step in key.pictured and not kinds <= noted[step]
        return step in framed or (step in written and not overlooked)

    shown = _kinds_shown(episode, key)
    for fact in key.evidence:
        each = [shown[step] for step in fact if step in shown]  # A step may show the things of another fact too.
        kinds = set.intersection(*each) if each else set()
        if not any(holds(step, kinds) for step in fact):
            return True
    return False


def _kinds_shown(episode: Episode, key: TaskKey) -> dict[int, set[str]]:
    """By step, the things that its frame must show, each as the term for its kind: `lamp` for `desk lamp 2`."""
    sightings = episode.key.sightings if isinstance(episode, StandardEpisode) else ()
    if isinstance(episode, Life):
        own, index = episode.key.rehearsals[key.number], episode.history.indices
        sightings = tuple((index[position], thing) for position, thing in own.sightings)
    kinds = defaultdict[int, set[str]](set)
    for step, thing in sightings:
        kinds[step].update([term for term in terms(thing) if not term.isdecimal()][-1:])
    return kinds


def _texts(note: object) -> Iterator[str]:
    """Its values alone, at any depth: a key such as `box` names nothing that was seen."""
    waiting = [note]
    while waiting:
        if isinstance(value := waiting.pop(), str):
            yield value
        elif isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value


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
