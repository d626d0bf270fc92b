"""Times the built-in detector against the renderer drawing the same frames cold, by CPU time on one core.

python eval/speed/perceive.py DATASET
"""

import argparse
import json
import time
from itertools import islice

from PIL import Image

from emem_agent import InputError, Step
from emem_agent.perception.builtin import Builtin
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.opening import open_environment
from scene_builder.backends import open_backend
from scene_builder.render.reference import ReferenceRenderer, warm_up
from scene_builder.staging import Staging
from scene_builder.world.state import snapshot

_FRAMES_AN_EPISODE = 25


def measure(dataset: str, count: int) -> dict[str, float | str]:
    """No frame is taken twice, since the perceiver remembers what it found in one."""
    warm_up()
    drawing, perceiving, things, seen = 0.0, 0.0, 0, set[int]()
    Builtin().see(Step(0, "", "", draw=lambda: Image.new("RGB", (500, 500))))  # Loads the weights.
    for pair in open_dataset(dataset).pairs():
        episode, perceiver = pair.twins[0], Builtin()
        staging, environment = Staging(episode.home), open_environment(episode, open_backend(), "vision")
        for step in islice(environment.history(), _FRAMES_AN_EPISODE):
            assert step.image is not None
            if (pixels := hash(step.image.tobytes())) in seen:
                continue
            seen.add(pixels)
            scene = staging.scene(snapshot(episode.home, environment.state))
            started = time.process_time()
            ReferenceRenderer().draw(scene)
            drawn = time.process_time()
            things += len(perceiver.see(step))
            drawing, perceiving = drawing + drawn - started, perceiving + time.process_time() - drawn
        if len(seen) >= count:
            break
    return {
        "frames": len(seen),
        "things_a_frame": round(things / len(seen), 1),
        "draw_ms": round(1000 * drawing / len(seen), 1),
        "perceive_ms": round(1000 * perceiving / len(seen), 1),
        "ratio": round(perceiving / drawing, 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset")
    parser.add_argument("--frames", type=int, default=200, help="at least so many, if the dataset has them")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    try:
        figures = measure(options.dataset, options.frames)
    except InputError as error:
        parser.error(str(error))
    print(json.dumps(figures) if options.json else "\n".join(f"{name}: {value}" for name, value in figures.items()))


if __name__ == "__main__":
    main()
