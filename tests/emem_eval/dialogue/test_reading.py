import json
from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from damage import damaged
from emem_agent import InputError, Record
from emem_eval.dialogue.qrels import read_qrels
from emem_eval.dialogue.reading import read_tasks
from retrieval_data import TITLE, TURNS, locomo, longmemeval, write_lines, write_lmeb


def read_json(tmp_path, *items):
    (tmp_path / "data.json").write_text(json.dumps(items, indent=1))
    return read_tasks(tmp_path / "data.json")


def test_lmeb_subsets_share_a_corpus_and_each_query_gets_its_scene(tmp_path):
    write_lmeb(tmp_path / "Dialogue/Talk")
    tasks = read_tasks(tmp_path)
    assert list(tasks.subsets) == ["Dialogue/Talk/both", "Dialogue/Talk/facts"]
    assert {(subset.memory_type, subset.task) for subset in tasks.subsets.values()} == {("dialogue", "Dialogue/Talk")}
    assert [([query.id for query in pool.queries], len(pool.records)) for pool in tasks.pools] == [
        (["scene_1_q_2", "scene_1_q_1"], 3),
        (["scene_2_q_1"], 2),
    ]
    id = "scene_1_session_1_turn_1"
    when = datetime(2023, 5, 8, 13, 56)
    assert tasks.pools[0].records[0] == Record(id, f"{TITLE} {TURNS[id]}", when, "scene_1_session_1", "Ana")
    assert not tasks.problems.found


def test_beir_with_numeric_ids_grades_and_queries_of_other_splits(tmp_path):
    write_lines(tmp_path / "corpus.jsonl", [{"_id": 1, "text": "one", "title": None}, {"_id": 2.0, "text": "two"}])
    write_lines(tmp_path / "queries.jsonl", [{"_id": 7, "text": "one?"}, {"_id": "8", "text": "for training"}])
    write_lines(tmp_path / "qrels/test.tsv", ["query-id\tcorpus-id\tscore", "7\t1\t2", "7\t2\t0"])
    tasks = read_tasks(tmp_path)
    assert (tasks.format, [record.id for record in tasks.pools[0].records]) == ("beir", ["1", "2"])
    assert [(query.id, query.relevant) for query in tasks.queries()] == [("7", {"1": 2})]
    assert list(tasks.problems.found) == ["no_relevant"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("é", "e\u0301").encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
        lambda text: text.replace('"id"', '"_id"').rstrip().encode(),
    ],
)
def test_files_read_the_same_however_they_were_saved(tmp_path, save):
    before = read_tasks(write_lmeb(tmp_path)).digest()
    for path in tmp_path.rglob("*.*"):
        path.write_bytes(save(path.read_text("utf-8")))
    assert read_tasks(tmp_path).digest() == before


@pytest.mark.parametrize(
    "lines",
    [
        ["q\td 1\t2"],
        ["JudgedQuery ID\tCorpus ID\tScore", "q\td 1\t2.0\t", "\t\t"],
        ["score;doc_id;qid", '2;"d 1";q'],
        ["frage,dokument,wert", "q, d 1 ,2"],
        ["q\t0\td 1\t2"],
    ],
)
def test_judgements_in_their_usual_forms(tmp_path, lines):
    assert read_qrels(write_lines(tmp_path / "qrels.tsv", lines)) == {"q": {"d 1": 2}}


