"""What EMem sends of a life's frames, and a robot's memory that sees for itself."""

from datetime import datetime

import pytest
from PIL import Image, ImageDraw

from emem_agent import Context, InputError, Seen, Step, Task
from emem_agent.actor import Plan
from emem_agent.emem import EMem, Query, RobotMemory, Write


def step(index, action, colour=None, **fields):
    frame = Image.new("RGB", (200, 200), (120 + index, 110, 100))
    if colour:
        ImageDraw.Draw(frame).rectangle((90, 90, 110, 110), colour)
    return Step(index, "den", action, draw=lambda: frame, place="desk", time=datetime(2030, 1, 1, 9, index), **fields)


class Watcher:
    """A decider that sees a mug in every step, with or without a frame."""

    def __init__(self):
        self.asked = {}

    def write(self, request):
        self.asked |= {one.index: one.image is not None for one in request.steps}
        seen = [{"relation": "on", "support": "desk", "objects": ["red mug"]}]
        return Write(notes=[{"step": one.index, "seen": seen} for one in request.steps])

    def query(self, request):
        return Query(memories=["spatial"], entities=[])

    def act(self, request):
        self.packet = request.packet
        return Plan(actions=["done"])


HISTORY = [
    step(0, "goto desk", "red"),
    step(1, "goto desk", "red"),
    step(2, "goto desk", "red", speech="Lovely weather."),
    step(3, "turn on den lamp", "yellow"),
    step(4, "turn off den lamp"),
    step(5, "goto desk", "blue"),
]


def live(**options):
    notes, watcher = [], Watcher()
    context = Context(options=options, track="vision", trace=lambda event, **more: notes.extend(more.get("notes", ())))
    agent = EMem(context, watcher)
    for one in HISTORY:
        agent.observe(one)
    agent.act(Task("Turn on the den lamp.", step(6, "goto desk", "blue"), None, ("done",), 8))
    return watcher, {note["step"] for note in notes if "seen" in note}


def test_only_new_frames_are_sent_speech_goes_without_one_and_a_try_waits_for_its_task():
    watcher, sighted = live()
    assert watcher.asked == {0: True, 2: False, 5: True} and sighted == {0, 1, 5, 6}
    assert watcher.packet.framed[0] == 3 and watcher.packet.frames[0][1].getpixel((100, 100))[1] > 240


def test_a_novelty_of_nothing_sends_every_frame():
    assert live(novelty="0")[0].asked == dict.fromkeys(range(7), True)


class RedSpotter:
    def see(self, step):
        return [Seen("red mug", "mug", "red", "on", step.place)] * (step.image.getpixel((100, 100)) == (255, 0, 0))


def test_a_robots_memory_takes_a_perceiver_and_needs_it_no_more_once_it_is_written(tmp_path):
    with RobotMemory(tmp_path / "home.db", perceiver=RedSpotter()) as memory:
        memory.observe(HISTORY[0])
    with RobotMemory(tmp_path / "home.db") as memory:
        assert memory.ask("Where is the red mug?")[0].place == "desk"
    with pytest.raises(InputError, match="Did you mean 'builtin'"):
        RobotMemory(tmp_path / "other.db", perceiver="bultin")
    assert not (tmp_path / "other.db").exists()
