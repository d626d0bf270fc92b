"""Reading the YAML files that users write."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel

from emem_agent import InputError
from emem_agent.settings import read_settings

LARGEST_CONFIG = 2**20
DEEPEST_CONFIG = 20
MOST_VALUES = 100_000  # With aliases expanded.

_Settings = TypeVar("_Settings", bound=BaseModel)


def read_config(path: Path) -> dict[str, Any]:
    """A YAML or JSON mapping, with its top keys in lower case and `-` read as `_`."""
    if not isinstance(config := read_yaml(path), dict):
        raise InputError(f"{path}: a config is a mapping, with lines such as `seed: 0`")
    return {_key(key): value for key, value in config.items()}


def read_yaml(path: Path) -> Any:
    """Any value, within the limits of a config."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_CONFIG + 1)
        if len(content) > LARGEST_CONFIG:
            raise InputError(f"{path}: a config may be {LARGEST_CONFIG >> 20} MB at most")
        _check_size(path, content)
        _check_keys(path, yaml.compose(content, yaml.SafeLoader))
        return yaml.safe_load(content)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except InputError:
        raise
    except (yaml.YAMLError, ValueError) as error:  # A date that does not exist is a ValueError.
        raise InputError(f"{path}: not readable YAML: {' '.join(str(error).split())}") from error


def _key(key: object) -> str:
    return str(key).strip().lower().replace("-", "_")


def _check_size(path: Path, content: bytes) -> None:
    """Counts values as they stream past, before an alias can multiply them."""
    total, sizes = 0, dict[str | None, int]()
    enclosing: list[tuple[str | None, int]] = []
    for event in yaml.parse(content, yaml.SafeLoader):
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            enclosing.append((event.anchor, total))
            sizes[event.anchor] = MOST_VALUES  # Until it closes, an alias to it would never end.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = enclosing.pop()
            sizes[anchor] = total - before
        if total > MOST_VALUES or len(enclosing) > DEEPEST_CONFIG:
            raise InputError(f"{path}: a config may hold {MOST_VALUES:,} values, nested {DEEPEST_CONFIG} deep, at most")


def _check_keys(path: Path, root: yaml.Node | None) -> None:
    """YAML keeps the last of two equal keys without a word."""
    for node in root.value if isinstance(root, yaml.SequenceNode) else [root]:
        keys = [_key(key.value) for key, _ in node.value] if isinstance(node, yaml.MappingNode) else []
        if twice := next((key for n, key in enumerate(keys) if key in keys[:n]), None):
            raise InputError(f"{path}: {twice} is given twice")


def settle(cls: type[_Settings], config: Path | None, options: Mapping[str, Any]) -> _Settings:
    """Settings from a config file, overridden by the `options` that were given. An error names the option or file."""
    given = {name: value for name, value in options.items() if value is not None and value != []}
    return read_settings(cls, [(f"{config}:", read_config(config) if config else {}), (None, given)])
