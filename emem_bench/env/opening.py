"""The one way to open an environment."""

from collections.abc import Callable
from dataclasses import replace

from emem_agent import InputError, Perceiver, Step, Track
from emem_bench.env.contract import TASK_STEPS, Environment, Episode, Move, twin_of
from emem_bench.env.senses import PLAIN, Noisy, Perceived, Sensors, WithDepth
from emem_bench.env.wrappers import Captioned, Followed, Sealed, StoredFrames
from scene_builder.backends.contract import Backend, SensingSimulation, Simulation


def open_environment(
    episode: Episode,
    backend: Backend,
    track: Track,
    *,
    task_steps: int = TASK_STEPS,
    frames: bytes | None = None,
    simulation: Simulation | None = None,
    keep_frames: bool = False,
    sensors: Sensors = PLAIN,
    perceiver: Callable[[], Perceiver] | None = None,
) -> Environment:
    """`frames` is what `Dataset.frames_for` gives. `simulation` is the episode's home, if the caller has loaded it.

    `keep_frames` stops a life's frames from passing. It is for drawing an episode, and never for scoring an agent.
    `perceiver` makes what captions the frames of the vision track.
    """
    simulation = simulation or backend.load(episode.home)
    environment = episode.begin(simulation, task_steps)
    if not backend.capabilities.repeats_frames:
        environment = Followed(environment)
    if frames:
        environment = StoredFrames(environment, frames, twin_of(episode.id))
    if "depth" in sensors.senses:
        if not isinstance(simulation, SensingSimulation):
            raise InputError(f"`senses=depth`: the back end {backend.name} gives no depth")
        environment = WithDepth(environment, simulation)
    if sensors.noise != "none":
        environment = Noisy(environment, sensors.noise, episode)
    passing = episode.frames_pass and not keep_frames
    if track == "captioned":
        environment = Captioned(environment)
    elif perceiver:  # It has a seal of its own, so a frame that it has read still passes for the agent.
        environment = Perceived(Sealed(environment, passing=passing), perceiver)
    return Sealed(environment, passing=passing)


def reenact(environment: Environment, move: Move) -> Step:
    """The step that a stored move led to. One that was not valid stays so, even if today's rules could read it."""
    environment.act(move.action if move.valid else "")
    return replace(environment.task().now, action=move.action, ok=move.ok, feedback=move.feedback)
