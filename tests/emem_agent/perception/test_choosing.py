from dataclasses import replace
from datetime import datetime
from random import Random

import pytest
from PIL import Image

from emem_agent import Step
from emem_agent.perception.choosing import NOVELTY, FrameChooser
from emem_agent.perception.novelty import novelty, thumbnail
from emem_bench.datasets.opening import open_dataset
from emem_bench.env.household import pinhole
from emem_bench.env.noise import degrade
from emem_bench.suites.life.records import viewed
from scene_builder.backends import open_backend
from scene_builder.world.state import State

NOON = datetime(2030, 1, 1, 12)


@pytest.fixture(scope="module")
def look(lives):
    """A step at a cluttered place, with or without a fair clue. Each has another pose, hour and noise."""
    life = next(open_dataset(lives).episodes())
    simulation, states = open_backend("embedded", "cpu").load(life.home), list(life.replay())
    position, clue = next(
        (position, name)
        for own in life.key.rehearsals
        for position, name in own.sightings
        if name in states[position].spots and life.history.steps[position].action.startswith("goto ")
    )
    whole: State = states[position]
    without = replace(whole, spots={name: spot for name, spot in whole.spots.items() if name != clue})

    def step(index, has_clue, action="goto table", **fields):
        time = NOON.replace(hour=Random(index).randrange(6, 22))
        state = viewed(life.key.cluttered(whole if has_clue else without), 0, (index,), time)
        frame = degrade(simulation.picture(state)(), "moderate", index)
        given = {"place": "table", "time": time, "camera": pinhole(simulation.camera(state))} | fields
        return Step(index, "kitchen", action, draw=lambda: frame, **given)

    return step


def test_a_new_object_is_new_and_another_pose_light_and_noise_are_not(look):
    chooser = FrameChooser()
    verdicts = [chooser.judge(look(index, has_clue=index >= 6)) for index in range(10)]
    assert [index for index, verdict in enumerate(verdicts) if verdict == "new"] == [0, 6]
    assert "same" in verdicts


def test_what_the_robot_put_there_is_not_new_and_its_other_actions_are_not_looked_at(look):
    def never():
        raise AssertionError("drawn")

    chooser = FrameChooser()
    steps = [look(0, False), look(1, True, "put table"), look(2, True)]
    steps += [Step(3, "kitchen", action, draw=never, time=NOON) for action in ("close box", "pick mug", "turn off tv")]
    assert [chooser.judge(step) for step in steps] == ["new", *["unread"] * 5]
    assert [chooser.reads(step) for step in steps] == [True] * 3 + [False] * 3


def test_a_lost_reading_makes_the_next_frame_new_and_a_copy_leaves_the_original_alone(look):
    chooser, first = FrameChooser(), look(0, False)
    chooser.judge(first)
    (other := chooser.copy()).forget(first)
    assert (other.judge(first), chooser.judge(first)) == ("new", "same")


def flat(index, action, colour, **fields):
    return Step(index, "den", action, draw=lambda: Image.new("RGB", (64, 48), colour), **{"time": NOON} | fields)


def test_tries_and_handovers_are_put_aside_for_the_task_that_needs_them():
    chooser = FrameChooser()
    steps = [flat(0, "turn on den lamp", "white"), flat(1, "turn on den lamp 2", "red")]
    steps += [flat(2, "turn on den lamp", "black"), flat(3, "close box", "blue", feedback="You are handed something.")]
    assert {chooser.judge(step) for step in steps} == {"unread"} and chooser.size > 0
    (tried,) = chooser.tries("Switch on the Den Lamp, please.")
    assert (tried.index, tried.image.getpixel((0, 0))) == (2, (0, 0, 0))
    assert [step.index for step in chooser.tries("Switch on the den lamp 2.")] == [1]
    assert chooser.handover([2, 3])().getpixel((0, 0))[2] > 250 and chooser.handover([2]) is None


def test_with_no_clock_a_still_camera_misses_no_pixel_and_a_moving_one_is_allowed_for(look):
    chooser, first = FrameChooser(), look(0, False, time=None)
    (dotted := first.image.copy()).putpixel((0, 0), (1, 2, 3))
    steps = [first, first, replace(first, draw=lambda: dotted), look(1, False, time=None), look(2, True, time=None)]
    assert [chooser.judge(step) for step in steps] == ["new", "same", "new", "same", "new"]


def test_a_threshold_of_nothing_sends_every_frame():
    assert {FrameChooser(0).judge(flat(0, action, "red")) for action in ("goto a", "close b")} == {"new"}


@pytest.mark.parametrize(("mode", "size"), [("L", (640, 480)), ("RGBA", (3, 2)), ("RGB", (1920, 1080))])
def test_a_frame_may_have_any_size_and_mode(mode, size):
    dark, spotted = Image.new(mode, size), Image.new(mode, size, "grey")
    spotted.paste("white", (size[0] * 9 // 20, size[1] * 9 // 20, size[0] * 11 // 20, size[1] * 11 // 20))
    assert novelty(thumbnail(dark), thumbnail(dark)) == 0
    assert size == (3, 2) or novelty(thumbnail(spotted), thumbnail(Image.new(mode, size, "grey"))) > NOVELTY
