"""Noticing that a server has silently cut a prompt, as Ollama does.

A low token count proves nothing: the server may have a thriftier tokenizer, or leave out what it had cached. So it only
raises doubt, and the prompt is sent again with a few words in front. A count that does not grow has hit a ceiling.
"""

import secrets
from collections.abc import Callable
from dataclasses import replace

from emem_agent.contracts import Prompt
from emem_agent.errors import ContextOverflow, QuotaExhausted, RequestRefused
from emem_agent.models.client import Reply, Request
from emem_agent.models.usage import estimate_tokens

_SMALLEST_CONTEXT = 256
_LOW = 0.75  # Of the estimate for the text alone: servers differ a hundredfold in what an image costs.
_CONTEXT_UNIT, _NEAR = 1024, 4
_PAD_WORDS = 32
_PROBE_REPLY_TOKENS = 16


class TruncationCheck:
    """Remembers what it has learned of one server, so that probes are rare. A race between threads only repeats one."""

    def __init__(self, send: Callable[[Request], Reply]) -> None:
        self._send = send
        self._fits = _SMALLEST_CONTEXT
        self._low = _LOW
        self._counts_are_real = True

    def __call__(self, request: Request, reply: Reply) -> Reply:
        """`reply`, with the verdict, and with the tokens of any probes added."""
        size = estimate_tokens(request.prompt, request.reply)
        if not (reply.counted and self._counts_are_real) or size <= self._fits:
            return reply
        text = tuple(part for part in request.prompt.parts if isinstance(part, str))
        share = reply.prompt_tokens / estimate_tokens(replace(request.prompt, parts=text), request.reply)
        at_round_limit = (reply.prompt_tokens + _NEAR) % _CONTEXT_UNIT <= 2 * _NEAR
        if share >= self._low and not at_round_limit:
            return reply
        probes: list[Reply] = []
        try:
            cut = self._is_cut(request, size, reply.prompt_tokens, probes)
        except (ContextOverflow, QuotaExhausted, RequestRefused):
            cut = False  # Servers that refuse or that bill do not cut silently, and this reply is paid for.
        if not cut:
            self._fits = max(self._fits, size)
            if len(probes) == 1:  # Nothing was cached, so the low share is the tokenizer's.
                self._low = min(self._low, share * 0.9)
        return replace(
            reply,
            prompt_cut=cut,
            prompt_tokens=reply.prompt_tokens + sum(probe.prompt_tokens for probe in probes),
            completion_tokens=reply.completion_tokens + sum(probe.completion_tokens for probe in probes),
        )

    def _is_cut(self, request: Request, size: int, count: int, probes: list[Reply]) -> bool:
        def measure(probe: Request, words: int) -> int:
            # A new first word defeats a prefix cache. It joins the first line, which is all that some templates keep.
            system = f"{secrets.randbelow(900_000) + 100_000}{' pad' * words} {probe.prompt.system}"
            prompt = replace(probe.prompt, system=system, max_tokens=_PROBE_REPLY_TOKENS)
            probes.append(self._send(replace(probe, prompt=prompt)))
            return probes[-1].prompt_tokens

        padded = measure(request, _PAD_WORDS)
        if padded - count > 2 * _PAD_WORDS:  # More than the padding explains: the first count left out a cached part.
            # Every longer prompt will be in doubt too, so try to vouch for the next ones as well.
            spare = size // 2
            if measure(request, _PAD_WORDS + spare) - padded >= 0.9 * spare:
                self._fits = max(self._fits, size + spare // 2)
                return False
            count, padded = padded, measure(request, 2 * _PAD_WORDS)
        if padded - count >= _PAD_WORDS // 2:
            return False
        self._counts_are_real = measure(Request(Prompt("probe", "", ("Hello.",))), 0) < padded
        return self._counts_are_real
