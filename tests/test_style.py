"""Rules of the source that no linter checks."""

import ast
import re
from collections import defaultdict
from pathlib import Path

from typer.main import get_command

import surface
from emem_bench.cli import program

ROOT = Path(__file__).parents[1]
PACKAGES = ("scene_builder", "emem_agent", "emem_bench", "eval/emem_eval", "training/emem_train")
SOURCES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_text())
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
}
COMMAND_LINE = re.compile(r"emem_bench/cli/|.*/commands[/.]|training/emem_train/grading\.py")
# A whole command that the reader is to type is right from Python too.
WHOLE_COMMAND = re.compile(r"(emem-bench|pip install) [^`\n]*")


def texts(tree):
    """Every string, with each of an f-string's values as `X`."""
    inner = {part for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "X" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in inner:
            yield node.value


def test_library_code_names_settings_and_never_flags():
    words = (word for words in surface.commands(get_command(program())).values() for word in words)
    flags = {word.rstrip("=!") for word in words if word.startswith("--")}
    named = {
        (path, flag)
        for path, tree in SOURCES.items()
        if not COMMAND_LINE.match(path)
        for text in texts(tree)
        for flag in re.findall(r"--[a-z][a-z-]*(?![a-z=-])", WHOLE_COMMAND.sub("", text))
        if flag in flags
    }
    assert "--token-cap" in flags and not named


def test_no_two_classes_share_a_public_name():
    places = defaultdict(list)
    for path, tree in SOURCES.items():
        for node in tree.body:  # A class within a class, such as a family's `Options`, goes by its owner's name.
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                places[node.name].append(path)
    assert "Step" in places and not {name: paths for name, paths in places.items() if len(paths) > 1}
