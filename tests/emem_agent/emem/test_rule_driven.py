import json

import pytest

from emem_agent import Context, InputError, Step, Task
from emem_agent.embedders.onnx import default_embedder
from emem_agent.emem import EMem, matching
from emem_agent.emem.prompting import ModelDecider
from emem_agent.emem.rules import RuleDecider
from toy_home import ScriptedModel, ToyHome, at, never, text_of

FETCH = "I want the red mug over at the hall bench."
DRAWER = "study cabinet top drawer"


def fetch(home, **context):
    return home.do("goto porch").run(EMem, FETCH, at("red mug", "hall bench"), **context)


def way(place, *between):
    return [f"goto {place}", *between, "pick red mug", "goto hall bench", "put hall bench"]


def test_fetches_what_it_saw_in_a_drawer_and_not_the_look_alike():
    home = ToyHome({"red mug": DRAWER, "blue mug": "hall shelf"})
    home.do("goto study cabinet", f"open {DRAWER}", f"close {DRAWER}", "goto hall shelf")
    assert fetch(home) == way("study cabinet", f"open {DRAWER}")
    assert home.traced("evidence")[0]["steps"] == [1]
    assert len(home.traced("plan")) == 1
    assert home.drawn == []


@pytest.mark.parametrize("start", ["hall bench", "porch"])
def test_one_plan_fetches_and_delivers_wherever_the_task_starts(start):
    home = ToyHome({"red mug": "hall shelf"}).do("goto hall shelf", f"goto {start}")
    assert home.run(EMem, FETCH, at("red mug", "hall bench")) == way("hall shelf")
    assert [plan["actions"] for plan in home.traced("plan")] == [way("hall shelf")]


def test_a_place_that_is_its_own_compartment_is_opened():
    home = ToyHome({"red mug": "study safe"}).do("goto study safe", "open study safe", "close study safe")
    assert fetch(home) == way("study safe", "open study safe")


def test_the_latest_sighting_wins():
    home = ToyHome({"red mug": "hall shelf"}).do("goto hall shelf", "pick red mug", "goto study desk", "put study desk")
    home.where["red mug"] = "hall shelf 2"
    assert fetch(home.do("goto hall shelf 2")) == way("hall shelf 2")


@pytest.mark.parametrize(
    "speech",
    [
        "Hall shelf 2 has the red mug.",
        "Red mug: hall shelf, then hall shelf 2!",
        "To HALL SHELF 2 the red mug went, off hall shelf.",
    ],
)
def test_a_told_move_is_followed_to_a_place_never_visited(speech):
    home = ToyHome({"red mug": "hall shelf"}).do("goto hall shelf")
    home.where["red mug"] = "hall shelf 2"
    assert fetch(home.do("goto study desk", say=speech)) == way("hall shelf 2")
    assert 1 in home.traced("evidence")[0]["steps"]


def test_a_told_compartment_is_learnt_on_arrival():
    home = ToyHome({"red mug": "hall shelf"}).do("goto hall shelf")
    home.where["red mug"] = DRAWER
    assert fetch(home.do("goto study desk", say=f"red mug, {DRAWER}")) == way("study cabinet", f"open {DRAWER}")


def test_a_remark_understood_late_does_not_override_a_later_sighting():
    home = ToyHome({"red mug": "hall shelf"}).do("goto hall shelf").do("goto porch", say="red mug, study desk")
    assert fetch(home.do("goto hall shelf")) == way("hall shelf")


def test_idle_talk_moves_nothing():
    home = ToyHome({"red mug": "hall shelf"}).do("goto hall shelf", say="I love that red mug.")
    assert fetch(home.do("goto study desk", say="The study desk wobbles.")) == way("hall shelf")


def test_an_item_goes_where_its_box_goes():
    home = ToyHome({"red mug": "hall shelf", "crate": "hall shelf"}).do("goto hall shelf", "pick red mug", "put crate")
    home.where["crate"] = "study desk"
    home.do("goto porch", say="crate: study desk")
    assert fetch(home) == way("study desk")
    assert {2, 3} <= set(home.traced("evidence")[0]["steps"])


