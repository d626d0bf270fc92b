"""Making one pair: attempts are drawn from its own seed until one passes every check."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

from emem_bench.checks import pair_fault
from emem_bench.composer import compose
from emem_bench.episode import Episode, Pair, episode_ids
from emem_bench.families import FAMILIES
from emem_bench.recipe import Recipe
from emem_bench.script import Rejected
from emem_bench.setting import Setting
from scene_builder.backends.contract import Backend
from scene_builder.errors import UnusableHomeError
from scene_builder.home import Home

HOMES_TRIED = 12
_ATTEMPTS = 40  # In each home. The later half may take any variant, for homes too small for the one that is due.

HomeMaker = Callable[[Random], Home]


def sample_pair(
    recipe: Recipe,
    pair: str,
    homes: Iterator[HomeMaker],
    backend: Backend,
    rejections: Counter[str],
    tick: Callable[[], None],
) -> Pair | None:
    """The pair with that id, or None if none of `homes` gave one. `rejections` counts the attempts that failed."""
    name, _, number = pair.rpartition("-")
    family, seed = FAMILIES[name], f"{recipe.seed}/{recipe.split}/{pair}"
    length = recipe.history_steps or round(family.usual * Random(seed).uniform(0.85, 1.15))
    due = family.variants[int(number) % len(family.variants)]
    for turn, make_home in zip(range(HOMES_TRIED), homes, strict=False):
        try:
            home = make_home(Random(f"{seed}/home/{turn}"))
        except UnusableHomeError as reason:
            rejections[f"house skipped: {reason}"] += 1
            continue
        if (
            not backend.capabilities.carries_between_rooms
            and len({room.source.split("#")[0] for room in home.rooms}) > 1
        ):
            home = replace(home, sealed=True)
        for attempt in range(_ATTEMPTS):
            tick()
            rng = Random(f"{seed}/{turn}/{attempt}")
            variant = rng.choice(family.variants) if attempt >= _ATTEMPTS // 2 else due
            try:
                return attempt_pair(
                    pair, name, variant, Setting(home, rng, recipe.split, backend.capabilities), length, backend
                )
            except Rejected as reason:
                rejections[str(reason)] += 1
    return None


def attempt_pair(name: str, family: str, variant: str, setting: Setting, length: int, backend: Backend) -> Pair:
    rng, script = setting.rng, FAMILIES[family].write(setting, variant)
    simulation = backend.load(script.home)
    gap = round(length * FAMILIES[family].gap * rng.uniform(0.85, 1.15))
    twins = compose(script, simulation, rng, setting.split, length=length, gap=gap)
    rng.shuffle(twins)
    seed = rng.getrandbits(31)
    a, b = (
        Episode(episode, family, script.variants, seed, script.home, history, key)
        for episode, (history, key) in zip(episode_ids(name), twins, strict=True)
    )
    pair = Pair(name, (a, b))
    if fault := pair_fault(pair, simulation):
        raise Rejected(fault)
    return pair
