"""However a model words its notes, the evidence is of the thing meant, and of no other."""

import pytest

from emem_agent import Context, ContextOverflow, FormatError, RequestRefused, Seen, Step, Task
from emem_agent.emem import EMem, RobotMemory
from toy_home import ScriptedModel, text_of

COUNTER, SOFA, DESK = "kitchen counter", "living room sofa", "study desk 1"
MUG_ON_COUNTER = "red mug is on kitchen counter (seen, step 0)."
MENU = (f"goto {COUNTER}", f"goto {SOFA}", f"goto {DESK}", "goto study desk 2", "done")


def visits(*places, first=0):
    return [Step(first + at, place.rsplit(" ", 1 + place[-1].isdigit())[0], f"goto {place}", feedback=str(at))
            for at, place in enumerate(places)]  # fmt: skip


def on(support, *objects):
    return [{"relation": "on", "support": support, "objects": list(objects)}]


def saw(step, support, *objects):
    return {"step": step, "seen": on(support, *objects)}


class Asked:
    """EMem, once it has lived `steps` and been asked about `entity`."""

    def __init__(self, steps, write, entity="red mug", options=None, instruction="Fetch it.", **query):
        script = {"query": {"memories": ["spatial", "event"], "entities": [entity]} | query}
        script["query"] = query.get("reply", script["query"])
        write = {"notes": write} if isinstance(write, list) else write
        self.model, self._trace = ScriptedModel(write=write, act={"actions": ["done"]}, **script), []
        agent = EMem(
            Context(self.model, options or {}, trace=lambda event, **fields: self._trace.append((event, fields)))
        )
        for step in steps:
            agent.observe(step)
        agent.act(Task(instruction, steps[-1], None, MENU, 8))
        self.evidence = self.traced("evidence")[0]["text"].splitlines()

    def traced(self, name):
        return [fields for event, fields in self._trace if event == name]


def moved(first, later, entity=None):
    return Asked(visits(COUNTER, SOFA), [saw(0, COUNTER, first), saw(1, SOFA, later)], entity or first).evidence


@pytest.mark.parametrize(
    ("first", "later"),
    [
        *(("red mug", later) for later in ("the red mug", "red_mug", "A red-mug.", "RedMug", "mug (red)", "'red mug'")),
        ("compact disc", "cd"),
        ("grey cell phone", "gray cellphone"),
        ("soap bar", "a bar of soap"),
        ("orange", "an orange"),
    ],
)
def test_another_spelling_is_the_same_thing(first, later):
    assert moved(first, later) == moved(first, first, entity=later) == [f"{first} is on {SOFA} (seen, step 1)."]


@pytest.mark.parametrize("later", ["red cup", "mug", "red coffee mug"])
def test_a_name_that_may_be_the_same_thing_comes_first_and_says_so(later):
    assert moved("red mug", later) == [f"{later} is on {SOFA} (seen, step 1). It may be the red mug.", MUG_ON_COUNTER]


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("red mug", "blue mug"),
        ("red mug", "blue cup"),
        ("red mug", "red pen"),
        ("red pen", "red pencil"),
        ("wine bottle", "spray bottle"),
        ("small red mug", "large red mug"),
        ("ana's mug", "ben's mug"),
        ("key 1", "key 2"),
        ("orange", "orange book"),
    ],
)
def test_another_thing_stays_another_elsewhere_and_in_the_same_place(first, later):
    assert moved(first, later) == [f"{first} is on {COUNTER} (seen, step 0)."]
    replaced = Asked(visits(COUNTER, COUNTER), [saw(0, COUNTER, first), saw(1, COUNTER, later)], first)
    assert replaced.evidence == [f"{first} is on {COUNTER} (seen, step 0, but not seen there at step 1)."]


