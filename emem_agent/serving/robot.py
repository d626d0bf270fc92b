"""The tools of a served `RobotMemory`. Their docstrings are what a client's model reads."""

import base64
import io
from datetime import datetime
from typing import Annotated

import PIL.Image
from mcp.server.mcpserver import Image
from pydantic import Field

from emem_agent.contracts import Seen, Step
from emem_agent.emem import RobotMemory
from emem_agent.errors import InputError
from emem_agent.limits import LARGEST_PICTURE, MB, MOST_PIXELS, open_picture


class RobotTools:
    """A household robot's memory: where things are and were, whose they are, what works, and what people said."""

    def __init__(self, memory: RobotMemory) -> None:
        self._memory = memory

    def write(
        self,
        room: str,
        action: str = "",
        seen: tuple[Seen, ...] = (),
        place: str = "",
        ok: bool = True,
        feedback: str = "",
        speech: str = "",
        speaker: str = "",
        time: datetime | None = None,
        image: str = "",
    ) -> str:
        """Remember one step: what the robot did, what it then saw, and what someone said.

        `action` is any text, such as `goto counter`, `open fridge`, `pick red mug` or `put shelf`, and `ok` is whether
        it worked. `seen` must list all that is at the place, since a thing that it lacks is taken to be gone. `time` is
        the present unless given. `image` is the camera's frame, a PNG or JPEG in base64.
        """
        frame, index = _decoded(image) if image else None, self._memory.next_index
        draw = (lambda: frame) if frame else None
        # A remark alone must not count as a look that found the place bare.
        when, action = time or datetime.now(), action or ("look" if seen or frame else "listen")
        self._memory.observe(Step(index, room, action, ok, feedback, speech, seen, draw, place, when, speaker))
        return f"Kept as step {index}."

    def ask(
        self, question: str, k: Annotated[int, Field(ge=1, le=50)] = 5, now: datetime | None = None
    ) -> list[str | Image]:
        """Ask in plain words where a thing is, was or usually is, what a place holds, whose a thing is, what works, or
        what has changed. At most `k` answers come, best first, each with its source and age, and some with a frame.

        Ages, and words such as `yesterday`, count back from `now`, which is the present unless given.
        """
        content: list[str | Image] = []
        for answer in self._memory.ask(question, k, now=now or datetime.now()):
            content.append(answer.text)
            if answer.frame:
                answer.frame.save(png := io.BytesIO(), "PNG")
                content.append(Image(data=png.getvalue(), format="png"))
        return content or ["The memory knows nothing of that."]

    def forget(
        self,
        thing: str | None = None,
        person: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> str:
        """Remove a thing, a person or a span of time for good, with its frames and all that was concluded from it.

        Give one of `thing`, `person`, and a span. Either end of a span may be left out. This cannot be undone.
        """
        changed = self._memory.forget(thing, person=person, since=since, until=until)
        return f"Steps changed or removed: {changed}."


def _decoded(image: str) -> PIL.Image.Image:
    try:
        return open_picture(base64.b64decode(image.rpartition(",")[2]), "`image`").convert("RGB")
    except (ValueError, OSError) as error:
        limits = f"{LARGEST_PICTURE // MB} MB and {MOST_PIXELS:,} pixels"
        raise InputError(f"`image`: give a PNG or a JPEG, in base64, of {limits} at most") from error
