"""The evaluations that `eval`'s config and command line ask for: one, or each agent with each model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_bench.storage.config import read_config
from emem_eval.runner.layers import (
    SWEPT,
    Layers,
    SettingsLayer,
    given_options,
    pairings,
    settle,
    shared_folder,
    take_entries,
)
from emem_eval.runner.settings import Evaluation


def read_campaign(config: Path | None, options: Mapping[str, Any]) -> dict[str, Evaluation]:
    """By the name of the folder that each gets in `out`. The name is empty if the config lists nothing.

    Later settings win: the config's top, the model's entry, the agent's entry, the command line. Options merge by key.
    An `agent` or `model` among the options picks the entries of that name, or else takes the list's place.
    """
    given = given_options(options)
    top = read_config(config) if config else {}
    for key in "dataset", "datasets":  # They are for a sweep. Here the caller has a dataset of its own.
        top.pop(key, None)
    agents, models = (take_entries(config, top, kind, given) for kind in ("agent", "model"))
    for settings in top, *(entry.settings for entry in (*agents, *models)):
        if swept := next((key for key in SWEPT if key in settings), None):
            raise InputError(f"{config}: {swept} makes a grid. Run it with: emem-bench sweep {config} --out DIR")
    shared = Layers(SettingsLayer(f"{config}:", top), given=SettingsLayer(None, given))
    if not (agents or models):
        return {"": settle(shared)}
    campaign: dict[str, Evaluation] = {}
    for name, layers in pairings(shared, agents, models):
        if name.lower() in map(str.lower, campaign):
            raise shared_folder(config, name)
        campaign[name] = settle(layers)
    return campaign
