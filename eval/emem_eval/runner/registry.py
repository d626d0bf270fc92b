"""Agents by name, and an evaluation resolved into what a worker needs."""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emem_agent import Agent, Context, InputError, Track
from emem_agent.memories import find_memory
from emem_agent.models import ModelSpec
from emem_agent.plugins import Plugin, checked, find_plugin
from emem_bench.env.contract import Episode
from emem_bench.env.oracle import KeyReader
from emem_eval.runner.remote import remote_plugin
from emem_eval.runner.settings import Evaluation

AGENTS = {
    "oracle": "emem_bench.env.oracle:Oracle",
    "informed": "emem_bench.suites.informed:Informed",
    "random": "emem_agent.baselines:RandomAgent",
    "no-memory": "emem_agent.baselines:NoMemory",
    "full-context": "emem_agent.baselines:FullContext",
    "retrieve": "emem_agent.baselines:Retrieve",
    "emem": "emem_agent.emem:EMem",
}
OUTRANKED = ("last-seen", "text-only", "informed")
"""Names that users may have registered before they were built in. Their entry points keep them."""

MODEL_FREE = ("oracle", "random")
"""A config's list of models is not applied to these. Any other agent is spared it by `model: null`."""

PromptFiles = tuple[tuple[str, bytes], ...]  # Each template's name and content.
_METHODS = ("observe", "act")


@dataclass(frozen=True)
class Entrant:
    """An agent with its track, options, memory and model. All that is known of the agent, it says of itself."""

    agent: Plugin
    track: Track
    options: Mapping[str, str]
    memory: Plugin | None
    model: ModelSpec | None
    prompts: PromptFiles = ()

    @property
    def label(self) -> str:
        variant = self.agent.member("variant", "has_model")
        notes = [part.name for part in (self.memory, self.model) if part] + [variant and variant(bool(self.model))]
        return f"{self.agent.name} ({', '.join(filter(None, notes))})" if any(notes) else self.agent.name

    @property
    def may_read_frames(self) -> bool:
        """Even the captioned track has frames, for an agent that does not say that it leaves them alone."""
        says = self.agent.member("reads_frames", "track", "has_model")
        return not says or bool(says(self.track, bool(self.model)))

    @property
    def needs_frames(self) -> bool:
        return self.track == "vision" and self.may_read_frames

    def equipment(self) -> dict[str, Any]:
        """What the agent finds on this machine that can move its score, such as an embedder."""
        says = self.agent.member("equipment", "options")
        return dict(says(self.options)) if says else {}

    def build(self, episode: Episode, context: Context) -> Agent:
        cls = self.agent.load()
        reads_key = inspect.isclass(cls) and issubclass(cls, KeyReader)
        agent: Agent = cls(episode, context) if reads_key else self.agent.build(context)
        return agent

    def identity(self) -> dict[str, Any]:
        """All of it that can move a score, and that the driver can tell."""
        identity: dict[str, Any] = {
            "agent": self.agent.name,
            "agent_source": self.agent.source_digest(),
            "track": self.track,
            "options": dict(self.options),
            "memory_source": self.memory and self.memory.source_digest(),
            "model": self.model and self.model.score_settings(),
        }
        if self.prompts:
            identity["prompts"] = {name: hashlib.sha256(content).hexdigest() for name, content in self.prompts}
        return identity


def read_prompts(folder: str) -> PromptFiles:
    return tuple((path.name, path.read_bytes()) for path in sorted(Path(folder).glob("[!.]*.jinja")))


def resolve(evaluation: Evaluation) -> Entrant:
    """Checks all that can be checked without a run."""
    agent = _find_agent(evaluation.agent)
    for_model = {key: value for key, value in evaluation.options.items() if key.startswith("model.")}
    options = {key: value for key, value in evaluation.options.items() if key not in for_model}
    if evaluation.memory:
        options["memory"] = evaluation.memory
    if not evaluation.model and (evaluation.base_url or for_model):
        raise InputError(f"{'`base_url`' if evaluation.base_url else f'`options` {min(for_model)}'} needs `model`")
    model = ModelSpec.parse(evaluation.model, evaluation.base_url, for_model) if evaluation.model else None
    default_track = agent.member("default_track", "has_model")
    track: Track = evaluation.track or (default_track(bool(model)) if default_track else "vision")
    if check := agent.member("check", "options", "track", "has_model"):
        check(options, track, bool(model))
    if evaluation.token_cap and not model:
        raise InputError("`token_cap` needs `model`")
    try:
        memory = find_memory(options["memory"]) if "memory" in options else None
    except InputError:
        if evaluation.memory:
            raise
        memory = None  # The agent's own option may mean something else.
    prompts = read_prompts(options["prompts"]) if options.get("prompts") else ()
    return Entrant(agent, track, options, memory, model, prompts)


def _find_agent(agent: str | Callable[..., Any]) -> Plugin:
    if not isinstance(agent, str):
        name = next((name for name, target in AGENTS.items() if _is_built_from(agent, target)), None)
        return Plugin(name, AGENTS[name]) if name else checked(Plugin.of(agent), "`agent`", _METHODS)
    if "://" in agent:
        return remote_plugin(agent)
    plugin = find_plugin(
        agent, option="`agent`", built_in=AGENTS, group="emem_bench.agents", methods=_METHODS, outranked=OUTRANKED
    )
    return Plugin.of(plugin.load()) if plugin.target.startswith("__main__:") else plugin


def _is_built_from(agent: Callable[..., Any], target: str) -> bool:
    """The name is compared first, so that no other agent has to be imported."""
    return getattr(agent, "__name__", "") == target.rpartition(":")[2] and agent is Plugin(target, target).load()
