"""The runs that a sweep's config asks for: each dataset, track, agent, model, choice of options and seed."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_agent.settings import flat
from emem_bench.storage.config import read_config
from emem_eval.runner.layers import (
    SWEPT,
    ConfigEntry,
    Layers,
    SettingsLayer,
    folder_name,
    given_options,
    pairings,
    settle,
    shared_folder,
    take_entries,
)
from emem_eval.runner.registry import resolve
from emem_eval.runner.settings import Evaluation

MOST_CELLS = 10_000

_AXES = ("dataset", "track", "agent", "model")
_LONGEST_NAME = 200  # In bytes. File systems allow 255.


@dataclass(frozen=True)
class SweepCell:
    """One run of a sweep."""

    dataset: str
    evaluation: Evaluation


def read_sweep(config: Path, options: Mapping[str, Any]) -> dict[str, SweepCell]:
    """By the folder that each gets in `out`, such as `life--vision/emem--gpt--budget-256--seed-1`.

    A folder is named for its own cell alone, so it stays the same when the grid grows. Among the `options`, each of
    `dataset`, `track`, `agent` and `model` may be a list of choices. Settings win as in `read_campaign`, with a
    dataset's entry and then a track's coming just after the config's top.
    """
    given, top = given_options(options), read_config(config)
    picks_track = "track" in given
    for kind in _AXES:  # One is a list of one.
        if f"{kind}s" not in top and (one := top.pop(kind, None) or given.get(kind)):
            top[f"{kind}s"] = list(one) if isinstance(one, list | tuple) else [one]
    datasets, tracks, agents, models = (take_entries(config, top, kind, given) for kind in _AXES)
    for kind, entries in ("dataset", datasets), ("agent", agents):
        if not entries:
            # A misspelt key is the likelier cause.
            settle([_unswept(SettingsLayer(f"{config}:", top)), SettingsLayer(None, {"agent": "any"})])
            raise InputError(f"{config}: list one or more {kind}s, as in `{kind}s: [NAME]`, or give `{kind}`")
    cells: dict[str, SweepCell] = {}
    folders: dict[str, str] = {}
    for dataset, track in product(datasets, tracks or [ConfigEntry()]):
        scope = dict(dataset.settings)
        path = os.path.expanduser(scope.pop("dataset"))  # noqa: PTH111 (pathlib raises for an unknown user)
        shared = Layers(
            SettingsLayer(f"{config}:", top),
            SettingsLayer(dataset.origin, scope),
            track.layer,
            given=SettingsLayer(None, given),
        )
        for name, layers in pairings(shared, agents, models):
            # An entry that names a track runs on that one alone, whether or not it is listed.
            naming = layers.given, layers.agent, layers.model, layers.dataset
            own = next((one.settings["track"] for one in naming if one.settings.get("track")), None)
            astray = bool(own and tracks and not _is_track(track, own))
            if astray and (picks_track or track is not tracks[0] or any(_is_track(other, own) for other in tracks)):
                continue
            for suffixes, evaluation in _grid(layers._replace(track=SettingsLayer()) if astray else layers):
                group = f"{dataset.name}--{_track_of(evaluation) if astray or not tracks else track.name}"
                folder = "/".join(map(_shortened, (group, "--".join([name, *suffixes]))))
                if folders.setdefault(folder.lower(), folder) in cells:
                    raise shared_folder(config, folder)
                cells[folder] = SweepCell(path, evaluation)
                if len(cells) > MOST_CELLS:
                    raise InputError(f"{config}: a sweep may have {MOST_CELLS:,} runs at most")
    if not cells:
        raise InputError(f"`track`: no agent that is chosen from {config} runs on it")
    return cells


def _grid(layers: Layers) -> Iterator[tuple[list[str], Evaluation]]:
    """One agent with one model, under each choice of options and each seed, with the words that tell those apart."""
    grid: dict[str, tuple[str | None, list[Any]]] = {}
    seeds: tuple[str | None, list[Any]] = None, [0]
    for origin, settings in layers:
        if isinstance(fixed := settings.get("options"), dict):  # An option that is set later is no longer swept.
            grid = {key: values for key, values in grid.items() if key not in flat(fixed)}
        if not isinstance(swept := settings.get("grid") or {}, dict):
            raise InputError(f"{origin} grid: give a mapping, with lines such as `budget: [256, 1024]`")
        grid |= {key: (origin, _values(values, f"{origin} grid.{key}")) for key, values in flat(swept).items()}
        if "seeds" in settings and "seed" in settings:
            raise InputError(f"{origin} give seed or seeds, not both")
        if "seeds" in settings or isinstance(settings.get("seed"), list):
            listed = settings.get("seeds", settings.get("seed"))
            seeds = origin, _values(listed, f"{origin} seeds" if origin else "`seeds`")
        elif "seed" in settings:
            seeds = origin, [settings["seed"]]
    keys, plain = sorted(grid), [*map(_unswept, layers)]
    for *values, seed in product(*(grid[key][1] for key in keys), seeds[1]):
        chosen = [
            SettingsLayer(grid[key][0], {"options": {key: value}}) for key, value in zip(keys, values, strict=True)
        ]
        evaluation = settle([*plain, *chosen, SettingsLayer(seeds[0], {"seed": seed})])
        words = [f"{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in zip(keys, values, strict=True)]
        # With no label, the run is told so, lest it keep one that the config has since lost.
        label = f"{evaluation.label} [{', '.join(words)}]" if evaluation.label and words else evaluation.label or ""
        suffixes = [*(folder_name(word.replace("=-", "=minus-")) for word in words), f"seed-{evaluation.seed}"]
        yield suffixes if evaluation.seed else suffixes[:-1], evaluation.model_copy(update={"label": label})


def _unswept(layer: SettingsLayer) -> SettingsLayer:
    return SettingsLayer(layer.origin, {key: value for key, value in layer.settings.items() if key not in SWEPT})


def _values(listed: object, where: str) -> list[Any]:
    if not isinstance(listed, list) or not listed:
        raise InputError(f"{where}: give a list of one or more values, such as [0, 1, 2]")
    if len({json.dumps(value, default=str) for value in listed}) < len(listed):
        raise InputError(f"{where}: a value is given twice")
    return listed


def _is_track(entry: ConfigEntry, track: object) -> bool:
    return str(entry.settings["track"]).strip().lower() == str(track).strip().lower()


def _track_of(evaluation: Evaluation) -> str:
    with suppress(InputError):  # The cell will then fail by itself, and say why.
        return evaluation.track or resolve(evaluation).track
    return "vision"


def _shortened(name: str) -> str:
    if len(whole := name.encode()) <= _LONGEST_NAME:
        return name
    return f"{whole[: _LONGEST_NAME - 9].decode(errors='ignore')}-{hashlib.sha256(whole).hexdigest()[:8]}"
