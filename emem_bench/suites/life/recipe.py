"""All that decides a dataset of lives."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, Literal, get_origin

from pydantic import Field, field_validator

from emem_agent import InputError
from emem_agent.plugins import Plugin, suggest
from emem_agent.settings import flat, read_options
from emem_bench.env.contract import Pair
from emem_bench.storage.config import by_setting, read_config
from emem_bench.suites.life.checks import lives_fault
from emem_bench.suites.life.episode import CANNOT_SHOW, Life
from emem_bench.suites.life.family import built_in, find_family
from emem_bench.suites.life.itinerary import PARTS, STEPS_A_PART
from emem_bench.suites.life.making import Brief, make_lives
from emem_bench.suites.life.options import LifeOptions
from emem_bench.suites.life.plans import Unfit
from emem_bench.suites.life.wordings import Wordings
from emem_bench.suites.recipes import HOMES_TRIED, BaseRecipe, HomeMaker, in_pairs
from scene_builder.backends.contract import Backend
from scene_builder.errors import UnusableHomeError
from scene_builder.world.home import Split


class LifeRecipe(BaseRecipe):
    """With no `families`, a life has every built-in one that its days allow."""

    suite: Literal["life"] = "life"
    lives: int = Field(default=8, gt=0, le=20_000)
    days: int = Field(default=7, ge=2, le=60)
    options: dict[str, Any] = Field(default_factory=dict)

    _in_pairs = field_validator("lives")(in_pairs)

    def pairs(self) -> dict[str, tuple[str, int]]:
        return {f"life-{number:05d}": ("life", number) for number in range(self.lives // 2)}

    def sampler(self) -> "LifeSampler":
        """Finds the families, and reads the options and the files that they name."""
        if self.backend != "embedded":
            raise InputError(
                f"`backend`: a life needs the embedded back end. {self.backend} cannot show {CANNOT_SHOW}."
            )
        found = dict(sorted(map(find_family, self.families or built_in()), key=lambda named: named[0]))
        if len(found) < len({name.strip().lower() for name in self.families}):
            raise InputError(f"`families`: two of {', '.join(self.families)} have the same name")
        if not self.families:
            found = {name: plugin for name, plugin in found.items() if plugin.load().least_days <= self.days}
        options = {key: _content(value) for key, value in by_setting(self.options, "`options`").items()}
        sampler = LifeSampler(self.seed, self.split, self.days, found, _gathered(options), bool(self.families))
        sampler.brief()
        return sampler


@dataclass(frozen=True)
class LifeSampler:
    """Implements `Sampler`. It carries its families' source and its files' content, so workers need no shared disk."""

    seed: int
    split: Split
    days: int
    families: Mapping[str, Plugin]
    options: Mapping[str, Any]
    insisted: bool

    def settings(self) -> dict[str, Any]:
        outside = {
            name: one.source_digest() for name, one in self.families.items() if one.target != built_in().get(name)
        }
        brief = self.brief()
        given = [brief.options, *(own for _, own in brief.families.values())]
        options = {
            key: value for own in given for key, value in own.model_dump(mode="json", exclude_unset=True).items()
        }
        return {"families": list(self.families), "family_sources": outside, "options": options}

    def brief(self) -> Brief:
        """An option goes to the life, or to each family that has it."""
        classes = {name: plugin.load() for name, plugin in self.families.items()}
        known = [*LifeOptions.model_fields, *(key for made in classes.values() for key in made.Options.model_fields)]
        if unknown := next((key for key in self.options if key not in known), None):
            raise InputError(
                f"`options` {unknown}: no such option.{suggest(unknown, known)} There are {', '.join(known)}."
            )

        def own(model: Any) -> Any:
            given = {key: value for key, value in self.options.items() if key in model.model_fields}
            for key, value in given.items():
                if get_origin(model.model_fields[key].annotation) is dict and isinstance(value, str | Path | None):
                    raise InputError(f"`options` {key}: give a table, or a file ending in .yaml, .yml or .json")
            return read_options(model, given, "a life")

        options = own(LifeOptions)
        # The median task comes about halfway through the life, and its story takes some of what goes before.
        if options.gap and options.gap > (longest := self.days * len(PARTS) * STEPS_A_PART // 3):
            raise InputError(f"`options` gap: {self.days} days allow a median gap of {longest} steps at most")
        for name, made in classes.items():
            if made.least_days > self.days:
                raise InputError(f"`days`: the family {name} needs {made.least_days} days or more")
            if made.most_candidates < options.candidates:
                raise InputError(
                    f"`options` candidates: the family {name} has {made.most_candidates} at most. "
                    "Name the others with `families`."
                )
        Wordings({name: made.wordings for name, made in classes.items()}, self.split, options.wordings)
        families = {name: (made, own(made.Options)) for name, made in classes.items()}
        return Brief(self.days, self.split, options, families, self.insisted)

    def sample(
        self,
        pair: str,
        homes: Iterator[HomeMaker],
        backend: Backend,
        rejections: Counter[str],
        tick: Callable[[], None],
    ) -> Pair[Life]:
        seed, brief, reasons = f"{self.seed}/{self.split}/{pair}", self.brief(), Counter[str]()
        for turn, make_home in zip(range(HOMES_TRIED), homes, strict=False):
            try:
                home = make_home(Random(f"{seed}/home/{turn}"))
                lives = make_lives(pair, home, brief, backend, Random(f"{seed}/{turn}"), rejections, tick)
            except (Unfit, UnusableHomeError) as reason:
                reasons[str(reason)] += 1
                rejections[f"home skipped: {reason}"] += 1
                continue
            if fault := lives_fault(lives, backend.load(lives.twins[0].home), sightings=False):
                raise RuntimeError(f"{pair} fails its own check: {fault}")
            return lives
        causes = "; ".join(reason for reason, _ in reasons.most_common(3))
        raise InputError(
            f"{pair} cannot be made with these settings in any of the {reasons.total()} homes tried: {causes}."
        )


def _content(value: Any) -> Any:
    """A value that names a YAML or JSON file stands for its content."""
    named = isinstance(value, str | Path) and Path(value).suffix.lower() in (".yaml", ".yml", ".json")
    return _by_text(read_config(Path(value)), f"{value}:") if named else value


def _by_text(table: Mapping[str, Any], where: str) -> dict[str, list[str]]:
    """A family's purposes may be nested under its name, and a list of one may be given bare."""
    found = {}
    for key, value in by_setting(flat(table, where.removesuffix(":")), where).items():
        rows = [row for row in (value if isinstance(value, list | tuple) else [value]) if row is not None]
        if not rows:
            raise InputError(f"{where} {key} is empty. Give it a text or a list of texts, or take it out.")
        if not all(isinstance(row, str) for row in rows):
            raise InputError(
                f"{where} {key} must list texts. Put quotes around one that has a colon or begins with {{."
            )
        found[key] = rows
    return found


def _gathered(options: Mapping[str, Any]) -> dict[str, Any]:
    """A config's nested tables arrive flattened, as `wordings.fetch`."""
    gathered = {key: value for key, value in options.items() if "." not in key}
    for key, value in options.items():
        table, dot, entry = key.partition(".")
        if dot:
            if not isinstance(gathered.setdefault(table, {}), dict):
                raise InputError(f"`options` {key}: {table} is not a table")
            gathered[table] |= _by_text({entry: value}, f"`options` {table}:")
    return gathered
