"""An OpenAI-compatible server on loopback, which misbehaves on request. Its replies prove plumbing, never a score.

with ModelServer(latency=0.2) as server:        # Answers any schema validly, and many requests at once.
    server.script(QUOTA, "Some reply text.")    # The next two requests; then as before.
    spec = ModelSpec.parse("openai/test", server.url)
"""

import json
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

IMAGE_TOKENS = 100


@dataclass(frozen=True)
class Response:
    """A whole HTTP response. A `body` that is not a string is sent as JSON. Status 0 hangs up without one.

    With `drip`, the server sends a space every 50 ms for that many seconds before the body.
    """

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)
    delay: float = 0.0
    drip: float = 0.0


def error(status, message, headers=None, **fields):
    """An error in OpenAI's shape."""
    return Response(status, {"error": {"message": message, **fields}}, headers or {})


QUOTA = error(429, "You exceeded your current quota.", type="insufficient_quota", code="insufficient_quota")
REVOKED = error(401, "Incorrect API key provided.", code="invalid_api_key")
BUSY = error(503, "The server is overloaded.", {"Retry-After": "0"})
OVERFLOW = error(400, "The input is too long.", code="context_length_exceeded")
HANG_UP = Response(0)
FILTERED = error(400, "Blocked by the content policy.", code="content_filter", param="prompt")
BROKEN = error(500, "internal error", code=500, type="server_error")


def completion(text, prompt_tokens=None, finish="stop", usage=None, model=None, **message):
    """A successful response. It has no token counts unless `prompt_tokens` or `usage` is given."""
    choice = {"index": 0, "message": {"role": "assistant", "content": text, **message}, "finish_reason": finish}
    if prompt_tokens is not None:
        written = len(text or "") // 4 + 1
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": written, "total_tokens": prompt_tokens + written}
    return Response(200, {"object": "chat.completion", "choices": [choice], "usage": usage, "model": model})


def blocks(request):
    """Every block of content in a request's messages."""
    contents = [message["content"] for message in request["messages"]]
    return [block for c in contents for block in ([{"type": "text", "text": c}] if isinstance(c, str) else c)]


def text_of(request):
    return "\n".join(block["text"] for block in blocks(request) if block["type"] == "text")


def images_of(request):
    return [block["image_url"]["url"] for block in blocks(request) if block["type"] == "image_url"]


def schema_of(request):
    return request.get("response_format", {}).get("json_schema", {}).get("schema")


def count_tokens(request):
    return len(text_of(request)) * 2 // 7 + 12 + IMAGE_TOKENS * len(images_of(request))


def example(schema, root=None):
    """A small value that is valid against a JSON schema, short of `pattern` and `format`."""
    root = root or schema
    if "$ref" in schema:
        return example(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    for key in ("const", "default"):
        if key in schema:
            return schema[key]
    if choices := schema.get("enum") or schema.get("examples"):
        return choices[0]
    if choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return None if {"type": "null"} in choices else example(choices[0], root)
    kind = schema.get("type")
    if kind == "object":
        properties = schema.get("properties", {})
        return {name: example(properties[name], root) for name in schema.get("required", ())}
    if kind == "array":
        items = schema.get("prefixItems") or [schema.get("items", {})] * schema.get("minItems", 0)
        return [example(item, root) for item in items]
    if kind in ("integer", "number"):
        step = 1 if kind == "integer" else 1e-6
        low = schema.get("minimum", schema.get("exclusiveMinimum", -step) + step)
        return min(low, schema.get("maximum", schema.get("exclusiveMaximum", low + step) - step))
    if kind == "string":
        return "done".ljust(schema.get("minLength", 0), ".")[: schema.get("maxLength")]
    return False if kind == "boolean" else None


class ModelServer:
    """`answer(request)` and the entries of `script` give a `Response`, a reply's text, a value to send as JSON, or
    None for the default: a valid example of the schema, or `done`. An entry may also be a function like `answer`.

    `count(request)` gives the prompt tokens to report, and with `key` any other key is refused. `requests` holds each
    body, `headers` each set of headers, and `peak` the most requests that were in progress at once.
    """

    def __init__(self, answer=None, *, latency=0.0, key=None, count=count_tokens):
        self.answer, self.latency, self.key, self.count = answer, latency, key, count
        self.requests, self.headers, self.paths, self.peak = [], [], [], 0
        self._script, self._active = deque(), 0
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.respond = self._respond
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closed.set()
        self._http.shutdown()
        self._http.server_close()

    def script(self, *entries):
        self._script.extend(entries)

    def _respond(self, path, headers, request):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            self.paths.append(path)
            entry = self._script.popleft() if self._script else self.answer
            self._active += 1
            self.peak = max(self.peak, self._active)
        try:
            response = self._response(entry, path, headers, request)
            return HANG_UP if self._closed.wait(self.latency + response.delay) else response
        finally:
            with self._lock:
                self._active -= 1

    def _response(self, entry, path, headers, request):
        if path.partition("?")[0] != "/v1/chat/completions":
            return Response(404, "404 page not found")
        if self.key and headers.get("Authorization") != f"Bearer {self.key}":
            return error(401, f"Incorrect API key provided: {headers.get('Authorization')}", code="invalid_api_key")
        value = entry(request) if callable(entry) else entry
        if isinstance(value, Response):
            return value
        if value is None:
            value = json.dumps(example(schema)) if (schema := schema_of(request)) else "done"
        return completion(value if isinstance(value, str) else json.dumps(value), self.count(request))


class _Http(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # The client was killed, or gave up waiting.
            return

    def do_POST(self):
        size = int(self.headers["Content-Length"])
        raw = self.rfile.read(size)
        response = self.server.respond(self.path, self.headers, json.loads(raw)) if len(raw) == size else HANG_UP
        if not response.status:
            self.close_connection = True
            return
        is_text = isinstance(response.body, str)
        body = (response.body if is_text else json.dumps(response.body)).encode()
        spaces = int(response.drip * 20)
        self.send_response(response.status)
        kind = "text/html" if is_text else "application/json"
        for name, value in {"Content-Type": kind, "Content-Length": len(body) + spaces, **response.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        for _ in range(spaces):
            self.wfile.write(b" ")
            time.sleep(0.05)
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
