"""A memory file under interrupts, kills and other processes, its migration, and forgetting."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from PIL import Image

from emem_agent import InputError, Seen, Step
from emem_agent.emem import RobotMemory
from toy_home import ScriptedModel

START = datetime(2025, 3, 3, 8)
OLD = Path(__file__).parents[2] / "fixtures/format-1/robot.sqlite"


def parcel(index):
    return Step(
        index, "hall", f"goto shelf {index}", seen=(Seen(f"parcel {index}", "parcel", None, "on", f"shelf {index}"),)
    )


def test_ctrl_c_at_any_line_leaves_the_step_whole_or_absent_and_writing_goes_on(tmp_path):
    def interrupt(frame, event, argument):
        nonlocal left
        if frame.f_code.co_name == "<genexpr>":  # One that is being closed swallows what is raised in it.
            return None
        left -= 1
        if left == 0:
            raise KeyboardInterrupt
        return interrupt if "emem_agent" in frame.f_code.co_filename else None

    with RobotMemory(tmp_path / "home.db") as memory:
        left, outcomes, tracer = -1, set(), sys.gettrace()
        for run in range(120):
            # The first run counts the lines. The rest stop at each of the last ones, and at others throughout.
            lines = -left if run == 1 else 0 if run == 0 else lines  # noqa: F821
            index, left = memory.next_index, -1 if run == 0 else lines - run if run < 60 else (run - 59) * lines // 61
            sys.settrace(interrupt)
            try:
                memory.observe(parcel(index))
            except KeyboardInterrupt:
                sys.settrace(tracer)
                outcomes.add(kept := memory.next_index > index)
                assert bool(memory.where(f"parcel {index}")) == kept
            finally:
                sys.settrace(tracer)
        assert False in outcomes
        memory.observe(parcel(index := memory.next_index))
        assert len(memory.graph()["edges"]) == index + 1


def test_another_process_reads_while_a_write_is_under_way(tmp_path):
    reader = "import sys; from emem_agent.emem import RobotMemory\n"
    reader += "print(RobotMemory(sys.argv[1], read_only=True).next_index)"
    read = []

    def draw():
        read.append(subprocess.check_output([sys.executable, "-c", reader, tmp_path / "home.db"], text=True))
        return Image.new("RGB", (2, 2))

    with RobotMemory(tmp_path / "home.db") as memory, RobotMemory(tmp_path / "home.db", read_only=True) as other:
        memory.observe(parcel(0))
        assert other.where("parcel 1") == []
        memory.observe(Step(1, "hall", "look", seen=parcel(1).seen, draw=draw))
        assert read == ["1\n"] and other.where("parcel 1")[0].place == "shelf 1"
        with pytest.raises(InputError, match="read_only"):
            other.observe(parcel(2))


def test_two_writers_take_turns_and_share_the_robots_hand(tmp_path):
    with RobotMemory(tmp_path / "home.db") as one, RobotMemory(tmp_path / "home.db") as other:
        one.observe(Step(0, "den", "pick red mug"))
        other.observe(Step(1, "den", "put sofa"))
        assert one.where("red mug")[0].place == "sofa"


@pytest.fixture
def old(tmp_path):
    """The stored file of format 1, with more steps and a frame, as that format wrote them."""
    path = Path(shutil.copy(OLD, tmp_path / "old.db"))
    Image.new("RGB", (4, 4), "red").save(tmp_path / "frame.png")
    with closing(sqlite3.connect(path)) as db, db:
        asked = '"speech":"Is the red mug on the sofa?",'
        asked += '"note":{"step":2,"told":[{"relation":"on","support":"sofa","objects":["red mug"]}]}'
        db.execute(
            "INSERT INTO entries VALUES (2, ?)", [f'{{"room":"den","action":"goto sofa",{asked},"by_rules":true}}']
        )
        noted = '{"room":"den","action":"look","note":{"step":3,"caption":"a puddle"},"by_rules":false}'
        db.execute("INSERT INTO entries VALUES (3, ?)", [noted])
        db.execute("INSERT INTO frames VALUES (3, ?)", [(tmp_path / "frame.png").read_bytes()])
    return path


def assert_whole(path):
    with RobotMemory(path) as memory:
        assert memory.next_index == 4 and memory.where("red mug")[0].place == "desk"
        assert memory.search("puddle")[0].frame.getpixel((0, 0)) == (255, 0, 0)


def test_a_file_of_format_1_opens_whole_and_its_speech_is_read_anew(old):
    with pytest.raises(InputError, match="has format 1: open it once"):
        RobotMemory(old, read_only=True)
    assert_whole(old)
    assert_whole(old)


@pytest.mark.parametrize("victim", ["Bank.meet", "Bank.save"])
def test_a_kill_during_the_migration_leaves_format_1(old, victim):
    killed = f"""
