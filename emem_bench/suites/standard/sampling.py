"""Making one pair: attempts are drawn from its own seed until one passes every check."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from emem_bench.env.contract import Pair, episode_ids
from emem_bench.suites.recipes import HOMES_TRIED, HomeMaker
from emem_bench.suites.standard.checks import pair_fault, sight_fault
from emem_bench.suites.standard.composer import compose
from emem_bench.suites.standard.episode import StandardEpisode
from emem_bench.suites.standard.families import FAMILIES
from emem_bench.suites.standard.recipe import Recipe
from emem_bench.suites.standard.script import Rejected, Script
from emem_bench.suites.standard.setting import Setting
from scene_builder.backends.contract import Backend, Disagreement
from scene_builder.errors import UnusableHomeError

_ATTEMPTS = 40  # In each home. The later half may take any variant, for homes too small for the one that is due.
_DRAWS = 10  # Scripts drawn for each attempt, where a simulator's few objects make most fail before they are staged.
_STRICT_HOMES = 4  # Where items stay in their room, some variants need a rare room, so other homes are tried first.
_NEED_COLOURS = ("crowded", "in a box", "by colour")  # Each takes more items than there are kinds to tell them by.


@dataclass(frozen=True)
class StandardSampler:
    """Implements `Sampler`."""

    recipe: Recipe

    def settings(self) -> dict[str, Any]:
        return {}

    def sample(
        self,
        pair: str,
        homes: Iterator[HomeMaker],
        backend: Backend,
        rejections: Counter[str],
        tick: Callable[[], None],
    ) -> Pair[StandardEpisode] | None:
        return sample_pair(self.recipe, pair, homes, backend, rejections, tick)


def sample_pair(
    recipe: Recipe,
    pair: str,
    homes: Iterator[HomeMaker],
    backend: Backend,
    rejections: Counter[str],
    tick: Callable[[], None],
) -> Pair[StandardEpisode] | None:
    name, _, number = pair.rpartition("-")
    family, seed = FAMILIES[name], f"{recipe.seed}/{recipe.split}/{pair}"
    length = recipe.history_steps or round(family.usual * Random(seed).uniform(0.85, 1.15))
    variants = [one for one in family.variants if backend.capabilities.chooses_colours or one not in _NEED_COLOURS]
    # Pairs take the sources in turn, so each source goes through the variants by its own count, from its own start.
    count, source = divmod(int(number), len(recipe.homes))
    due = variants[(count + source) % len(variants)]
    origins = [f"{origin}/{recipe.split}" if origin.lower() == "procthor-10k" else origin for origin in recipe.homes]
    for turn, make_home in zip(range(HOMES_TRIED), homes, strict=False):
        try:
            adapted = backend.adapt(make_home(Random(f"{seed}/home/{turn}")), origins)
        except UnusableHomeError as reason:
            rejections[f"house skipped: {reason}"] += 1
            continue
        draws, staged = _ATTEMPTS * (1 if adapted.inventory is None else _DRAWS), 0
        for draw in range(draws):
            tick()
            rng = Random(f"{seed}/{turn}/{draw}")
            late = draw >= draws // 2 or staged >= _ATTEMPTS // 2
            variant = rng.choice(variants) if late and not (adapted.home.sealed and turn < _STRICT_HOMES) else due
            setting = Setting(adapted.home, rng, recipe.split, backend.capabilities, adapted.inventory)
            try:
                script = family.write(setting, variant)
                staged += 1
                return stage_pair(pair, name, script, setting, length, backend, tick)
            except Rejected as reason:
                rejections[str(reason)] += 1
            if staged == _ATTEMPTS:
                break
    return None


def stage_pair(
    name: str, family: str, script: Script, setting: Setting, length: int, backend: Backend, tick: Callable[[], None]
) -> Pair[StandardEpisode]:
    rng, repeats = setting.rng, backend.capabilities.repeats_frames
    gap = round(length * FAMILIES[family].gap * rng.uniform(0.85, 1.15))
    try:
        script = script if repeats else _thinned(script, backend)
        simulation = backend.load(script.home)
        twins = compose(script, simulation, rng, setting.split, length=length, gap=gap, tick=tick)
        rng.shuffle(twins)
        seed = rng.getrandbits(31)
        a, b = (
            StandardEpisode(episode, family, script.variants, seed, script.home, history, key)
            for episode, (history, key) in zip(episode_ids(name), twins, strict=True)
        )
        pair = Pair(name, (a, b))
        if fault := pair_fault(pair, simulation) or (None if repeats else sight_fault(pair, simulation)):
            raise Rejected(fault)
    except Disagreement as disagreement:
        raise Rejected(disagreement.reason) from None
    return pair


def _thinned(script: Script, backend: Backend) -> Script:
    """The script without the items lying about that the simulator finds no room for. One would spoil its whole room."""
    needed = script.keys | {beat.target for twin in script.twins for block in twin.blocks for beat in block.beats}
    for place in {script.home.zone_of(place): place for place in script.home.place}.values():
        while True:
            try:
                backend.load(script.home).pixels(replace(script.twins[0].start, at=place))
                break
            except Disagreement as disagreement:
                if disagreement.item is None or disagreement.item in needed:
                    raise
                script = _without(script, disagreement.item)
    return script


def _without(script: Script, item: str) -> Script:
    one, other = (
        replace(twin, start=replace(twin.start, spots={n: spot for n, spot in twin.start.spots.items() if n != item}))
        for twin in script.twins
    )
    home = replace(script.home, items=tuple(kept for kept in script.home.items if kept.name != item))
    return replace(script, home=home, twins=(one, other))