def test_unknown_ids_are_counted_and_stay_in_the_denominator(tmp_path):
    lines = ["scene_1_q_2\tscene_2_session_1_turn_1\t1", "scene_1_q_2\tghost\t1", "nobody\tghost\t1"]
    write_lines(write_lmeb(tmp_path) / "both/qrels.tsv", lines)
    write_lines(tmp_path / "candidates.jsonl", [{"scene_id": "scene_1", "candidate_doc_ids": [*list(TURNS)[:3], 9]}])
    write_lines(tmp_path / "both/queries.jsonl", [{"id": "scene_1_q_2", "text": None}])
    tasks = read_tasks(tmp_path)
    assert tasks.problems.found == {
        "empty_queries": ["both/scene_1_q_2"],
        "unknown_candidates": ["scene_1: 9"],
        "unknown_queries": ["both/nobody"],
        "outside_pool": ["both/scene_1_q_2: scene_2_session_1_turn_1"],
        "unknown_documents": ["both/scene_1_q_2: ghost"],
        "no_pool": ["facts/scene_2_q_1"],
    }
    assert "ghost" in next(tasks.queries()).relevant


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        (
            "corpus.jsonl",
            ['{"id": 1, "text": "a"}', '{"id": 2, "text'],
            r"corpus.jsonl, line 2: this is not valid JSON",
        ),
        ("corpus.jsonl", ["", {"id": 1}], r"corpus.jsonl, line 2: the field 'text' is missing"),
        ("corpus.jsonl", [{"id": 1, "text": "a"}, {"id": "1", "text": "b"}], "line 2: the id '1' was used earlier"),
        ("corpus.jsonl", ["version https://git-lfs.github.com/spec/v1"], "Git LFS pointer"),
        ("corpus.jsonl", ["[" * 100_000], "corpus.jsonl, line 1: JSON may be nested"),
        ("corpus.jsonl", ['{"id": ' + "1" * 5000 + ', "text": "a"}'], "corpus.jsonl, line 1: Exceeds the limit"),
        ("candidates.jsonl", [], "candidates.jsonl: the file is empty"),
        ("both/qrels.tsv", ["a\tb\t1", "a" * 140_000 + "\tb\t1"], "qrels.tsv, line 2: field larger"),
        ("both/queries.jsonl", [], "queries.jsonl: the file is empty"),
        ("both/qrels.tsv", ["a\tb\t1", "a\tc\thigh"], "qrels.tsv, line 2: the score 'high'"),
        ("both/qrels.tsv", ["a\tb\tNaN", "a\tc\t1"], "qrels.tsv, line 1: the score 'NaN'"),
        ("both/qrels.tsv", ["a\tb"], "qrels.tsv, line 1: expected a query id"),
        ("both/qrels.tsv", ["a\tb\t1"], "qrels.tsv: no line names both"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(tmp_path, name, lines, message):
    write_lines(write_lmeb(tmp_path) / name, lines)
    with pytest.raises(InputError, match=message):
        read_tasks(tmp_path)


@pytest.mark.parametrize(
    ("name", "renamed", "message"),
    [
        ("both/queries.jsonl", "both/old", "both: there are judgements, but no queries.jsonl"),
        ("both/queries.jsonl", "both/Queries.jsonl", "both/Queries.jsonl: name this file queries.jsonl"),
        ("candidates.jsonl", "Candidates.JSONL", "name this file candidates.jsonl"),
        ("corpus.jsonl", "lost/corpus.jsonl", "lost: there is a corpus.jsonl, but no queries.jsonl"),
    ],
)
def test_a_folder_with_a_broken_subset_is_not_scored_without_it(tmp_path, name, renamed, message):
    (tmp_path / renamed).parent.mkdir(exist_ok=True)
    (write_lmeb(tmp_path) / name).rename(tmp_path / renamed)
    with pytest.raises(InputError, match=message):
        read_tasks(tmp_path)


def test_each_real_folder_is_read_once_and_under_its_own_name(tmp_path):
    root = write_lmeb(tmp_path / "data")
    (root / "both/again").symlink_to(".")
    (root / "alias").symlink_to("facts")
    (root / "up").symlink_to("..")
    (root / "more").symlink_to(write_lmeb(tmp_path / "other") / "facts")
    assert list(read_tasks(root).subsets) == ["both", "facts", "more"]
    (root / "both/candidates.jsonl").symlink_to("nowhere")
    with pytest.raises(InputError, match=r"both/candidates\.jsonl: this leads to no file"):
        read_tasks(root)


def test_a_large_corpus_is_read_by_line_and_an_endless_line_is_refused(tmp_path, monkeypatch):
    before = read_tasks(write_lmeb(tmp_path)).digest()
    monkeypatch.setattr("emem_bench.storage.text.LONGEST_LINE", 200)
    assert read_tasks(tmp_path).digest() == before
    whole = (tmp_path / "corpus.jsonl").read_bytes()
    for end, message in (b"\0" * 999, "line 6: a line may be"), (b'{"id": \n', "line 6: this is not valid JSON"):
        (tmp_path / "corpus.jsonl").write_bytes(whole + end)
        with pytest.raises(InputError, match=message):
            read_tasks(tmp_path)


def test_photo_captions_are_added_on_request_and_otherwise_counted(tmp_path):
    item = locomo()
    item["conversation"]["session_1"][0]["blip_caption"] = "a red kite"
    plain = read_json(tmp_path, item)
    assert plain.pools[0].records[0].text.endswith("Hello.")
    assert plain.problems.found == {"dropped_captions": ["talk: D1:1"]}
    captioned = read_tasks(tmp_path / "data.json", captions=True)
    assert captioned.pools[0].records[0].text.endswith("Hello. [shares a photo: a red kite]")
    assert not captioned.problems.found


def test_locomo_is_worded_as_lmeb_words_it_and_its_evidence_is_repaired(tmp_path):
    tasks = read_json(tmp_path, locomo(["D1:02; D10:1", "D4:4"]))
    assert [record.id for record in tasks.pools[0].records] == ["D1:1", "D1:2", "D10:1"]
    assert tasks.pools[0].records[1].text == f"{TITLE}, Turn 2 Ben: I have a greyhound."
    (query,) = tasks.queries()
    assert (tasks.format, query.subset, list(query.relevant)) == ("locomo", "single_hop", ["D1:2", "D10:1", "D4:4"])
    assert tasks.problems.found == {"repaired": ["talk/1: D1:02; D10:1"], "unknown_documents": ["talk/1: D4:4"]}


def test_longmemeval_is_put_in_order_and_hides_which_session_has_the_answer(tmp_path):
    tasks = read_json(tmp_path, longmemeval(), longmemeval("q2_abs"))
    (query,) = tasks.queries()
    assert (tasks.format, query.relevant, query.sessions) == ("longmemeval", {"D2:1": 1}, ("D2",))
    assert "answer" not in repr(tasks.pools[0].records)
    assert tasks.problems.found == {"abstentions": ["q2_abs"]}


def test_locomo_plus_pools_its_cues(tmp_path):
    cues = [{"cue_dialogue": cue, "trigger_query": "Now?", "relation_type": "goal"} for cue in ("A", "B", "A")]
    tasks = read_json(tmp_path, *cues)
    assert [record.text for record in tasks.pools[0].records] == ["A", "B"]
    assert [list(query.relevant) for query in tasks.queries()] == [["cue-1"], ["cue-2"], ["cue-1"]]


def test_what_is_no_task_set_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no queries\.jsonl"):
        read_tasks(tmp_path)
    with pytest.raises(InputError, match=r"missing\.json: No such file"):
        read_tasks(tmp_path / "missing.json")
    with pytest.raises(InputError, match="not a LoCoMo"):
        read_json(tmp_path, {"question": "?"})
    with pytest.raises(InputError, match="'talk' is used by 2 items"):
        read_json(tmp_path, locomo(), locomo())


def assert_no_id_is_lost_unannounced(tasks):
    announced = str(tasks.problems.found)
    for pool in tasks.pools:
        ids = [record.id for record in pool.records]
        assert len(set(ids)) == len(ids)
        for query in pool.queries:
            assert query.subset in tasks.subsets and all(id in ids or id in announced for id in query.relevant)
    assert len(tasks.digest()) == 64


CUE = {"cue_dialogue": "A: I gave up sugar.", "trigger_query": "Cake?", "relation_type": "state"}


@settings(max_examples=200)
@given(st.sampled_from([locomo(), longmemeval(), CUE]).flatmap(damaged))
def test_any_damage_to_a_dialogue_is_refused_or_loses_no_id_unannounced(tmp_path_factory, item):
    with suppress(InputError):
        assert_no_id_is_lost_unannounced(read_json(tmp_path_factory.getbasetemp(), item))


@given(st.sampled_from(["corpus.jsonl", "candidates.jsonl", "facts/queries.jsonl"]), st.data())
def test_any_damage_to_a_folder_is_refused_or_loses_no_id_unannounced(tmp_path_factory, name, data):
    path = write_lmeb(root := tmp_path_factory.getbasetemp() / "damaged") / name
    rows = data.draw(damaged(list(map(json.loads, path.read_text("utf-8").splitlines()))))
    write_lines(path, map(json.dumps, rows))
    with suppress(InputError):
        assert_no_id_is_lost_unannounced(read_tasks(root))
