"""The command line. It is thin, and each command imports what it needs only when it runs."""

import logging
import sys
from pathlib import Path
from typing import NoReturn

import typer

from emem_agent import InputError
from emem_bench.cli import datasets, doctor, evaluation, exports, reading, retrieval, sheets, training
from emem_bench.cli.options import with_bare_ray
from emem_bench.cli.output import plain
from emem_bench.errors import IncompleteError
from scene_builder.errors import BackendError, SceneInputError

_RESUME = "What was finished is kept: run the same command again to resume."

app = typer.Typer(
    help="Does your household agent remember? Generate episodes, run agents on them, read the scores.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(evaluation.demo)
app.command()(datasets.generate)
app.command()(datasets.validate)
app.command()(datasets.stats)
app.command()(datasets.audit)
app.command("eval")(evaluation.evaluate)
app.command()(reading.report)
app.command()(reading.compare)
app.command()(reading.view)
app.command()(reading.play)
app.command()(retrieval.retrieval)
app.command()(training.train)
app.command()(doctor.doctor)
export = typer.Typer(help="Write a dataset in another form.", no_args_is_help=True)
export.command()(exports.hf)
export.command()(exports.lmeb)
export.command("sft")(training.export_sft)
app.add_typer(export, name="export")
sheet = typer.Typer(help="Draw a contact sheet.", no_args_is_help=True)
sheet.command()(sheets.types)
sheet.command()(sheets.home)
app.add_typer(sheet, name="sheet")


def main() -> None:
    logging.basicConfig(format="%(message)s")
    sys.path.append(str(Path.cwd()))  # For `module:Class`, as `python -m` would allow.
    try:
        app(with_bare_ray(sys.argv[1:]), prog_name="emem-bench")
    except (InputError, SceneInputError) as error:
        _fail(2, str(error))
    except (IncompleteError, BackendError) as error:
        _fail(1, str(error))
    except OSError as error:
        _fail(1, f"{error.filename or 'a file'}: {error.strerror or error}. {_RESUME}")
    except SystemExit as stop:
        if stop.code == 130:
            _fail(130, f"interrupted. {_RESUME}")
        raise


def _fail(status: int, message: str) -> NoReturn:
    print(f"Error: {plain(message)}", file=sys.stderr)
    raise SystemExit(status)
