"""An MCP server with three tools: `write`, `ask` and `forget`."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from emem_agent.contracts import Context
from emem_agent.emem import RobotMemory
from emem_agent.errors import FormatError, InfrastructureError, InputError
from emem_agent.memories import turn_file
from emem_agent.memories.verbatim import Verbatim
from emem_agent.serving.dialogue import DialogueTools
from emem_agent.serving.robot import RobotTools

ServedMemory = Literal["emem", "verbatim"]
LONGEST_ARGUMENT = 1_000_000
_HINTS = {  # A client takes a tool to reach the outside world unless it is told otherwise.
    "write": ToolAnnotations(destructive_hint=False, open_world_hint=False),
    "ask": ToolAnnotations(read_only_hint=True, open_world_hint=False),
    "forget": ToolAnnotations(destructive_hint=True, open_world_hint=False),
}


@contextmanager
def open_server(
    path: Path,
    memory: ServedMemory | None = None,
    *,
    perceiver: str | None = None,
    options: Mapping[str, str] | None = None,
) -> Iterator[MCPServer]:
    """A file says which `memory` it holds. A new one is EMem's, unless that says otherwise."""
    found = _held_in(path)
    if found and memory and found != memory:
        raise InputError(f"`memory={memory}`: {path} holds the memory {found}")
    if (found or memory) == "verbatim":
        if perceiver:
            raise InputError("`perceiver`: a verbatim memory keeps no frames")
        with Verbatim(Context(options=options or {}), path=path) as turns:
            yield _server(DialogueTools(turns))
    else:
        if options:
            raise InputError("`options`: only a verbatim memory has any")
        with RobotMemory(path, perceiver=perceiver) as steps:
            yield _server(RobotTools(steps))


def _held_in(path: Path) -> ServedMemory | None:
    if not path.is_file() or not path.stat().st_size:
        return None
    try:
        with closing(sqlite3.connect(path, timeout=1)) as database:
            (application,) = database.execute("PRAGMA application_id").fetchone()
    except sqlite3.Error as error:
        raise InputError(f"{path}: cannot open it as a memory: {error}") from error
    return "verbatim" if application == turn_file.APPLICATION else "emem"


def _server(tools: RobotTools | DialogueTools) -> MCPServer:
    server = MCPServer("emem-bench", instructions=tools.__doc__, version=version("emem-bench"), log_level="WARNING")
    lock = threading.Lock()  # The SDK runs each call in a thread.

    def guarded(tool: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(tool)
        def call(**arguments: Any) -> Any:
            for name, value in arguments.items():
                if name != "image" and len(str(value)) > LONGEST_ARGUMENT:
                    raise ToolError(f"`{name}` may have {LONGEST_ARGUMENT:,} characters at most")
            try:
                with lock:
                    return tool(**arguments)
            except (InputError, InfrastructureError, FormatError) as error:
                raise ToolError(str(error)) from error  # The SDK hides the text of any other error.

        return call

    for name, hints in _HINTS.items():
        server.tool(name, annotations=hints, structured_output=False)(guarded(getattr(tools, name)))
    return server
