"""Agents by name, and an evaluation resolved into what a worker needs."""

import hashlib
import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emem_agent import InputError, Track
from emem_agent.memories import BUILT_IN as MEMORIES
from emem_agent.memories import find_memory
from emem_agent.models import ModelSpec
from emem_agent.plugins import Plugin, find_plugin
from emem_eval.runner.settings import Evaluation

AGENTS = {
    "oracle": "emem_bench.env.oracle:Oracle",
    "random": "emem_agent.baselines:RandomAgent",
    "no-memory": "emem_agent.baselines:NoMemory",
    "full-context": "emem_agent.baselines:FullContext",
    "retrieve": "emem_agent.baselines:Retrieve",
    "emem": "emem_agent.emem:EMem",
}
MODEL_FREE = ("oracle", "random")
Prompts = tuple[tuple[str, bytes], ...]  # Each template's name and content.


@dataclass(frozen=True)
class Entrant:
    """An agent with its track, options, memory and model."""

    agent: Plugin
    track: Track
    options: Mapping[str, str]
    memory: Plugin | None
    model: ModelSpec | None
    prompts: Prompts = ()

    @property
    def is_oracle(self) -> bool:
        return self.agent.name == "oracle"

    @property
    def is_built_in(self) -> bool:
        return self.agent.name in AGENTS

    @property
    def label(self) -> str:
        notes = [part.name for part in (self.memory, self.model) if part]
        if self.is_emem and not self.model:
            notes.append("rule-driven")
        return f"{self.agent.name} ({', '.join(notes)})" if notes else self.agent.name

    @property
    def is_emem(self) -> bool:
        return self.agent.target == AGENTS["emem"]

    @property
    def reads_frames(self) -> bool:
        """As far as can be told. Built-in agents look at frames only through a model."""
        return self.track == "vision" and bool(self.model or not self.is_built_in)

    def identity(self) -> dict[str, Any]:
        """All of it that can move a score, and that the driver can tell."""
        identity: dict[str, Any] = {
            "agent": self.agent.name,
            "agent_source": None if self.is_built_in else _source_digest(self.agent),
            "track": self.track,
            "options": dict(self.options),
            "memory_source": _source_digest(self.memory) if self.memory and self.memory.name not in MEMORIES else None,
            "model": self.model and self.model.score_settings(),
        }
        if self.prompts:
            identity["prompts"] = {name: hashlib.sha256(content).hexdigest() for name, content in self.prompts}
        return identity


def _source_digest(plugin: Plugin) -> str | None:
    """Of the one file that defines the class. What that file imports is not followed."""
    try:
        return plugin.digest or hashlib.sha256(Path(inspect.getfile(plugin.load())).read_bytes()).hexdigest()
    except (TypeError, OSError):  # Not from a file.
        return None


def read_prompts(folder: str) -> Prompts:
    return tuple((path.name, path.read_bytes()) for path in sorted(Path(folder).glob("[!.]*.jinja")))


def resolve(evaluation: Evaluation) -> Entrant:
    """Checks all that can be checked without a run."""
    agent = find_plugin(
        evaluation.agent, option="--agent", built_in=AGENTS, group="emem_bench.agents", methods=("observe", "act")
    )
    for_model = {key: value for key, value in evaluation.options.items() if key.startswith("model.")}
    options = {key: value for key, value in evaluation.options.items() if key not in for_model}
    if evaluation.memory:
        options["memory"] = evaluation.memory
    if not evaluation.model and (evaluation.base_url or for_model):
        raise InputError(f"{'--base-url' if evaluation.base_url else f'--option {min(for_model)}'} needs --model")
    model = ModelSpec.parse(evaluation.model, evaluation.base_url, for_model) if evaluation.model else None
    if agent.name == "oracle" and (options or model):
        raise InputError("--agent oracle takes no model, memory or option")
    track = evaluation.track or ("captioned" if agent.target == AGENTS["emem"] and not model else "vision")
    if agent.target.startswith("__main__:"):
        raise InputError(f"--agent: workers cannot import {agent.name}. Put the class in a file: file.py:Class.")
    if agent.name in AGENTS and (check := getattr(agent.load(), "check", None)):
        check(options, track, model is not None)
    if evaluation.token_cap and not model:
        raise InputError("--token-cap needs --model")
    memory = (
        find_memory(options["memory"]) if evaluation.memory or (agent.name in AGENTS and "memory" in options) else None
    )
    prompts = read_prompts(options["prompts"]) if agent.name in AGENTS and "prompts" in options else ()
    return Entrant(agent, track, options, memory, model, prompts)
