"""Two runs on the same episodes or queries, case by case. Differences are the first less the second."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from emem_agent import InputError
from emem_bench.storage.folder import read_manifest
from emem_eval.dialogue import accuracy
from emem_eval.dialogue.results import KIND, PairedQuery, is_retrieval_run, pair_runs
from emem_eval.reports.report import age_groups, caveats, clustered_by
from emem_eval.reports.runs import on_shared_episodes, open_runs
from emem_eval.scoring.intervals import Score, difference, mcnemar, mean_of
from emem_eval.scoring.results import Result
from emem_eval.scoring.scores import METRICS, by_family, by_sense, scores_of

_RETRIEVAL_METRICS = ("ndcg@10", "recall@3", "recall@10", "all_recall@10")
_ANSWER_SETTINGS = {"model": "reader", "reader_prompt": "reader's prompt", "judge": "judge", "budget": "budget"}
_TIE = 1e-12


def compare(first: Path, second: Path, metric: str | None = None) -> dict[str, Any]:
    """`metric` is the one that is broken down by family or subset: `success`, `ndcg@10`, or `accuracy` or else `f1`."""
    for kind, is_one, compare_them in (
        ("a retrieval run", is_retrieval_run, _compare_retrieval),
        ("a run of answers", accuracy.is_answer_run, _compare_answers),
    ):
        others = [folder for folder in (first, second) if not is_one(folder)]
        if not others:
            return compare_them(first, second, metric)
        if len(others) == 1:
            if not accuracy.is_answer_run(others[0]):
                read_manifest(others[0], "run")
            raise InputError(f"{first} and {second} cannot be compared: only one of them is {kind}")
    return _compare_episodes(first, second, metric or METRICS[0])


def _compare_episodes(first: Path, second: Path, metric: str) -> dict[str, Any]:
    _check(metric, METRICS)
    for folder in first, second:
        read_manifest(folder, "run")  # Not a folder of runs.
    whole = open_runs([first, second])
    runs = on_shared_episodes(whole)
    ours, theirs = list(runs[0].results.values()), runs[1].results
    notes = caveats(runs)
    if left_out := [f"{more} of {run.label}" for run in whole if (more := len(run.results) - len(ours))]:
        notes.append(
            f"Only the {len(ours)} episodes that both runs have are compared, and not {' or '.join(left_out)}."
        )

    def contrast(group: Sequence[Result], name: str = metric, *, pooled: bool = False) -> dict[str, Any] | None:
        """`pooled` weighs tasks equally, and not families, as a report does within a stretch of gaps."""
        sides = [scores_of(side, name) for side in (group, [theirs[result.task] for result in group])]
        sides = [[score._replace(stratum="") for score in side] for side in sides] if pooled else sides
        return _contrast(*sides) if sides[0] else None

    if contrast(ours) is None:
        raise InputError(f"`metric={metric}`: the runs share no whole pair")
    senses = {sense: contrast(group) for sense, group in by_sense(ours).items()}
    gaps = {
        f"{age.start} to {age.stop - 1}": contrast([result for result in ours if result.gap in age], pooled=True)
        for age in age_groups(ours)
    }
    return {
        "first": runs[0].title,
        "second": runs[1].title,
        "terms": runs[0].terms.model_dump(),
        "complete": not any(run.unsettled for run in runs),
        "notes": notes,
        "note": runs[0].manifest.note,
        "episodes": len(ours),
        "clustered_by": clustered_by(ours),
        "metric": metric,
        "mean": {name: contrast(ours, name) for name in METRICS},
        "families": {name: contrast(group) for name, group in by_family(ours).items()},
        **({"senses": senses, "gaps": gaps} if senses else {}),
    }


def _compare_retrieval(first: Path, second: Path, metric: str | None) -> dict[str, Any]:
    queries = pair_runs(first, second)
    settings = {folder: read_manifest(folder, KIND)["settings"] for folder in (first, second)}
    unlike = settings[first].get("instructions") != settings[second].get("instructions")
    return {
        "terms": {name: settings[first].get(name) for name in ("data", "level", "pools")},
        "notes": ["The runs gave their queries different instructions."] if unlike else [],
        **_compare_queries(first, second, settings, queries, _RETRIEVAL_METRICS, metric, by_subset=True),
    }


def _compare_answers(first: Path, second: Path, metric: str | None) -> dict[str, Any]:
    questions = accuracy.pair_answers(first, second)
    manifests = {folder: read_manifest(folder, accuracy.KIND) for folder in (first, second)}
    settings = {folder: each["settings"] | {"judge": each.get("judge")} for folder, each in manifests.items()}
    unlike = [name for name in _ANSWER_SETTINGS if settings[first].get(name) != settings[second].get(name)]
    metrics = [name for name in ("accuracy", "f1", "abstained") if questions and name in questions[0].first]
    return {
        "terms": {name: settings[first].get(name) for name in accuracy.TERMS},
        "notes": [f"The runs differ in their {_ANSWER_SETTINGS[name]}." for name in unlike],
        **_compare_queries(first, second, settings, questions, metrics, metric, by_subset=False),
    }


def _compare_queries(
    first: Path,
    second: Path,
    settings: dict[Path, dict[str, Any]],
    queries: Sequence[PairedQuery],
    metrics: Sequence[str],
    asked: str | None,
    *,
    by_subset: bool,
) -> dict[str, Any]:
    """`by_subset` weighs subsets equally, and not queries."""
    if not queries:
        raise InputError(f"{first} and {second} hold no query")
    _check(metric := asked or metrics[0], list(queries[0].first))
    # One pool for all the queries, as in a plain corpus, leaves nothing to vary but the queries.
    by_pool = len({query.pool for query in queries}) > 1

    def contrast(group: Sequence[PairedQuery], name: str) -> dict[str, Any]:
        places = [(q.pool if by_pool else f"{q.subset} {q.id}", q.subset if by_subset else "") for q in group]
        return _contrast(
            [Score(query.first[name], *place) for query, place in zip(group, places, strict=True)],
            [Score(query.second[name], *place) for query, place in zip(group, places, strict=True)],
        )

    labels = [_retrieval_label(settings[folder]) for folder in (first, second)]
    if labels[0] == labels[1]:
        labels = [f"{label} in {folder}" for label, folder in zip(labels, (first, second), strict=True)]
    return {
        "first": labels[0],
        "second": labels[1],
        "complete": True,
        "queries": len(queries),
        "clustered_by": "pool" if by_pool else "query",
        "mean_over": "subsets" if by_subset else "queries",
        "metric": metric,
        "mean": {name: contrast(queries, name) for name in dict.fromkeys((*metrics, metric))},
        "subsets": {
            subset: contrast([query for query in queries if query.subset == subset], metric)
            for subset in sorted({query.subset for query in queries})
        },
    }


def _retrieval_label(settings: dict[str, Any]) -> str:
    parts = [f"{key}={value}" for key, value in sorted((settings.get("options") or {}).items())]
    parts += [settings["model"]["name"]] if settings.get("model") else []
    return f"{settings.get('memory')} ({', '.join(parts)})" if parts else str(settings.get("memory"))


def _check(metric: str, known: Sequence[str]) -> None:
    if metric not in known:
        raise InputError(f"`metric`: these runs have no {metric!r}. They have {', '.join(known)}.")


def _contrast(ours: Sequence[Score], theirs: Sequence[Score]) -> dict[str, Any]:
    """McNemar's test takes cases to be independent, so it is repeated on whole clusters, each won by the higher sum."""
    gaps = [one._replace(value=one.value - other.value) for one, other in zip(ours, theirs, strict=True)]
    found, sums = difference(gaps), defaultdict[str, float](float)
    for gap in gaps:
        sums[gap.cluster] += gap.value
    wins, losses = _signs([gap.value for gap in gaps])
    return {
        "first": mean_of(ours),
        "second": mean_of(theirs),
        "difference": found.value,
        "interval": [found.low, found.high],
        "n": found.n,
        "first_higher": wins,
        "second_higher": losses,
        "p": mcnemar(wins, losses),
        "p_clustered": mcnemar(*_signs(list(sums.values()))),
    }


def _signs(values: Sequence[float]) -> tuple[int, int]:
    return sum(value > _TIE for value in values), sum(value < -_TIE for value in values)
