"""The one way to open an environment."""

from dataclasses import replace

from emem_agent import Step, Track
from emem_bench.env.contract import TASK_STEPS, Environment, Episode, Move, twin_of
from emem_bench.env.wrappers import Captioned, Followed, Sealed, StoredFrames
from scene_builder.backends.contract import Backend, Simulation


def open_environment(
    episode: Episode,
    backend: Backend,
    track: Track,
    *,
    task_steps: int = TASK_STEPS,
    frames: bytes | None = None,
    simulation: Simulation | None = None,
    keep_frames: bool = False,
) -> Environment:
    """`frames` is what `Dataset.frames_for` gives. `simulation` is the episode's home, if the caller has loaded it.

    `keep_frames` stops a life's frames from passing. It is for drawing an episode, and never for scoring an agent.
    """
    environment = episode.begin(simulation or backend.load(episode.home), task_steps)
    if not backend.capabilities.repeats_frames:
        environment = Followed(environment)
    if frames:
        environment = StoredFrames(environment, frames, twin_of(episode.id))
    if track == "captioned":
        environment = Captioned(environment)
    return Sealed(environment, passing=episode.frames_pass and not keep_frames)


def reenact(environment: Environment, move: Move) -> Step:
    """The step that a stored move led to. One that was not valid stays so, even if today's rules could read it."""
    environment.act(move.action if move.valid else "")
    return replace(environment.task().now, action=move.action, ok=move.ok, feedback=move.feedback)
