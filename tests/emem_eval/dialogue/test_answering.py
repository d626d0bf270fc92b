"""The reader and the judge are scripted, so these figures test the scoring and say nothing of any memory."""

import json

import pytest
import typer
from typer.testing import CliRunner

from emem_agent import InputError
from emem_bench.errors import IncompleteError
from emem_bench.jobs.in_process import InProcessExecutor
from emem_eval.commands.retrieval import answer
from emem_eval.dialogue.answering import Answering, run_answers
from emem_eval.reports.comparison import compare
from emem_eval.reports.formats import render
from model_server import FILTERED, QUOTA, ModelServer, text_of
from retrieval_data import locomo, longmemeval, write_lines, write_lmeb
from toy_memory import HASHED

# Each question, with what the file says of it and the reader's reply if the evidence holds the question's last word.
QUESTIONS = {
    "Who has a greyhound": ({"category": 4, "answer": "Ben"}, "ben"),
    "What colour is the kite": ({"category": 4, "answer": "bright red"}, "red"),
    "When did Ana sell the piano": ({"category": 2, "answer": 2023}, 1999),
    "Where is the moon": ({"category": 2, "answer": "up"}, None),
    "When did Ben sell the piano": ({"category": 5, "adversarial_answer": "July"}, "July"),
    "Why does Ana have a greyhound": ({"category": 5, "adversarial_answer": "fun"}, "Not mentioned."),
}


def reply(request):
    text = text_of(request)
    if "\nReference: " in text:
        return {"correct": "Answer: red" in text}
    evidence, _, question = text.partition("Memories:")[2].rpartition("Question: ")
    if question in QUESTIONS:
        return {"answer": QUESTIONS[question][1] if question.split()[-1] in evidence else "not mentioned"}
    return None


@pytest.fixture
def server():
    with ModelServer(reply) as server:
        yield server


@pytest.fixture
def data(tmp_path):
    item = locomo() | {"qa": [{"question": question, **fields} for question, (fields, _) in QUESTIONS.items()]}
    item["conversation"]["session_1"][0]["blip_caption"] = "a red kite"
    return write_lines(tmp_path / "data.json", [item])


@pytest.fixture
def run(tmp_path, data, server):
    def run(memory="bm25", out="run", data=data, options=None, **more):
        asked = Answering(memory, "openai/reader", options or {}, server.url, **more)
        return run_answers(data, asked, tmp_path / out, InProcessExecutor())

    return run


def asked(server, mark="\nQuestion: "):
    return [text for text in map(text_of, server.requests) if mark in text]


def test_f1_accuracy_and_abstention_by_category(run, server):
    summary = run(judge="openai/judge", options={"judge.input_price": "1e6", "judge.output_price": "0"})
    groups = summary["subsets"] | {name: summary[name] for name in ("answerable", "unanswerable", "mean")}
    assert {name: [g["questions"], g["f1"], g["accuracy"], g["abstained"]] for name, g in groups.items()} == {
        "single_hop": [2, pytest.approx(5 / 6), 1, 0],
        "temporal_reasoning": [2, 0, 0, 0.5],
        "adversarial": [2, 0.5, 0.5, 0.5],
        "answerable": [4, pytest.approx(5 / 12), 0.5, 0.25],
        "unanswerable": [2, 0.5, 0.5, 0.5],
        "mean": [6, pytest.approx(4 / 9), 0.5, pytest.approx(1 / 3)],
    }
    assert summary["mean"]["intervals"]["accuracy"] == pytest.approx([0.19, 0.81], abs=0.01)
    usage = summary["usage"]
    assert [usage[stage]["calls"] for stage in ("memory", "reader", "judge")] == [0, 6, 3]
    assert usage["judge"]["cost"] == usage["judge"]["prompt_tokens"] > 0
    assert {request["model"] for request in server.requests if "Reference" in text_of(request)} == {"judge"}
    assert not any("bright" in text or "fun" in text for text in asked(server, "Memories:"))


def test_the_reader_gets_the_date_and_abstention_questions_are_kept(run, server, tmp_path):
    more = {"question_date": "2023/05/26 (Fri) 08:00", "answer": "grand"}
    data = write_lines(tmp_path / "long.json", [longmemeval() | more, longmemeval("q_abs") | more])
    summary = run(data=data)
    assert (summary["unanswerable"]["questions"], summary["clustered_by"], summary["mean"]["accuracy"]) == (
        1,
        "pool",
        None,
    )
    assert len(asked(server, "asked at 08:00 AM on Friday 26 May, 2023.\nQuestion: Which piano?")) == 2


