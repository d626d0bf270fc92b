"""Executing a script: both twins live through their blocks, with the same distractors before, between and after."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from emem_bench.env.captions import GLIMPSED, caption, is_fair
from emem_bench.env.contract import LONGEST_PLAN
from emem_bench.env.replay import Entry, advance
from emem_bench.suites.standard.distractors import Errands
from emem_bench.suites.standard.episode import History, Key, Span
from emem_bench.suites.standard.script import Beat, Block, Rejected, Script, Twin
from scene_builder.backends.contract import Disagreement, Simulation
from scene_builder.world.home import Split
from scene_builder.world.planner import plan
from scene_builder.world.rules import Event, ImpossibleEventError
from scene_builder.world.state import State

_PATIENCE = 200  # Proposals in a row that may come to nothing.
_DISAGREEMENTS = 4  # Errands in one pause that the back end may fail to follow. Each costs it a fresh scene.
_LEAST_SPARE = 3
_MOST_AFTER = 0.88  # Of the distractors, the rest being before and between the clues.


@dataclass(frozen=True)
class _Lived:
    beat: Beat
    entry: Entry
    state: State
    shows_key: bool


class _Life:
    """One twin's history so far."""

    def __init__(self, script: Script, twin: Twin, simulation: Simulation) -> None:
        self._script, self._twin, self._simulation = script, twin, simulation
        self.state = twin.start
        self._entries: list[Entry] = []
        self._spans: list[Span] = []
        self._events: dict[int, tuple[Event, ...]] = {}
        self._facts: dict[str, list[int]] = defaultdict(list)
        self._sightings: list[tuple[int, str]] = []

    def rehearse(self, beats: list[Beat]) -> list[_Lived]:
        """What would happen. Nothing is kept."""
        home, state, lived = self._script.home, self.state, []
        for beat in beats:
            try:
                outcome = advance(home, state, beat.action, beat.events)
            except ImpossibleEventError:
                raise Rejected("no room for a key item") from None
            if outcome.ok == beat.fails:
                raise Rejected("a scripted step went wrong")
            state = outcome.state
            pixels = self._simulation.pixels(state)
            seen = caption(home, state, pixels)
            if beat.shows and not is_fair(self._simulation.legibility(state, beat.shows)):
                raise Rejected("a clue is too small, hidden or faint")
            if len(seen) < beat.among:
                raise Rejected("a crowded frame shows too little")
            entry = Entry(home.place[state.at].room, str(beat.action), outcome.feedback, outcome.ok, beat.speech, seen)
            lived.append(_Lived(beat, entry, state, any(pixels.get(key, 0) >= GLIMPSED for key in self._script.keys)))
        return lived

    def keep(self, lived: list[_Lived]) -> None:
        for step in lived:
            index, beat = len(self._entries), step.beat
            again = {
                seen.name for seen in step.entry.seen if seen.name in self._facts and seen.name in self._script.keys
            }
            for fact in again | ({beat.gives} if beat.gives else set()):
                self._facts[fact].append(index)
            if beat.events:
                self._events[index] = beat.events
            if beat.shows:
                self._sightings.append((index, beat.shows))
            self._entries.append(step.entry)
            self.state = step.state

    def live(self, block: Block) -> None:
        self._spans.append(Span(len(self._entries), len(self._entries) + len(block.beats), block.role))
        self.keep(self.rehearse(block.beats))

    def finish(self) -> tuple[History, Key]:
        twin = self._twin
        self.keep(self.rehearse(twin.closing))
        shortest = plan(self._script.home, self.state, twin.answer.goal, limit=LONGEST_PLAN)
        if not shortest:
            raise Rejected("the task has no short plan")
        evidence = tuple(tuple(steps) for steps in self._facts.values())
        key = Key(
            twin.start, twin.answer, len(shortest), tuple(self._spans), evidence, self._events, tuple(self._sightings)
        )
        return History(tuple(self._entries), self._script.instruction), key


def compose(
    script: Script,
    simulation: Simulation,
    rng: Random,
    split: Split,
    *,
    length: int,
    gap: int,
    tick: Callable[[], None] = lambda: None,
) -> list[tuple[History, Key]]:
    """Both twins' histories, of exactly `length` steps, of which about `gap` follow the last deciding fact."""
    pauses = _pauses(script, rng, length, gap)
    # Most attempts that fail do so on a clue, so try those alone before paying for distractors.
    for twin in script.twins:
        _Life(script, twin, simulation).rehearse([beat for block in twin.blocks for beat in block.beats])
    lives = [_Life(script, twin, simulation) for twin in script.twins]
    errands = Errands(script, rng, split)
    for n, pause in enumerate(pauses):
        _distract(lives, errands, pause, tick)
        for life, twin in zip(lives, script.twins, strict=True):
            if n < len(twin.blocks):
                life.live(twin.blocks[n])
    return [life.finish() for life in lives]


def _pauses(script: Script, rng: Random, length: int, gap: int) -> list[int]:
    """How many distractor steps go before each block, and after the last."""
    twin = script.twins[0]
    spare = length - sum(len(block.beats) for block in twin.blocks) - len(twin.closing)
    if spare < _LEAST_SPARE:
        raise Rejected("the clues do not fit in the history")
    # The same share follows wherever the real clue falls among the decoys, so that the pauses do not point at it.
    after = max(1, min(gap - (length - spare) // 4, int(spare * _MOST_AFTER)))
    pauses, left = [0] * len(twin.blocks), spare - after
    slots = [0, rng.randrange(1, len(pauses))]
    while left:
        errand = min(left, max(rng.randint(3, 6), spare // 100), max(1, (spare - after) // 2))
        pauses[slots.pop() if slots else rng.randrange(len(pauses))] += errand
        left -= errand
    return [*pauses, after]


def _distract(lives: list[_Life], errands: Errands, steps: int, tick: Callable[[], None]) -> None:
    errands.shunned.clear()  # The key objects may have moved since the last pause.
    patience, disagreements = _PATIENCE, 0
    allowed = _DISAGREEMENTS + steps // 20
    while steps:
        tick()
        if not patience:
            raise Rejected("too few distractors")
        patience -= 1
        beats = errands.propose(lives[0].state, steps)
        try:
            rehearsals = [life.rehearse(beats) for life in lives]
        except Rejected:
            continue
        except Disagreement:
            disagreements += 1
            if disagreements > allowed:
                raise
            continue
        revealing = {step.state.at for lived in rehearsals for step in lived if step.shows_key}
        errands.shunned |= revealing
        if beats and not revealing:
            for life, lived in zip(lives, rehearsals, strict=True):
                life.keep(lived)
            steps, patience = steps - len(beats), _PATIENCE
