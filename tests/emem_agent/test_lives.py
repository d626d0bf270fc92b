"""The built-in agents in an episode of many tasks, with a clock, residents, and frames that pass."""

import gc
import weakref
from datetime import datetime, timedelta

import pytest
from PIL import Image

from emem_agent import Context, Seen, Step, Task
from emem_agent.baselines import FullContext, NoMemory, RandomAgent, Retrieve
from emem_agent.emem import EMem, RobotMemory
from emem_agent.records import Recorder, describe
from toy_home import ScriptedModel, images_of, text_of

MENU = ("goto den sofa", "goto den desk", "goto den shelf", "ask", "done")
FETCH = "Fetch the red mug."
SIDE = 64


class Life:
    def __init__(self, agent, track="vision", options=None, model=True):
        self.model = ScriptedModel(write=self._write, query=QUERY, act={"actions": ["goto den desk", "done"]})
        self.track, self.trace, self.images = track, [], []
        self._mugs, self._current, self._read = {}, None, set()
        sink = lambda event, **fields: self.trace.append((event, fields))  # noqa: E731
        self.agent = agent(Context(self.model if model else None, options or {}, track, trace=sink))

    def step(self, index, place, mug=False, **fields):
        def draw():
            if index != self._current and index not in self._read:
                raise RuntimeError(f"the frame of step {index} has passed")
            self._read.add(index)
            self.images.append(weakref.ref(image := Image.new("L", (SIDE, SIDE), index % 256)))
            return image

        self._current, self._mugs[index] = index, mug and place
        seen = (Seen("red mug", "mug", "red", "on", place, box=(1, 2, 3, 4)),) * (mug and self.track == "captioned")
        time = datetime(2025, 3, 4, 8) + timedelta(minutes=index)
        return Step(index, "den", f"goto {place}", seen=seen, draw=draw, place=place, time=time, **fields)

    def observe(self, *args, **fields):
        self.agent.observe(self.step(*args, **fields))

    def act(self, number, *args, menu=MENU, **fields):
        return self.agent.act(Task(FETCH, self.step(*args, **fields), None, menu, 8, number, "Ben"))

    def traced(self, name):
        return [fields for event, fields in self.trace if event == name]

    def _write(self, prompt):
        shown = {index: place for index, place in self._mugs.items() if place and f"Step {index}," in text_of(prompt)}
        group = lambda place: {"relation": "on", "support": place, "objects": ["red mug"]}  # noqa: E731
        return {"notes": [{"step": index, "seen": [group(place)]} for index, place in shown.items()]}


QUERY = {"memories": ["scene", "spatial", "event"], "entities": ["red mug"], "text": "mug"}
REMEMBERING = [(EMem, {}), (Retrieve, {}), (FullContext, {"frames": "true"})]


@pytest.mark.parametrize(("agent", "options"), REMEMBERING)
def test_a_frame_that_is_wanted_later_is_read_at_once_and_not_held_decoded(agent, options):
    life = Life(agent, options=options)
    life.observe(0, "den sofa", mug=True, speech="That red mug is mine.", speaker="Ana")
    for index in range(1, 40):
        life.observe(index, "den shelf")
    life.model.prompts.clear()
    gc.collect()
    assert sum(image() is not None for image in life.images) <= 8
    life.act(0, 50, "den shelf")
    (act,) = life.model.asked("act")
    assert [images_of(act)[at].getpixel((0, 0)) for at in (0, -1)] == [0, 50]
    assert "Step 0, Tuesday 2025-03-04 08:00, den" in text_of(act) and "Ana sa" in text_of(act)
    assert f"Task, from Ben: {FETCH}" in text_of(act)


@pytest.mark.parametrize(
    ("agent", "track", "model"),
    [(agent, track, True) for agent in (EMem, Retrieve, FullContext, NoMemory) for track in ("vision", "captioned")]
    + [(EMem, "captioned", False), (NoMemory, "captioned", False)],
)
def test_a_rehearsal_leaves_no_trace(agent, track, model):
    def second_task(rehearse):
        life = Life(agent, track, model=model)
        life.observe(0, "den sofa", mug=True)
        if rehearse:
            life.act(0, 1, "den shelf")
            life.act(0, 2, "den desk", mug=True, speech="A red mug!", menu=(*MENU, "pick red mug", "open den safe"))
            life.agent.end_task()
        life.observe(10, "den shelf")
        life.trace.clear()
        action = life.act(1, 11, "den shelf")
        return action, life.model.asked("act")[-1:], [life.traced(event) for event in ("evidence", "graph", "plan")]

    assert second_task(rehearse=True) == second_task(rehearse=False)


