"""Agents by name, and an evaluation resolved into what a worker needs."""

import hashlib
import inspect
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from emem_agent import Agent, Context, InputError, Track
from emem_agent.limits import read_within
from emem_agent.memories import find_memory
from emem_agent.models import ModelSpec
from emem_agent.perception import PERCEIVER_PREFIX, find_perceiver
from emem_agent.plugins import Plugin, checked, find_plugin
from emem_agent.prompts import LARGEST_TEMPLATE
from emem_bench.env.contract import Episode
from emem_bench.env.oracle import KeyReader
from emem_eval.runner.remote import remote_plugin
from emem_eval.runner.settings import Evaluation, split_model

AGENTS = {
    "oracle": "emem_bench.env.oracle:Oracle",
    "informed": "emem_bench.suites.informed:Informed",
    "random": "emem_agent.baselines:RandomAgent",
    "no-memory": "emem_agent.baselines:NoMemory",
    "text-only": "emem_agent.baselines:TextOnly",
    "last-seen": "emem_agent.baselines:LastSeen",
    "full-context": "emem_agent.baselines:FullContext",
    "retrieve": "emem_agent.baselines:Retrieve",
    "emem": "emem_agent.emem:EMem",
}
OUTRANKED = ("last-seen", "text-only", "informed")
"""Names that users may have registered before they were built in. Their entry points keep them."""

_MODEL_FREE = ("oracle", "random", "text-only", "last-seen")

PromptFiles = tuple[tuple[str, bytes], ...]  # Each template's name and content.
_METHODS = ("observe", "act")


@dataclass(frozen=True)
class Entrant:
    """An agent with its track, options, memory, model and perceiver. All that is known of it, it says of itself."""

    agent: Plugin
    track: Track
    options: Mapping[str, str]
    memory: Plugin | None
    model: ModelSpec | None
    prompts: PromptFiles = ()
    perceiver: Plugin | None = None
    perceiver_options: Mapping[str, str] = field(default_factory=dict)
    seed: int = 0

    def seed_for(self, episode: Episode) -> int:
        """What the agent is given as `context.seed`."""
        return zlib.crc32(f"{episode.seed}/{self.seed}".encode()) if self.seed else episode.seed

    @property
    def agent_track(self) -> Track:
        """What the agent is told. With a perceiver its steps have captions, so it does as on the captioned track."""
        return "captioned" if self.perceiver else self.track

    @property
    def label(self) -> str:
        variant = self.agent.member("variant", "has_model")
        notes = [part.name for part in (self.memory, self.model) if part] + [variant and variant(bool(self.model))]
        notes.append(self.perceiver and f"perceiver {self.perceiver.name}")
        return f"{self.agent.name} ({', '.join(filter(None, notes))})" if any(notes) else self.agent.name

    @property
    def may_read_frames(self) -> bool:
        """Even the captioned track has frames, for an agent that does not say that it leaves them alone."""
        says = self.agent.member("reads_frames", "track", "has_model")
        return bool(self.perceiver or not says or says(self.track, bool(self.model)))

    @property
    def needs_frames(self) -> bool:
        return self.track == "vision" and self.may_read_frames

    def equipment(self) -> dict[str, Any]:
        """What the agent finds on this machine that can move its score, such as an embedder."""
        found: dict[str, Any] = {}
        for part, options in (self.agent, self.options), (self.perceiver, self.perceiver_options):
            if says := part and part.member("equipment", "options"):
                found |= says(options)
        return found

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
            "options": {**self.options, **self.perceiver_options},
            "memory_source": self.memory and self.memory.source_digest(),
            "model": self.model and self.model.score_settings(),
            "perceiver": self.perceiver and self.perceiver.name,
            "perceiver_source": self.perceiver and self.perceiver.source_digest(),
        }
        if self.seed:  # A run with seed 0 is a run with none, and goes on in that one's folder.
            identity["seed"] = self.seed
        if self.prompts:
            identity["prompts"] = {name: hashlib.sha256(content).hexdigest() for name, content in self.prompts}
        return identity


def read_prompts(folder: str) -> PromptFiles:
    paths = sorted(Path(folder).glob("[!.]*.jinja"))
    return tuple((path.name, read_within(path, LARGEST_TEMPLATE)) for path in paths)


def resolve(evaluation: Evaluation) -> Entrant:
    """Checks all that can be checked without a run."""
    agent = _find_agent(evaluation.agent)
    options, model = split_model(evaluation.options, evaluation.model, evaluation.base_url, evaluation.token_cap)
    if model and evaluation.seed:
        model = replace(model, seed=((model.seed or 0) + evaluation.seed) % 2**63)
    if evaluation.memory:
        options["memory"] = evaluation.memory
    default_track = not evaluation.perceiver and agent.member("default_track", "has_model")
    track: Track = evaluation.track or (default_track(bool(model)) if default_track else "vision")
    default_perceiver = agent.member("default_perceiver", "track", "has_model")
    named = evaluation.perceiver or (default_perceiver and default_perceiver(track, bool(model)))
    perceiver = perceiver_for(track, named)
    for_perceiver = {key: options.pop(key) for key in list(options) if perceiver and key.startswith(PERCEIVER_PREFIX)}
    if check := agent.member("check", "options", "track", "has_model"):
        check(options, "captioned" if perceiver else track, bool(model))
    try:
        memory = find_memory(options["memory"]) if "memory" in options else None
    except InputError:
        if evaluation.memory:
            raise
        memory = None  # The agent's own option may mean something else.
    prompts = read_prompts(options["prompts"]) if options.get("prompts") else ()
    return Entrant(agent, track, options, memory, model, prompts, perceiver, for_perceiver, evaluation.seed)


def perceiver_for(track: Track, named: str | Callable[..., Any] | None) -> Plugin | None:
    if named and track != "vision":
        raise InputError("`perceiver`: the captioned track has captions of its own. Use `track=vision`.")
    return find_perceiver(named) if named else None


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


def is_model_free(agent: object) -> bool:
    """A config's list of models is not applied to such an agent. Any other is spared it by `model: null`."""
    return agent in _MODEL_FREE and not (agent in OUTRANKED and entry_points(group="emem_bench.agents", name=agent))
