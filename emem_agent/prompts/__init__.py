"""Prompt templates. Each is a Jinja file: the system message, a line `---`, then the user's message."""

import re
import secrets
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from emem_agent.contracts import Prompt
from emem_agent.errors import InputError
from emem_agent.limits import MB, as_text, read_within
from emem_agent.plugins import suggest
from emem_agent.records import by_support, describe

if TYPE_CHECKING:
    from PIL.Image import Image

BUILT_IN = Path(__file__).parent
LARGEST_TEMPLATE = MB
_DIVIDER = re.compile(r"^---[ \t]*$", re.MULTILINE)


class Templates:
    """The built-in templates, less those that `folder` replaces."""

    def __init__(self, folder: Path | None = None) -> None:
        self._paths = {path.name: path for path in sorted(BUILT_IN.glob("*.jinja"))}
        if folder is not None:
            self._paths |= _replacements(folder, list(self._paths))
        self._templates = {name: _compile(path) for name, path in self._paths.items()}

    def render(self, purpose: str, max_tokens: int, **values: Any) -> Prompt:
        """Fills `PURPOSE.jinja`, where `{{ show(image) }}` puts an image among the text."""
        images: list[Image] = []
        # No text of a step can hold this marker, so none can pass for an image.
        marker = secrets.token_hex(16)

        def show(image: "Image | None") -> str:
            if image is None:
                return ""
            images.append(image)
            return f"{marker}{len(images) - 1}{marker}"

        name = f"{purpose}.jinja"
        try:
            system, user = (
                part.render(values, show=show, describe=describe, by_support=by_support)
                for part in self._templates[name]
            )
        except (jinja2.TemplateError, TypeError, ArithmeticError, RecursionError) as error:
            raise InputError(f"`options` prompts: {self._paths[name]}: {error}") from error
        if marker in system:
            raise InputError(f"`options` prompts: {self._paths[name]}: an image must come after the line ---")
        parts = [images[int(piece)] if odd % 2 else piece.strip() for odd, piece in enumerate(user.split(marker))]
        return Prompt(purpose, system.strip(), tuple(part for part in parts if part != ""), max_tokens)


@cache
def load_templates(folder: Path | None = None) -> Templates:
    """Compiles once a process, rather than once an episode."""
    return Templates(folder)


def _replacements(folder: Path, known: list[str]) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"`options` prompts: {folder} is not a folder")
    found = {path.name: path for path in sorted(folder.glob("*.jinja")) if not path.name.startswith(".")}
    for name, path in found.items():
        if name not in known:
            raise InputError(f"`options` prompts: {path} replaces no template.{suggest(name, known)}")
    if not found:
        raise InputError(f"`options` prompts: {folder} holds none of {', '.join(known)}")
    return found


def _compile(path: Path) -> tuple[jinja2.Template, jinja2.Template]:
    try:
        source = as_text(read_within(path, LARGEST_TEMPLATE), path)
    except InputError as error:
        raise InputError(f"`options` prompts: {error}") from error
    halves = _DIVIDER.split(source, maxsplit=1)
    if len(halves) != 2:
        raise InputError(f"`options` prompts: {path} needs a line --- between the system message and the user's")
    environment = SandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    try:
        # The padding keeps the line numbers of errors true to the file.
        return environment.from_string(halves[0]), environment.from_string("\n" * halves[0].count("\n") + halves[1])
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"`options` prompts: {path}, line {error.lineno}: {error.message}") from error
    except (RecursionError, SyntaxError):  # Python compiles no more than 20 loops in each other.
        raise InputError(f"`options` prompts: {path} is nested too deeply") from None
