"""What a recorded episode must pass when a dataset is validated."""

from emem_agent import InputError
from emem_bench.env.opening import open_environment
from emem_bench.suites.recorded.episode import RecordedEpisode
from scene_builder.backends import open_backend


def recorded_fault(episode: RecordedEpisode, frames: bytes | None) -> str | None:
    """The first thing wrong with it, or None. Nothing can show that its history does decide its answers."""
    try:
        environment = open_environment(episode, open_backend("none"), "vision", frames=frames)
        for task in episode.tasks:
            for step in environment.history():
                if (step.image is None) == bool(episode.history.steps[step.index].picture):
                    return f"the frames that are stored do not fit its history, at step {step.index}"
            environment.act(*episode.solution(task.number))
            if environment.ending != "goal":
                return f"the oracle cannot solve task {task.number}"
    except InputError as error:
        return str(error)
    except OSError as error:
        return f"its frames cannot be read ({error})"
    return None
