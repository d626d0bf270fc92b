import json
import subprocess
import sys

import pytest

from emem_agent import Prompt
from emem_agent.emem import Write
from emem_agent.models import ModelSpec, Reply, connect, prompt_images
from emem_train.data.rows import Row
from emem_train.data.supervision import Supervision
from emem_train.grading import grade, mark
from model_server import FILTERED, ModelServer, schema_of


def notes(*objects, step=3, **more):
    return {"notes": [{"step": step, "seen": [{"relation": "on", "support": "desk", "objects": objects}], **more}]}


QUERY = {"memories": ["scene", "event"], "entities": ["pen"]}
TAUGHT = {"write": notes("mug", "pen"), "query": QUERY, "act": {"actions": ["goto desk", "pick pen"]}}


@pytest.mark.parametrize(
    ("kind", "reply", "valid", "correct"),
    [
        ("write", notes("Pen", "mug", caption="A desk."), True, True),
        ("write", notes("mug"), True, False),
        ("write", notes("mug", "pen", "key"), True, False),
        ("write", notes("mug", "pen", step=4), True, False),
        ("write", notes("mug", "pen", handed="key"), True, False),
        ("write", {"notes": []}, True, False),
        ("write", QUERY, False, False),
        ("query", QUERY | {"memories": ["event", "scene"]}, True, True),
        ("query", QUERY | {"entities": ["mug"]}, True, False),
        ("query", QUERY | {"about": "usual"}, True, False),
        ("write", notes("mug", "pen", gone=["key"]), True, False),
        ("act", {"actions": ["Goto desk", "pick pen", "goto bed"]}, True, True),
        ("act", {"actions": ["goto desk"]}, True, False),
        ("act", "goto desk", False, False),
    ],
)
def test_a_reply_is_correct_if_it_states_just_what_the_teacher_did(kind, reply, valid, correct):
    given = mark(Row(kind, "", "", 3, Prompt(kind, "", ()), json.dumps(TAUGHT[kind])), json.dumps(reply))
    assert (given.valid, given.correct) == (valid, correct)


def test_objects_count_with_their_supports_and_new_ones_apart():
    row = Row("write", "", "", 3, Prompt("write", "", ("Names in use here: desk; mug.",)), json.dumps(TAUGHT["write"]))
    given = mark(row, json.dumps(notes("mug", "key", "fork")))
    assert (given.objects, given.new) == ((1, 3, 2), (0, 2, 1))
    assert mark(row, json.dumps(notes("mug", "pen")).replace("desk", "bed")).objects == (0, 2, 2)
    assert mark(row, "No idea.").objects == (0, 0, 2)


def test_f1_pools_the_objects_of_all_rows(vision):
    class Forgetful:
        """Gives the label of each row, less the last object of each group."""

        def send(self, request):
            reply = labels[request.prompt.parts[0], prompt_images(request.prompt)[-1].tobytes()].model_copy(deep=True)
            for group in (group for note in reply.notes for group in note.seen if group.objects):
                dropped.append(group.objects.pop())
            return Reply(reply.model_dump_json())

    rows, dropped = [stored.read() for stored in Supervision(vision) if stored.kind == "write"], []
    labels = {
        (row.prompt.parts[0], prompt_images(row.prompt)[-1].tobytes()): Write.model_validate_json(row.completion)
        for row in rows
    }
    rates = grade(Supervision(vision), Forgetful(), kinds=["write"])
    objects, kept = rates["write"]["objects"], rates["write"]["objects"]["count"] - len(dropped)
    assert set(rates) == {"write"} and objects["precision"] == 1
    assert objects["f1"] == pytest.approx(2 * kept / (kept + objects["count"]))
    assert objects["interval"][0] < objects["f1"] < objects["interval"][1]
    assert 0 < rates["write"]["new_objects"]["count"] < objects["count"]


def test_a_model_that_always_writes_nothing_is_right_only_where_nothing_was_worth_writing(captioned, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ModelServer(lambda request: {"notes": []}) as server:
        rates = grade(Supervision(captioned), connect(ModelSpec.parse("openai/test", server.url)), limit=36, threads=2)
    asked = [request for request in server.requests if request["max_tokens"] > 16]  # The others probe for a cut prompt.
    assert len(asked) == 36 and not any(map(schema_of, server.requests))
    assert (rates["write"]["valid"], rates["query"]["valid"], rates["act"]["valid"]) == (1, 0, 0)
    assert (rates["write"]["cases"]["nothing"]["correct"], rates["write"]["cases"]["seen"]["correct"]) == (1, 0)


def test_a_refused_row_is_invalid_and_the_others_are_still_graded(captioned, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ModelServer(lambda request: {"notes": []}) as server:
        server.script(FILTERED, None, FILTERED)  # The row, the control request, and the row again.
        rates = grade(Supervision(captioned), connect(ModelSpec.parse("openai/test", server.url)), limit=12)["write"]
    assert rates["rows"] > 1 and rates["valid"] == pytest.approx(1 - 1 / rates["rows"])


def test_the_command_prints_a_table_and_its_older_spelling_prints_json(captioned, cli, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ModelServer(lambda request: {"notes": []}) as server:
        given = [str(captioned), "--model", "openai/test", "--base-url", server.url, "--limit", "12"]
        table = cli("grade", *given, "--option", "model.seed=7").stdout
        assert server.requests[-1]["seed"] == 7
        older = subprocess.run([sys.executable, "-m", "emem_train.grading", *given], capture_output=True, check=True)
    writes = json.loads(older.stdout)["write"]
    assert ["write", str(writes["rows"]), "100.0"] in [line.split()[:3] for line in table.splitlines()]
