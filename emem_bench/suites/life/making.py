"""Making twin lives in one home: the groundwork, then the threads, then the draws, and last the histories."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import cycle
from random import Random
from statistics import median
from typing import Any, cast

from emem_bench.env.contract import Pair, episode_ids
from emem_bench.suites.life.episode import Life
from emem_bench.suites.life.family import Family
from emem_bench.suites.life.itinerary import STEPS_A_PART, Itinerary
from emem_bench.suites.life.ledger import Groundwork
from emem_bench.suites.life.living import Living, events_of
from emem_bench.suites.life.options import LifeOptions
from emem_bench.suites.life.plans import Unfit
from emem_bench.suites.life.records import LifeHistory, LifeKey, TaskRequest
from emem_bench.suites.life.seating import clear_sight
from emem_bench.suites.life.slots import stores
from emem_bench.suites.life.stock import Stock, catalogue, item_of, names_of, resting, with_items
from emem_bench.suites.life.weaving import Thread, Weaver
from emem_bench.suites.life.wordings import Wordings, shared
from scene_builder.backends.contract import Backend, LifelikeSimulation
from scene_builder.snapshot import Spot
from scene_builder.world.actions import Action
from scene_builder.world.home import Home, Split, called
from scene_builder.world.kinds import noun
from scene_builder.world.state import State

_GAP_AT_A_WEEK, _GAP_GROWTH = 260, 0.35
_REST_FOR_A_GAP = 1.9  # A task may fall at any time in a room's rest, so that must last about two gaps.
_LEAST_REST = 8
_LEAST_TASKS = 0.8  # Of those asked for.
_LEAST_SURFACES = 8
_SHARE_CHATTY = 0.05


@dataclass(frozen=True)
class Brief:
    """What is asked of a pair of lives. Each family comes with its options. `insisted` ones must each have a task."""

    days: int
    split: Split
    options: LifeOptions
    families: Mapping[str, tuple[type[Family], Any]]
    insisted: bool

    @property
    def gap(self) -> int:
        """What the weaver aims at. It settles for less where it must."""
        return round(1.3 * self.options.gap if self.options.gap else _GAP_AT_A_WEEK * (self.days / 7) ** _GAP_GROWTH)

    @property
    def idle_days(self) -> int:
        """The first days, in which no family has had time for a story."""
        return min(made.least_days for made, _ in self.families.values()) - 1


def make_lives(
    name: str,
    bare: Home,
    brief: Brief,
    backend: Backend,
    rng: Random,
    rejections: Counter[str],
    tick: Callable[[], None],
) -> Pair[Life]:
    """Raises `Unfit` if this home cannot give what is asked."""
    ground, key, families = prepare(bare, brief, rng)
    options, stock = brief.options, ground.stock
    weaver = Weaver(ground, families, clear_sight(ground.home, key, backend.load(ground.home)), rng)
    weaver.weave(brief.gap, brief.idle_days, tick)
    _check_met(brief, [thread.rehearsals[0].family for thread in weaver.threads if thread.rehearsals], weaver)
    _check_gap(options, [thread.longest_gap for thread in weaver.threads if thread.rehearsals])

    # Only now are answers drawn, so that nothing above can depend on one.
    draws = [rng.sample(range(len(thread.tellings)), 2) for thread in weaver.threads]
    twins = [list(zip(weaver.threads, own, strict=True)) for own in zip(*draws, strict=True)]
    itinerary, loose = ground.itinerary, list(key.start.spots)
    actions = list(itinerary.actions)
    for step, number in itinerary.picks.items():
        actions[step] = Action("pick", loose[number])
    oddments = [
        item for errand in itinerary.handovers[:12] if (item := stock.clutter_for(bare, errand.slot, (), loose))
    ]
    handed = {
        errand: item if errand.takes(bare, item) else min(oddments, key=lambda other: item_of(other).size[1])
        for errand, item in zip(itinerary.handovers, cycle(oddments), strict=False)
    }
    key = replace(key, told=_told(weaver.threads, itinerary), decoys=sum(not one.rehearsals for one in weaver.threads))
    keys = [replace(key, events=events_of(drawn, itinerary, actions, handed)) for drawn in twins]
    used = {
        event.subject for own in keys for events in own.events.values() for event in events if event.kind != "fault"
    }
    for thread in weaver.threads:
        used.update(name for own in thread.rehearsals for name in (*own.start.spots, own.start.held) if name)
    home = with_items(bare, {*used, *loose, *key.clutter})
    seed, speech = rng.getrandbits(31), _small_talk(ground, weaver.threads, rng)
    lives = [Living(home, own, seed, itinerary, actions, drawn, speech) for own, drawn in zip(keys, twins, strict=True)]
    simulation = cast(LifelikeSimulation, backend.load(home))
    for _ in actions:
        tick()
        for life in lives:
            life.step(simulation)

    asked = []
    for thread, own in zip(weaver.threads, draws, strict=True):
        if (
            thread.rehearsals
            and (one := lives[0].rehearsal(thread, own[0]))
            and (other := lives[1].rehearsal(thread, own[1]))
        ):
            telling = thread.tellings[0]
            asked.append((TaskRequest(thread.now, telling.question.instruction, telling.asker), one, other))
        elif thread.rehearsals:
            rejections["task dropped: a clue came out too small, hidden or faint"] += 1
    _check_met(brief, [one.family for _, one, _ in asked], weaver)
    requests, *rehearsals = zip(*asked, strict=True)
    a, b = (
        Life(
            episode,
            seed,
            home,
            LifeHistory(tuple(life.entries[: requests[-1].after]), requests, ground.residents),
            replace(life.key, rehearsals=own),
        )
        for episode, life, own in zip(episode_ids(name), lives, rehearsals, strict=True)
    )
    _check_gap(options, [task.gap for task in (*a.tasks, *b.tasks)])
    return Pair(name, (a, b))


def prepare(bare: Home, brief: Brief, rng: Random) -> tuple[Groundwork, LifeKey, dict[str, Family]]:
    """All that comes before the threads: the families, the kinds of item, the itinerary and the clutter."""
    stock, slots = Stock(rng), stores(bare)
    families = {name: made(own, stock) for name, (made, own) in brief.families.items()}
    stock.share_out()
    rest = max(_LEAST_REST, round(brief.gap * _REST_FOR_A_GAP / STEPS_A_PART))
    if sum(not bare.receptacle[name].door for name in slots) < _LEAST_SURFACES:
        raise Unfit(f"a life needs {_LEAST_SURFACES} surfaces")
    itinerary = Itinerary(bare, slots, brief.days, rest, rng)
    loose: dict[str, Spot] = {}
    for slot in itinerary.loose:
        if not (item := stock.clutter_for(bare, replace(slot, headroom=0.07), (), loose)):
            raise Unfit("the families leave too few kinds for the clutter")
        loose[called(item)] = resting(item, slot)
    slots = {name: [slot for slot in own if slot != itinerary.spares.get(name)] for name, own in slots.items()}
    clutter: dict[str, Spot] = {}
    for place in bare.place:
        here: list[str] = []
        for slot in (slot for name, own in slots.items() if itinerary.place(name) == place for slot in own):
            if rng.random() < brief.options.clutter and (item := stock.clutter_for(bare, slot, here, loose)):
                clutter[item] = resting(item, slot)
                here.append(item)
    home = with_items(bare, {*catalogue(), *clutter})
    tables = {name: made.wordings for name, (made, _) in brief.families.items()}
    residents = tuple(rng.sample(shared()["residents"], rng.randint(2, 4)))
    wordings = Wordings(tables, brief.split, brief.options.wordings)
    ground = Groundwork(home, slots, itinerary, stock, residents, wordings, brief.options)
    ground.spoken.update(step for errand in itinerary.handovers for step in (errand.given, errand.put))
    return ground, LifeKey(State(itinerary.places[-1], loose), clutter), families


def _check_met(brief: Brief, families: list[str], weaver: Weaver) -> None:
    wanted = brief.options.tasks_a_day * (brief.days - brief.idle_days)
    absent = [name for name in brief.families if name not in families]
    if len(families) < _LEAST_TASKS * wanted or (brief.insisted and absent and wanted >= 2 * len(brief.families)):
        rarest = min(brief.families, key=families.count)
        ((reason, _),) = weaver.reasons[rarest].most_common(1) or [("its clues came out unfair", 0)]
        shortfall = f"{rarest} gets no task" if rarest in absent else "the option tasks_a_day is too high"
        raise Unfit(f"{shortfall}: {reason}")


def _check_gap(options: LifeOptions, gaps: list[int]) -> None:
    if options.gap and median(gaps) < options.gap:
        raise Unfit(f"the median gap falls short of {options.gap}. Give more days, or a shorter gap")


def _told(threads: list[Thread], itinerary: Itinerary) -> tuple[int, ...]:
    steps: set[int] = set()
    for thread in threads:
        for telling in (one for one in thread.tellings if one.sense == "told"):
            steps.update(telling.speech)
            for since, thing, _ in telling.faults:
                steps.update(step + n for step in itinerary.visits[thing] if since < step <= thread.now for n in (0, 1))
    return tuple(sorted(steps))


def _small_talk(ground: Groundwork, threads: list[Thread], rng: Random) -> dict[int, tuple[str, str]]:
    """All that is said whatever the draws: requests on errands, resets, and remarks that mean nothing."""
    words, places = {step: said for thread in threads for step, said in thread.resets.items()}, list(ground.slots)

    def there(name: str) -> str:
        return f"{ground.home.receptacle[name].relation} the {name}"

    for errand in ground.itinerary.handovers:
        words[errand.given] = ground.wordings.fill("", "errand", rng.random(), {"there": there(errand.slot.receptacle)})
    for step in range(len(ground.itinerary.actions)):
        if rng.random() < _SHARE_CHATTY and step not in ground.spoken:
            kind = rng.choice(ground.stock.singles + ground.stock.clutter)
            fields = {"item": rng.choice(names_of(kind)), "kind": noun(kind), "there": there(rng.choice(places))}
            words[step] = ground.wordings.fill("", "chat", rng.random(), fields)
    return {step: (rng.choice(ground.residents), said) for step, said in sorted(words.items())}
