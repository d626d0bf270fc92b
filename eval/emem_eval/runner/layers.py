"""Where a run's settings come from: a config's top, the entries of its lists, and the command line."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from emem_agent import InputError
from emem_agent.settings import flat, read_settings
from emem_bench.storage.config import by_setting
from emem_eval.runner.registry import is_model_free
from emem_eval.runner.settings import Evaluation

SWEPT = ("tracks", "seeds", "grid")


class SettingsLayer(NamedTuple):
    origin: str | None = None  # For messages. None is the command line.
    settings: Mapping[str, Any] = {}


class Layers(NamedTuple):
    """Those of one run. Later ones win."""

    top: SettingsLayer
    dataset: SettingsLayer = SettingsLayer()
    track: SettingsLayer = SettingsLayer()
    model: SettingsLayer = SettingsLayer()
    agent: SettingsLayer = SettingsLayer()
    given: SettingsLayer = SettingsLayer()
    label: SettingsLayer = SettingsLayer()


class ConfigEntry(NamedTuple):
    """One item of a config's list."""

    name: str = ""
    origin: str | None = None
    settings: Mapping[str, Any] = {}

    @property
    def layer(self) -> SettingsLayer:
        return SettingsLayer(self.origin, self.settings)


def given_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, [], (), {})}


def shared_folder(config: Path | None, folder: str) -> InputError:
    return InputError(f"{config}: two runs would share the folder {folder!r}. Give each entry its own `name`.")


def pairings(
    shared: Layers, agents: Sequence[ConfigEntry], models: Sequence[ConfigEntry]
) -> Iterator[tuple[str, Layers]]:
    """Each agent with each model that it takes: a name, and `shared` with their layers and a label filled in."""
    common = {key: value for layer in shared for key, value in layer.settings.items()}
    if common.get("label") and len(agents) > 1:
        raise InputError("`label` would name several agents alike. Give each agent's entry its own.")
    for agent in agents or [ConfigEntry()]:
        outer = shared
        chosen = agent.settings.get("agent") or common.get("agent")
        free = is_model_free(chosen) or agent.settings.get("model", "") is None
        if own_model := free or "model" in agent.settings:
            outer = Layers(*(SettingsLayer(origin, _without_model(settings, free)) for origin, settings in shared))
        for model in models if models and not own_model else [ConfigEntry()]:
            name = "--".join(filter(None, (agent.name, model.name))) or folder_name(str(chosen))
            label = shared.given.settings.get("label", agent.settings.get("label", common.get("label")))
            named = None if own_model else model.settings.get("model") or common.get("model")
            if isinstance(named, str) and isinstance(label, str | int | float | None):
                of_model = model.settings.get("label")
                if label or of_model:
                    label = f"{label or agent.name or chosen} ({of_model or _default_name({'model': named}, 'model')})"
            labelled = SettingsLayer(agent.origin, {"label": label})
            yield name, outer._replace(model=model.layer, agent=agent.layer, label=labelled)


def take_entries(config: Path | None, top: dict[str, Any], kind: str, given: dict[str, Any]) -> list[ConfigEntry]:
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
        name = folder_name(str(settings.pop("name", None) or _default_name(settings, kind)))
        entries.append(ConfigEntry(name, origin, settings))
    if (choices := given.pop(kind, None)) is None:
        return entries

    def picked(choice: str) -> list[ConfigEntry]:
        found = [one for one in entries if one.name == choice] or [e for e in entries if e.settings[kind] == choice]
        return found or [ConfigEntry(folder_name(_default_name({kind: choice}, kind)), None, {kind: choice})]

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


def folder_name(text: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", unicodedata.normalize("NFC", text)).strip(".-")[:100] or "run"


def _without_model(settings: Mapping[str, Any], free: bool) -> dict[str, Any]:
    """For an agent that has a model of its own, or none, and must not be given another's address or options."""
    dropped = ("model", "base_url", "token_cap") if free else ("model", "base_url")
    kept = {name: value for name, value in settings.items() if name not in dropped}
    for name in "options", "grid":
        if isinstance(options := kept.get(name), dict):
            kept[name] = {key: value for key, value in flat(options).items() if not key.startswith("model.")}
    return kept


def settle(layers: Sequence[SettingsLayer]) -> Evaluation:
    return read_settings(Evaluation, layers, also_known=("agents", "models", "datasets", *SWEPT), none_unsets=True)
