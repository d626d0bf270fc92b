"""Commands that score a memory with no agent: on retrieval alone, or on answers."""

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

_Memory = Annotated[
    str,
    typer.Option(
        metavar="NAME", help="bm25, dense, verbatim, memgas, tmem, mem0, telemem, module:Class or file.py:Class."
    ),
]
_Embedder = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A sentence-transformers model, or openai/NAME. Default: all-MiniLM-L6-v2."),
]
_Pools = Annotated[
    str | None, typer.Option(metavar="FIRST-LAST", help="Only these conversations or pools, counted from 1.")
]
_TokenCap = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Stop once N tokens are spent. A higher cap resumes it.")
]
_Captions = Annotated[bool, typer.Option(help="Give the memory the captions of LoCoMo's photos.")]


def retrieval(
    data: Annotated[
        Path,
        typer.Argument(metavar="DATA", help="An LMEB or BEIR folder, or a LoCoMo, LoCoMo-Plus or LongMemEval file."),
    ],
    memory: _Memory,
    embedder: _Embedder = None,
    level: Annotated[str, typer.Option(metavar="turn|session", help="What is ranked.")] = "turn",
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Keep each query's scores here, to resume or compare.")
    ] = None,
    instruction: Annotated[str | None, typer.Option(metavar="TEXT", help="A task instruction for every query.")] = None,
    instructions: Annotated[Path | None, typer.Option(metavar="FILE", help="Instructions by subset, in JSON.")] = None,
    pools: _Pools = None,
    model: Annotated[str | None, typer.Option(metavar="openai/NAME|hf/NAME_OR_PATH", help="For the memory.")] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="The model's OpenAI-compatible server.")] = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="memory.KEY, embedder.KEY or model.KEY; repeatable.")
    ] = None,
    token_cap: _TokenCap = None,
    workers: Workers = None,
    as_json: Json = False,
    captions: _Captions = False,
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
    asked = Retrieval(memory, ranked, options, model, base_url, instructions or instruction, pools, token_cap, captions)
    loads_weights = (model or "").startswith("hf/")
    with TemporaryDirectory(prefix="emem-retrieval-") as scratch:
        pool = executor(1 if workers is None and loads_weights else workers, patience=_PATIENCE)
        summary = run_retrieval(data, asked, out or Path(scratch), pool)
    print_json(summary) if as_json else _print_scores(summary)
    _report_trouble(summary, "queries")


def answer(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A LoCoMo or LongMemEval file.")],
    memory: _Memory,
    model: Annotated[
        str,
        typer.Option(metavar="openai/NAME|hf/NAME_OR_PATH", help="The reader. A memory that calls one uses it too."),
    ],
    out: Annotated[Path, typer.Option(metavar="RUN", help="The same command resumes here.")],
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="The model's OpenAI-compatible server.")] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="NAME", help="A model that marks the answers. It can be added afterwards.")
    ] = None,
    judge_url: Annotated[str | None, typer.Option(metavar="URL", help="Its server. Default: the model's.")] = None,
    embedder: _Embedder = None,
    budget: Annotated[int, typer.Option(min=1, metavar="N", help="Tokens of evidence for each question.")] = 1024,
    captions: _Captions = True,
    pools: _Pools = None,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only N questions, the same ones for every memory.")
    ] = None,
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="memory.KEY, embedder.KEY, model.KEY or judge.KEY; repeatable."),
    ] = None,
    token_cap: _TokenCap = None,
    workers: Workers = None,
    threads: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Jobs at once in a worker. Default: 4 for a server, else 1.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score a memory on a reader's answers from what it finds. Exits with 1 if any question failed."""
    from emem_eval.dialogue.answering import Answering, run_answers

    options = key_values(option) | ({} if embedder is None else {"embedder": embedder})
    asked = Answering(memory, model, options, base_url, judge, judge_url, budget, captions, pools, sample, token_cap)
    loads_weights = any(name.startswith("hf/") for name in (model, judge or ""))
    workers = 1 if workers is None and loads_weights else workers
    pool = executor(workers, threads=threads or (1 if loads_weights or workers == 0 else 4), patience=_PATIENCE)
    summary = run_answers(data, asked, out, pool)
    print_json(summary) if as_json else _print_answers(summary)
    _report_trouble(summary, "questions")


def export_lmeb(
    dataset: DatasetArgument, out: Annotated[Path, typer.Option(metavar="DIR")], as_json: Json = False
) -> None:
    """Write the episodes as an LMEB retrieval task set, with the deciding steps as the relevant records."""
    from emem_eval.dialogue import export

    counts = export.export_lmeb(dataset, out)
    print_json({"out": str(out), **counts}) if as_json else say(f"{counts['queries']} queries in {out}")


def _print_scores(summary: dict[str, Any]) -> None:
    rows, total = list(summary["subsets"].items()), {"queries": summary["queries"]}
    if several := len(summary["tasks"]) > 1:
        rows += [(f"task {task}", scores) for task, scores in summary["tasks"].items()]
    if len(summary["memory_types"]) > 1:
        rows += [(f"{kind} memory", scores) for kind, scores in summary["memory_types"].items()]
        rows.append(("mean of types", summary["mean_of_types"] | total))
    rows.append((f"mean of {'tasks' if several else 'subsets'}", summary["mean"] | total))
    rows.append(("mean of queries", summary["pooled"] | total))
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
        say(_spending("Model", usage))
    for note in summary["notes"]:
        say(note)


def _print_answers(summary: dict[str, Any]) -> None:
    groups = summary["subsets"] | {name: summary[name] for name in ("answerable", "unanswerable")}
    columns = list(summary["mean"]["intervals"])

    def cell(group: dict[str, Any], column: str) -> str:
        return "{} [{}, {}]".format(*map(percent, (group[column], *group["intervals"][column])))

    judged = f", judged by {summary['judge']}" if summary["judge"] else ""
    print_table(
        f"{summary['memory']}, read by {summary['model']}{judged}, in % [95% interval]: {summary['format']}",
        ["subset", "questions", *columns],
        [
            (label, group["questions"], *(cell(group, column) for column in columns))
            for label, group in (groups | {"all": summary["mean"]}).items()
            if group["questions"]
        ],
    )
    say(f"\nEvidence: {summary['evidence_tokens']:,.0f} tokens a question, of {summary['budget']:,} allowed.")
    for stage, usage in summary["usage"].items():
        if usage["calls"]:
            say(_spending(stage.capitalize(), usage))
    for note in summary["notes"]:
        say(note)


def _spending(label: str, usage: dict[str, Any]) -> str:
    cost = "" if usage.get("cost") is None else f", costing {usage['cost']:,.2f}"
    tokens = f"{usage['prompt_tokens']:,} tokens in, {usage['completion_tokens']:,} out"
    return f"{label}: {usage['calls']:,} calls, {tokens}{cost}"


def _report_trouble(summary: dict[str, Any], unit: str) -> None:
    """Ends the command, with 1 if anything failed."""
    for problem in summary["problems"].values():
        more = ", ..." if problem["count"] > _SHOWN else ""
        warn(f"{problem['count']} {problem['meaning']} ({', '.join(problem['examples'][:_SHOWN])}{more})")
    if summary["lost_writes"]:
        warn(f"{summary['lost_writes']:,} writes to memory were lost to replies that were unreadable or refused.")
    for failure, count in list(summary["failures"].items())[:_SHOWN]:
        warn(f"{count} of {summary[unit]} {unit} failed, and score 0: {failure}")
    raise typer.Exit(1 if summary["failures"] else 0)
