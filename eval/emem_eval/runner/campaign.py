"""The evaluations that a config and a command line ask for: one, each agent with each model, or a sweep's grid."""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from emem_agent import InputError
from emem_agent.settings import flat, read_settings
from emem_bench.storage.config import by_setting, read_config
from emem_eval.runner.registry import is_model_free, resolve
from emem_eval.runner.settings import Evaluation

MOST_CELLS = 10_000

_Layer = tuple[str | None, dict[str, Any]]  # Where settings come from (None for the command line), and what they are.
_AXES = ("dataset", "track", "agent", "model")
_SWEPT = ("tracks", "seeds", "grid")
_LONGEST_NAME = 200  # In bytes. File systems allow 255.


class _Entry(NamedTuple):
    name: str = ""
    origin: str | None = None
    settings: Mapping[str, Any] = {}


@dataclass(frozen=True)
class SweepCell:
    """One run of a sweep."""

    dataset: str
    evaluation: Evaluation


def read_campaign(config: Path | None, options: Mapping[str, Any]) -> dict[str, Evaluation]:
    """By the name of the folder that each gets in `out`. The name is empty if the config lists nothing.

    Later settings win: the config's top, the model's entry, the agent's entry, the command line. Options merge by key.
    An `agent` or `model` among the options picks the entries of that name, or else takes the list's place.
    """
    given = _given(options)
    top = read_config(config) if config else {}
    for key in "dataset", "datasets":  # They are for a sweep. Here the caller has a dataset of its own.
        top.pop(key, None)
    agents, models = (_entries(config, top, kind, given) for kind in ("agent", "model"))
    for settings in top, *(entry.settings for entry in (*agents, *models)):
        if swept := next((key for key in _SWEPT if key in settings), None):
            raise InputError(f"{config}: {swept} makes a grid. Run it with: emem-bench sweep {config} --out DIR")
    if not (agents or models):
        return {"": _settle([(f"{config}:", top), (None, given)])}
    campaign: dict[str, Evaluation] = {}
    for name, layers in _pairings([(f"{config}:", top)], agents, models, given):
        if name.lower() in map(str.lower, campaign):
            raise _shared(config, name)
        campaign[name] = _settle(layers)
    return campaign


def read_sweep(config: Path, options: Mapping[str, Any]) -> dict[str, SweepCell]:
    """By the folder that each gets in `out`, such as `life--vision/emem--gpt--budget-256--seed-1`.

    A folder is named for its own cell alone, so it stays the same when the grid grows. Among the `options`, each of
    `dataset`, `track`, `agent` and `model` may be a list of choices. Settings win as in `read_campaign`, with a
    dataset's entry and then a track's coming just after the config's top.
    """
    given, top = _given(options), read_config(config)
    picks_track = "track" in given
    for kind in _AXES:  # One is a list of one.
        if f"{kind}s" not in top and (one := top.pop(kind, None) or given.get(kind)):
            top[f"{kind}s"] = list(one) if isinstance(one, list | tuple) else [one]
    datasets, tracks, agents, models = (_entries(config, top, kind, given) for kind in _AXES)
    for kind, entries in ("dataset", datasets), ("agent", agents):
        if not entries:
            _settle([(f"{config}:", {key: top[key] for key in top if key not in _SWEPT}), (None, {"agent": "any"})])
            raise InputError(f"{config}: list one or more {kind}s, as in `{kind}s: [NAME]`, or give `{kind}`")
    cells: dict[str, SweepCell] = {}
    folders: dict[str, str] = {}
    for dataset, track in product(datasets, tracks or [_Entry()]):
        scope = dict(dataset.settings)
        path = os.path.expanduser(scope.pop("dataset"))  # noqa: PTH111 (pathlib raises for an unknown user)
        shared: list[_Layer] = [(f"{config}:", top), (dataset.origin, scope), (track.origin, dict(track.settings))]
        for name, layers in _pairings(shared, agents, models, given):
            # An entry that names a track runs on that one alone, whether or not it is listed.
            own = next((one["track"] for _, one in reversed([layers[1], *layers[3:]]) if one.get("track")), None)
            if astray := bool(own and tracks and not _is_track(track, own)):
                if picks_track or track is not tracks[0] or any(_is_track(other, own) for other in tracks):
                    continue
                layers[2] = (None, {})
            for suffixes, evaluation in _grid(layers):
                group = f"{dataset.name}--{_track_of(evaluation) if astray or not tracks else track.name}"
                folder = "/".join(map(_shortened, (group, "--".join([name, *suffixes]))))
                if folders.setdefault(folder.lower(), folder) in cells:
                    raise _shared(config, folder)
                cells[folder] = SweepCell(path, evaluation)
                if len(cells) > MOST_CELLS:
                    raise InputError(f"{config}: a sweep may have {MOST_CELLS:,} runs at most")
    if not cells:
        raise InputError(f"`track`: no agent that is chosen from {config} runs on it")
    return cells


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, [], (), {})}


def _shared(config: Path | None, folder: str) -> InputError:
    return InputError(f"{config}: two runs would share the folder {folder!r}. Give each entry its own `name`.")