@pytest.mark.parametrize("agent", [EMem, Retrieve, FullContext, NoMemory])
def test_the_same_instruction_is_a_new_task_and_a_planned_done_is_carried_out(agent):
    life = Life(agent)
    life.observe(0, "den sofa")
    assert [life.act(0, 1, "den sofa"), life.act(1, 5, "den sofa"), life.act(1, 6, "den desk")] == [
        "goto den desk",
        "goto den desk",
        "done",
    ]
    assert [plan["reason"] for plan in life.traced("plan")] == ["start", "start"]


@pytest.mark.parametrize(("agent", "options"), [*REMEMBERING[1:], (NoMemory, {}), (RandomAgent, {})])
def test_each_task_reports_what_is_kept_with_its_frames(agent, options):
    life = Life(agent, options=options)
    for number in range(2):
        life.observe(10 * number, "den sofa", mug=True)
        life.act(number, 10 * number + 1, "den shelf")
        life.act(number, 10 * number + 2, "den desk")
        getattr(life.agent, "end_task", lambda: None)()
    frames = [event["bytes"] // (3 * SIDE * SIDE) for event in life.traced("kept")]
    assert frames == ([0, 0] if agent in (NoMemory, RandomAgent) else [1, 2])


def test_emem_keeps_the_frames_that_show_something_new_within_its_budget():
    def framed(**options):
        life = Life(EMem, options=options)
        for index, place in enumerate(("den sofa", "den sofa", "den desk")):
            life.observe(index, place, mug=True)
        life.act(0, 5, "den shelf")
        return life.traced("evidence")[0]["frames"], life.traced("kept")[0]["bytes"] > 0

    assert framed() == ([2, 5], True) and framed(frame_bytes="0") == ([5], True)


def test_a_model_is_asked_only_about_the_speech_of_captions_that_have_boxes():
    life = Life(EMem, "captioned")
    life.observe(0, "den sofa", mug=True)
    life.observe(1, "den desk", mug=True, speech="Hello.", speaker="Ana")
    life.act(0, 5, "den desk", mug=True)
    (write,) = life.model.asked("write")
    assert text_of(write) == 'Step 1, Ana says: "Hello."'
    assert "den sofa (seen Tue 08:00); den desk (seen Tue 08:01" in text_of(life.model.asked("act")[0])


def test_the_conventions_of_a_life_are_stated_only_where_ask_is_on_the_menu():
    life = Life(NoMemory)
    life.act(0, 0, "den sofa")
    life.act(1, 1, "den sofa", menu=MENU[:3])
    assert ["ask ends the task" in prompt.system for prompt in life.model.prompts] == [True, False]


def test_records_and_memory_files_keep_time_speaker_place_and_boxes(tmp_path):
    mugs = tuple(Seen("mug", "mug", None, "on", "sofa", box=(left, 0, left + 9, 9)) for left in (0, 20))
    step = Step(7, "den", "look", True, "", "Hello.", mugs, place="sofa", time=datetime(2025, 3, 4, 8), speaker="Ana")
    assert describe(step) == (
        'Step 7, Tuesday 2025-03-04 08:00, den, at sofa: look. Ana says: "Hello." '
        "Seen: mug on sofa [0, 0, 9, 9]; mug on sofa [20, 0, 29, 9]."
    )
    assert describe(Step(7, "den", "look", place="sofa")) == "Step 7, den: look."
    with RobotMemory(tmp_path / "home.db") as memory:
        memory.observe(step)
    with RobotMemory(tmp_path / "home.db") as memory:
        for record in (memory.search("mug")[0].records[0], Recorder().record(step)):
            assert (record.step, record.time, record.speaker) == (step, step.time, "Ana")