def test_a_surprise_drops_the_plan_and_the_absence_is_noticed():
    home = ToyHome({"red mug": "hall shelf"}).do("goto hall shelf")
    home.where["red mug"] = "hall shelf 2"
    actions = fetch(home)
    assert actions[0] == "goto hall shelf" and actions[1].startswith("goto")
    assert home.traced("plan")[1]["reason"] == "surprise"
    assert home.traced("plan")[1]["dropped"][0] == "pick red mug"
    assert "not seen there at step 2" in home.traced("evidence")[1]["text"]


@pytest.mark.parametrize("off", [None, "spatial", "event"])
def test_turns_off_the_device_left_on_from_where_it_was_used(off):
    home = ToyHome().do("goto hall shelf", "turn on hall radio", "goto study desk", "turn on study fan")
    home.do("goto hall shelf", "turn off hall radio", "goto porch")
    options = {off: "false"} if off else {}
    actions = home.run(EMem, "Deal with hall radio or study fan.", lambda home: not home.lit, options=options)
    assert actions == ["goto study desk", "turn off study fan"]
    assert {3, 5} <= set(home.traced("evidence")[0]["steps"])


def test_a_later_success_supersedes_a_failure():
    home = ToyHome()
    home.faulty = {"hall radio", "study fan"}
    home.do("goto study desk", "turn on study fan", "goto hall shelf", "turn on hall radio")
    home.faulty.remove("study fan")
    home.do("goto study desk", "turn on study fan", "turn off study fan", "goto porch")
    actions = home.run(EMem, "hall radio, study fan: start one.", lambda home: home.lit)
    assert actions == ["goto study desk", "turn on study fan"]
    assert "superseding the failure at step 1" in home.traced("evidence")[0]["text"]


def test_uses_the_compartment_that_opens():
    low = "study cabinet low drawer"
    home = ToyHome()
    home.faulty = {DRAWER}
    home.do("goto study cabinet", f"open {DRAWER}", f"open {low}", f"close {low}", "goto porch")
    home.where["key"] = "hand"
    actions = home.run(EMem, f"Stow the key: {DRAWER} or {low}.", at("key", low))
    assert actions == ["goto study cabinet", f"open {low}", f"put {low}"]


def corrected_home():
    home = ToyHome()
    for fruit, tool, green in zip(
        ("apple", "red peach", "banana"), ("hammer", "red wrench", "pliers"), ("sock", "book", "cup"), strict=True
    ):
        home.correct(fruit, "porch", "study desk")
        home.correct(tool, "hall bench", DRAWER)
        home.correct(f"green {green}", "porch", "hall shelf 2")
    return home.do("goto porch")


@pytest.mark.parametrize(
    ("item", "right"), [("pear", "study desk"), ("red screwdriver", DRAWER), ("green pear", "hall shelf 2")]
)
def test_corrections_become_rules_of_kind_and_of_colour_that_cite_them(item, right):
    if default_embedder() is None:
        pytest.skip("the sentence embedder cannot be downloaded")
    home = corrected_home()
    spoken = [step.index for step in home.steps if right in step.speech]
    home.where[item] = "hand"
    actions = home.run(EMem, f"Tidy up the {item}.", at(item, right))
    assert [action for action in actions if action.startswith("put")] == [f"put {right}"]
    best = home.traced("evidence")[0]["text"].splitlines()[0]
    assert len(spoken) == 3 and all(f"at step {step}" in best for step in spoken)


@pytest.mark.parametrize(
    ("speech", "corrected"),
    [
        ("The place for the potato chips is the bowl.", True),
        ("What a fine day.", False),
        ("I left the mug in the bowl.", False),
    ],
)
def test_a_remark_that_the_robot_then_obeys_is_a_correction_however_it_is_worded(speech, corrected):
    item = "potato chips"
    bank = (agent := EMem(Context()))._writer.bank
    for index, action in enumerate([f"pick {item}", "put porch", f"pick {item}", "put bowl"]):
        agent.observe(Step(index, "hall", action, speech=speech * (index == 1)))
    followed = [(one.step, one.item, one.destination) for one in bank.events.examples() if one.followed]
    assert followed == [(1, item, "bowl")] * corrected


