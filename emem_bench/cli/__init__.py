"""The `emem-bench` program. Each package names its commands in the entry-point group `emem_bench.commands`."""

import io
import sys
from collections.abc import Callable
from configparser import ConfigParser
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NoReturn, get_type_hints

import typer
from typer.core import TyperCommand

from emem_agent import InputError
from emem_bench.cli import output
from emem_bench.cli.options import with_bare_ray, with_plain_numbers

_GROUP = "emem_bench.commands"
_RESUME = "What was finished is kept: run the same command again to resume."
_PARENTS = {
    "import": "Make a dataset of episodes that were recorded elsewhere.",
    "export": "Write a dataset in another form.",
    "sheet": "Draw a contact sheet.",
}
# The order of `--help`, which is that of a first visit. Any other command follows these.
_FIRST = "demo generate validate stats audit eval sweep report compare view play retrieval train rounds grade doctor"


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        whole = [name for name, hint in get_type_hints(self.callback).items() if hint in (int, int | None)]
        flags = {flag for option in self.params if option.name in whole for flag in option.opts}
        return super().parse_args(ctx, with_plain_numbers(args, flags))

    def invoke(self, ctx: Any) -> Any:
        output.speak_for({flag: option.name for option in self.params for flag in option.opts if flag[:2] == "--"})
        return super().invoke(ctx)


def find_commands() -> dict[str, Callable[..., None]]:
    """Each command's function, by the words that run it, such as `export hf`."""
    # importlib.metadata would find the same file, but importing it adds a fifth to every start.
    files = (file for folder in sys.path for file in Path(folder).glob("emem_bench-*.dist-info/entry_points.txt"))
    groups = ConfigParser(delimiters="=")
    groups.read(islice(files, 1), "utf-8")
    if _GROUP not in groups:
        raise InputError(
            "no commands were found, since emem-bench is not installed or was installed from older code. "
            "In a clone of emem-bench, run: pip install -e ."
        )
    found = {words: function for table in groups[_GROUP].values() for words, function in resolve_name(table).items()}
    return {words: found[words] for words in _FIRST.split() if words in found} | found


def program(only: str | None = None) -> typer.Typer:
    """With `only`, commands that begin with another word are just listed, which saves reading their options."""
    app = typer.Typer(
        help="Does your household agent remember? Generate episodes, run agents on them, read the scores.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    parents = {name: typer.Typer(help=purpose, no_args_is_help=True) for name, purpose in _PARENTS.items()}
    for name, parent in parents.items():
        app.add_typer(parent, name=name)
    for words, function in find_commands().items():
        first, _, second = words.partition(" ")
        register = (parents[first] if second else app).command(second or first, cls=_Command, help=function.__doc__)
        register(function if only in (None, first) else lambda: None)
    return app


def main() -> None:
    arguments = with_bare_ray(sys.argv[1:])
    run(lambda: program(next((word for word in arguments if word[:1] != "-"), ""))(arguments, prog_name="emem-bench"))


def run(command: Callable[[], object]) -> None:
    """Turns what a user can mend into one message and an exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name that the terminal cannot show must not cost the results.
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.path.append(str(Path.cwd()))  # For `module:Class`, as `python -m` would allow.
    try:
        command()
    except SystemExit as stop:
        if stop.code == 130:
            _fail(130, f"interrupted. {_RESUME}")
        raise
    except Exception as error:
        from emem_bench.errors import IncompleteError
        from scene_builder.errors import BackendError, SceneInputError

        if isinstance(error, InputError | SceneInputError):
            _fail(2, str(error))
        if isinstance(error, IncompleteError | BackendError):
            _fail(1, str(error))
        if isinstance(error, MemoryError):
            _fail(1, f"this machine ran out of memory. {_RESUME}")
        if isinstance(error, OSError):
            _fail(1, f"{error.filename or 'a file'}: {error.strerror or error}. {_RESUME}")
        raise


def _fail(status: int, message: str) -> NoReturn:
    output.warn(f"Error: {message}")
    raise SystemExit(status)
