"""What a robot's memory can be asked, by typed calls and in plain words."""

from datetime import UTC, datetime, timedelta

import pytest
from PIL import Image

from emem_agent import InputError, Seen, Step
from emem_agent.embedders.onnx import default_embedder
from emem_agent.emem import RobotMemory

MONDAY = datetime(2025, 3, 3)


class Days:
    def __init__(self, memory):
        self.memory = memory

    def visit(self, day, hour, place, *items, room="den", **fields):
        """`items` stand in a row, from left to right."""
        seen = tuple(
            Seen(item, item.split()[-1], item.split()[0], "on", place, box=(60 * at, 100, 60 * at + 40, 150))
            for at, item in enumerate(items)
        )
        time, fields = MONDAY + timedelta(day, hours=hour), {"action": f"goto {place}"} | fields
        self.memory.observe(Step(self.memory.next_index, room, seen=(Seen(place, place), *seen), time=time, **fields))
        return self


@pytest.fixture
def home(tmp_path):
    with RobotMemory(tmp_path / "home.db") as memory:
        yield Days(memory)


def places(answers):
    return [answer.place for answer in answers]


def test_an_answer_gives_its_age_and_source(home):
    home.visit(0, 8, "desk", "red mug").visit(1, 9, "shelf", speech="The red mug is on the sofa.", speaker="Ana")
    (answer,) = home.visit(1, 12, "shelf").memory.where("red cup")
    assert (answer.place, answer.source, answer.speaker, answer.age) == ("sofa", "told", "Ana", timedelta(hours=3))
    assert answer.text == "red mug is on sofa (told by Ana, step 1, Tuesday 2025-03-04 09:00, 3 hours ago)."
    assert home.memory.where("red mug", now=datetime(2025, 3, 9, 9, tzinfo=UTC))[0].age == timedelta(5)
    assert home.memory.ask("where's the red mug")[0] == answer


@pytest.mark.parametrize(
    ("when", "place"),
    [
        ("on Monday morning", "desk"),
        ("yesterday", "sofa"),
        ("on Monday at 3 pm", "desk"),
        ("before the guests came", "sofa"),
        ("after the guests came", "shelf"),
        ("4 March 2025", "sofa"),
        ("at step 0", "desk"),
    ],
)
def test_where_a_thing_was(home, when, place):
    home.visit(0, 8, "desk", "red mug").visit(1, 8, "sofa", "red mug").visit(1, 19, "porch", speech="Our guests came!")
    memory = home.visit(2, 8, "shelf", "red mug").memory
    assert memory.where("red mug", when)[0].place == memory.ask(f"Where was the mug {when}?")[0].place == place
    assert places(memory.where("red mug", MONDAY + timedelta(hours=30))) == ["desk"]
    assert memory.where("red mug", MONDAY) == []


def test_a_time_that_cannot_be_read_is_refused(home):
    with pytest.raises(InputError, match="'whenever' is no time"):
        home.visit(0, 8, "desk", "red mug").memory.where("red mug", "whenever")


def test_it_knows_when_it_does_not_know(home):
    (answer,) = home.visit(0, 8, "desk", "red mug", "red pen").visit(0, 9, "desk", "red pen").memory.where("red mug")
    assert (answer.place, answer.value, answer.steps) == (None, "missing", (0, 1))
    assert home.memory.where("blue mug") == home.memory.whose("red pen") == []


def test_where_a_thing_usually_is_despite_a_lapse(home):
    for day in range(4):
        home.visit(day, 7, "bed" if day == 3 else "desk", "grey tablet").visit(day, 20, "sofa", "grey tablet")
    assert places(home.memory.usually("tablet")) == ["sofa", "desk"]
    morning = home.memory.ask("Where is the tablet usually in the morning?")[0]
    assert morning == home.memory.usually("grey tablet", "8 am")[0]
    assert (morning.place, morning.steps) == ("desk", (0, 2, 4)) and "3 of 4 times" in morning.text


def test_two_things_of_one_name_are_followed_apart(home):
    home.visit(0, 8, "desk", "red mug").visit(0, 9, "sofa", "red mug").visit(0, 10, "desk", "red mug")
    home.visit(0, 11, "sofa", "red mug").visit(1, 8, "desk").visit(1, 9, "shelf", "red mug")
    memory = home.visit(2, 8, "sofa").visit(2, 9, "bed", "red mug").memory
    assert places(memory.where("red mug")) == ["bed", "shelf"]
    for was, now in (("desk", "shelf"), ("sofa", "bed")):
        assert memory.ask(f"Where is the red mug that was on the {was}?")[0].place == now


def test_what_is_at_a_place_and_what_stood_beside_what(home):
    home.visit(0, 8, "desk", "red mug", "blue pen", "green book").visit(
        1, 8, "desk", "green book", "red mug", "blue pen"
    )
    memory = home.visit(1, 9, "sofa", "blue pen").memory
    assert [answer.thing for answer in memory.contents("desk")] == ["red mug", "green book"]
    assert memory.ask("What was on the desk yesterday?")[0].text.endswith("desk held red mug, blue pen, green book.")
    assert memory.ask("What's on the couch?")[0].text.startswith("sofa holds blue pen")
    assert memory.ask("What is next to the green book?")[0].text.startswith("red mug stood directly right of")
    assert memory.ask("What was next to the green book at first?")[0].text.startswith("blue pen stood directly left of")


def test_two_rooms_tables_are_two_tables(home):
    home.visit(0, 8, "table", "red mug", room="kitchen").visit(0, 9, "table", "blue pen", room="study")
    memory = home.visit(0, 10, "table", "red mug", room="kitchen").memory
    assert places(memory.where("red mug") + memory.where("blue pen")) == ["kitchen table", "study table"]
    assert [answer.thing for answer in memory.contents("the table in the study")] == ["blue pen"]
    assert {answer.thing for answer in memory.contents("table")} == {"red mug", "blue pen"}


