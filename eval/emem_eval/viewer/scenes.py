"""Steps, frames and homes in the form that the pages read."""

import io
from typing import Any

from PIL import Image

from emem_agent import Step
from scene_builder.sheets.homes import arranged, draw_plan
from scene_builder.world.home import Home

_PLAN_WIDTH = 1500


def step_data(step: Step) -> dict[str, Any]:
    """All that an agent is given of a step, but for its frame."""
    said = {"room": step.room, "action": step.action, "ok": step.ok, "feedback": step.feedback, "speech": step.speech}
    if step.time or step.speaker:
        said |= {"time": f"{step.time:%a %Y-%m-%d %H:%M}" if step.time else "", "speaker": step.speaker}
    return said | {"index": step.index, "seen": [str(thing) for thing in step.seen]}


def jpeg(image: Image.Image) -> bytes:
    """Colour is kept at full resolution, since a small object's colour may be the clue."""
    file = io.BytesIO()
    image.convert("RGB").save(file, "JPEG", quality=88, subsampling=0)
    return file.getvalue()


def plan_of(home: Home) -> tuple[bytes, list[dict[str, Any]]]:
    """The home from above as a PNG, and where each place lies on it, in fractions of its sides."""
    corners, (across, down) = arranged(home.rooms)
    plan, file = draw_plan(home, _PLAN_WIDTH), io.BytesIO()
    margin = max(0, round((plan.width - plan.height * across / down) / 2))  # A narrow home is centred.
    plan.crop((margin, 0, plan.width - margin, plan.height)).save(file, "PNG")

    def on_plan(room: str, x: float, z: float) -> list[float]:
        return [round((x - corners[room][0]) / across, 4), round((corners[room][1] - z) / down, 4)]

    return file.getvalue(), [
        {
            "name": place.name,
            "centre": on_plan(place.room, home.fixture[place.name].box.x, home.fixture[place.name].box.z),
            "stand": on_plan(place.room, place.camera.x, place.camera.z),
        }
        for place in home.places
    ]
