"""Agents by name, and an evaluation resolved into what a worker needs."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emem_agent import InputError, Track
from emem_agent.memories import find_memory
from emem_agent.models import ModelSpec
from emem_agent.plugins import Plugin, find_plugin
from emem_eval.settings import Evaluation

AGENTS = {
    "oracle": "emem_bench.oracle:Oracle",
    "random": "emem_agent.baselines:RandomAgent",
    "no-memory": "emem_agent.baselines:NoMemory",
    "full-context": "emem_agent.baselines:FullContext",
    "retrieve": "emem_agent.baselines:Retrieve",
    "emem": "emem_agent.emem:EMem",
}


@dataclass(frozen=True)
class Entrant:
    """An agent with its track, options, memory and model."""

    agent: Plugin
    track: Track
    options: Mapping[str, str]
    memory: Plugin | None
    model: ModelSpec | None

    @property
    def is_oracle(self) -> bool:
        return self.agent.name == "oracle"

    @property
    def is_built_in(self) -> bool:
        return self.agent.name in AGENTS

    @property
    def label(self) -> str:
        notes = [part.name for part in (self.memory, self.model) if part]
        if self.agent.target == AGENTS["emem"] and not self.model:
            notes.append("rule-driven")
        return f"{self.agent.name} ({', '.join(notes)})" if notes else self.agent.name

    def identity(self) -> dict[str, Any]:
        """All of it that can move a score."""
        identity: dict[str, Any] = {
            "agent": self.agent.name,
            "agent_source": self.agent.digest,
            "track": self.track,
            "options": dict(self.options),
            "memory_source": self.memory and self.memory.digest,
            "model": self.model and self.model.score_settings(),
        }
        if "prompts" in self.options and self.is_built_in:
            templates = sorted(Path(self.options["prompts"]).glob("*.jinja"))
            identity["prompts"] = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in templates}
        if self.agent.target == AGENTS["emem"]:
            from emem_agent.embedders.onnx import default_embedder

            embedder = default_embedder()
            identity["embedder"] = embedder.name if embedder else "none (words alone)"
        return identity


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
    if agent.name in AGENTS and (check := getattr(agent.load(), "check", None)):
        check(options, track, model is not None)
    return Entrant(agent, track, options, find_memory(options["memory"]) if evaluation.memory else None, model)