def test_whose_a_thing_is(home):
    home.visit(0, 8, "desk", "red mug", "blue mug", speech="The blue mug is mine.", speaker="Ana")
    memory = home.visit(0, 9, "sofa", "red mug", speech="That is Ben's red mug.", speaker="Ana").memory
    assert {answer.thing: answer.value for answer in memory.whose("mugs")} == {"blue mug": "ana", "red mug": "ben"}
    assert memory.ask("Whose is the red mug?")[0].value == "ben"
    assert memory.where("Ana's mug")[0].place == memory.ask("Where is Ana's mug?")[0].place == "desk"


def test_what_has_changed(home):
    home.visit(0, 8, "desk", "red mug", "blue pen", "green book").visit(0, 9, "sofa")
    home.visit(1, 8, "desk", "green book").visit(1, 9, "sofa", "red mug", "grey sock").visit(1, 10, "bed", "pink hat")
    changes = home.visit(1, 11, "bed", "pink hat", action="turn on lamp").memory.changes(MONDAY + timedelta(hours=12))
    assert {one.thing: one.place or one.value for one in changes[1:]} == {
        "red mug": "sofa",
        "grey sock": "sofa",
        "blue pen": "missing",
    }
    assert changes[0].text.startswith("lamp is now on")
    assert home.memory.ask("What has changed since this morning?", k=9) == changes
    assert home.memory.changes(6) == []


def test_a_switch_that_leaves_the_lamp_dark_has_not_worked(home):
    for index, state in enumerate(("on", "off")):
        home.memory.observe(Step(index, "den", "turn on lamp", seen=(Seen("lamp", "lamp", state=state),)))
    assert (
        "turn on lamp had no effect, superseding the success at step 0"
        in home.memory.ask("Does the lamp work?")[0].text
    )


def test_rules_come_from_corrections_and_habits_from_sights_and_both_cite_their_steps(home):
    if default_embedder() is None:
        pytest.skip("the sentence embedder cannot be downloaded")
    home.visit(0, 8, "shelf").visit(0, 9, "shelf", "red hammer").visit(1, 9, "shelf", "blue wrench")
    home.visit(2, 9, "shelf", "grey pliers").visit(2, 10, "desk", "red screwdriver", "green pear", "red plum")
    remarks = ["The red apple goes in the fridge.", "The yellow banana, like such things, is kept in the fridge."]
    for remark in (*remarks, "Unlike other fruit, the red plum belongs on the sofa."):
        home.visit(2, 11, "porch", speech=remark)

    def belongs(thing):
        answer = home.memory.ask(f"Where does the {thing} go?")[0]
        return answer.place, answer.source, answer.steps

    assert belongs("screwdriver") == ("shelf", "seen", (1, 2, 3))
    assert belongs("green pear") == ("fridge", "told", (5, 6)) and belongs("red plum") == ("sofa", "told", (7,))
    home.visit(3, 8, "porch", speech="Forget the rule for fruit.")
    assert any(
        "fridge" in one.text and "lapsed at step 8" in one.text for one in home.memory.ask("Where do pears go?", 9)
    )


def test_a_habit_of_like_things_outranks_a_newer_rule_for_unlike_ones_and_things_that_turn_up_anywhere(home):
    if default_embedder() is None:
        pytest.skip("the sentence embedder cannot be downloaded")
    for place in ("shelf", "desk", "sofa"):
        home.visit(0, 8, place)
    home.visit(0, 9, "shelf", "red hammer").visit(0, 10, "shelf", "red hammer", "blue wrench")
    for hour, place in enumerate(("sofa", "desk", "shelf", "desk"), 11):
        home.visit(0, hour, place, f"green{hour} pliers", f"green{hour} drill")
    home.visit(1, 9, "porch", speech="The red apple goes in the fridge.")
    assert places(home.memory.ask("Where should I put the screwdriver?", 1)) == ["shelf"]
    assert places(home.memory.ask("Where does a banana belong?", 1)) == ["fridge"]


def test_a_room_holds_what_its_furniture_does(home):
    home.visit(0, 8, "desk", "red mug").visit(0, 9, "shelf", "blue pen")
    home.visit(0, 10, "counter", "green pear", room="kitchen")
    text = " ".join(answer.text for answer in home.memory.ask("What is in the den?"))
    assert "red mug" in text and "blue pen" in text and "pear" not in text


def test_what_one_person_said_is_given_without_the_others(home):
    home.visit(0, 8, "desk", speech="I leave at noon.", speaker="Ana")
    home.visit(0, 9, "desk", speech="I leave at six.", speaker="Ben")
    assert [answer.step for answer in home.memory.ask("What did Ana say?")] == [0]


def test_frames_stay_within_their_budget_and_a_places_latest_is_the_last_to_go(tmp_path):
    frame = Image.effect_noise((64, 64), 80)
    with RobotMemory(tmp_path / "home.db", frame_bytes=14_000) as memory:
        home = Days(memory).visit(0, 8, "shelf", "red mug", draw=lambda: frame)
    with RobotMemory(tmp_path / "home.db") as memory:
        home = Days(memory)
        for hour in range(9, 20):
            home.visit(0, hour, "desk", f"blue pen{hour}", draw=lambda: frame)
        framed = [
            name
            for name in ("red mug", *(f"blue pen{hour}" for hour in range(9, 20)))
            if any(a.frame for a in memory.ask(name))
        ]
    assert framed == ["red mug", "blue pen18", "blue pen19"]
