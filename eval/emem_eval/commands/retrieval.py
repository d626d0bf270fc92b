"""Commands that score a memory on retrieval alone."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from emem_agent import InputError
from emem_bench.cli.options import DatasetArgument, Json, Workers, executor, key_values
from emem_bench.cli.output import percent, print_json, print_table, say, warn

_COLUMNS = (
    "ndcg@10",
    "recall@3",
    "recall@10",
    "capped_recall@10",
    "all_recall@3",
    "all_recall@10",
    "precision@10",
    "map@10",
    "mrr@10",
)
_PATIENCE = 30 * 86_400.0  # Embedding a large corpus is one long call.
_SHOWN = 3


def retrieval(
    data: Annotated[
        Path,
        typer.Argument(metavar="DATA", help="An LMEB or BEIR folder, or a LoCoMo, LoCoMo-Plus or LongMemEval file."),
    ],
    memory: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="bm25, dense, verbatim, memgas, tmem, mem0, telemem, module:Class or file.py:Class."
        ),
    ],
    embedder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A sentence-transformers model, or openai/NAME. Default: all-MiniLM-L6-v2."),
    ] = None,
    level: Annotated[str, typer.Option(metavar="turn|session", help="What is ranked.")] = "turn",
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Keep each query's scores here, to resume or compare.")
    ] = None,
    instruction: Annotated[str | None, typer.Option(metavar="TEXT", help="A task instruction for every query.")] = None,
    instructions: Annotated[Path | None, typer.Option(metavar="FILE", help="Instructions by subset, in JSON.")] = None,
    pools: Annotated[
        str | None, typer.Option(metavar="FIRST-LAST", help="Only these conversations or pools, counted from 1.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="openai/NAME|hf/NAME_OR_PATH", help="For the memory.")] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="The model's OpenAI-compatible server.")] = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="memory.KEY, embedder.KEY or model.KEY; repeatable.")
    ] = None,
    token_cap: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop once N tokens are spent. A higher cap resumes it.")
    ] = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Score a memory or an embedder on retrieval alone. Exits with 1 if the memory failed on any query."""
    from emem_eval.dialogue.running import Retrieval, run_retrieval

    if level.lower() not in ("turn", "session"):
        raise InputError(f"--level: give turn or session, not {level!r}")
    if instruction and instructions:
        raise InputError("--instruction and --instructions exclude each other: give one")
    if model and out is None:
        warn("Without --out, the model's replies are not kept, and an interrupted run starts again.")
    options = key_values(option) | ({} if embedder is None else {"embedder": embedder})
    ranked: Any = level.lower()
    asked = Retrieval(memory, ranked, options, model, base_url, instructions or instruction, pools, token_cap)
    loads_weights = (model or "").startswith("hf/")
    with TemporaryDirectory(prefix="emem-retrieval-") as scratch:
        pool = executor(1 if workers is None and loads_weights else workers, patience=_PATIENCE)
        summary = run_retrieval(data, asked, out or Path(scratch), pool)
    print_json(summary) if as_json else _print_scores(summary)
    _report_trouble(summary)
    raise typer.Exit(1 if summary["failures"] else 0)


def export_lmeb(
    dataset: DatasetArgument, out: Annotated[Path, typer.Option(metavar="DIR")], as_json: Json = False
) -> None:
    """Write the episodes as an LMEB retrieval task set, with the deciding steps as the relevant records."""
    from emem_eval.dialogue import export

    counts = export.export_lmeb(dataset, out)
    print_json({"out": str(out), **counts}) if as_json else say(f"{counts['queries']} queries in {out}")


def _print_scores(summary: dict[str, Any]) -> None:
    rows = list(summary["subsets"].items())
    if len(summary["memory_types"]) > 1:
        rows += [(f"{kind} memory", scores) for kind, scores in summary["memory_types"].items()]
    total = {"queries": summary["queries"]}
    rows += [("mean of subsets", summary["mean"] | total), ("mean of queries", summary["pooled"] | total)]
    name = summary["memory"] + (f" with {summary['embedder']}" if summary["embedder"] else "")
    terms = f"{summary['format']}, by {summary['level']}, {'with' if summary['instructions'] else 'no'} instructions"
    print_table(
        f"{name}, in %: {terms}",
        ["subset", "queries", *(column.replace("_recall", "") for column in _COLUMNS)],
        [(label, scores["queries"], *(percent(scores[column]) for column in _COLUMNS)) for label, scores in rows],
    )
    budgets = [point["tokens"] for point in summary["curve"]]
    print_table(
        "Evidence recall, in %, by tokens of evidence",
        ["subset", *map(str, budgets)],
        [(label, *(percent(scores[f"evidence@{budget}"]) for budget in budgets)) for label, scores in rows],
    )
    latency, usage = summary["latency"], summary["usage"]
    say(
        f"\nSearch: median {latency['search_median_ms']:.1f} ms, 95th percentile {latency['search_p95_ms']:.1f} ms, "
        f"{latency['search_seconds']:.1f} s in all. Writing: {latency['write_seconds']:.1f} s."
    )
    if usage["calls"]:
        say(
            f"Model: {usage['calls']:,} calls, {usage['prompt_tokens']:,} tokens in, {usage['completion_tokens']:,} out"
        )
    for note in summary["notes"]:
        say(note)


def _report_trouble(summary: dict[str, Any]) -> None:
    for problem in summary["problems"].values():
        more = ", ..." if problem["count"] > _SHOWN else ""
        warn(f"{problem['count']} {problem['meaning']} ({', '.join(problem['examples'][:_SHOWN])}{more})")
    if summary["lost_writes"]:
        warn(f"{summary['lost_writes']:,} writes to memory were lost to replies that were unreadable or refused.")
    for failure, count in list(summary["failures"].items())[:_SHOWN]:
        warn(f"{count} of {summary['queries']} queries failed, and score 0: {failure}")
