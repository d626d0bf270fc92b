"""The command that serves a memory over MCP."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from emem_agent import InputError
from emem_bench.cli.options import key_values
from emem_bench.cli.output import warn

_HOST = "127.0.0.1"  # The SDK then also refuses a foreign Host or Origin.


def serve(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A memory's file. It is made if it is not there.")],
    http: Annotated[
        int | None, typer.Option(min=1, max=65535, metavar="PORT", help="Serve on loopback, and not on stdio.")
    ] = None,
    memory: Annotated[
        Literal["emem", "verbatim"] | None,
        typer.Option(case_sensitive=False, help="Of a new file: emem for a robot (default), verbatim for dialogue."),
    ] = None,
    perceiver: Annotated[str | None, typer.Option(metavar="NAME", help="Reads the frames that are written.")] = None,
    option: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="For a verbatim memory.")] = None,
) -> None:
    """Offer a memory to MCP clients, with tools to write, ask and forget."""
    import socket

    from emem_agent.extras import require

    require("mcp", "Serving a memory", "mcp")
    from emem_agent.serving.server import open_server

    if http:
        try:
            socket.create_server((_HOST, http)).close()
        except OSError as error:
            raise InputError(f"--http {http}: {error.strerror}") from error
    with open_server(file, memory, perceiver=perceiver, options=key_values(option)) as server:
        if http:
            warn(f"Serving {file} at http://{_HOST}:{http}/mcp. Ctrl-C stops it.")
            server.run("streamable-http", host=_HOST, port=http)
        else:
            server.run()
