"""The command that audits a dataset."""

import typer

from emem_bench.cli.options import DatasetArgument, Json
from emem_bench.cli.output import percent, print_json, print_table, say, warn


def audit(dataset: DatasetArgument, as_json: Json = False) -> None:
    """Try to pass without memory. Exits with 1 if a cheat works."""
    from emem_bench.datasets.opening import open_dataset
    from emem_bench.suites.standard.episode import StandardEpisode
    from emem_eval.audit import verdicts

    found = verdicts.audit(open_dataset(dataset).pairs(StandardEpisode))
    if as_json:
        print_json(found)
    else:
        rates = ("score", "chance", "blind")
        rows = [
            (f"{row['family']}: {row['cheat']}", *(percent(row[rate]) for rate in rates), "WORKS" * row["works"])
            for row in found["cheats"]
        ]
        print_table("Cheats, in %", ["cheat", "right", "right for the twin", "a blind pick", ""], rows)
        say("\nNo cheat works." if found["passed"] else "\nThis dataset can be passed in part without memory.")
    if found["too_small"]:
        least, families = 2 * verdicts.LEAST_PAIRS, ", ".join(found["too_small"])
        warn(f"With fewer than {least} episodes a family, no cheat can be told from luck: {families}.")
    raise typer.Exit(0 if found["passed"] else 1)
