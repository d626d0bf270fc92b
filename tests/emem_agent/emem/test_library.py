import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import networkx as nx
import pytest

from emem_agent import FormatError, InputError, Seen, Step
from emem_agent.embedders.onnx import default_embedder
from emem_agent.emem import Query, RobotMemory
from toy_home import ScriptedModel, ToyHome, images_of

WRITER = """
import sys
from emem_agent import Seen, Step
from emem_agent.emem import RobotMemory

memory = RobotMemory(sys.argv[1])
while True:
    index = memory.next_index
    memory.observe(Step(index, "hall", "goto shelf", seen=(Seen(f"parcel {index}", "parcel", None, "on", "shelf"),)))
    print(index, flush=True)
"""


@pytest.fixture
def memory(tmp_path):
    with RobotMemory(tmp_path / "home.db") as memory:
        yield memory


def live(memory, home):
    for step in home.steps[memory.next_index :]:
        memory.observe(step)


def test_the_example_in_the_docs_runs_twice_and_prints_what_it_says(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[3] / "docs" / "robot.md").read_text()
    code = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    assert len([line for line in code.splitlines() if line.strip()]) <= 10
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert f"`{capsys.readouterr().out.strip()}`" in page
    exec(code, {})
    assert "step 3" in capsys.readouterr().out


def test_reopening_gives_the_same_answers_and_frames_from_one_file(tmp_path):
    home = ToyHome({"red mug": "hall shelf"}).do("goto hall shelf").do("goto porch", say="red mug: study desk")
    home.correct("apple", "porch", "hall bench")
    with RobotMemory(tmp_path / "home.db") as memory:
        live(memory, home)
        before, graph = memory.search("red mug"), memory.graph()
    assert [path.name for path in tmp_path.iterdir()] == ["home.db"]
    with RobotMemory(tmp_path / "home.db") as memory:
        after = memory.search("red mug")
        assert (after, memory.graph(), memory.next_index) == (before, graph, len(home.steps))
        assert after[0].text.startswith("red mug is on study desk") and after[0].records[0].step == home.steps[1]
        assert [piece.frame.tobytes() for piece in after if piece.frame] == [home.steps[0].image.tobytes()]
        assert nx.node_link_graph(graph, directed=True, multigraph=False, edges="edges").has_edge("apple", "hall bench")


def test_every_acknowledged_write_survives_kills(tmp_path):
    for count in (1, 40, 300):
        with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path / "home.db"], stdout=subprocess.PIPE) as writer:
            acknowledged = [writer.stdout.readline() for _ in range(count)]
            writer.kill()
            last = int([*acknowledged, *writer.stdout][-1])
        with RobotMemory(tmp_path / "home.db") as memory:
            assert memory.next_index > last
            assert {f"parcel {index}" for index in range(last + 1)} <= {node["id"] for node in memory.graph()["nodes"]}


def test_a_new_location_replaces_the_old_and_keeps_other_attributes(memory):
    memory.observe(Step(0, "den", "look", seen=(Seen("Tablet", "tablet", "grey", "on", "sofa", "on"),)))
    memory.observe(Step(1, "den", "look", seen=(Seen("Tablet", "tablet", "grey", "in", "bag"),)))
    graph = memory.graph()
    assert [(edge["source"], edge["target"], edge["step"]) for edge in graph["edges"]] == [("tablet", "bag", 1)]
    assert {"id": "tablet", "kind": "tablet", "colour": "grey", "state": "on", "state_step": 0} in graph["nodes"]


def test_a_query_filters_by_room_and_memory(memory):
    live(memory, ToyHome({"red mug": "hall shelf", "blue mug": "study desk"}).do("goto hall shelf", "goto study desk"))
    found = memory.search(Query(memories=["spatial"], entities=["mug"], room="study"))
    assert [piece.text for piece in found] == ["blue mug is on study desk (seen, step 1)."]
    assert memory.search("What is on the hall shelf?")[0].text == "hall shelf holds red mug."


def test_words_come_before_meaning(memory):
    if default_embedder() is None:
        pytest.skip("the sentence embedder cannot be downloaded")
    home = ToyHome({"cushion": "hall shelf", "kettle": "hall shelf"}).do("goto hall shelf")
    live(memory, home.do("goto porch", say="My sister is allergic to peanuts.").do("goto porch", say="Rain is due."))
    assert memory.search("pillow")[0].text.startswith("cushion is on hall shelf")
    assert [piece.records[0].id for piece in memory.search("who has a nut allergy")] == ["1"]
    assert [piece.records[0].id for piece in memory.search("when is rain due")] == ["2"]
    assert memory.search("quarterly tax figures") == memory.search("") == []


def test_a_model_writes_from_the_frame_and_a_failed_write_keeps_nothing(tmp_path):
    def write(prompt):
        if len(model.prompts) == 1:
            raise FormatError("no JSON")
        return {"notes": [{"step": 0, "caption": "a puddle by the door"}]}

    model, home = ScriptedModel(write=write), ToyHome(captions=False).do("goto porch")
    with RobotMemory(tmp_path / "home.db", model) as memory:
        with pytest.raises(FormatError):
            live(memory, home)
        assert memory.next_index == 0
        live(memory, home)
    assert images_of(model.prompts[1]) == [home.steps[0].image]
    with RobotMemory(tmp_path / "home.db") as memory:
        assert memory.search("puddle")[0].frame.tobytes() == home.steps[0].image.tobytes()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"seen": (Seen("cat", "cat", None, "under", "sofa"),)}, "seen.0.relation"),
        ({"seen": (Seen("lamp", "lamp", state="dim"),)}, "seen.0.state"),
        ({"speech": "\ud800"}, ""),
    ],
)
def test_a_step_that_could_not_be_read_back_is_refused_and_the_file_still_opens(tmp_path, fields, message):
    with RobotMemory(tmp_path / "home.db") as memory, pytest.raises(InputError, match=f"step 0: {message}"):
        memory.observe(Step(0, "den", "look", **fields))
    with RobotMemory(tmp_path / "home.db") as memory:
        assert memory.next_index == 0


def test_a_step_out_of_order_is_refused(memory):
    memory.observe(Step(5, "den", "look"))
    with pytest.raises(InputError, match="next_index, 6"):
        memory.observe(Step(5, "den", "look"))


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("PRAGMA application_id = 7", "another program"),
        ("PRAGMA user_version = 3", "has format 3"),
        ("UPDATE entries SET entry = '{'", "step 0 is damaged"),
        (None, "cannot be read as a memory file"),
    ],
)
def test_a_file_that_is_not_a_sound_memory_is_refused_and_left_alone(tmp_path, sql, message):
    path = tmp_path / "home.db"
    with RobotMemory(path) as memory:
        memory.observe(Step(0, "den", "look"))
    if sql:
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(sql)
    else:
        path.write_text("my notes\n" * 50)
    content = path.read_bytes()
    with pytest.raises(InputError, match=f"home.db: .*{message}"):
        RobotMemory(path)
    assert path.read_bytes() == content
