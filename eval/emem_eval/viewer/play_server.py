"""Serving `play` to a browser on this machine."""

import json
import re
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from email.message import Message
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from queue import Empty, SimpleQueue

from pydantic import BaseModel, ValidationError

from emem_agent import InputError
from emem_eval.viewer.play import OutOfTurn, PlaySession
from emem_eval.viewer.scenes import jpeg, step_data

_PAGES = {
    "": ("play.html", "text/html"),
    "theme.css": ("theme.css", "text/css"),
    "play.css": ("play.css", "text/css"),
    "dom.js": ("dom.js", "text/javascript"),
    "play.js": ("play.js", "text/javascript"),
}
_OF_A_STEP = re.compile(r"(frames|steps)/([0-9]{1,8})")
_THIS_MACHINE = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?")  # A forwarded port may have any number.
_LONGEST_BODY = 4096
_SECONDS_OF_SILENCE = 5
_Response = tuple[HTTPStatus, str, bytes]
_GOODBYE: _Response = HTTPStatus.OK, "text/plain", b"Goodbye."


class _Chosen(BaseModel):
    turn: int
    action: str | None = None


@dataclass(frozen=True)
class _Request:
    handler: BaseHTTPRequestHandler
    body: bytes | None
    answered: threading.Event = field(default_factory=threading.Event)


def serve(session: PlaySession, port: int, announce: Callable[[str], None]) -> None:
    """Returns after the last episode. The address holds a secret, so that no other page or user can make a move.

    After the last episode the page fetches what it lacks, so that it can still look back, and then says `goodbye`.
    Threads only accept requests. This one answers them, since a GPU's context belongs to the thread that made it.
    """
    root, requests = f"/{secrets.token_urlsafe(16)}/", SimpleQueue[_Request]()
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), _handler(requests))
    except OSError as error:
        raise InputError(f"`port={port}`: {error.strerror}") from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            announce(f"http://127.0.0.1:{server.server_port}{root}")
            while True:
                try:
                    request = requests.get(timeout=_SECONDS_OF_SILENCE)
                except Empty:
                    if session.finished:  # And the page has been closed.
                        return
                    continue
                try:
                    _send(request.handler, response := _answer(session, root, request))
                finally:
                    request.answered.set()
                if response is _GOODBYE:
                    return
        finally:
            server.shutdown()


def _handler(requests: SimpleQueue[_Request]) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self._pass_on(None)

        def do_POST(self) -> None:
            size = self.headers.get("Content-Length", "")
            self._pass_on(self.rfile.read(min(int(size), _LONGEST_BODY)) if size.isdecimal() else b"")

        def log_message(self, format: str, *args: object) -> None:
            """The terminal is for the address and the score."""

        def _pass_on(self, body: bytes | None) -> None:
            requests.put(request := _Request(self, body))
            request.answered.wait()

    return Handler


def _answer(session: PlaySession, root: str, request: _Request) -> _Response:
    if _is_foreign(request.handler.headers):
        return HTTPStatus.FORBIDDEN, "text/plain", b"Only the page of `emem-bench play`, on 127.0.0.1, may ask this."
    path = request.handler.path.partition("?")[0]
    name = path[len(root) :] if secrets.compare_digest(path[: len(root)].encode(), root.encode()) else "?"
    try:
        if name == "state":
            if request.body is not None:
                chosen = _Chosen.model_validate_json(request.body)
                session.choose(chosen.turn, chosen.action)
            return HTTPStatus.OK, "application/json", json.dumps(session.state()).encode()
        if name == "goodbye" and session.finished:
            return _GOODBYE
        if wanted := _OF_A_STEP.fullmatch(name):
            step = replace(session.step(int(wanted[2])))  # A copy, so that a long history does not keep its frames.
            if wanted[1] == "steps":
                return HTTPStatus.OK, "application/json", json.dumps(step_data(step)).encode()
            if step.image:
                return HTTPStatus.OK, "image/jpeg", jpeg(step.image)
    except OutOfTurn:
        return HTTPStatus.CONFLICT, "text/plain", b"Not now."
    except ValidationError:
        return HTTPStatus.BAD_REQUEST, "text/plain", b"Not a choice."
    if name in _PAGES:
        page, kind = _PAGES[name]
        return HTTPStatus.OK, f"{kind}; charset=utf-8", (files("emem_eval.viewer") / "page" / page).read_bytes()
    return HTTPStatus.NOT_FOUND, "text/plain", b"Open the whole address that `emem-bench play` printed."


def _is_foreign(headers: Message) -> bool:
    """Another site's page names itself in `Origin`, or in `Host` if it has had its own name lead to this machine."""
    host = headers.get("Host", "").lower()
    return not _THIS_MACHINE.fullmatch(host) or headers.get("Origin", f"http://{host}") != f"http://{host}"


def _send(handler: BaseHTTPRequestHandler, response: _Response) -> None:
    status, kind, content = response
    with suppress(ConnectionError):  # A browser drops a frame that has been scrubbed past.
        handler.send_response(status)
        handler.send_header("Content-Type", kind)
        handler.send_header("Content-Length", str(len(content)))
        handler.send_header("Cache-Control", "no-store")
        handler.end_headers()
        handler.wfile.write(content)
