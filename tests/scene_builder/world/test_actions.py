import pytest
from hypothesis import given
from hypothesis import strategies as st

from scene_builder.world.actions import VERBS, Action, parse_action

GAPS = st.text(" \t\r\n\u00a0", min_size=1, max_size=3)


@given(st.sampled_from(VERBS[:-1]), st.sampled_from(["red mug", "kitchen counter 2"]), GAPS, st.booleans())
def test_case_and_spacing_are_forgiven(verb, target, gap, shout):
    text = f" {verb} {target} ".replace(" ", gap)
    assert parse_action(text.upper() if shout else text.title()) == Action(verb, target)


@given(st.text() | st.builds("{} {}".format, st.sampled_from(VERBS), st.text()))
def test_any_text_is_refused_or_reads_back_the_same(text):
    action = parse_action(text)
    assert action is None or parse_action(str(action)) == action


@pytest.mark.parametrize("text", ["", "goto", "pickle jar", "done now", "walk to the sofa", "turn lamp on"])
def test_nothing_else_is_guessed_at(text):
    assert parse_action(text) is None
