"""One POST to a server, with a deadline and a limit on the size of the response."""

import json
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from time import monotonic
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import openai

from emem_agent.models.refusals import Refusal

MAX_RESPONSE_BYTES = 8_000_000
_CONNECT_SECONDS = 10.0


class HttpResponse(NamedTuple):
    status: int
    text: str
    headers: Mapping[str, str]


class Transport:
    """The `openai` package gives the connection pool and the headers, such as the organisation's."""

    def __init__(self, base_url: str, authorization: dict[str, str], timeout: float) -> None:
        self.address, _, query = base_url.partition("?")
        self._timeout = timeout
        self._http = openai.DefaultHttpxClient(
            params=dict(parse_qsl(query)), timeout=openai.Timeout(timeout, connect=min(timeout / 2, _CONNECT_SECONDS))
        )
        headers = openai.OpenAI(api_key="none", http_client=self._http).default_headers | authorization
        self._http.headers.update({name: value for name, value in headers.items() if isinstance(value, str)})

    def post(self, body: dict[str, Any]) -> HttpResponse | Refusal:
        """Returns a failure rather than raising it, so that no exception is chained to one that holds the key."""
        # A socket's timeout starts again with each byte, so the deadline is kept by waiting on another thread.
        outcome: Future[HttpResponse | Refusal] = Future()
        content, deadline = json.dumps(body).encode(), monotonic() + self._timeout
        threading.Thread(target=lambda: outcome.set_result(self._exchange(content, deadline)), daemon=True).start()
        try:
            return outcome.result(self._timeout)
        except TimeoutError:
            return self._late()

    def _exchange(self, content: bytes, deadline: float) -> HttpResponse | Refusal:
        received = bytearray()
        try:
            with self._http.stream("POST", f"{self.address}/chat/completions", content=content) as response:
                for chunk in response.iter_bytes():
                    received += chunk
                    if len(received) > MAX_RESPONSE_BYTES:
                        return Refusal("oversize", f"the limit is {MAX_RESPONSE_BYTES:,} bytes")
                    if monotonic() > deadline:
                        return self._late()
        except Exception as error:  # Which HTTP library raised it depends on the version of `openai`.
            failure = type(error).__name__
            if failure.startswith(("Connect", "Proxy")):
                return Refusal("unreachable", f"{failure}: {error}")
            return self._late() if failure.endswith("Timeout") else Refusal("failed", f"{failure}: {error}")
        return HttpResponse(response.status_code, received.decode(errors="replace"), response.headers)

    def _late(self) -> Refusal:
        return Refusal("busy", f"no whole reply in {self._timeout:g} s; see `options` model.timeout")