def test_what_a_memory_wrote_itself_reaches_the_reader_with_its_date(run, server):
    fact = {"text": "A sale took place.", "turns": [1], "entity": "", "bridges": []}
    reading = {"topic": "life", "profile": "", "facts": [fact], "horizons": []}
    server.answer = lambda request: reading if "Scene:" in text_of(request) else reply(request)
    assert run("tmem", options={"embedder": HASHED})["usage"]["memory"]["calls"] == 2
    assert asked(server, "Said on 02 July, 2023: A sale took place.")


def test_no_reply_is_paid_for_twice_through_an_outage_a_cap_and_a_change_of_judge(run, server):
    server.answer = lambda request: QUOTA if "Question: What colour" in text_of(request) else reply(request)
    with pytest.raises(IncompleteError, match="quota"):
        run()
    server.answer = reply
    with pytest.raises(IncompleteError, match="`token_cap` is 1"):
        run(token_cap=1)
    before = len(asked(server))
    spent = run()["usage"]["reader"]
    assert len(asked(server)) - before == 5
    with pytest.raises(IncompleteError, match="judge stopped"):
        run(judge="openai/judge", token_cap=spent["prompt_tokens"] + spent["completion_tokens"] + 1)
    first, _, again = run(judge="openai/judge"), run(judge="openai/other"), run(judge="openai/judge")
    assert first == again
    assert (len(asked(server)) - before, len(asked(server, "Reference: "))) == (5 + 6, 6)
    with pytest.raises(InputError, match="budget was 1024 and is now 64"):
        run(budget=64)


def test_a_failure_scores_0_and_is_no_abstention(run, server):
    def refuse(request):
        return FILTERED if "Why does Ana" in text_of(request) or "Answer: red" in text_of(request) else reply(request)

    server.answer = refuse
    summary = run(judge="openai/judge")
    assert (summary["unanswerable"]["f1"], summary["subsets"]["single_hop"]["accuracy"]) == (0, 0.5)
    assert [failure.split(":")[0] for failure in summary["failures"]] == ["RequestRefused", "the judge"]


def test_runs_are_compared_on_the_same_sample_of_questions(run, tmp_path):
    run(judge="openai/judge"), run(out="blind", captions=False), run(out="some", sample=3)
    run(out="terse", budget=1)
    assert compare(tmp_path / "run", tmp_path / "terse")["metric"] == "f1"
    run(out="terse", budget=1, judge="openai/judge")
    comparison = compare(tmp_path / "run", tmp_path / "terse")
    found = comparison["mean"]["accuracy"]
    assert (found["first_higher"], found["second_higher"], found["difference"]) == (2, 1, pytest.approx(1 / 6))
    assert comparison["notes"] == ["The runs differ in their budget."]
    assert "Mean over queries" in render(comparison, "text")
    with pytest.raises(InputError, match="cannot be compared: sample"):
        compare(tmp_path / "run", tmp_path / "some")
    run("verbatim", "other", options={"embedder": HASHED}, sample=3)
    assert compare(tmp_path / "some", tmp_path / "other")["queries"] == 3
    assert run(out="blind", captions=False)["subsets"]["single_hop"]["abstained"] == 0.5


def test_data_without_answers_and_wrong_judges_are_refused_before_any_call(run, server, tmp_path):
    with pytest.raises(InputError, match="lmeb data, which has no answers"):
        run(data=write_lmeb(tmp_path / "lmeb"))
    with pytest.raises(InputError, match="question 1: the field 'answer' is missing"):
        run(data=write_lines(tmp_path / "bare.json", [locomo()]))
    with pytest.raises(InputError, match="`judge`: give openai/NAME"):
        run(judge="gpt")
    with pytest.raises(InputError, match=r"judge\.temperature needs `judge`"):
        run(options={"judge.temperature": "1"})
    assert not server.requests


def test_the_command_prints_a_table_or_one_object(data, server, tmp_path):
    (app := typer.Typer()).command()(answer)
    words = [str(data), "--memory=bm25", "--model=openai/reader", f"--base-url={server.url}", "--workers=0"]
    words += ["--threads=2", "--judge=openai/judge", f"--out={tmp_path / 'run'}"]
    assert "50.0 [18.8, 81.2]" in CliRunner().invoke(app, words, catch_exceptions=False).stdout
    assert json.loads(CliRunner().invoke(app, [*words, "--json"]).stdout)["questions"] == 6