@pytest.mark.parametrize(
    "notes",
    [
        [saw(0, COUNTER, "red mug", "red cup"), saw(1, SOFA, "red cup")],
        [saw(0, COUNTER, "red mug", "blue mug"), saw(1, SOFA, "mug")],
    ],
    ids=["seen side by side", "could be either"],
)
def test_a_like_name_is_not_offered_against_what_is_known(notes):
    assert Asked(visits(COUNTER, SOFA), notes).evidence == [MUG_ON_COUNTER]


def test_two_names_that_captions_gave_are_two_things():
    steps = [
        Step(at, "home", f"goto {place}", seen=(Seen(name, name[4:], "red", "on", place),))
        for at, (place, name) in enumerate([(COUNTER, "red mug"), (SOFA, "red cup")])
    ]
    assert Asked(steps, [saw(0, COUNTER, "red mug"), saw(1, SOFA, "red cup")]).evidence == [MUG_ON_COUNTER]


def test_a_loose_name_where_the_thing_was_is_that_thing():
    asked = Asked(visits(COUNTER, COUNTER), [saw(0, COUNTER, "red mug"), saw(1, "the countertop", "the cup")])
    assert asked.evidence == ["red mug is on kitchen counter (seen, step 1)."]


def test_a_box_under_another_name_may_have_taken_its_contents_along():
    boxed = {
        "step": 0,
        "seen": [*on(COUNTER, "blue box"), {"relation": "in", "support": "box", "objects": ["red mug"]}],
    }
    evidence = Asked(visits(COUNTER, SOFA), [boxed, saw(1, SOFA, "blue carton")]).evidence
    assert evidence[0] == f"blue carton is on {SOFA} (seen, step 1). It may be the blue box."
    assert evidence[1].startswith("red mug is in blue box")


@pytest.mark.parametrize("support", [SOFA, "the couch", "the sofa in the living room"])
def test_what_is_told_loses_its_possessive_and_finds_its_place_on_the_menu(support):
    steps = [*visits(COUNTER), Step(1, "study", f"goto {DESK}", speech="My red mug is on the sofa now.")]
    asked = Asked(steps, [saw(0, COUNTER, "red mug"), {"step": 1, "told": on(support, "my red mug")}])
    assert asked.evidence == [f"red mug is on {SOFA} (told, step 1)."]


def test_a_told_place_that_could_be_two_is_left_as_it_was_said():
    steps = [Step(0, "study", f"goto {DESK}", speech="The red mug is on the desk.")]
    assert Asked(steps, [{"step": 0, "told": on("the desk", "red mug")}]).evidence == [
        "red mug is on desk (told, step 0)."
    ]


@pytest.mark.parametrize("support", ["the kitchen counter", "counter", "white marble worktop"])
def test_a_support_is_the_place_where_the_robot_stands(support):
    asked = Asked(visits(COUNTER, SOFA, COUNTER), [saw(0, support, "red mug"), saw(2, COUNTER)])
    assert asked.evidence == ["red mug is on kitchen counter (seen, step 0, but not seen there at step 2)."]


def test_a_guessed_lamp_is_the_one_at_that_place_and_the_writer_is_told_the_names():
    lamp = "study desk lamp"
    steps = [*visits(DESK), Step(1, "study", f"turn on {lamp}"), *visits(DESK, SOFA, first=2)]
    notes = [
        saw(0, DESK, "red mug"),
        {"step": 1},
        {"step": 2, "states": [{"name": "table light", "state": "off"}]},
        {"step": 3, "states": [{"name": "lamp", "state": "on"}]},
    ]
    replies = iter(notes)
    asked = Asked(steps, lambda prompt: {"notes": [next(replies)]}, "the desk lamp", {"batch": "1"})
    assert asked.evidence[0].startswith(f"{lamp} is off (step 2)") and "is on" not in str(asked.evidence)
    at_desk, at_sofa = map(text_of, asked.model.asked("write")[2:])
    assert f"Names in use here: {DESK}; {lamp}; red mug." in at_desk and "red mug" not in at_sofa


