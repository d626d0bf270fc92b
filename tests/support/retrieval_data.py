"""Small retrieval sets of our own making, and an executor that needs no processes."""

import json

TURNS = {
    "scene_1_session_1_turn_1": "Ana: My sister adopted a greyhound.",
    "scene_1_session_1_turn_2": "Ben: I painted the fence of the café.",
    "scene_1_session_2_turn_1": "Ana: The spare key is under the pot.",
    "scene_2_session_1_turn_1": "Cy: My greyhound, the greyhound of greyhounds.",
    "scene_2_session_1_turn_2": "Di: We bought a piano.",
}
TITLE = "Data time: 01:56 PM on Monday 08 May, 2023 - Session 1"


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (row if isinstance(row, str) else json.dumps(row, ensure_ascii=False) for row in rows)
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def write_lmeb(root):
    """Two subsets that share a corpus. BM25 gets `facts` right, and finds one of the two documents of `both`."""
    ids = list(TURNS)
    write_lines(root / "corpus.jsonl", [{"id": id, "title": TITLE, "text": text} for id, text in TURNS.items()])
    scenes = [
        {"scene_id": "scene_1", "candidate_doc_ids": ids[:3]},
        {"scene_id": "scene_2", "candidate_doc_ids": ids[3:]},
    ]
    write_lines(root / "candidates.jsonl", scenes)
    facts = [{"id": "scene_1_q_1", "text": "greyhound"}, {"id": "scene_2_q_1", "text": "piano"}]
    write_lines(root / "facts/queries.jsonl", facts)
    write_lines(root / "facts/qrels.tsv", [f"scene_1_q_1\t{ids[0]}\t1", f"scene_2_q_1\t{ids[4]}\t1"])
    write_lines(root / "both/queries.jsonl", [{"id": "scene_1_q_2", "text": "fence"}])
    write_lines(root / "both/qrels.tsv", [f"scene_1_q_2\t{ids[0]}\t1", f"scene_1_q_2\t{ids[1]}\t1"])
    return root


def locomo(evidence=("D1:2",)):
    conversation = {
        "session_10": [{"speaker": "Ana", "dia_id": "D10:1", "text": "I sold the piano."}],
        "session_10_date_time": "9:05 am on 2 July, 2023",
        "session_1": [
            {"speaker": "Ana", "dia_id": "D1:1", "text": "Hello."},
            {"speaker": "Ben", "dia_id": "D1:2", "text": "I have a greyhound. "},
        ],
        "session_1_date_time": "1:56 pm on 8 May, 2023",
    }
    question = {"question": "Who has a greyhound?", "evidence": list(evidence), "category": 4}
    return {"sample_id": "talk", "conversation": conversation, "qa": [question]}


def longmemeval(id="q"):
    return {
        "question_id": id,
        "question_type": "knowledge-update",
        "question": "Which piano?",
        "haystack_session_ids": ["answer_1", "other"],
        "haystack_dates": ["2023/05/27 (Sat) 10:20", "2023/05/25 (Thu) 20:21"],
        "haystack_sessions": [
            [{"role": "user", "content": "A grand piano.", "has_answer": True}],
            [{"role": "user", "content": "Hello."}],
        ],
        "answer_session_ids": ["answer_1"],
    }
