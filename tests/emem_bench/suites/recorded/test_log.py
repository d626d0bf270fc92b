import csv
import io
import json
import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from emem_agent import InputError, Seen
from emem_bench.datasets.importing import import_episodes
from emem_bench.datasets.validation import validate
from emem_bench.env.opening import open_environment
from emem_bench.jobs.in_process import InProcessExecutor
from emem_bench.suites.recorded import log_rows, pictures
from emem_bench.suites.recorded.log import read_log
from emem_bench.suites.recorded.log_rows import LogRow
from scene_builder.backends import open_backend

EXAMPLE = Path(__file__).parents[4] / "examples/log"
STEP = {"action": "goto desk"}
QUESTION = {"question": "Fetch the mug.", "choices": ["goto desk", "goto bed"], "answer": "goto desk"}


def jsonl(folder, *rows):
    (path := Path(folder, "log.jsonl")).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def table(rows, **dialect):
    writer = csv.DictWriter(file := io.StringIO(), list(dict.fromkeys(key for row in rows for key in row)), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def episodes(path):
    return [draft.episode("recorded-00000-a") for draft in read_log(path).drafts]


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "log") / "day.csv"


def test_the_example_gives_its_steps_and_questions(example, tmp_path):
    dataset = import_episodes(read_log(example), tmp_path / "out")
    (episode,) = dataset.episodes()
    assert validate(dataset, InProcessExecutor()) == [] and dataset.manifest["format"] == 2
    assert [(task.history, task.right, task.gap, task.evidence) for task in episode.tasks] == [
        (3, "goto bed", 1, ((1,),)),
        (7, "goto counter", 3, ((3,),)),
        (7, "goto bed", 1, ((5,),)),
        (7, "open right drawer", 2, ((4,),)),
    ]
    assert [set(task.pictured) for task in episode.tasks] == [{1}, {3}, set(), set()]
    environment = open_environment(episode, open_backend("none"), "captioned", frames=episode.frames())
    first, *_, stuck, remark, _ = [*environment.history(), *environment.history()]
    assert (first.time, first.place, first.image.size) == (datetime(2025, 3, 4, 8, 5), "sink", (320, 320))
    assert first.seen[0] == Seen("pink kettle", "kettle", "pink", "in", "sink")
    assert first.camera.position == (-1.76, 1.7, 1.1) and first.camera.focal == pytest.approx(403, abs=0.5)
    assert (stuck.ok, stuck.room, stuck.place, stuck.image, stuck.camera) == (False, "kitchen", "counter", None, None)
    assert (remark.action, remark.speaker) == ("wait", "Resident")


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: (
            table(rows, delimiter=";").replace("-1.76", "-1,76").replace("bedroom", "Bedroom").encode("utf-8-sig")
        ),
        lambda rows: table(rows, delimiter="\t", quoting=csv.QUOTE_ALL).encode("utf-16"),
        lambda rows: ("sep=,\nA day,,\n\n" + table(rows) + ",,,\n\n").encode(),
        lambda rows: table([{f" {key.upper()}": cell for key, cell in reversed(row.items())} for row in rows]).encode(),
        lambda rows: table([{"": n} | row for n, row in enumerate(rows)]).encode(),
        lambda rows: table([row | {"choices": row["choices"] and row["choices"].split("|")} for row in rows]).encode(),
        lambda rows: table(rows).replace("2025-03-04 08", "2025/3/4 8").replace("pictures/", "pictures\\").encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(example, save):
    with example.open(newline="") as file:
        (other := example.with_name("other.csv")).write_bytes(save(list(csv.DictReader(file))))
    assert episodes(other) == episodes(example)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"picture": "gone.png"}, "the picture .*gone.png is missing"),
        ({"picture": "../log.jsonl"}, "leads out of"),
        ({"picture": "log.jsonl"}, "is not a whole PNG"),
        ({"seen": r'["\U00110000"]'}, "starts like a list"),
        ({"acton": "goto bed"}, "no column 'acton'.*action"),
        ({"Room": "den", "room": "hall"}, "'room' is given twice"),
        (QUESTION | {"answer": "goto sofa"}, "'goto sofa' is not among the choices"),
        (QUESTION | {"answer": ""}, "has no answer"),
        (QUESTION | {"answer": "goto bed|goto desk"}, "every choice is right"),
        (QUESTION | {"choices": "goto desk"}, "from 2 to 256 choices"),
        (QUESTION | {"choices": "goto desk|Goto Desk"}, "given twice"),
        (QUESTION | {"evidence": "7"}, "'7' is not the id of an earlier step"),
        (QUESTION | {"question": ""}, "has answer, but no question"),
        (QUESTION | {"episode": "other"}, "must come after a step"),
        (STEP | {"episode": "other"}, "has no question"),
        ({"time": "01/02/2025 10:00"}, "such as 2025-03-04 18:30"),
        ({"time": "10:00"}, "such as 2025-03-04 18:30"),
        ({"time": "4 March 2025"}, "such as 2025-03-04 18:30"),
        ({"time": "2025-03-04 10:00 CST"}, "such as 2025-03-04 18:30"),
        ({"time": 1741075200}, "such as 2025-03-04 18:30"),
        ({"time": "2025-03-04 07:00"}, "the time goes back"),
        ({"time": "2025-03-04 09:00Z"}, "offset"),
        ({"x": 1, "y": 1, "yaw": 0}, "z is missing"),
        ({"x": "NaN"}, "'x' is wrong"),
        ({"ok": "perhaps"}, "'ok' is wrong"),
        (STEP | {"id": "first"}, "the id 'first' too"),
        ({"id": "```"}, "neither a step nor a question"),
        ({"seen": [{"name": "mug", "size": 3}]}, "no 'size'"),
        ({"speech": "\ud800"}, "'speech' is wrong"),
        ({"speech": "a" * 10_001}, "'speech' is wrong"),
        ({"seen": json.loads("[" * 40 + "]" * 40)}, "nested 32 deep"),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_nothing_is_written(tmp_path, row, message):
    path = jsonl(tmp_path, STEP | {"id": "first", "time": "2025-03-04 08:00"}, QUESTION, row)
    with pytest.raises(InputError, match=f"log.jsonl, line 3: .*{message}"):
        import_episodes(read_log(path), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", 'speech,question\n"two\nlines",\nwell, then, so\n', "line 4: a cell stands under no column"),
        ("a.csv", "\nspeach,question\n", "line 2: there is no column 'speach'"),
        ("a.csv", 'speech,question\n"open,\n', "line 2: this is not valid CSV"),
        ("a.csv", "speech,question\n" + "a" * 140_000, "line 2: this is not valid CSV"),
        ("a.csv", "a,b,c\nspeech,question\n", "line 1: this row stands above the header"),
        ("a.csv", "speech,action\n", "no line is a header"),
        ("a.csv", "speech,question\n", "no task to import"),
        ("a.jsonl", '{"room": "a", "room": "b"}', "line 1: 'room' is given twice"),
        ("a.jsonl", "[" * 100_000, "line 1: JSON may be nested"),
        ("a.jsonl", '{"x": ' + "1" * 5000 + "}", "line 1: Exceeds the limit"),
        ("a.xlsx", "", "ends in .csv"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_refused_by_its_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        import_episodes(read_log(tmp_path / name), tmp_path / "out")


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (log_rows, "LARGEST_LOG", "MB at most"),
        (log_rows, "MOST_ROWS", "line 5: a log may have 3 rows"),
        (pictures, "MOST_PIXELS", "line 2: .*million pixels"),
        (pictures, "LARGEST_PICTURE", "line 2: .*MB and"),
    ],
)
def test_limits_are_kept(example, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(InputError, match=message):
        episodes(example)


def test_a_photograph_is_turned_upright_and_made_smaller_with_its_camera(tmp_path):
    photograph, exif = Image.new("RGB", (2048, 1024), "blue"), Image.Exif()
    photograph.paste("red", (0, 0, 1024, 1024))
    exif[0x0112], exif[0x010F] = 6, "The camera's maker"
    photograph.save(tmp_path / "a.jpg", exif=exif)
    path = jsonl(tmp_path, {"picture": "a.jpg", "x": 0, "y": 1, "z": 0, "yaw": 0} | QUESTION)
    (episode,) = import_episodes(read_log(path), tmp_path / "out").episodes()
    (step,) = open_environment(episode, open_backend("none"), "vision", frames=episode.frames()).history()
    assert step.image.size == (512, 1024) and step.image.getpixel((256, 100))[0] > 200
    assert (step.camera.focal, step.camera.centre) == (256, (255.5, 511.5)) and b"maker" not in episode.frames()


def test_an_import_resumes_and_another_picture_makes_another_dataset(example, tmp_path):
    whole, out = (picture := example.parent / "pictures/1745.jpg").read_bytes(), tmp_path / "out"
    first = import_episodes(read_log(example), out)
    kept = (out / "frames/recorded-00000.zip").read_bytes()
    (out / "frames/recorded-00000.zip").write_bytes(kept[:99])
    assert import_episodes(read_log(example), out).digest == first.digest and first.frames("recorded-00000") == kept
    picture.write_bytes(whole[:-2000])
    with pytest.raises(InputError, match="holds a different dataset: content was"):
        import_episodes(read_log(example), out)
    with pytest.raises(InputError, match=r"line 9: .*1745.jpg is not a whole"):
        import_episodes(read_log(example), tmp_path / "cut")


def test_the_order_of_the_choices_tells_nothing(tmp_path):
    def asked(choices, answer):
        return episodes(jsonl(tmp_path, STEP, *[QUESTION | {"choices": choices, "answer": answer}] * 400))[0]

    episode = asked("a|b|c|d", "a")
    assert episode.history == asked("d|c|b|a", "c").history
    places = Counter(task.candidates.index(task.right) for task in episode.tasks)
    assert all(70 < places[n] < 130 for n in range(4))


words = st.text(st.characters(categories=["L", "N"], max_codepoint=0x24F) | st.sampled_from(",;\"'家"), min_size=1)
steps = st.fixed_dictionaries({"action": words}, optional={"speech": words, "room": words, "ok": st.booleans()})
asks = st.lists(words, min_size=2, max_size=5, unique_by=str.lower).flatmap(
    lambda choices: st.fixed_dictionaries(
        {"question": words, "choices": st.just("|".join(choices)), "answer": st.sampled_from(choices)}
    )
)


@settings(max_examples=60)
@given(steps, st.lists(steps | asks, max_size=8), asks, st.sampled_from(",;\t"))
def test_any_log_reads_alike_from_both_formats_and_keeps_its_text(first, between, last, delimiter):
    rows = [first, *between, last]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "log.csv")).write_bytes(table(rows, delimiter=delimiter).encode())
        (episode,) = episodes(path)
        assert [episode] == episodes(jsonl(folder, *rows))
    assert [step.action for step in episode.history.steps] == [row["action"] for row in rows if "action" in row]
    assert [task.right for task in episode.tasks] == [row["answer"] for row in rows if "answer" in row]
    environment = open_environment(episode, open_backend("none"), "captioned")
    for task in episode.tasks:
        list(environment.history())
        choice = environment.task().actions[0]
        assert environment.act(choice).memory_error == (choice != task.right)


values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=12) | st.sampled_from(["[1]", "a|b"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "kind", "x"]), inner),
    max_leaves=5,
)


@settings(max_examples=300)
@given(st.dictionaries(st.sampled_from(list(log_rows.LogRow.model_fields)), values, max_size=2), st.booleans())
def test_any_row_is_read_or_refused(row, asks):
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        for episode in episodes(jsonl(folder, STEP, (QUESTION if asks else STEP) | row, QUESTION)):
            assert not list(episode.faults())


@pytest.mark.parametrize(
    "typed", ["14 Mar 2025 18:30", "March 14, 2025 6:30 pm", "14.03.2025 18:30", "3/14/2025 18:30"]
)
def test_a_date_with_one_reading_is_taken_however_it_is_spelt(typed):
    assert LogRow(time=typed).time == datetime(2025, 3, 14, 18, 30)
