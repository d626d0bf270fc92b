"""Only a plain report places a thing. The sentences here are this file's own, and no generator's."""

import pytest

from emem_agent import Seen, Step
from emem_agent.emem import RobotMemory

AT_FIRST = {"red mug": "counter", "blue pen": "desk"}


def heard(tmp_path, *remarks, seen=AT_FIRST, visited=("sofa", "shelf"), speaker="Ana"):
    memory = RobotMemory(tmp_path / "home.db")
    for place in (*visited, *seen.values()):
        things = tuple(
            Seen(name, name.split()[1], name.split()[0], "on", place) for name in seen if seen[name] == place
        )
        memory.observe(Step(memory.next_index, "home", f"goto {place}", seen=things))
    for remark in remarks:
        memory.observe(Step(memory.next_index, "home", "wait", speech=remark, speaker=speaker))
    return memory


def places(memory, names=AT_FIRST):
    with memory:
        return {name: next((answer.place for answer in memory.where(name)), None) for name in names}


@pytest.mark.parametrize(
    "remark",
    [
        "Is the red mug on the sofa?",
        "did you try the shelf for the red mug",
        "The red mug is on the sofa, isn't it?",
        "I can't remember whether the red mug is on the sofa.",
        "Stick the red mug on the shelf.",
        "Please, go and put the red mug on the sofa.",
        "Would you carry the red mug to the sofa",
        "Never leave the red mug on the sofa.",
        "Make sure that the red mug is on the shelf by noon.",
        "The red mug isn't on the sofa.",
        "The red mug is nowhere near the sofa.",
        "No sign of the red mug on the shelf.",
        "I searched the sofa for the red mug, with no luck.",
        "I was looking for the red mug on the sofa.",
        "The red mug is everywhere except on the sofa.",
        "I'm going to put the red mug on the shelf.",
        "I'm moving the red mug to the shelf this weekend.",
        "The red mug would look nice on the shelf.",
        "The red mug had better be on the shelf.",
        "I almost dropped the red mug on the sofa.",
        "If the red mug is on the sofa, wash it.",
        "Once the red mug is on the shelf, we can eat.",
        "I wish the red mug were on the sofa.",
        "Maybe the red mug is on the sofa.",
        "I dreamt that the red mug was on the sofa.",
        "The red mug used to be on the shelf.",
        "The red mug was on the sofa.",
        "The red mug spent all of last summer on the shelf.",
        "Two years ago, I put the red mug on the shelf.",
        "In the old days the red mug stood on the shelf.",
        "On Monday the red mug was sitting on the sofa.",
        "I took the red mug off the sofa.",
        "The red mug matches the sofa.",
        "The red mug belongs on the shelf.",
        "I love the red mug, and the cat is on the sofa.",
        "The red mug is on the sofa or on the shelf.",
        "It's a waste of time to look for the red mug on the sofa.",
        "My sister has one like the red mug on the sofa at her place.",
        "It isn't true that the red mug is on the sofa.",
        "I drank from the red mug on the sofa.",
    ],
)
def test_what_is_not_a_plain_report_moves_nothing(tmp_path, remark):
    with heard(tmp_path, remark) as memory:
        assert memory.where("red mug")[0].place == "counter"
        assert remark in [answer.value for answer in memory.ask("red mug", k=9)]


@pytest.mark.parametrize(
    "remark",
    [
        "The red mug's on the sofa.",
        "The mug is on the couch.",
        "I've popped the red cup on the sofa.",
        "Ben left the red mug on the sofa.",
        "The red mug has been moved to the sofa.",
        "The red mug is sitting on the sofa.",
        "The red mug is on the sofa, not on the shelf.",
        "It's not on the shelf; the red mug is on the sofa.",
        "I moved the red mug from the shelf to the sofa.",
        "The red mug was on the shelf, but now it's on the sofa.",
        "I borrowed the red mug and left it on the sofa.",
        "Looking for the red mug? It's on the sofa.",
        "Should you want the red mug, you'll find it on the sofa.",
        "If you're after the red mug, it is on the sofa.",
        "I put the red mug on the sofa five minutes ago.",
        "Don't panic, the red mug is on the sofa.",
        "Heads up: the red mug now sits on the sofa.",
        "I've just finished with the red mug, which is on the sofa.",
        "I've relocated the red mug; look on the sofa.",
        "When I'd finished with the red mug, I left it on the sofa.",
        "I meant to tell you that the red mug is on the sofa.",
        "Try the sofa, in case you want the red mug.",
        "The red mug now lives on the sofa.",
        "The sofa is where I left the red mug.",
        "The red mug is no longer on the counter. It's on the sofa.",
    ],
)
def test_a_plain_report_is_believed(tmp_path, remark):
    assert places(heard(tmp_path, remark)) == AT_FIRST | {"red mug": "sofa"}


