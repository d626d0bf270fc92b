"""The file has the shape and the names of LMEB's, with texts that say where they stand."""

from pathlib import Path

import pytest

from emem_agent import InputError
from emem_eval.dialogue.instructions import read_instructions
from emem_eval.dialogue.reading import read_tasks
from retrieval_data import longmemeval, write_lines

KEYS = {
    "EPBench": ["Times"],
    "NovelQA": ["Times"],
    "LoCoMo": ["multi_hop"],
    "REALTALK": ["multi_hop", "commonsense"],
    "LongMemEval": ["knowledge_update"],
    "ReMe": ["generalized_query", "task_query"],
    "MemGovern": ["MemGovern"],
    "QASPER": ["QASPER"],
    "CovidQA": ["Covid-QA"],
    "LMEB_SciFact": ["LMEB_SciFact"],
}
EXPECTED = {
    "Episodic/EPBench/long/Times": "EPBench Times",
    "Semantic/NovelQA/Times": "NovelQA Times",
    "Dialogue/LoCoMo/multi_hop": "LoCoMo multi_hop",
    "Dialogue/REALTALK/multi_hop": "REALTALK multi_hop",
    "Procedural/ReMe/appworld_qwen3_8b/generalized_query": "ReMe generalized_query",
    "Procedural/MemGovern/some_repository": "MemGovern MemGovern",
    "Semantic/QASPER": "QASPER QASPER",
    "Semantic/Covid-QA": "CovidQA Covid-QA",
    "Semantic/SciFact": "LMEB_SciFact LMEB_SciFact",
}


@pytest.fixture
def instructions_of(tmp_path):
    file = write_lines(tmp_path / "tasks.json", [{task: {k: f"{task} {k}" for k in KEYS[task]} for task in KEYS}])
    return lambda data: read_instructions(file, read_tasks(data).subsets)


def write_subset(folder):
    write_lines(folder / "corpus.jsonl", [{"id": "d", "text": "mug"}])
    write_lines(folder / "queries.jsonl", [{"id": "q", "text": "mug"}])
    write_lines(folder / "qrels.tsv", ["q\td\t1"])
    return folder


def test_every_layout_gets_its_own_tasks_text_from_whichever_folder_is_given(tmp_path, instructions_of, monkeypatch):
    for name in EXPECTED:
        write_subset(tmp_path / "data" / name)
    assert instructions_of(tmp_path / "data") == EXPECTED
    for name, text in EXPECTED.items():
        assert list(instructions_of(tmp_path / "data" / name).values()) == [text]
    monkeypatch.chdir(tmp_path / "data/Dialogue/LoCoMo")
    assert instructions_of(Path()) == {"multi_hop": "LoCoMo multi_hop"}


def test_a_dialogue_file_is_its_own_task(tmp_path, instructions_of):
    data = write_lines(tmp_path / "data.json", [longmemeval()])
    assert instructions_of(data) == {"knowledge-update": "LongMemEval knowledge_update"}


def test_no_text_is_guessed_or_borrowed_from_another_task(tmp_path, instructions_of):
    assert instructions_of(write_subset(tmp_path / "mine/commonsense")) == {"commonsense": "REALTALK commonsense"}
    with pytest.raises(InputError, match="could be any of LoCoMo/multi_hop, REALTALK/multi_hop"):
        instructions_of(write_subset(tmp_path / "mine/multi_hop"))
    with pytest.raises(InputError, match="no instruction for the subset 'commonsense'"):
        instructions_of(write_subset(tmp_path / "LoCoMo/commonsense"))
