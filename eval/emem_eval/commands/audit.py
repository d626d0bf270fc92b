"""The command that audits a dataset."""

from typing import Any

import typer

from emem_bench.cli.options import DatasetArgument, Json
from emem_bench.cli.output import percent, print_json, print_table, say, warn


def audit(dataset: DatasetArgument, as_json: Json = False) -> None:
    """Try to pass by a shortcut. Exits with 1 if one works."""
    from emem_bench.datasets.opening import open_dataset
    from emem_bench.suites.life.episode import Life
    from emem_bench.suites.standard.episode import StandardEpisode
    from emem_eval.audit import lives, playing, verdicts

    opened = open_dataset(dataset)
    if opened.suite == "life":
        found = lives.audit_lives(opened.pairs(Life), opened.settings)
        show, least = _show_lives, f"{lives.LEAST_TASKS} tasks"
    else:
        found = verdicts.audit(opened.pairs(StandardEpisode)) | {"agents": playing.script_scores(opened.episodes())}
        show, least = _show_standard, f"{2 * verdicts.LEAST_PAIRS} episodes"
    (print_json if as_json else show)(found)
    if found["too_small"]:
        warn(f"With fewer than {least} a family, no cheat can be told from luck: {', '.join(found['too_small'])}.")
    raise typer.Exit(0 if found["passed"] else 1)


def _score(row: dict[str, Any]) -> str:
    return f"{percent(row['score'])} ({percent(row['low'])} to {percent(row['high'])})"


def _show_standard(found: dict[str, Any]) -> None:
    rates = ("score", "chance", "blind")
    rows = [
        (f"{row['family']}: {row['cheat']}", *(percent(row[rate]) for rate in rates), "WORKS" * row["works"])
        for row in found["cheats"]
    ]
    print_table("Cheats, in %", ["cheat", "right", "right for the twin", "a blind pick", ""], rows)
    scores = [(f"{row['agent']}: {row['on']}", _score(row)) for row in found["agents"]]
    print_table("Short scripts that do remember, in %", ["agent", "success"], scores)
    text, dictionary = (percent(row["score"]) for row in found["agents"] if row["on"] == "all")
    verdict = (
        "Without a memory, nothing tried beats chance."
        if found["passed"]
        else "It can be passed in part without memory."
    )
    say(
        f"\n{verdict} "
        f"A simple memory goes far: text-only scores {text}% with no frame, and last-seen {dictionary}% with captions. "
        "To rank memories, use the life suite."
    )


def _show_lives(found: dict[str, Any]) -> None:
    def verdict(row: dict[str, Any]) -> str:
        return "FAILS" if row["fails"] else "suspect" * (row["most"] is not None and row["low"] > row["most"])

    rows = [
        (f"{row['agent']}: {row['on']}", _score(row), percent(row["chance"]), percent(row["most"]), verdict(row))
        for row in found["agents"]
        if row["on"] in ("all", "seen", "hard") or row["agent"] == "last-seen" or verdict(row)
    ]
    print_table("Agents that are told the candidates, in %", ["agent", "success", "chance", "at most", ""], rows)
    best = {row["family"]: row for row in sorted(found["cheats"], key=lambda row: row["score"] - row["chance"])}
    cheats = [
        (f"{row['family']}: {row['cheat']}", _score(row), percent(row["chance"]), "WORKS" * row["works"])
        for row in found["cheats"]
        if row["works"] or row is best[row["family"]]
    ]
    title = f"Of {len(found['cheats'])} shortcuts, each hard family's best and any that works, in %"
    print_table(title, ["shortcut", "right", "chance", ""], cheats)
    figures = [
        (row["figure"], f"{round(row['value'], 2):g}", row["bound"] or "", "FAILS" * row["fails"])
        for row in found["figures"]
    ]
    print_table("Figures of the rules", ["figure", "value", "must be", ""], figures)
    say("\nNothing that was tried fails by more than luck." if found["passed"] else "\nThis dataset fails its audit.")