@pytest.mark.parametrize(
    ("remarks", "mug", "pen"),
    [
        (["The red mug is on the sofa and the blue pen is on the shelf."], "sofa", "shelf"),
        (["The red mug and the blue pen are on the shelf."], "shelf", "shelf"),
        (["The blue pen is on the shelf, but the red mug isn't."], "counter", "shelf"),
        (["I have the red mug.", "It is on the shelf now."], "shelf", "desk"),
        (["I like the red mug and the blue pen.", "It is on the shelf."], "counter", "desk"),
        (["I have the red mug.", "The cat is back.", "It is on the shelf."], "counter", "desk"),
        (["The red mug is on the sofa.", "Scratch that."], "counter", "desk"),
        (["The red mug is on the sofa.", "Oops, I never moved the red mug."], "counter", "desk"),
        (["The red mug is on the sofa.", "Disregard what I said about the red mug."], "counter", "desk"),
        (["The red mug is on the shelf.", "The red mug is on the sofa.", "I misspoke about the mug."], "shelf", "desk"),
        (["The red mug is on the sofa.", "The red mug was a present."], "sofa", "desk"),
        (["The red mug is not on the counter."], None, "desk"),
        (["We gave the red mug away."], None, "desk"),
        (["Should we give the red mug away?"], "counter", "desk"),
        (["All our pens have been thrown out."], "counter", None),
        (["Don't forget the red mug."], "counter", "desk"),
        (["I can't use the red mug any more."], "counter", "desk"),
    ],
)
def test_clauses_pronouns_and_second_thoughts(tmp_path, remarks, mug, pen):
    assert places(heard(tmp_path, *remarks)) == {"red mug": mug, "blue pen": pen}


def test_a_report_of_a_more_particular_thing_is_not_taken_for_a_known_one(tmp_path):
    assert places(heard(tmp_path, "The blue fountain pen is on the sofa.")) == AT_FIRST


def test_things_and_places_may_be_first_met_in_speech(tmp_path):
    said = ["The red mug is in the garage cupboard.", "My passport is in the top drawer.", "The rain is on its way."]
    with heard(tmp_path, *said) as memory:
        assert [memory.where(name)[0].place for name in ("red mug", "passport")] == ["garage cupboard", "top drawer"]
        assert memory.where("rain") == []
        memory.observe(Step(memory.next_index, "garage", "open garage cupboard", seen=(Seen("door", "door"),)))
        assert memory.where("red mug")[0].place == "counter", "the report was wrong, so the last sight stands"


@pytest.mark.parametrize(
    ("remark", "owner"),
    [
        ("This is my mug.", "ana"),
        ("Go easy with that, it's mine.", "ana"),
        ("That one belongs to me.", "ana"),
        ("Ben's mug needs a wash.", "ben"),
        ("It isn't mine, it's Ben's.", "ben"),
        ("This mug is on loan from Ben.", "ben"),
        ("The owner of this mug is Ben.", "ben"),
        ("I'm minding this mug for Ben.", "ben"),
        ("Take this off my hands.", None),
        ("Take this to Ben.", None),
        ("Is this my mug?", None),
    ],
)
def test_who_owns_what_is_handed_over(tmp_path, remark, owner):
    with heard(tmp_path) as memory:
        held = Seen("green mug", "mug", "green", "held")
        memory.observe(Step(memory.next_index, "home", "wait", speech=remark, speaker="Ana", seen=(held,)))
        assert [(answer.thing, answer.value) for answer in memory.whose("mug")] == [("green mug", owner)] * bool(owner)


@pytest.mark.parametrize(
    ("actions", "place"),
    [
        (["Picked up the red mug.", "navigate to the sofa", "put it down on the sofa"], "sofa"),
        (["grab('red_mug')", "place the red mug on the shelf"], "shelf"),
        (["put red mug on shelf"], "shelf"),
        (["pick up the mug from the counter"], "the robot"),
        (["take a photo", "put on some music", "move to the left", "open a conversation"], "counter"),
        (["pick up the red mug", "put away the dishes"], "the robot"),
    ],
)
def test_actions_in_a_robots_own_words_are_read_rightly_or_kept_as_events(tmp_path, actions, place):
    with heard(tmp_path) as memory:
        for action in actions:
            memory.observe(Step(memory.next_index, "home", action))
        assert memory.where("red mug")[0].place == place
        assert {node["id"] for node in memory.graph()["nodes"]} <= {
            *AT_FIRST,
            "sofa",
            "shelf",
            "counter",
            "desk",
            "the robot",
        }
        if "take a photo" in actions:
            assert memory.ask("When did you play music?")[0].text == "Step 5, home: put on some music."
