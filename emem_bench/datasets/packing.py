"""A pair as the bytes of its files, in which form it also travels between processes."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar, overload

from pydantic import TypeAdapter, ValidationError

from emem_agent import InputError
from emem_bench.datasets.integrity import broken_references
from emem_bench.env.contract import RECORDED, Pair, episode_ids
from emem_bench.storage.files import compress, expand, explain
from emem_bench.suites.life.episode import Life
from emem_bench.suites.life.records import LifeHistory, LifeKey
from emem_bench.suites.recorded.episode import RecordedEpisode, RecordedHistory, RecordedKey
from emem_bench.suites.standard.episode import History, Key, StandardEpisode
from scene_builder.world.home import Home

StoredEpisode = StandardEpisode | Life | RecordedEpisode
Kind = TypeVar("Kind", bound=StoredEpisode)


@dataclass(frozen=True)
class _Keys:
    family: str
    variants: tuple[str, ...]
    seed: int
    twins: tuple[Key, Key]


@dataclass(frozen=True)
class _LifeKeys:
    seed: int
    twins: tuple[LifeKey, LifeKey]


@dataclass(frozen=True)
class _RecordedKeys:
    seed: int
    twins: tuple[RecordedKey]


PARTS = ("homes", "histories", "keys")
_SCHEMAS: dict[str, tuple[Any, Any, Any]] = {
    "standard": (Home, tuple[History, History], _Keys),
    "life": (Home, tuple[LifeHistory, LifeHistory], _LifeKeys),
    RECORDED: (Home, tuple[RecordedHistory], _RecordedKeys),
}


def suite_of(pair: str) -> str:
    """A standard pair is named after its family."""
    return name if (name := pair.partition("-")[0]) in _SCHEMAS else "standard"


@cache
def _adapter(suite: str, part: str) -> TypeAdapter[Any]:
    return TypeAdapter(_SCHEMAS[suite][PARTS.index(part)])


def file_of(part: str, pair: str) -> str:
    return f"{part}/{pair}.json.gz"


@dataclass(frozen=True)
class PackedPair:
    id: str
    parts: Mapping[str, bytes]

    @classmethod
    def of(cls, pair: Pair[Any]) -> "PackedPair":
        a, shared = pair.twins[0], _SCHEMAS[pair.twins[0].suite][-1]
        named = (a.family, a.variants) if isinstance(a, StandardEpisode) else ()
        keys = shared(*named, a.seed, tuple(twin.key for twin in pair.twins))
        values = zip(PARTS, (a.home, tuple(twin.history for twin in pair.twins), keys), strict=True)
        content = {part: _adapter(a.suite, part).dump_json(value, exclude_defaults=True) for part, value in values}
        return cls(pair.id, {part: compress(text) for part, text in content.items()})

    def digest(self) -> str:
        """Of the content, since compressed bytes vary with zlib."""
        return hashlib.sha256(b"\n".join(self._content(part) for part in PARTS)).hexdigest()

    @overload
    def unpack(self) -> Pair[StoredEpisode]: ...
    @overload
    def unpack(self, kind: type[Kind]) -> Pair[Kind]: ...
    def unpack(self, kind: Any = StoredEpisode) -> Pair[StoredEpisode]:
        """A caller that takes one suite alone names its class as `kind`."""
        home, histories, keys = map(self._parse, PARTS)
        twins = tuple(
            StandardEpisode(name, keys.family, keys.variants, keys.seed, home, history, key)
            if isinstance(keys, _Keys)
            else (Life if isinstance(keys, _LifeKeys) else RecordedEpisode)(name, keys.seed, home, history, key)
            for name, history, key in zip(episode_ids(self.id), histories, keys.twins, strict=True)
        )
        if not isinstance(twins[0], kind):
            raise InputError(f"{self.id} is of the {suite_of(self.id)} suite, which this cannot take")
        for twin in (twin for twin in twins if not isinstance(twin, StandardEpisode)):
            if fault := next(broken_references(twin) if isinstance(twin, Life) else twin.faults(), None):
                raise InputError(f"{twin.id} is damaged: {fault}")
        return Pair(self.id, twins)

    def _content(self, part: str) -> bytes:
        return expand(self.parts[part], file_of(part, self.id))

    def _parse(self, part: str) -> Any:
        try:
            return _adapter(suite_of(self.id), part).validate_json(self._content(part))
        except ValidationError as error:
            raise InputError(f"{file_of(part, self.id)}: {explain(error)}") from error