@pytest.mark.parametrize(("first", "numbers"), [(40, (1, 2)), (40, (0, 1)), (40, (40, 41)), (0, (1, 2))])
def test_notes_that_count_the_batch_go_to_their_steps(first, numbers):
    notes = [saw(numbers[0], COUNTER, "red mug"), saw(numbers[1], SOFA, "blue pen")]
    for written in (notes, notes[:1]):
        asked = Asked(visits(COUNTER, SOFA, first=first), written)
        assert asked.evidence == [f"red mug is on {COUNTER} (seen, step {first})."] and not asked.traced("lost_write")


@pytest.mark.parametrize("note", [saw(7, COUNTER, "red mug"), saw(1, "floor", "red mug")])
def test_a_note_that_fits_no_step_or_two_is_traced_as_lost(note):
    asked = Asked(visits(COUNTER, SOFA, first=40), [note])
    (lost,) = asked.traced("lost_write")
    assert asked.evidence == [] and lost["steps"] == [40, 41] and f"[{note['step']}]" in lost["reason"]


@pytest.mark.parametrize("room", ["lounge", "null", "", "the Living_Room"])
def test_only_a_known_room_filters(room):
    steps, notes = visits(COUNTER, SOFA), [saw(1, SOFA, "red mug")]
    assert Asked(steps, notes, room=room).evidence == [f"red mug is on {SOFA} (seen, step 1)."]
    assert Asked(steps, notes, room="the kitchen").evidence == []


@pytest.mark.parametrize("blank", ["", "...", "null", "N/A"])
def test_blanks_teach_nothing(blank):
    blanks = {"correction": {"item": blank, "destination": blank}, "handed": blank, "told": on(blank, blank)}
    blanks |= {"states": [{"name": blank, "state": "off"}], "caption": blank}
    notes = [saw(0, COUNTER, "red mug") | blanks, saw(1, COUNTER, blank)]
    asked = Asked(visits(COUNTER, COUNTER), notes)
    assert asked.evidence == [MUG_ON_COUNTER] and not asked.traced("lost_write")
    assert asked.traced("write")[0]["notes"] == [saw(0, COUNTER, "red mug")]


def test_half_a_fact_is_traced_as_lost():
    asked = Asked(visits(COUNTER), [saw(0, "", "red mug") | {"correction": {"item": "pen", "destination": ""}}])
    assert asked.evidence == []
    assert asked.traced("lost_write") == [
        {"steps": [0], "reason": "no support is named for red mug; a correction names only pen"}
    ]


@pytest.mark.parametrize(("first", "handed"), [("pick red mug", None), ("look", "cup")])
def test_a_loose_correction_takes_its_names_from_what_the_robot_does(first, handed):
    actions = [first, f"put {SOFA}", "pick red mug", f"goto {DESK}", f"put {DESK}"]
    steps = [Step(at, "study", action, speech="No, on the desk." * (at == 1)) for at, action in enumerate(actions)]
    notes = [{"step": 0, "handed": handed}, {"step": 1, "correction": {"item": "it", "destination": "the desk"}}]
    asked = Asked(steps, notes, "blue mug")
    assert f"Rule: things like mug belong at {DESK} (corrected: red mug at step 1)." in asked.evidence


def test_a_short_query_means_what_the_instruction_names():
    notes = [saw(0, COUNTER, "red mug"), saw(1, SOFA, "blue mug")]
    assert Asked(visits(COUNTER, SOFA), notes, "the cup", instruction="Fetch my red mug.").evidence == [MUG_ON_COUNTER]


def test_a_name_never_noted_is_offered_what_it_may_be_and_not_another_colour():
    notes = [saw(0, COUNTER, "mug"), saw(1, SOFA, "blue mug")]
    assert Asked(visits(COUNTER, SOFA), notes).evidence[0] == f"mug is on {COUNTER} (seen, step 0)."


