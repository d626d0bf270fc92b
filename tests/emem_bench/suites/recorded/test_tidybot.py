import os
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from emem_agent import InputError
from emem_bench.suites.recorded.tidybot import read_tidybot
from emem_eval import run_episode

SCENARIO = {
    "annotator_notes": "SECRET",
    "room": "study",
    "receptacles": ["fruit bowl", "toolbox"],
    "seen_objects": ["pear", "spanner", "plum", "saw"],
    "seen_placements": [["pear", "fruit bowl"], ["spanner", "toolbox"], ["plum", "fruit bowl"], ["saw", "toolbox"]],
    "unseen_objects": ["Phillips screwdriver", "mango"],
    "unseen_placements": [["Phillips screwdriver", "toolbox"], ["mango", "fruit bowl"]],
    "tags": ["category"],
}


def episodes(folder, content):
    Path(folder, "scenarios.yml").write_text(yaml.safe_dump(content))
    return [draft.episode("recorded-00000-a") for draft in read_tidybot(Path(folder)).drafts]


def test_examples_are_the_history_and_unseen_objects_the_tasks(tmp_path):
    even, odd = episodes(tmp_path, [SCENARIO, SCENARIO])
    assert [(task.right, task.chance) for task in even.tasks] == [("put toolbox", 0.5), ("put fruit bowl", 0.5)]
    assert (even.tasks[0].variants, odd.tasks[0].variants[0]) == (("even scenarios", "category"), "odd scenarios")
    assert "SECRET" not in repr(even) and "mango" not in repr(even.history.steps)
    assert all("fruit bowl" in repr(even.history.steps[step]) for step in even.tasks[1].evidence[0])
    assert [result.success for result in run_episode("emem", even)] == [True, True]
    assert [result.success for result in run_episode("no-memory", even, "captioned")] != [True, True]


def test_the_history_does_not_depend_on_the_answers(tmp_path):
    swapped = SCENARIO | {"unseen_placements": [["Phillips screwdriver", "fruit bowl"], ["mango", "toolbox"]]}
    assert episodes(tmp_path, [swapped])[0].history == episodes(tmp_path, [SCENARIO])[0].history


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"receptacles": ["toolbox", "bin"]}, "'pear' is placed at 'fruit bowl', which is not among"),
        ({"unseen_placements": [["mango", "bin"]], "unseen_objects": ["mango"]}, "'put bin' is not among the choices"),
        ({"unseen_objects": ["mango"]}, "unseen_objects and unseen_placements name different objects"),
        ({"seen_placements": [["pear"]]}, "'seen_placements.0.1' is missing"),
        ({"room": None}, "'room' is wrong"),
    ],
)
def test_a_bad_scenario_is_refused_by_its_number(tmp_path, change, message):
    with pytest.raises(InputError, match=f"scenario 1: .*{message}"):
        episodes(tmp_path, [SCENARIO, SCENARIO | change])


@pytest.mark.parametrize(
    ("text", "message"),
    [("room: a", "is a list"), ("- room: a\n  room: b", "given twice"), ("[" * 99, "nested 20"), ("#" * 2**21, "1 MB")],
    ids=range(4),
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    (tmp_path / "scenarios.yml").write_text(text)
    with pytest.raises(InputError, match=message):
        list(read_tidybot(tmp_path).drafts)


names = st.sampled_from(["toolbox", "Toolbox", "fruit bowl", "mango", "", None, 3, True]) | st.text(max_size=5)


@settings(max_examples=100)
@given(st.sampled_from(list(SCENARIO)), st.recursive(names, lambda inner: st.lists(inner, max_size=3), max_leaves=6))
def test_any_scenario_is_read_or_refused(field, value):
    unlisted = {name: one for name, one in SCENARIO.items() if not name.endswith("objects")}
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        assert not list(episodes(folder, [unlisted | {field: value}])[0].faults())


# Among them are words that YAML 1.1 would make into a switch, a number or a date.
WORDS = ["no", "on", "010", "1.10", "1:30", "2024-01-01", "sock", "café", "t-shirt"]


@settings(max_examples=40)
@given(st.permutations(WORDS), st.lists(st.integers(0, 2), min_size=6, max_size=6), st.integers(1, 5))
def test_any_scenario_keeps_its_words_and_its_history_names_nothing_that_is_asked(words, choices, cut):
    places, placed = words[:3], [(item, words[n]) for item, n in zip(words[3:], choices, strict=True)]
    text = f"- room: back\xa0room\n  receptacles: [{', '.join(places)}]\n"
    for part, pairs in ("seen", placed[:cut]), ("unseen", placed[cut:]):
        text += f"  {part}_placements:\n" + "".join(f"  - [{item}, {place}]\n" for item, place in pairs)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scenarios.yml").write_text(text, "utf-8")
        (episode,) = [draft.episode("recorded-00000-a") for draft in read_tidybot(Path(folder)).drafts]
    assert [task.right for task in episode.tasks] == [f"put {place}" for _, place in placed[cut:]]
    assert {step.room for step in episode.history.steps} == {"back room"}
    picked = {step.action for step in episode.history.steps if step.action.startswith("pick")}
    assert picked == {f"pick {item}" for item, _ in placed[:cut]} and not list(episode.faults())


@pytest.mark.skipif("EMEM_TEST_DATA" not in os.environ, reason="EMEM_TEST_DATA names no folder of other people's data")
def test_the_real_benchmark_is_read_whole():
    drafts = list(read_tidybot(Path(os.environ["EMEM_TEST_DATA"], "tidybot")).drafts)
    verdicts = [verdict for draft in drafts for verdict in draft.key.verdicts]
    assert (len(drafts), len(verdicts)) == (96, 672)
