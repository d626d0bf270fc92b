"""Rules 1 to 7 of the life suite, as tests that a family of yours can inherit.

from emem_bench.testing import FamilyContract

class TestMyFamily(FamilyContract):
    family = MyFamily
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from random import Random
from statistics import fmean
from typing import Any, ClassVar
from unittest import SkipTest

from emem_agent import InputError
from emem_agent.plugins import Plugin
from emem_bench.suites.life.family import Family
from emem_bench.suites.life.ledger import Groundwork
from emem_bench.suites.life.making import Brief, prepare
from emem_bench.suites.life.plans import Telling, Unfit
from emem_bench.suites.life.proof import telling_fault
from emem_bench.suites.life.recipe import LifeSampler
from emem_bench.suites.life.records import LifeKey
from emem_bench.suites.life.seating import clear_sight
from emem_bench.suites.life.shortcuts import MOST_SHORT, SHORT_GAP, Drawn, as_told, shortcut_rates
from emem_bench.suites.life.weaving import Thread, Weaver
from scene_builder.backends import open_backend
from scene_builder.homes.ithor import compose

_NAME, _WEEK = "tested", 7
_HOMES, _WOVEN, _THREADS_A_HOME, _ATTEMPTS_A_HOME = 12, 2, 50, 1000
_THREADS, _THREADS_IF_HARD = 100, 400  # With 400, a shortcut that gains 10 points is told from luck.
_FALSE_ALARMS = 0.001
_MOST_REFUSED = 0.5  # A sound family's task is now and then refused too, for how a home happens to be laid out.


@dataclass
class _Sample:
    """Many threads of one family, each in all its draws. Nothing is drawn as a picture, so they cost little."""

    faults: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    drawn: list[Drawn] = field(default_factory=list)
    gaps: list[int] = field(default_factory=list)
    lives: list[tuple[Groundwork, list[Thread]]] = field(default_factory=list)

    def tell(self, ground: Groundwork, weaver: Weaver, gap: int, rng: Random) -> None:
        """Each thread has the life to itself, so that a home gives many."""
        wanted = len(self.drawn) + _THREADS_A_HOME
        for now in rng.choices(ground.itinerary.pauses, k=_ATTEMPTS_A_HOME):
            until = now - rng.randint(SHORT_GAP, gap)
            if until > 0 and len(self.drawn) < wanted:
                given = _NAME, str(rng.random()), rng.choice(ground.residents), until, now
                try:
                    tellings = weaver.tell(*given)
                    again = weaver.tell(*given) if len(self.drawn) % 10 == 0 else tellings
                except Unfit as reason:
                    self.reasons[str(reason)] += 1
                    continue
                if again != tellings:
                    self.faults["rule 1: a thread came out otherwise when told again. Choose by `story.rng` alone"] += 1
                elif fault := telling_fault(tellings, ground.itinerary, now):
                    self.faults[fault] += 1
                else:
                    self.gaps += [_gap(ground, telling, now) for telling in tellings]
                self.drawn.append(as_told(_NAME, given[1], tellings, ground, now))


class FamilyContract:
    """Give a subclass a name that starts with `Test`, and a `family`. It needs pytest only to be collected.

    `options` are those of `generate`. The tests are seeded, and take a few seconds.
    """

    family: ClassVar[type[Family]]
    options: ClassVar[Mapping[str, Any]] = {}

    @classmethod
    def _brief(cls, tasks_a_day: int) -> Brief:
        if not (isinstance(made := getattr(cls, "family", None), type) and issubclass(made, Family)):
            raise InputError(f"{cls.__name__} must set `family` to a subclass of emem_bench.suites.life.Family")
        options = {**cls.options, "decoys": 0, "tasks_a_day": tasks_a_day}
        return LifeSampler(0, "train", max(_WEEK, made.least_days), {_NAME: Plugin.of(made)}, options, True).brief()

    @classmethod
    @cache
    def _sample(cls) -> _Sample:
        sample, brief, rng = _Sample(), cls._brief(tasks_a_day=3), Random(0)
        for ground, _, families in _groundworks(brief, rng):
            weaver = Weaver(ground, families, lambda item, slot: True, rng)
            sample.tell(ground, weaver, max(brief.gap, SHORT_GAP), rng)
            if not sample.faults and len(sample.lives) < _WOVEN:
                weaver.weave(brief.gap, brief.idle_days, lambda: None)
                sample.lives.append((ground, weaver.threads))
                sample.reasons += weaver.reasons[_NAME]
            if sample.faults or len(sample.drawn) >= (_THREADS_IF_HARD if cls.family.hard else _THREADS):
                break
        return sample

    def _keeps(self, rule: int) -> None:
        sample = self._sample()
        broken = [fault for fault in sample.faults if fault.startswith(f"rule {rule}:")]
        assert not broken, f"in {sample.faults[broken[0]]} of {len(sample.drawn)} threads it breaks {broken[0]}"
        self._wait_for_mending()
        assert len(sample.drawn) >= _THREADS, f"too few threads can be told: {sample.reasons.most_common(3)}"

    def _wait_for_mending(self) -> None:
        if faults := self._sample().faults:
            raise SkipTest(f"no life can be made while it breaks {next(iter(faults))}")

    def _threads(self) -> Iterator[tuple[Groundwork, Thread]]:
        """Those that were laid over whole lives, together, as `generate` lays them."""
        self._wait_for_mending()
        return ((ground, thread) for ground, threads in self._sample().lives for thread in threads)

    def _seldom_refused(self, words: str) -> str | None:
        """The commonest reason with these words for which the generator refuses its tasks, if it does so often."""
        laid = len(list(self._threads()))
        refused = Counter({reason: count for reason, count in self._sample().reasons.items() if words in reason})
        return refused.most_common(1)[0][0] if refused.total() > _MOST_REFUSED * (laid + refused.total()) else None

    def test_rule_1_each_thread_draws_its_answer_evenly(self) -> None:
        self._keeps(1)
        least = min(3, self.options.get("candidates", 3))
        fewest = min(len(one.candidates) for one in self._sample().drawn)
        assert fewest >= least, f"a thread has only {fewest} candidates. Take `story.count` of them"

    def test_rule_1_a_thing_serves_another_thread_only_after_a_reset(self) -> None:
        for (ground, one), (same, other) in combinations(self._threads(), 2):
            if same is ground and (shared := _things(one) & _things(other)):
                first, second = sorted((one, other), key=lambda thread: thread.now)
                between = range(first.now, min(step for own in second.tellings for step in own.steps))
                reset = between and _claims(one) & _claims(other)  # The generator parts claims by their resets.
                assert reset, f"two threads share the {min(shared)}. Get it from `story.item` or `story.claim`"

    def test_rule_2_twins_share_the_instruction(self) -> None:
        self._keeps(2)

    def test_rule_3_no_text_depends_on_the_draw_of_a_seen_thread(self) -> None:
        self._keeps(3)

    def test_rule_4_a_task_is_won_in_a_copy_that_has_its_own_things_alone(self) -> None:
        refused = self._seldom_refused("no short plan")
        assert not refused, f"{refused} in the task's copy of the world. Leave there all that its goal needs"

    def test_rule_5_a_task_reveals_nothing_before_its_one_choice(self) -> None:
        assert not (refused := self._seldom_refused("rule 5")), f"most of its tasks are refused, since {refused}"

    def test_rule_6_exactly_one_candidate_fits_the_history(self) -> None:
        self._keeps(6)
        for ground, thread in self._threads():
            for telling in thread.tellings:
                for stay in (stay for stay in telling.stays if stay.start < thread.now < stay.stop):
                    witnessed = {*telling.speech, *ground.itinerary.visits[stay.receptacle]} & telling.steps
                    assert max(witnessed, default=-1) >= stay.start, f"the {stay.item} moves, unseen and untold"

    def test_rule_6_its_clues_are_plain_to_see(self) -> None:
        self._wait_for_mending()
        brief, rng, reasons = self._brief(tasks_a_day=1), Random(0), Counter[str]()
        for ground, key, families in _groundworks(brief, rng):
            weaver = Weaver(ground, families, clear_sight(ground.home, key, open_backend().load(ground.home)), rng)
            weaver.weave(brief.gap, brief.idle_days, lambda: None)
            if weaver.threads:
                return
            reasons += weaver.reasons[_NAME]
        raise AssertionError(f"no thread has clues that a frame would show well: {reasons.most_common(3)}")

    def test_rule_7_the_answer_is_not_shown_shortly_before_the_task(self) -> None:
        self._keeps(7)
        short = fmean(gap < SHORT_GAP for gap in self._sample().gaps)
        assert short <= MOST_SHORT, f"{short:.0%} of its gaps are short. Use `quiet` places, and end by `story.until`"

    def test_rule_7_in_a_hard_family_no_count_of_sights_or_mentions_wins(self) -> None:
        if not self.family.hard:
            raise SkipTest("the family does not claim to be `hard`")
        self._keeps(7)
        rates = shortcut_rates(self._sample().drawn)
        working = [
            f"{name} ({one.value:.0%})" for (_, name), one in rates.items() if one.departs(_FALSE_ALARMS / len(rates))
        ]
        assert not working, f"these candidates are right more or less often than by chance: {', '.join(working)}"


def _groundworks(brief: Brief, rng: Random) -> Iterator[tuple[Groundwork, LifeKey, dict[str, Family]]]:
    for _ in range(_HOMES):
        with suppress(Unfit):  # The home is too small.
            yield prepare(compose(rng, split="train"), brief, rng)


def _things(thread: Thread) -> set[str]:
    """The items and devices whose history a thread decides."""
    return {
        thing
        for own in thread.tellings
        for thing in (
            *(stay.item for stay in own.stays if stay.start < thread.now),
            *own.handed.values(),
            *(thing for _, thing, _ in own.faults),
        )
    }


def _claims(thread: Thread) -> set[str]:
    return {token for own in thread.tellings for token in own.claims}


def _gap(ground: Groundwork, telling: Telling, now: int) -> int:
    """A clue that stays where it is shows the answer again at each visit."""
    steps = [step for fact in telling.facts for step in fact.steps]
    for fact in telling.facts:
        for stay in telling.stays:
            if stay.item in fact.things and stay.start <= fact.steps[0] < stay.stop:
                steps += [step for step in ground.itinerary.visits[stay.receptacle] if step < min(stay.stop, now)]
    return now - 1 - max(steps)