def test_of_two_boxes_the_box_is_the_one_that_held_the_thing():
    def boxed(step, box):
        inside = {"relation": "in", "support": box, "objects": ["red mug"]}
        return {"step": step, "seen": [*on(COUNTER, "pink box", "blue box"), inside]}

    evidence = Asked(visits(COUNTER, COUNTER), [boxed(0, "pink box"), boxed(1, "the box")]).evidence
    assert evidence[0].startswith("red mug is in pink box (seen, step 1), which is on kitchen counter")


def failing(error, then=None):
    errors = [error]

    def reply(prompt):
        if errors:
            raise errors.pop()
        return then

    return reply


@pytest.mark.parametrize("error", [FormatError("it loops"), RequestRefused("the image was filtered")])
def test_a_lost_write_costs_only_its_notes_and_the_place_is_looked_at_again(error):
    steps = [Step(0, "kitchen", f"goto {COUNTER}"), Step(1, "kitchen", "open kitchen fridge", ok=False)]
    steps += [Step(2, "kitchen", f"goto {COUNTER}")]
    write = failing(error, {"notes": [saw(2, COUNTER, "red mug")]})
    asked = Asked(steps, write, options={"batch": "2"}, entities=["red mug", "kitchen fridge"])
    assert asked.traced("lost_write") == [{"steps": [0, 1], "reason": str(error)}]
    assert asked.evidence[0] == f"red mug is on {COUNTER} (seen, step 2)." and "fridge failed" in asked.evidence[1]


def test_a_prompt_that_does_not_fit_still_ends_the_episode():
    with pytest.raises(ContextOverflow):
        Asked(visits(COUNTER), failing(ContextOverflow("too long")))


def test_a_lost_query_is_replaced_by_the_names_in_the_instruction():
    notes, reply = [saw(0, COUNTER, "cd")], failing(FormatError("no JSON"))
    asked = Asked(visits(COUNTER), notes, instruction="Fetch my compact disc.", reply=reply)
    assert asked.evidence[0] == f'cd is on {COUNTER} (seen, step 0). The task calls it "compact disc".'
    assert asked.traced("query")[0]["fallback"] == "no JSON"


def test_the_library_grounds_names_and_refuses_a_note_on_another_step(tmp_path):
    notes = [saw(1, "counter", "red mug"), saw(7, SOFA, "red mug"), saw(41, "couch", "the red_mug")]
    steps = visits(COUNTER, SOFA, first=40)
    with RobotMemory(tmp_path / "home.db", ScriptedModel(write=[{"notes": [note]} for note in notes])) as memory:
        memory.observe(steps[0])
        with pytest.raises(FormatError, match=r"step 41: .*\[7\]"):
            memory.observe(steps[1])
        memory.observe(steps[1])
    with RobotMemory(tmp_path / "home.db") as memory:
        assert memory.search("Where is my red mug?")[0].text == f"red mug is on {SOFA} (seen, step 41)."


def test_the_names_in_use_leave_out_what_is_shut_away():
    drawer = f"{DESK} top drawer"
    actions = [f"goto {DESK}", f"open {drawer}", f"close {drawer}", f"goto {DESK}", f"open {drawer}"]
    inside = {"step": 1, "seen": [{"relation": "in", "support": drawer, "objects": ["blue pen"]}]}
    replies = iter([saw(0, DESK, "red mug"), inside, *({"step": at} for at in (2, 3, 4))])
    steps = [Step(at, "study", action) for at, action in enumerate(actions)]
    asked = Asked(steps, lambda prompt: {"notes": [next(replies)]}, options={"batch": "1"})
    at_desk, opened = map(text_of, asked.model.asked("write")[3:])
    assert f"{drawer}; red mug." in at_desk and f"{drawer}; red mug; blue pen." in opened


def test_a_plan_is_respelt_in_the_names_of_the_menu():
    model = ScriptedModel(write={"notes": []}, query={"memories": [], "entities": []}, act={"actions": ["pick red cd"]})
    task = Task("Fetch the red cd.", visits(COUNTER)[0], None, ("pick red compact disc", "done"), 8)
    assert EMem(Context(model)).act(task) == "pick red compact disc"