import os, signal, sys
from emem_agent.emem import RobotMemory
from emem_agent.emem.bank import Bank
def kill(bank, *step):
    bank.store.run("PRAGMA cache_size = 1")
    bank.store.run("CREATE TABLE spill AS SELECT zeroblob(1000000)")
    os.kill(os.getpid(), signal.SIGKILL)
{victim} = kill
RobotMemory(sys.argv[1])
"""
    assert subprocess.run([sys.executable, "-c", killed, old], check=False).returncode == -9
    with closing(sqlite3.connect(old)) as db:
        assert db.execute("SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version").fetchone() == (
            1,
            2,
        )
    assert_whole(old)


@pytest.fixture
def lived(tmp_path):
    def step(place, *items, **fields):
        index = memory.next_index
        seen = tuple(Seen(item, item.split()[1], item.split()[0], "on", place) for item in items)
        fields = {"action": f"goto {place}", "draw": lambda: Image.new("RGB", (4, 4), (index, 0, 0))} | fields
        memory.observe(Step(index, "den", seen=seen, time=START + timedelta(hours=index), **fields))

    with RobotMemory(tmp_path / "home.db") as memory:
        step("desk", "grey diary", "red mug")
        step("sofa", "blue pen", speech="The gray diary is mine.", speaker="Zelda")
        step("sofa", "blue pen", speech="It is in the attic chest.", speaker="Ana")
        step("sofa", "blue pen", speech="I left the red mug on the shelf.", speaker="Zelda")
        step("sofa", "blue pen", speech="The blue pen is Zelda's.", speaker="Ana")
        step("desk", "grey diary", action="pick grey diary", feedback="You pick up the grey diary.")
        step("bed", "pink hat", speech="Rain is due.", speaker="Ana")
        yield memory


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir()).lower()


def test_a_thing_is_forgotten_with_its_frames_and_what_was_said_of_it(lived, tmp_path):
    assert b"diary" in on_disk(tmp_path) and any(answer.frame for answer in lived.ask("red mug", 9))
    with RobotMemory(tmp_path / "home.db", read_only=True) as reader:
        assert reader.where("grey diary") and lived.forget("the diary") == 4
        assert b"diary" not in on_disk(tmp_path) and b"attic" not in on_disk(tmp_path)
        assert reader.where("grey diary") == []
    assert not any(answer.frame for answer in lived.ask("red mug", 9)) and any(a.frame for a in lived.ask("blue pen"))
    assert lived.where("red mug")[0].place == "shelf" and lived.whose("blue pen")[0].value == "zelda"


def test_a_person_is_forgotten_with_all_that_they_told(lived, tmp_path):
    assert lived.forget(person="zelda") == 3 and b"zelda" not in on_disk(tmp_path)
    assert lived.whose("blue pen") == [] and lived.where("red mug", 4)[0].place == "desk"
    assert lived.ask("rain")[0].speaker == "Ana"


@pytest.mark.parametrize("since", [3, START + timedelta(hours=3)])
def test_a_span_is_forgotten_and_its_indices_are_not_used_again(lived, tmp_path, since):
    assert lived.forget(since=since) == 4 and lived.next_index == 7
    assert b"pink hat" not in on_disk(tmp_path) and lived.where("red mug")[0].place == "desk"
    with closing(sqlite3.connect(tmp_path / "home.db")) as db:
        assert db.execute("SELECT max(step) FROM frames").fetchone() == (1,)


def test_a_models_notes_are_forgotten_too(tmp_path):
    seen = [{"relation": "on", "support": "desk", "objects": ["the grey_diary", "red mug"]}]
    model = ScriptedModel(write={"notes": [{"step": 0, "seen": seen, "caption": "a grey diary lies open"}]})
    with RobotMemory(tmp_path / "home.db", model) as memory:
        memory.observe(Step(0, "den", "goto desk"))
        assert memory.forget("grey diary") == 1 and b"diary" not in on_disk(tmp_path)
        assert memory.where("red mug")[0].place == "desk" and len(model.prompts) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "give one of"),
        ({"thing": "red mug", "since": 0}, "give one of"),
        ({"person": " "}, "not a name"),
        ({"since": "Monday"}, "give a datetime"),
        ({"thing": "mug"}, "may be red mug or blue mug"),
    ],
)
def test_an_unclear_forget_is_refused_and_removes_nothing(lived, arguments, message):
    lived.observe(Step(7, "den", "pick blue mug"))
    before = lived.graph()
    with pytest.raises(InputError, match=message):
        lived.forget(**arguments)
    assert lived.graph() == before