def test_a_kind_prefers_one_of_two_rival_groups_and_nothing_without_a_rival():
    if default_embedder() is None:
        pytest.skip("the sentence embedder cannot be downloaded")
    groups = [["lemon", "garlic"], ["whisk", "hand grater"]]
    for kind, right in ("spatula", 1), ("lime", 0):
        scores = matching.preferences(kind, groups)
        assert scores[right] > 0 > scores[1 - right]
    assert matching.preferences("lime", []) == [] and matching.preferences("lime", [["lemon"]]) == [0]


def test_without_the_embedder_a_colour_rule_still_applies(monkeypatch):
    monkeypatch.setattr(matching, "default_embedder", lambda: None)
    home = corrected_home()
    home.where["green pen"] = "hand"
    assert home.run(EMem, "green pen", at("green pen", "hall shelf 2")) == ["goto hall shelf 2", "put hall shelf 2"]


@pytest.mark.parametrize(
    ("options", "first"),
    [({}, "study desk"), ({"scene": "off"}, "study desk"), ({"spatial": "off"}, "hall shelf 2")],
)
def test_a_memory_that_is_off_gives_no_evidence(options, first):
    home = ToyHome({"red mug": "hall shelf 2"}).do("goto hall shelf 2").do("goto porch", say="red mug, study desk")
    assert fetch(home, options=options)[0] == f"goto {first}"
    assert ("saw:" in home.traced("evidence")[0]["text"]) == ("scene" not in options)


def test_the_trace_is_json_and_has_the_graph_as_the_task_starts():
    home = ToyHome({"red mug": "hall shelf"}).do("goto hall shelf")
    fetch(home)
    json.dumps(home.trace)
    (graph,) = home.traced("graph")
    edge = {"source": "red mug", "target": "hall shelf", "relation": "on", "step": 0, "learnt": "seen"}
    assert graph["edges"] == [edge]
    assert {"id": "red mug", "kind": "mug", "colour": "red"} in graph["nodes"]
    assert home.traced("write")[0]["steps"] == [0]
    assert home.traced("query")[0]["entities"] == ["red mug"]


def test_an_instruction_that_it_cannot_read_costs_only_valid_actions():
    home = ToyHome().do("goto porch")
    home.run(EMem, "???", never)
    assert all(step.ok for step in home.steps)


@pytest.mark.parametrize(
    ("options", "track", "message"),
    [
        ({"spacial": "off"}, "captioned", "`options` spacial.*Did you mean 'spatial'"),
        ({"scene": "maybe"}, "captioned", "`options` scene=maybe"),
        ({"batch": "0"}, "captioned", "`options` batch=0"),
        ({}, "vision", "`model`"),
    ],
)
def test_bad_settings_are_refused_before_and_at_construction(options, track, message):
    with pytest.raises(InputError, match=message):
        EMem.check(options, track, False)
    with pytest.raises(InputError, match=message):
        EMem(Context(options=options, track=track))


def test_a_plain_fetch_is_shown_no_rule():
    steps = [Step(0, "hall", "pick red mug"), Step(1, "hall", "put porch", speech="Mugs go on the hall shelf.")]
    model = ScriptedModel(query={"memories": ["event"], "entities": ["red mug"]}, act={"actions": ["done"]})
    model_of_rules = type("Mixed", (ModelDecider,), {"write": staticmethod(RuleDecider.write)})(model)
    for instruction, holding in ((FETCH, None), ("Put this away.", "red mug")):
        agent = EMem(Context(), model_of_rules)
        for step in steps:
            agent.observe(step)
        agent.act(Task(instruction, steps[-1], holding, ("goto hall bench", "done"), 8))
    assert ["Rule:" in text_of(prompt) for prompt in model.asked("act")] == [False, True]


def test_a_door_that_never_opened_is_not_said_to_have_failed_to_close():
    agent = EMem(Context())
    for index, (verb, ok) in enumerate([("open", True), ("close", True), ("open", False), ("close", False)]):
        agent.observe(Step(index, "study", f"{verb} {DRAWER}", ok))
    (attempt,) = agent._writer.bank.events.attempts(DRAWER)
    assert attempt.text == f"Step 2: open {DRAWER} failed, superseding the success at step 0."
