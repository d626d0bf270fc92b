import re
from dataclasses import replace

import pytest

from emem_agent import FormatError
from emem_agent.emem import EMem, RuleDecider, Write, prompt_for
from toy_home import PLACES, ScriptedModel, ToyHome, at, images_of, never, text_of

FETCH = "Bring the red mug to the hall bench."
ALL = ["scene", "spatial", "event"]
MUG = {"relation": "on", "support": "Hall  Shelf", "objects": ["Red mug"]}
DONE = {"actions": ["done"]}


def steps_in(prompt):
    return [int(number) for number in re.findall(r"^Step (\d+)", text_of(prompt), re.MULTILINE)]


def wander(home, steps):
    """No step repeats the last visit, as a new item turns up for each."""
    for index in range(steps):
        home.where = {f"thing{index}": PLACES[index % 4]}
        home.do(f"goto {PLACES[index % 4]}")
    return home


def test_what_the_model_writes_comes_back_as_text_and_frame_and_its_plan_is_followed():
    home = ToyHome({"red mug": "hall shelf"}, captions=False).do("goto hall shelf", "goto porch")
    plan = ["goto hall shelf", "Pick red  mug", "goto hall bench", "put hall bench"]
    model = ScriptedModel(
        write={"notes": [{"step": 0, "seen": [MUG]}, {"step": 99, "caption": "invented"}]},
        query={"memories": ALL, "entities": ["the mug"]},
        act={"actions": [action.lower().replace("  ", " ") for action in plan]},
    )
    assert len(home.run(EMem, FETCH, at("red mug", "hall bench"), model=model, track="vision")) == 4
    assert [prompt.purpose for prompt in model.prompts] == ["write", "query", "act"]
    (act,) = model.asked("act")
    assert "red mug is on hall shelf" in text_of(act) and "invented" not in str(home.trace)
    assert images_of(act) == [home.steps[0].image, home.steps[1].image]
    assert [(event["frames"], event["perceived"]) for event in home.traced("evidence")] == [([0, 1], [0])]


@pytest.mark.parametrize("track", ["vision", "captioned"])
def test_batches_keep_calls_under_a_quarter_of_steps_and_show_every_new_step(track):
    home = wander(ToyHome(captions=track == "captioned"), 60)
    model = ScriptedModel(act=DONE)
    home.run(EMem, FETCH, never, model=model, track=track)
    assert len(model.prompts) <= 60 / 4
    assert [step for prompt in model.asked("write") for step in steps_in(prompt)] == list(range(60))
    frames = [frame for prompt in model.asked("write") for frame in images_of(prompt)]
    assert frames == ([step.image for step in home.steps[:60]] if track == "vision" else [])
    assert ("thing59" in text_of(model.asked("write")[-1])) == (track == "captioned")


def test_one_call_a_step_is_an_option():
    home = ToyHome().do("goto porch", "goto porch", "goto porch")
    model = ScriptedModel(act=DONE)
    home.run(EMem, FETCH, never, model=model, options={"batch": "1"})
    assert [steps_in(prompt) for prompt in model.asked("write")] == [[0], [1], [2]]


def test_only_a_step_that_repeats_frame_and_text_is_skipped():
    home = ToyHome({"red mug": "hall shelf"}, captions=False).do("goto hall shelf", "goto porch", "goto hall shelf")
    home.do("goto porch", say="Hello.").where["pen"] = "hall shelf"
    model = ScriptedModel(act=DONE)
    home.do("goto hall shelf").run(EMem, FETCH, never, model=model, track="vision")
    assert steps_in(model.asked("write")[0]) == [0, 1, 3, 4]
    assert home.traced("write")[0]["skipped"] == [2]
    assert not any("image" in vars(step) for step in home.steps[:4]), "history frames must not stay in memory"


@pytest.mark.parametrize(
    ("batch", "said"), [("1", "at study cabinet, holding"), ("8", "nothing new: goto study cabinet.\nStep 3")]
)
def test_the_model_knows_where_a_skipped_step_led(batch, said):
    home = ToyHome().do("goto study cabinet", "goto porch", "goto study cabinet", "open study cabinet top drawer")
    model = ScriptedModel(act=DONE)
    home.run(EMem, FETCH, never, model=model, options={"batch": batch, "skip": "true"})
    assert 2 not in steps_in(last := model.asked("write")[-1]) and said in text_of(last)


