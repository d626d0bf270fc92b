from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emem_agent.actions import UnclearAction, parse, resolve

PLACES = [
    "living room sofa",
    "living room dining table 1",
    "living room dining table 2",
    "bedroom 2 side table",
    "bedroom desk lamp",
]
GOTOS = [f"goto {place}" for place in PLACES]
EMPTY_HANDED = [
    "open sink 2 top left drawer",
    "close sink 2 bottom drawer",
    "pick orange book",
    "pick red mug",
    "pick blue mug",
    "turn on sink 2 faucet",
    *GOTOS,
    "done",
]
HOLDING = ["close sink 2 top left drawer", "put sink 2", "put sink 2 top left drawer", "put red box", *GOTOS, "done"]


def read(text, holding=None):
    return resolve(text, HOLDING if holding else EMPTY_HANDED, holding, "sink 2")


@pytest.mark.parametrize(
    "text",
    [
        "goto the living room dining table 1",
        "goto living room dining table 1.",
        "goto living_room_dining_table_1",
        "1. goto living room dining table 1",
        "Step 2: Go to the Living-Room dining table #1",
        "goto(living room dining table 1)",
        'go_to(place="living room dining table 1")',
        "GoTo(LivingRoomDiningTable1)",
        "- **Action:** `walk to dining table 1`",
        "goto dining table 1 in the living room",
        '{"action": "goto living room dining table 1"}',
    ],
)
def test_a_place_is_read_however_it_is_spelt(text):
    assert read(text) == "goto living room dining table 1"


@pytest.mark.parametrize(
    ("text", "holding", "action"),
    [
        ("goto the sofa", None, "goto living room sofa"),
        ("goto the sink", None, "goto sink 2"),
        ("open('sink 2 top left drawer')", None, "open sink 2 top left drawer"),
        ("open the drawer", None, "open sink 2 top left drawer"),
        ("open the sink 2 bottom drawer", None, "open sink 2 bottom drawer"),
        ("pick up orange book", None, "pick orange book"),
        ("pick the book up", None, "pick orange book"),
        ("take the red mug from the sink 2", None, "pick red mug"),
        ("switch the faucet on", None, "turn on sink 2 faucet"),
        ("turn_on(sink 2 faucet)", None, "turn on sink 2 faucet"),
        ("Done.", None, "done"),
        ("put white cloth on sink 2", "white cloth", "put sink 2"),
        ("put white cloth into sink 2 top left drawer", "white cloth", "put sink 2 top left drawer"),
        ("place the cloth inside the box", "white cloth", "put red box"),
        ("put it down on the sink", "white cloth", "put sink 2"),
        ("put(white cloth, sink 2)", "white cloth", "put sink 2"),
    ],
)
def test_what_plainly_means_one_action_is_that_action(text, holding, action):
    assert read(text, holding) == action


@pytest.mark.parametrize(
    ("text", "holding", "reason"),
    [
        ("goto the living room dining table", None, "dining table 1 or goto living room dining table 2"),
        ("pick up the mug", None, "pick red mug or pick blue mug"),
        ("take the red mug from the sofa", None, "not at the sofa"),
        ("put white kettle on sink 2", "white cloth", "not holding the white kettle"),
        ("put the cloth in the sink 2", "white cloth", "put sink 2 or put sink 2 top left drawer"),
        ("put the white cloth", "white cloth", "Say where"),
        ("do not goto living room sofa", None, "not an action"),
        ("I think the book is on the living room sofa", None, "not an action"),
        ("not done", None, "not an action"),
        ("ask", None, "not an action"),
        ("pickle jar", None, "not an action"),
        ("goto", None, "not an action"),
        ("", None, "not an action"),
        ("goto living room sofa" + " ." * 200, None, "not an action"),
    ],
)
def test_what_is_unclear_is_refused_with_the_reason(text, holding, reason):
    with pytest.raises(UnclearAction, match=reason):
        read(text, holding)


@pytest.mark.parametrize(
    "text",
    [
        "goto living room dining table 1 and pick orange book",
        "goto living room dining table 1 or 2",
        "goto living room dining table 3",
        "goto not the sofa",
        "goto bedroom side table 2",
        "goto the bedroom desk",
        "pick the green mug",
        "pick orange",
    ],
)
def test_a_name_that_fits_nothing_shown_is_never_guessed_at(text):
    assert read(text) not in EMPTY_HANDED


@given(st.text() | st.builds("{} {}".format, st.sampled_from(["put", "pick up", "go to"]), st.text()))
def test_any_text_is_refused_or_has_a_verb_and_a_target(text):
    try:
        action = read(text, "white cloth")
    except UnclearAction:
        return
    assert action == "done" or all(parse(action))


SAID = {
    "goto": ["go to", "walk over to", "navigate to", "GoTo"],
    "open": ["open", "open up"],
    "close": ["close", "shut"],
    "pick": ["pick up", "grab", "PickUp"],
    "put": ["put it on", "place it onto", "put"],
}
FORMS = ["{} {}", "{} the {}.", "1. {} {}", "Action: {} {}", "{}('{}')", "**{}  {}**", 'Now {}(target="{}")']
names = st.builds(
    "{} {}{}".format,
    st.sampled_from(["red", "blue", "kitchen", "bedroom 2", "living room"]),
    st.sampled_from(["mug", "box", "side table", "table", "table lamp", "drawer"]),
    st.sampled_from(["", " 1", " 2"]),
)
menus = st.lists(st.builds("{} {}".format, st.sampled_from(list(SAID)), names), min_size=1, max_size=8, unique=True)


@given(menus, st.data())
def test_an_action_that_is_named_in_full_is_understood_in_any_words_whatever_else_is_offered(menu, data):
    verb, target = parse(meant := data.draw(st.sampled_from(menu)))
    target = data.draw(st.sampled_from([target, target.title(), target.replace(" ", "_")]))
    text = data.draw(st.sampled_from(FORMS)).format(data.draw(st.sampled_from(SAID[verb])), target)
    assert resolve(text, menu, "white cloth") == meant


@given(menus, st.data())
def test_a_partial_name_keeps_its_verb_and_words_and_owes_nothing_to_the_order_of_the_menu(menu, data):
    verb, target = parse(data.draw(st.sampled_from(menu)))
    words = [word for word in target.split() if data.draw(st.booleans())] or ["table"]

    def outcome(offered):
        with suppress(UnclearAction):
            return resolve(" ".join([verb, *words]), offered, "white cloth")

    action = outcome(menu)
    assert action == outcome(data.draw(st.permutations(menu)))
    if action:
        assert parse(action)[0] == verb and set(words) <= set(action.split())
        assert resolve(action, menu, "white cloth") == action
