import json
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, RootModel

from emem_agent.models.parsing import Unreadable, read_reply, strip_reasoning


class Plan(BaseModel):
    """Every field has a default and it nests itself, so that a careless parser finds a plan in almost anything."""

    action: str = "done"
    steps: list[int] = []
    otherwise: "Plan | None" = None


seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
awkward = st.lists(st.sampled_from(['"', "{", "}", "\\", "```", "\n", " ", "é", "😀", "goto", "[", ","])).map("".join)
leaves = st.builds(Plan, action=awkward, steps=st.lists(st.integers(), max_size=3), otherwise=st.none())
plans = leaves | st.builds(Plan, action=awkward, otherwise=leaves)
DECOY = '{"action": "decoy"}'
WRAPPINGS = [
    "%s",
    "```json\n%s\n```",
    'Here is the "plan {as asked}:\n%s\nGood luck}',
    f"<think>Perhaps {DECOY}, or {{</think>%s",
    f"Perhaps {DECOY}</think>\n%s",
    f"%s<think>Or {DECOY}",
    "\ufeff[%s]",
]


@seeded
@given(plans, st.sampled_from(WRAPPINGS), st.sampled_from([None, 2]), st.booleans())
def test_a_reply_is_found_in_any_wrapping(plan, wrapping, indent, ascii_only):
    assert read_reply(wrapping % json.dumps(plan.model_dump(), indent=indent, ensure_ascii=ascii_only), Plan) == plan


@seeded
@given(plans)
def test_no_prefix_of_a_reply_is_a_reply(plan):
    text = plan.model_dump_json()
    for end in range(len(text)):
        with pytest.raises(Unreadable):
            read_reply(text[:end], Plan)


@seeded
@given(plans, plans)
def test_two_replies_are_read_only_if_they_agree(first, second):
    assert read_reply(f"{first.model_dump_json()} so {first.model_dump_json(indent=1)}", Plan) == first
    if first != second:
        with pytest.raises(Unreadable, match="several"):
            read_reply(f"{first.model_dump_json()} or {second.model_dump_json()}", Plan)


@seeded
@given(st.lists(st.sampled_from([*'{}[]":,\\ 1\ud800', DECOY, '"x"', "<think>", "</think>", "null"])).map("".join))
def test_noise_gives_only_what_it_spells_out(text):
    try:
        plan = read_reply(text, Plan)
    except Unreadable:
        return
    assert plan == Plan(action="decoy") if DECOY in text else "".join(strip_reasoning(text).split()) == "{}"


@pytest.mark.parametrize(
    "text",
    [
        "goto sofa",
        f"<think>{DECOY}",
        '{"move": "goto sofa"}',
        json.dumps(Plan.model_json_schema()),
        '{"action": "a", "action": "b"}',
        '{"action": "a"} No: {"action": 5}',
        """{"action": "a"} No: {'action': 'b'}""",
        '{"steps": [NaN]}',
        "I would write {} if I knew.",
        pytest.param('{"otherwise":' * 5000 + "null" + "}" * 5000, id="deep"),
    ],
)
def test_what_would_take_a_guess_is_unreadable(text):
    with pytest.raises(Unreadable):
        read_reply(text, Plan)


def test_tags_inside_a_bare_reply_are_its_content():
    assert read_reply('{"action": "say </think> and <think>"}', Plan).action == "say </think> and <think>"


def test_an_empty_object_alone_means_the_defaults():
    assert read_reply("```json\n{}\n```", Plan) == Plan()


def test_a_reply_need_not_be_an_object():
    assert read_reply("```json\n[1, 2]\n```", RootModel[list[int]]).root == [1, 2]


def test_the_fault_names_the_field():
    class Choice(BaseModel):
        title: Literal["mug"]

    with pytest.raises(Unreadable, match="title: Input should be 'mug'"):
        read_reply('{"title": "cup"}', Choice)