def test_a_skipped_step_still_updates_the_memories():
    home = ToyHome({"red mug": "hall shelf"}).do("goto hall shelf", "pick red mug", "goto study desk", "put study desk")
    home.where["red mug"] = "hall shelf"
    model = ScriptedModel(
        write={"notes": [{"step": 0, "seen": [MUG]}]}, query={"memories": ALL, "entities": ["red mug"]}, act=DONE
    )
    home.do("goto hall shelf").run(EMem, FETCH, never, model=model)
    assert home.traced("write")[0]["skipped"] == [4]
    assert "red mug is on hall shelf (seen, step 4)" in text_of(model.asked("act")[0])


def test_a_failure_drops_the_plan_and_is_remembered_for_the_next():
    home = ToyHome().do("goto study desk")
    home.faulty = {"study fan"}
    model = ScriptedModel(
        query={"memories": ["event"], "entities": ["study fan"]},
        act=[{"actions": ["turn on study fan", "goto porch"]}, DONE],
    )
    assert home.run(EMem, "Cool the room.", never, model=model) == ["turn on study fan", "done"]
    assert (
        home.traced("plan")[1] | {"step": 1, "reason": "failure", "dropped": ["goto porch"]} == home.traced("plan")[1]
    )
    assert "turn on study fan failed" in home.traced("evidence")[1]["text"]


def test_an_impossible_action_is_tried_as_given_and_an_unreadable_reply_is_let_out():
    def unreadable(prompt):
        raise FormatError("no JSON")

    home = ToyHome().do("goto porch")
    assert home.run(EMem, FETCH, never, limit=1, model=ScriptedModel(act={"actions": ["fly"]})) == ["fly"]
    with pytest.raises(FormatError):
        home.run(EMem, FETCH, never, model=ScriptedModel(act=unreadable))


def test_boxes_noted_inside_each_other_do_not_hang_a_query():
    loop = [{"relation": "in", "support": a, "objects": [b]} for a, b in (("tin", "bag"), ("bag", "tin"), ("", ""))]
    model = ScriptedModel(
        write={"notes": [{"step": 0, "seen": loop}]}, query={"memories": ALL, "entities": ["tin", ""]}, act=DONE
    )
    ToyHome().do("goto porch").run(EMem, FETCH, never, model=model)
    assert "tin is in bag" in text_of(model.asked("act")[0])


def test_evidence_stays_within_the_budget():
    home = wander(ToyHome(), 8)
    notes = [{"step": step, "seen": [MUG | {"objects": [f"thing{step}"]}]} for step in range(8)]
    query = {"memories": ALL, "entities": [f"thing{step}" for step in range(8)]}
    model = ScriptedModel(write={"notes": notes}, query=query, act=DONE)
    home.run(EMem, FETCH, never, model=model, options={"budget": "40"})
    (evidence,) = home.traced("evidence")
    assert 20 < evidence["tokens"] <= 40
    assert evidence["steps"] == sorted({int(step) for step in re.findall(r"step (\d)", evidence["text"])})


class Teacher:
    def __init__(self):
        self.rows = []
        self.write, self.query, self.act = map(self._recording, (RuleDecider.write, RuleDecider.query, RuleDecider.act))

    def _recording(self, decide):
        def recorded(request):
            self.rows.append((prompt_for(request), decide(request)))
            return self.rows[-1][1]

        return recorded


@pytest.mark.parametrize("track", ["vision", "captioned"])
def test_a_teachers_rows_hold_exactly_the_prompts_that_its_student_gets(track):
    def lived():
        home = ToyHome({"red mug": "hall shelf", "pen": "study desk"}).do("goto hall shelf", "goto study desk")
        home.correct("apple", "porch", "study desk")
        home.where["red mug"] = "hall shelf 2"
        return home.do("goto hall shelf 2", "goto porch").do("goto hall shelf", say="red mug? hall shelf 2.")

    teacher, goal = Teacher(), at("red mug", "hall bench")
    assert len(lived().run(lambda context: EMem(context, teacher), FETCH, goal, track=track)) == 4

    home = lived()
    if track == "vision":
        home.steps, home.captions = [replace(step, seen=()) for step in home.steps], False
    labels = iter(decision.model_dump() for _, decision in teacher.rows)
    student = ScriptedModel(**dict.fromkeys(("write", "query", "act"), lambda prompt: next(labels)))
    home.run(EMem, FETCH, goal, model=student, track=track)
    assert student.prompts == [prompt for prompt, _ in teacher.rows]
    assert isinstance(teacher.rows[0][1], Write) and ("pen" in text_of(student.prompts[0])) == (track == "captioned")