def _pairings(
    shared: Sequence[_Layer], agents: Sequence[_Entry], models: Sequence[_Entry], given: dict[str, Any]
) -> Iterator[tuple[str, list[_Layer]]]:
    """Each agent with each model that it takes: a name, and the layers `shared`, model, agent, `given` and label."""
    common = {key: value for _, settings in (*shared, (None, given)) for key, value in settings.items()}
    if common.get("label") and len(agents) > 1:
        raise InputError("`label` would name several agents alike. Give each agent's entry its own.")
    for agent in agents or [_Entry()]:
        outer: list[_Layer] = [*shared, (None, given)]
        chosen = agent.settings.get("agent") or common.get("agent")
        free = is_model_free(chosen) or agent.settings.get("model", "") is None
        if own_model := free or "model" in agent.settings:
            outer = [(origin, _without_model(settings, free)) for origin, settings in outer]
        for model in models if models and not own_model else [_Entry()]:
            name = "--".join(filter(None, (agent.name, model.name))) or _folder_name(str(chosen))
            label = given.get("label", agent.settings.get("label", common.get("label")))
            named = None if own_model else model.settings.get("model") or common.get("model")
            if isinstance(named, str) and isinstance(label, str | int | float | None):
                of_model = model.settings.get("label")
                if label or of_model:
                    label = f"{label or agent.name or chosen} ({of_model or _default_name({'model': named}, 'model')})"
            own = [(entry.origin, dict(entry.settings)) for entry in (model, agent)]
            yield name, [*outer[:-1], *own, outer[-1], (agent.origin, {"label": label})]


def _grid(layers: Sequence[_Layer]) -> Iterator[tuple[list[str], Evaluation]]:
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
    plain = [(origin, {key: one[key] for key in one if key not in _SWEPT}) for origin, one in layers]
    keys = sorted(grid)
    for *values, seed in product(*(grid[key][1] for key in keys), seeds[1]):
        chosen = [(grid[key][0], {"options": {key: value}}) for key, value in zip(keys, values, strict=True)]
        evaluation = _settle([*plain, *chosen, (seeds[0], {"seed": seed})])
        words = [f"{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in zip(keys, values, strict=True)]
        # With no label, the run is told so, lest it keep one that the config has since lost.
        label = f"{evaluation.label} [{', '.join(words)}]" if evaluation.label and words else evaluation.label or ""
        suffixes = [*(_folder_name(word.replace("=-", "=minus-")) for word in words), f"seed-{evaluation.seed}"]
        yield suffixes if evaluation.seed else suffixes[:-1], evaluation.model_copy(update={"label": label})


def _values(listed: object, where: str) -> list[Any]:
    if not isinstance(listed, list) or not listed:
        raise InputError(f"{where}: give a list of one or more values, such as [0, 1, 2]")
    if len({json.dumps(value, default=str) for value in listed}) < len(listed):
        raise InputError(f"{where}: a value is given twice")
    return listed


def _is_track(entry: _Entry, track: object) -> bool:
    return str(entry.settings["track"]).strip().lower() == str(track).strip().lower()


def _track_of(evaluation: Evaluation) -> str:
    with suppress(InputError):  # The cell will then fail by itself, and say why.
        return evaluation.track or resolve(evaluation).track
    return "vision"


def _entries(config: Path | None, top: dict[str, Any], kind: str, given: dict[str, Any]) -> list[_Entry]:
    """Takes the list of that kind out of `top`, and the choices among it out of `given`. Empty if there is no list."""
    key = kind if isinstance(top.get(kind), list) else f"{kind}s"
    if key not in top:
        return []
    listed = top.pop(key)
    if kind in top:
        raise InputError(f"{config}: give {kind} or {kind}s, not both")
    if not isinstance(listed, list) or not listed:
        raise InputError(f"{config}: {key}: give a list of one or more, each a name or a mapping with `{kind}:`")
    entries = []
    for number, entry in enumerate(listed, 1):
        origin, settings = f"{config}: {key}, entry {number}:", {kind: entry} if isinstance(entry, str) else entry
        if isinstance(settings, dict):
            settings = by_setting(settings, origin)
        if not isinstance(settings, dict) or not isinstance(settings.get(kind), str):
            raise InputError(f"{origin} give a name, or a mapping with `{kind}:`")
        name = _folder_name(str(settings.pop("name", None) or _default_name(settings, kind)))
        entries.append(_Entry(name, origin, settings))
    if (choices := given.pop(kind, None)) is None:
        return entries

    def picked(choice: str) -> list[_Entry]:
        found = [one for one in entries if one.name == choice] or [e for e in entries if e.settings[kind] == choice]
        return found or [_Entry(_folder_name(_default_name({kind: choice}, kind)), None, {kind: choice})]

    return [
        entry
        for choice in dict.fromkeys([choices] if isinstance(choices, str) else choices)
        for entry in picked(choice)
    ]


def _default_name(settings: Mapping[str, Any], kind: str) -> str:
    if kind == "track":
        noise = settings.get("noise", "none")
        return f"{settings[kind].strip()}{'' if noise == 'none' else f'-{noise}'}".lower()
    name = re.split(":" if kind == "agent" else r"[/\\]", settings[kind].rstrip("/"))[-1]
    return f"{name}-{settings['memory']}" if settings.get("memory") else name


def _folder_name(text: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", unicodedata.normalize("NFC", text)).strip(".-")[:100] or "run"


def _shortened(name: str) -> str:
    if len(whole := name.encode()) <= _LONGEST_NAME:
        return name
    return f"{whole[: _LONGEST_NAME - 9].decode(errors='ignore')}-{hashlib.sha256(whole).hexdigest()[:8]}"


def _without_model(settings: dict[str, Any], free: bool) -> dict[str, Any]:
    """For an agent that has a model of its own, or none, and must not be given another's address or options."""
    dropped = ("model", "base_url", "token_cap") if free else ("model", "base_url")
    kept = {name: value for name, value in settings.items() if name not in dropped}
    for name in "options", "grid":
        if isinstance(options := kept.get(name), dict):
            kept[name] = {key: value for key, value in flat(options).items() if not key.startswith("model.")}
    return kept


def _settle(layers: Sequence[_Layer]) -> Evaluation:
    return read_settings(Evaluation, layers, also_known=("agents", "models", "datasets", *_SWEPT), none_unsets=True)
