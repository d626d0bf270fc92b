"""An agent that lives behind a web server, in any environment or language. docs/agents.md gives the protocol."""

import base64
import http.client
import io
import json
import time
import uuid
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import asdict, fields
from typing import Any, Literal
from urllib.parse import urlsplit

from PIL.Image import Image
from pydantic import BaseModel, ConfigDict, ValidationError

from emem_agent import Context, InfrastructureError, InputError, Step, Task, Track
from emem_agent.plugins import Plugin
from emem_bench.env.senses import in_millimetres
from emem_bench.storage.files import explain

PROTOCOL = 1
LARGEST_REPLY = 16 * 2**20
_PAUSES = (0.25, 1.0, 3.0)  # Seconds before each further try.
_CONNECT_SECONDS, _REPLY_SECONDS = 10, 900
_PASSING = (408, 429, 502, 503, 504)
_FORGOTTEN = 410


class RemoteAgentError(Exception):
    """The server answered with an error, or with something that the protocol does not allow."""


class _Event(BaseModel):
    model_config = ConfigDict(extra="allow")

    event: str


class _Answer(BaseModel, strict=True):
    action: str | None = None
    frames: bool | None = None
    trace: list[_Event] | None = None


def remote_plugin(address: str) -> Plugin:
    try:
        parts = urlsplit(address := address.strip().rstrip("/"))
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in address
    except ValueError:
        usable = False
    if "@" in address or "?" in address:
        raise InputError("`agent`: the address is stored in the run, so it may hold no password and no query")
    if not usable:
        raise InputError(f"`agent`: give a server's address as http://HOST:PORT, not {address!r}")
    return _RemotePlugin(address, f"{__name__}:RemoteAgent")


def _encoded(image: Image) -> str:
    image.save(png := io.BytesIO(), "PNG", compress_level=1)
    return base64.b64encode(png.getvalue()).decode()


class _RemotePlugin(Plugin):
    def build(self, context: Context) -> "RemoteAgent":
        return RemoteAgent(self.name, context)


class RemoteAgent:
    """Implements `Agent`. The server knows an episode only by a random `session`, which cannot give its twin away."""

    def __init__(self, address: str, context: Context) -> None:
        self._address, self._trace = address, context.trace
        self._session, self._requests = uuid.uuid4().hex, 0
        given = {"track": context.track, "seed": context.seed, "options": dict(context.options)}
        asked = self._call("start", protocol=PROTOCOL, **given).frames
        self._frames = context.track == "vision" if asked is None else asked

    @staticmethod
    def check(options: Mapping[str, str], track: Track, has_model: bool) -> None:
        if has_model:
            raise InputError("`model`: an agent behind an address calls its own model, and cannot be given one")

    def observe(self, step: Step) -> None:
        self._call("observe", step=self._shown(step))

    def act(self, task: Task) -> str:
        shown = {field.name: getattr(task, field.name) for field in fields(task)} | {"now": self._shown(task.now)}
        if (action := self._call("act", task=shown).action) is None:
            raise RemoteAgentError('the reply to /act has no "action"')
        return action

    def end_task(self) -> None:
        self._call("end_task")

    def leave(self) -> None:
        """Lets the server forget the session. Every score is in by now, so a failure is of no account."""
        with suppress(OSError, http.client.HTTPException):
            self._post("end", self._body({}), _CONNECT_SECONDS)

    def _shown(self, step: Step) -> dict[str, Any]:
        names = "index", "room", "place", "action", "ok", "feedback", "speech", "speaker"
        shown = {name: getattr(step, name) for name in names} | {"time": step.time and step.time.isoformat()}
        shown |= {"seen": [asdict(thing) for thing in step.seen], "camera": step.camera and asdict(step.camera)}
        shown |= {"image": None, "depth": None}
        if self._frames and step.image:
            shown["image"] = _encoded(step.image)
        if self._frames and step.depth is not None:
            shown["depth"] = _encoded(in_millimetres(step.depth))
        return shown

    def _body(self, content: dict[str, Any]) -> bytes:
        self._requests += 1
        return json.dumps({"session": self._session, "request": self._requests - 1, **content}).encode()

    def _call(self, method: Literal["start", "observe", "act", "end_task"], **content: Any) -> _Answer:
        status, reply = self._deliver(method, self._body(content))
        if status == _FORGOTTEN:
            raise InfrastructureError(f"{self._address} has forgotten this episode, as after a restart")
        if not 200 <= status < 300:
            raise RemoteAgentError(
                f"/{method} got HTTP {status}: {' '.join(reply[:400].decode(errors='replace').split())}"
            )
        if len(reply) > LARGEST_REPLY:
            raise RemoteAgentError(f"the reply to /{method} is longer than {LARGEST_REPLY >> 20} MB")
        try:
            answer = _Answer.model_validate_json(reply.strip() or b"{}")
        except ValidationError as error:
            raise RemoteAgentError(f"the reply to /{method} is malformed: {explain(error)}") from None
        for event in answer.trace or ():
            self._trace(event.event, **(event.model_extra or {}))
        return answer

    def _deliver(self, method: str, body: bytes) -> tuple[int, bytes]:
        """Each try has the same request number, by which a server that had already answered knows it for a repeat."""
        for pause in 0, *_PAUSES:
            time.sleep(pause)
            try:
                status, reply = self._post(method, body, _REPLY_SECONDS)
            except (OSError, http.client.HTTPException) as error:
                problem = getattr(error, "strerror", None) or str(error) or type(error).__name__
            else:
                if status not in _PASSING:
                    return status, reply
                problem = f"HTTP {status}"
        raise InfrastructureError(f"the agent at {self._address} cannot be reached ({problem})")

    def _post(self, method: str, body: bytes, patience: float) -> tuple[int, bytes]:
        parts = urlsplit(self._address)
        kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
        with closing(kind(parts.netloc, timeout=_CONNECT_SECONDS)) as connection:
            connection.request("POST", f"{parts.path}/{method}", body, {"Content-Type": "application/json"})
            connection.sock.settimeout(patience)
            response = connection.getresponse()
            reply = response.read(LARGEST_REPLY + 1)
            if response.length and len(reply) <= LARGEST_REPLY:
                raise http.client.IncompleteRead(reply)
            return response.status, reply
