import json
from typing import Literal

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, ConfigDict, Field, RootModel

from emem_agent import actor
from emem_agent.emem.decisions import Query, Write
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
        r'{"action": "\U00110000"}',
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


PLAN = {"actions": ["goto kitchen sink", "pick red mug"]}
ANSWER, LIST, DRAFT = json.dumps(PLAN), json.dumps(PLAN["actions"]), '{"actions": ["goto bedroom desk"]}'
GROUP = {"relation": "on", "support": "kitchen sink", "objects": ["red mug"]}
NOTE = {"step": 4, "seen": [GROUP]}
QUERY = {"memories": ["spatial"], "entities": ["red mug"]}
ENDLESS = " \n" * 500


@pytest.mark.parametrize(
    "text",
    [
        LIST,
        f"I should go to the sink.\n```json\n{LIST}\n```",
        f"Actions: {LIST}",
        json.dumps({"why": "The mug was at the sink.", **PLAN}),
        json.dumps({"actions": [*PLAN["actions"], None]}),
        '{"actions": ["goto kitchen sink", "pick red mug",]}',
        "{actions: ['goto kitchen sink', // It's there }\n “pick red mug”], 'why': 'one\ntwo', sure: True}",
        json.dumps({"plan": PLAN}),
        f'<tool_call>{{"name": "reply", "arguments": {ANSWER}}}</tool_call>',
        json.dumps({"name": "reply", "arguments": ANSWER}),
        ANSWER + ENDLESS,
        ANSWER[:-1] + ENDLESS,
        f'The format is {{"actions": ["goto ...", "..."]}}. I could answer {DRAFT}, but it was moved.\n{ANSWER}',
        f'It is like {{"actions": [...]}}, and I can\'t use steps [0, 5) or {{those.\n```json\n{ANSWER}\n```',
        f"I could answer {DRAFT}, but it was moved.\n{LIST}",
        f"Draft:\n{DRAFT}\nNo, it was moved. **Final answer:** {ANSWER}",
        f'I saw:\n["red mug"]\n{ANSWER}',
        pytest.param("{} " * 100_000 + ANSWER, id="long"),
    ],
)
def test_a_plan_that_is_plainly_there_is_read(text):
    assert read_reply(text, actor.Plan) == actor.Plan(**PLAN)


@pytest.mark.parametrize(
    ("reply", "given", "meant"),
    [
        (Write, [NOTE], {"notes": [NOTE]}),
        (Write, [], {"notes": []}),
        (Write, {"notes": NOTE}, {"notes": [NOTE]}),
        (Write, {"notes": [NOTE | {"told": None, "caption": None}]}, {"notes": [NOTE]}),
        (Write, {"notes": [NOTE | {"room": "kitchen"}]}, {"notes": [NOTE]}),
        (Write, {"notes": [{"step": 4, "seen": [GROUP | {"sure": 0.9}]}]}, {"notes": [NOTE]}),
        (Write, {"notes": [{"step": 4, "seen": [], "room": "kitchen"}]}, {"notes": [{"step": 4}]}),
        (Write, {"notes": [], "why": "Nothing is new."}, {"notes": []}),
        (Query, QUERY | {"text": None}, QUERY),
        (Query, QUERY | {"memories": "Spatial"}, QUERY),
        (Query, "{'memories': ['spatial'], 'entities': ['red mug'], 'room': None}", QUERY),
        (Query, '{"memories": ["spatial"], "entities": ["red mug"],}', QUERY),
    ],
)
def test_a_reply_is_fitted_to_its_schema(reply, given, meant):
    assert read_reply(given if isinstance(given, str) else json.dumps(given), reply) == reply(**meant)


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (Query, '["spatial"]'),
        (Write, '{"notes": [{"step": 4, "things": ["red mug"], "where": "kitchen sink"}]}'),
        (Write, '{"notes": [{"step": 4, "where": "The mug is on the sink."}]}'),
        (Write, '{"notes": [], "observations": [{"step": 4}]}'),
        (Write, '{"observations": []}'),
        (Write, '{"notes": [null]}'),
        (Write, "I found nothing like\n[]"),
        (Write, json.dumps({"notes": [NOTE]})[:-2] + ENDLESS),
        (actor.Plan, '{"actions": null}'),
        (actor.Plan, '{"actions": "I cannot tell."}'),
        (actor.Plan, '{"actions": ["goto kitchen sink", "pick red'),
        (actor.Plan, '{"actions": ["goto kitchen sink", "pick red' + ENDLESS),
        (actor.Plan, '{"actions": ["goto kitchen sink", ...]}'),
        (actor.Plan, "{'actions': ['done'], 'actions': ['goto sofa']}"),
        (actor.Plan, "[goto kitchen sink]"),
        (actor.Plan, "1. goto kitchen sink\n2. pick red mug"),
        (actor.Plan, f"The menu offers {LIST}"),
        (actor.Plan, f"{LIST} is what I must not do."),
        (actor.Plan, f"{DRAFT}\n{ANSWER}"),
        (actor.Plan, f'["goto bedroom desk"]\n{LIST}'),
        (actor.Plan, f"[{DRAFT}, {ANSWER}]"),
        (actor.Plan, f"Final answer: [{DRAFT}, {ANSWER}]"),
        (actor.Plan, f"Either {DRAFT} or\n{ANSWER}"),
        (actor.Plan, f"Try this:\n{DRAFT}\nIf it is not there, this:\n{ANSWER}"),
        (actor.Plan, json.dumps({"rejected": PLAN})),
    ],
)
def test_tolerance_stops_short_of_a_guess(reply, text):
    with pytest.raises(Unreadable):
        read_reply(text, reply)


def test_a_draft_in_thinking_that_was_cut_off_is_no_answer():
    with pytest.raises(Unreadable, match="cut off"):
        read_reply(f"One option is {DRAFT}, though the sink", actor.Plan, capped=True)
    assert read_reply(f"{ANSWER}\nI chose it since", actor.Plan, capped=True) == actor.Plan(**PLAN)


def test_a_class_of_ones_own_is_read_by_its_own_fields():
    class Ranking(BaseModel):
        model_config = ConfigDict(extra="forbid")
        best_first: list[int] = Field(alias="bestFirst")
        limit: int | None = 5
        note: str = "none"

    assert read_reply("[3, 1]", Ranking) == Ranking(bestFirst=[3, 1])
    given = '{"bestFirst": [3], "limit": null, "note": null, "why": "It is near."}'
    assert read_reply(given, Ranking) == Ranking(bestFirst=[3], limit=None)


@seeded
@given(plans)
def test_a_reply_in_pythons_spelling_or_with_a_last_comma_means_the_same(plan):
    assert read_reply(repr(plan.model_dump()), Plan) == plan
    assert read_reply(plan.model_dump_json().removesuffix("}") + ",}", Plan) == plan


@seeded
@given(awkward, awkward, st.sampled_from([json.dumps, repr]))
def test_a_key_with_two_values_is_never_settled_by_picking_one(first, second, quote):
    assume(first != second)
    with pytest.raises(Unreadable):
        read_reply(f"{{{quote('action')}: {quote(first)}, {quote('action')}: {quote(second)}}}", Plan)
