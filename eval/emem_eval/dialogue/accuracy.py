"""A stored run of answers: its scores, and pairing it with another."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from emem_agent import InputError
from emem_agent.models import ModelSpec
from emem_agent.models.usage import text_tokens
from emem_bench.storage.folder import differences, read_manifest
from emem_eval.dialogue.job import PoolResult
from emem_eval.dialogue.reader import AnswerRow, VerdictRow
from emem_eval.dialogue.results import PairedQuery, total_usage
from emem_eval.dialogue.stages import read_rows
from emem_eval.scoring.intervals import Score, rate

KIND = "answer"
ANSWERS = "reader/answers.jsonl"
TERMS = ("data", "answers", "pools", "sample")
_METRICS = ("f1", "accuracy", "abstained")


def is_answer_run(folder: Path) -> bool:
    return (folder / f"{KIND}.json").is_file()


def verdicts_path(folder: Path, judged: Any) -> Path:
    """`judged` is the manifest's `judge`. Each judge has a folder of its own."""
    digest = judged.get("digest") if isinstance(judged, dict) else None
    if not isinstance(digest, str) or not digest.isalnum():
        raise InputError(f"{folder / KIND}.json: its judge has no digest")
    return folder / f"judge-{digest}" / "verdicts.jsonl"


def _scores(row: AnswerRow, verdicts: Mapping[str, VerdictRow] | None) -> dict[str, float]:
    scores = {"f1": row.f1, "abstained": float(row.abstained)}
    if verdicts is not None:
        plain = row.plainly_correct()
        scores["accuracy"] = float(verdicts[row.id].correct if plain is None else plain)
    return scores


def summarise_answers(
    pools: Sequence[PoolResult],
    answers: Sequence[AnswerRow],
    verdicts: Sequence[VerdictRow] | None,
    model: ModelSpec,
    judge: ModelSpec | None,
) -> dict[str, Any]:
    """Questions weigh equally, as in the papers on these datasets."""
    by_id = None if verdicts is None else {verdict.id: verdict for verdict in verdicts}

    def group(rows: Sequence[AnswerRow]) -> dict[str, Any]:
        scored = [(_scores(row, by_id), row.pool if len(pools) > 1 else row.id) for row in rows]
        found = {
            name: rate([Score(scores[name], cluster) for scores, cluster in scored])
            for name in (scored[0][0] if scored else ())
        }
        return {
            "questions": len(rows),
            **{name: found[name].value if name in found else None for name in _METRICS},
            "intervals": {name: [estimate.low, estimate.high] for name, estimate in found.items()},
        }

    usage = {
        "memory": (total_usage(pool.usage for pool in pools), model),
        "reader": (total_usage(row.usage for row in answers), model),
        "judge": (total_usage(row.usage for row in verdicts or ()), judge),
    }
    failures = [row.failure for row in answers if row.failure]
    failures += [f"the judge: {row.failure}" for row in verdicts or () if row.failure]
    return {
        "questions": len(answers),
        "pools": len(pools),
        "clustered_by": "pool" if len(pools) > 1 else "question",
        "mean": group(answers),
        "answerable": group([row for row in answers if row.reference is not None]),
        "unanswerable": group([row for row in answers if row.reference is None]),
        "subsets": {
            name: group([row for row in answers if row.subset == name]) for name in sorted({r.subset for r in answers})
        },
        "evidence_tokens": fmean(text_tokens(query.evidence) for pool in pools for query in pool.queries),
        "usage": {name: asdict(used) | {"cost": spec and spec.cost(used)} for name, (used, spec) in usage.items()},
        "failures": dict(Counter(failures)),
    }


def pair_answers(first: Path, second: Path) -> list[PairedQuery]:
    """Refuses runs that are unfinished, or that differ in their questions. `accuracy` needs a judge in both."""
    manifests = [read_manifest(folder, KIND) for folder in (first, second)]
    terms = [{name: manifest["settings"].get(name) for name in TERMS} for manifest in manifests]
    if changed := differences(terms[0], terms[1]):
        raise InputError(f"{first} and {second} cannot be compared: {'; '.join(changed)}")
    judged = all(manifest.get("judge") for manifest in manifests)
    sides = []
    for folder, manifest in zip((first, second), manifests, strict=True):
        rows = read_rows(folder / ANSWERS, AnswerRow).values()
        verdicts = read_rows(verdicts_path(folder, manifest["judge"]), VerdictRow) if judged else None
        unjudged = verdicts is not None and any(r.plainly_correct() is None and r.id not in verdicts for r in rows)
        if len(rows) != manifest.get("questions") or unjudged:
            raise InputError(f"{folder}: this run is unfinished. Run the same command again to finish it.")
        sides.append({(row.pool, row.subset, row.id): _scores(row, verdicts) for row in rows})
    if sides[0].keys() != sides[1].keys():
        raise InputError(f"{first} and {second} cannot be compared: their questions differ")
    return [PairedQuery(*key, sides[0][key], sides[1][key]) for key in sorted(sides[0])]
