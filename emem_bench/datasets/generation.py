"""Generating a dataset, resumably. A pair depends on the recipe and its own id alone, so workers change nothing."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_agent.settings import read_settings
from emem_bench.datasets import frames
from emem_bench.datasets.dataset import Dataset, Listing, digest_of
from emem_bench.datasets.packing import PackedPair
from emem_bench.datasets.sources import Offer, Sources
from emem_bench.datasets.spool import Spool
from emem_bench.datasets.storing import is_whole, store
from emem_bench.errors import IncompleteError
from emem_bench.jobs.contract import Executor, Send
from emem_bench.jobs.draining import drain
from emem_bench.jobs.local import LocalExecutor, usable_cores
from emem_bench.storage.config import read_config
from emem_bench.storage.folder import claim
from emem_bench.storage.shards import ShardList
from emem_bench.suites.life.recipe import LifeRecipe
from emem_bench.suites.recipes import BaseRecipe, Sampler
from emem_bench.suites.standard.recipe import Recipe
from emem_bench.suites.standard.sampling import StandardSampler
from scene_builder.backends import open_backend
from scene_builder.homes.procthor import objects_kept

_RECIPES: dict[str, type[Recipe | LifeRecipe]] = {"standard": Recipe, "life": LifeRecipe}


@dataclass(frozen=True)
class _Made:
    packed: PackedPair | None
    variants: tuple[str, ...]
    rejections: Counter[str]
    house: str | None = None
    objects: tuple[int, int] = (0, 0)  # Of that house: those that the home kept, and all.


@dataclass(frozen=True)
class _PairJob:
    key: str
    recipe: BaseRecipe
    sampler: Sampler
    homes: Offer

    def run(self, send: Send) -> _Made:
        backend, rejections = open_backend(self.recipe.backend), Counter[str]()
        pair = self.sampler.sample(self.key, iter(self.homes), backend, rejections, lambda: send(None))
        if pair is None:
            return _Made(None, (), rejections)
        first = pair.twins[0]
        if self.recipe.frames or not backend.capabilities.repeats_frames:
            for frame in frames.draw_frames(pair, backend.load(first.home)):
                send(frame)
        made = _Made(PackedPair.of(pair), first.tasks[0].variants if first.suite == "standard" else (), rejections)
        house = next((house for house in self.homes.houses if house.home_name == first.home.name), None)
        return replace(made, house=house.name, objects=objects_kept(house)) if house else made


def read_recipe(config: Path | None, given: Mapping[str, Any]) -> Recipe | LifeRecipe:
    """From a config file, overridden by the settings that were `given`."""
    written = read_config(config) if config else {}
    given = {name: value for name, value in given.items() if value not in (None, [], {})}
    suite = str(given.pop("suite", None) or written.get("suite") or "standard").strip().lower()
    written.pop("suite", None)
    if suite not in _RECIPES:
        raise InputError(f"`suite`: give {' or '.join(_RECIPES)}, not {suite!r}")
    for other, recipe in _RECIPES.items():
        if alien := [
            name for name in recipe.model_fields.keys() - _RECIPES[suite].model_fields.keys() if name in written | given
        ]:
            raise InputError(f"`{min(alien)}` needs `suite={other}`")
    return read_settings(_RECIPES[suite], [(f"{config}:", written), (None, given)])


def generate(recipe: Recipe | LifeRecipe, out: Path | str, executor: Executor | None = None) -> Dataset:
    """Makes the dataset in `out`, or finishes it there. Raises `IncompleteError` if a pair cannot be made."""
    # Format 1 holds a standard dataset, so the first release can still read one.
    sampler, format = (StandardSampler(recipe), 1) if isinstance(recipe, Recipe) else (recipe.sampler(), 2)
    out, sources, wanted = Path(out), Sources(recipe), recipe.pairs()
    backend = open_backend(recipe.backend)
    settings = recipe.model_dump() | sampler.settings() | {"homes": sources.identity(), "renderer": backend.renderer}
    # The standard generator is frozen, so each release can finish or reuse the datasets of the first.
    settings["generator"] = "0.1.0" if format == 1 else version("emem-bench")
    with claim(out, "dataset", settings, format=format) as manifest:
        shards = ShardList(out, manifest.get("pairs", []), Listing, lambda listing: listing.id, is_whole)
        if missing := [pair for pair in wanted if pair not in shards.done]:
            backend.prepare(frames=recipe.frames)
        objects: dict[str | None, tuple[int, int]] = {}

        def keep(pair: str, made: _Made) -> None:
            shards.add(_store(out, pair, wanted[pair][0], made))
            objects[made.house] = made.objects

        drain(
            executor or LocalExecutor(usable_cores()),
            missing,
            lambda pair: _PairJob(pair, recipe, sampler, sources.offer(*wanted[pair])),
            keep,
            sent=Spool(out / "frames").add,
            label="generate",
            total=len(wanted),
            each=2,
        )
        listings = [shards.done[pair] for pair in wanted]
        pairs = [listing.model_dump() for listing in listings]
        shards.finish("dataset", settings, format=format, digest=digest_of(listings), pairs=pairs)
    kept, given = (sum(counts[n] for counts in objects.values()) for n in (0, 1))
    if kept < given:
        logging.getLogger(__name__).warning(
            f"`homes`: {given - kept:,} of the {given:,} objects in the houses just used were left out. Small things "
            "always are, since items are placed anew. So is furniture of an unknown kind, or that found no room."
        )
    return Dataset(out)


def _store(out: Path, pair: str, family: str, made: _Made) -> Listing:
    if made.packed is None:
        counts = "".join(f"\n  {count:5d}  {reason}" for reason, count in made.rejections.most_common())
        raise IncompleteError(f"{pair} could not be made in these homes. Attempts were rejected for:{counts}")
    return Listing(
        id=pair,
        family=family,
        variants=made.variants,
        digest=made.packed.digest(),
        files=store(out, made.packed),
        rejections=made.rejections,
        house=made.house,
    )
