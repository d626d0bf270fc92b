"""How residents put things. Each split has wordings of its own, which no other split uses."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from random import Random
from string import Formatter
from typing import Any

import yaml

from emem_agent import InputError
from emem_agent.plugins import suggest
from scene_builder.world.home import Split

Table = Mapping[str, str | Sequence[str]]
"""Templates by their purpose: a list, or a text with one on each line."""

_DEALT: tuple[Split, ...] = ("test", "train", "val", "test", "train")
_SHARE_RENAMED = 0.35
_RENAMED_FIELDS = ("item", "anchor", "there", "kind")


@cache
def shared() -> dict[str, Any]:
    return dict(yaml.safe_load(files("emem_bench.suites.life").joinpath("wordings.yaml").read_text("utf-8")))


def lines(templates: str | Sequence[str]) -> list[str]:
    return [
        line.strip() for line in (templates.splitlines() if isinstance(templates, str) else templates) if line.strip()
    ]


def dealt(templates: str | Sequence[str], split: Split) -> list[str]:
    """A split's share. With fewer than three templates, the splits have to share them."""
    every = lines(templates)
    return every if len(every) < 3 else [line for n, line in enumerate(every) if _DEALT[n % len(_DEALT)] == split]


def plainly(text: str) -> str:
    """The text with each synonym turned back into the name that it stands for."""
    for name, synonym in shared()["synonyms"].items():
        text = re.sub(rf"\b(?:{name}|{synonym})\b", name, text)
    return text


class Wordings:
    """A family's purposes are known as `family.purpose`. The user's `own` replace those of the same purpose."""

    def __init__(self, families: Mapping[str, Table], split: Split, own: Mapping[str, Sequence[str]]) -> None:
        tables = dict(shared()["wordings"])
        tables |= {f"{name}.{purpose}": rows for name, table in families.items() for purpose, rows in table.items()}
        for purpose, templates in own.items():
            _check(purpose, lines(templates), tables)
        self._tables = {name: lines(own[name]) if name in own else dealt(rows, split) for name, rows in tables.items()}

    def fill(self, family: str, purpose: str, seed: float, fields: Mapping[str, object]) -> str:
        """The same `seed` gives the same template, and the same choice of synonyms, whatever the fields hold."""
        rng, filled = Random(seed), dict(fields)
        templates = self._tables.get(f"{family}.{purpose}") or self._tables.get(purpose)
        if not templates:
            raise InputError(f"the family {family} has no wordings for {purpose!r}")
        template = rng.choice(templates)
        for name in _RENAMED_FIELDS:
            if rng.random() < _SHARE_RENAMED and name in filled:
                filled[name] = _renamed(str(filled[name]))
        text = template.format_map(filled)
        return text[0].upper() + text[1:]


def _renamed(text: str) -> str:
    for name, synonym in shared()["synonyms"].items():
        if name in text:
            text = re.sub(rf"\b{name}\b", synonym, text)
    return text


def _check(purpose: str, templates: list[str], tables: Table) -> None:
    where = f"`options` wordings: {purpose}"
    if purpose not in tables:
        raise InputError(f"{where}: no family chosen has that purpose.{suggest(purpose, list(tables))}")
    if not templates:
        raise InputError(f"{where}: give one wording or more")
    built_in = [_fields(template) for template in lines(tables[purpose])]
    needed, known = set.intersection(*built_in), set.union(*built_in)
    for template in templates:
        try:
            fits = needed <= _fields(template) <= known
        except ValueError:
            fits = False
        if not fits:
            wanted = ", ".join(f"{{{name}}}" for name in sorted(needed)) or "no field"
            raise InputError(f"{where}: {template!r} must have {wanted}, and no other field")


def _fields(template: str) -> set[str]:
    """A field with a format or a conversion counts as another field, so that it is refused."""
    return {f"{name}{spec}{how or ''}" for _, name, spec, how in Formatter().parse(template) if name is not None}
