"""The evaluations that a config and a command line ask for: one, or each listed agent with each listed model."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_agent.settings import flat, read_settings
from emem_bench.storage.config import by_setting, read_config
from emem_eval.runner.registry import is_model_free
from emem_eval.runner.settings import Evaluation

_Layer = tuple[str | None, dict[str, Any]]  # Where settings come from (None for the command line), and what they are.


def read_campaign(config: Path | None, options: Mapping[str, Any]) -> dict[str, Evaluation]:
    """By the name of the folder that each gets in `out`. The name is empty if the config lists nothing.

    Later settings win: the config's top, the model's entry, the agent's entry, the command line. Options merge by key.
    An `agent` or `model` among the options picks the entries of that name, or else takes the list's place.
    """
    given = {name: value for name, value in options.items() if value not in (None, [], (), {})}
    top = read_config(config) if config else {}
    agents, models = (_entries(config, top, kind, given) for kind in ("agent", "model"))
    if agents is None and models is None:
        return {"": _settle([(f"{config}:", top), (None, given)])}
    campaign: dict[str, Evaluation] = {}
    for agent_name, agent in agents or [("", (None, {}))]:
        layers: list[_Layer] = [(f"{config}:", top), (None, given)]
        chosen = (top | agent[1] | given).get("agent")
        free = is_model_free(chosen) or agent[1].get("model", "") is None
        if own_model := free or "model" in agent[1]:
            layers = [(origin, _without_model(settings, free)) for origin, settings in layers]
        for model_name, model in models if models and not own_model else [("", (None, {}))]:
            name = "--".join(filter(None, (agent_name, model_name))) or _folder_name(str(chosen))
            if name.lower() in map(str.lower, campaign):
                raise InputError(f"{config}: two runs would share the folder {name!r}. Give each entry its own `name`.")
            campaign[name] = _settle([layers[0], model, agent, layers[1]])
    return campaign


def _entries(
    config: Path | None, top: dict[str, Any], kind: str, given: dict[str, Any]
) -> list[tuple[str, _Layer]] | None:
    """Takes the list of that kind out of `top`, and the choice among it out of `given`."""
    key = kind if isinstance(top.get(kind), list) else f"{kind}s"
    if key not in top:
        return None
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
        entries.append((name, (origin, settings)))
    if (choice := given.pop(kind, None)) is None:
        return list(entries)
    picked = [entry for entry in entries if entry[0] == choice] or [e for e in entries if e[1][1][kind] == choice]
    return list(picked) or [(_folder_name(_default_name({kind: choice}, kind)), (None, {kind: choice}))]


def _default_name(settings: Mapping[str, Any], kind: str) -> str:
    name = re.split(r"[/\\]" if kind == "model" else ":", settings[kind].rstrip("/"))[-1]
    return f"{name}-{settings['memory']}" if settings.get("memory") else name


def _folder_name(text: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", unicodedata.normalize("NFC", text)).strip(".-")[:100] or "run"


def _without_model(settings: dict[str, Any], free: bool) -> dict[str, Any]:
    """For an agent that has a model of its own, or none, and must not be given another's address or options."""
    dropped = ("model", "base_url", "token_cap") if free else ("model", "base_url")
    kept = {name: value for name, value in settings.items() if name not in dropped}
    if isinstance(options := kept.get("options"), dict):
        kept["options"] = {key: value for key, value in flat(options).items() if not key.startswith("model.")}
    return kept


def _settle(layers: list[_Layer]) -> Evaluation:
    return read_settings(Evaluation, layers, also_known=("agents", "models"), none_unsets=True)
