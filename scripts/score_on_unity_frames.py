"""Scores a perceiver on frames that AI2-THOR drew, by the metadata that was recorded with them.

    python scripts/score_on_unity_frames.py TRACES hf/facebook/detr-resnet-50 --every 3

TRACES holds NAME.jsonl.gz, with an `action` and the `metadata` after it on each line, and frames/NAME_00.jpg onwards.
There are no masks, so a true box is the outline of the object's bounding box, which is wider than the object itself.
"""

import argparse
import gzip
import json
import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from emem_agent import Context, InputError, PinholeCamera, Seen, Step
from emem_agent.perception import find_perceiver
from emem_agent.perception.seeing import perceive
from emem_eval.scoring.perception import matches
from scene_builder.backends.unity.replies import vector
from scene_builder.world.kinds import noun

SMALLEST = 0.003  # Of the frame: the box of an object that is just large enough for a caption.


def in_view(metadata: dict[str, Any]) -> Iterator[tuple[Seen, bool]]:
    """Each object before the camera, and whether it should be found: an item that Unity calls visible."""
    size, agent = np.array([metadata["screenWidth"], metadata["screenHeight"]]), metadata["agent"]
    focal = size[1] / 2 / math.tan(math.radians(metadata["fov"] / 2))
    eye = PinholeCamera(
        vector(metadata["cameraPosition"]), agent["rotation"]["y"], agent["cameraHorizon"], focal, (0, 0)
    )
    for thing in metadata["objects"]:
        bounds = thing["objectOrientedBoundingBox"] or thing["axisAlignedBoundingBox"]
        points = (np.array(bounds["cornerPoints"] or [eye.position]) - eye.position) @ eye.axes.T
        if points[:, 2].max() > 0.05:
            pixels = (points[:, :2] * focal / points[:, 2:].clip(0.05) + size / 2).clip(0, size).round().astype(int)
            if area := np.ptp(pixels, axis=0).prod():
                kind, box = noun(thing["objectType"]), (*pixels.min(axis=0).tolist(), *pixels.max(axis=0).tolist())
                due = thing["visible"] and thing["pickupable"] and area >= SMALLEST * size.prod()
                yield Seen(kind, kind, box=box), bool(due)


def score(traces: Path, name: str, every: int) -> dict[str, Any]:
    frames = [
        (traces / "frames" / f"{path.name.removesuffix('.jsonl.gz')}_{number:02d}.jpg", line)
        for path in sorted(traces.glob("*.jsonl.gz"))
        for number, line in enumerate(gzip.decompress(path.read_bytes()).splitlines())
    ]
    if not (frames := [(path, line) for path, line in frames if path.exists()][::every]):
        raise InputError(f"{traces}: no NAME.jsonl.gz here has a frame in frames/")
    plugin, counts = find_perceiver(name), Counter[str]()
    for path, line in frames:
        things = list(in_view(json.loads(line)["metadata"]))
        step = Step(0, "room", "look", draw=partial(Image.Image.convert, Image.open(path), "RGB"))
        reports = perceive(plugin.build(Context(track="vision")), step)
        due = [thing for thing, wanted in things if wanted]
        counts["items"] += len(due)
        counts["found"] += len(list(matches(reports, due, colours=False)))
        counts["reports"] += len(reports)
        counts["right"] += len(list(matches(reports, [thing for thing, _ in things], colours=False)))
    rates = {"recall": ("found", "items"), "precision": ("right", "reports")}
    shares = {rate: round(counts[hits] / counts[of], 3) if counts[of] else None for rate, (hits, of) in rates.items()}
    return {"perceiver": name, "frames": len(frames), **counts, **shares}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("traces", type=Path)
    parser.add_argument("perceiver")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="Take one frame in N.")
    given = parser.parse_args()
    try:
        print(json.dumps(score(given.traces, given.perceiver, max(given.every, 1))))
    except InputError as error:
        parser.error(str(error))
    except (OSError, EOFError, ValueError, KeyError) as error:
        parser.error(f"{given.traces} does not hold whole traces: {type(error).__name__}: {error}")
