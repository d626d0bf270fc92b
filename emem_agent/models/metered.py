"""The model that an episode sees: it counts, journals and traces each call, and repairs an unreadable reply once."""

import hashlib
import json
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from emem_agent.contracts import Prompt, ReplyT, Trace
from emem_agent.errors import ContextOverflow, FormatError, InputError, RequestRefused
from emem_agent.models.client import Client, Reply, Request
from emem_agent.models.messages import prompt_images, system_text
from emem_agent.models.parsing import Unreadable, read_reply, strip_reasoning
from emem_agent.models.usage import Usage

NO_ROOM = (
    "the model used all its reply tokens before it answered. "
    "Give it room to reason with `options` model.reasoning_tokens=N, such as 4096"
)
_QUOTED_CHARACTERS = 600
_REPLY = TypeAdapter(Reply)


class MeteredModel:
    """Implements `Model`. Make one for each episode.

    Each new reply goes to `on_reply` as a JSON object, before it is read. Given back in `journal`, in any order, those
    objects stand in for their calls, with the same results and usage. A `RequestRefused` is kept in the same way, as
    an empty reply with the reason under `refused`: were it answered on a resume, all later prompts would be new.
    """

    def __init__(
        self,
        client: Client,
        journal: Sequence[Mapping[str, Any]] = (),
        on_reply: Callable[[dict[str, Any]], None] = lambda entry: None,
        trace: Trace = lambda event, /, **fields: None,
    ) -> None:
        self._client, self._on_reply, self._trace = client, on_reply, trace
        try:
            self._journal = {entry["key"]: (_REPLY.validate_python(entry), entry.get("refused")) for entry in journal}
        except (KeyError, TypeError, ValidationError) as error:
            raise InputError("the journal of model replies holds an entry that is not a reply") from error
        self._answered: Counter[str] = Counter()
        self._usage = Usage()
        self._lock = threading.Lock()

    @property
    def usage(self) -> Usage:
        return self._usage

    def complete(self, prompt: Prompt) -> str:
        return strip_reasoning(self._call(prompt, None).text)

    def ask(self, prompt: Prompt, reply: type[ReplyT]) -> ReplyT:
        first = self._call(prompt, reply)
        try:
            return read_reply(first.text, reply, capped=first.capped)
        except Unreadable as fault:
            self._count(Usage(unreadable=1))
            second = self._call(_repair(prompt, first, str(fault)), reply, repair=True)
        try:
            return read_reply(second.text, reply, capped=second.capped)
        except Unreadable as fault:
            self._count(Usage(unreadable=1))
            raise FormatError(f"the {prompt.purpose} reply is unreadable after one repair: {fault}") from None

    def _call(self, prompt: Prompt, schema: type[BaseModel] | None, *, repair: bool = False) -> Reply:
        reply = self._replay_or_send(Request(prompt, schema))
        self._count(Usage(1, reply.prompt_tokens, reply.completion_tokens, reply.seconds, repairs=int(repair)))
        self._trace(
            "call",
            purpose=prompt.purpose,
            system=system_text(prompt, schema),
            prompt="\n".join(p if isinstance(p, str) else f"[image {p.width}x{p.height}]" for p in prompt.parts),
            reply=reply.text,
            repair=repair,
            images=len(prompt_images(prompt)),
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
        )
        if reply.prompt_cut:
            raise ContextOverflow(
                f"the server silently cut the {prompt.purpose} prompt to fit its context. "
                "Give it a longer one (for Ollama, set OLLAMA_CONTEXT_LENGTH)"
            )
        if reply.capped and not strip_reasoning(reply.text):
            self._count(Usage(unreadable=1))
            raise FormatError(NO_ROOM)  # A repair would end in the same way.
        return reply

    def _replay_or_send(self, request: Request) -> Reply:
        digest = _digest(request, self._client.spec.score_settings())
        key = f"{digest}-{self._answered[digest]}"
        reply, refused = self._journal.get(key, (None, None))
        if reply is None:
            try:
                reply = self._client.send(request)
            except RequestRefused as error:
                reply, refused = Reply(""), str(error) or "the request was refused"
            self._on_reply({"key": key, **asdict(reply)} | ({"refused": refused} if refused else {}))
        # Any other failure takes no number, since it may not recur when the episode is resumed.
        with self._lock:
            self._answered[digest] += 1
        if refused:
            raise RequestRefused(refused)
        return reply

    def _count(self, usage: Usage) -> None:
        with self._lock:
            self._usage += usage


def _repair(prompt: Prompt, reply: Reply, fault: str) -> Prompt:
    """The same turn with a note added. A server short of room drops earlier turns unseen, so there are none."""
    quoted = strip_reasoning(reply.text)[:_QUOTED_CHARACTERS]
    brief = " It ran out of tokens, so be briefer." if reply.capped else ""
    note = f"\nYour last reply was:\n{quoted}\nIt could not be read: {fault}.{brief} Reply again, with the JSON only."
    return replace(prompt, parts=(*prompt.parts, note))


def _digest(request: Request, settings: Mapping[str, Any]) -> str:
    prompt = request.prompt
    parts = [part if isinstance(part, str) else part.size for part in prompt.parts]
    text = json.dumps([settings, system_text(prompt, request.reply), parts, prompt.max_tokens], sort_keys=True)
    digest = hashlib.sha256(text.encode())
    for image in prompt_images(prompt):
        digest.update(image.tobytes())
    return digest.hexdigest()[:32]
