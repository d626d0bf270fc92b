"""One small request, so that a wrong key, model or address stops a run before it starts."""

import secrets
from dataclasses import replace

from PIL import Image

from emem_agent.contracts import Prompt
from emem_agent.errors import ContextOverflow, InfrastructureError, InputError
from emem_agent.models.client import Client, Reply, Request
from emem_agent.models.metered import NO_ROOM
from emem_agent.models.parsing import strip_reasoning
from emem_agent.models.usage import estimate_tokens

# Two images, since some servers allow one a prompt and every agent with a memory sends more.
_COLOURS = ("green", "orange")
_REPLY_TOKENS = 24
_SEPARATOR_TOKENS = 4


def preflight(client: Client, vision: bool) -> None:
    """Raises `InputError`, naming what is wrong. With `vision`, the model must also take images."""
    question = "Name the colour of each image." if vision else "Reply with the word ready."
    images = [Image.new("RGB", (256, 256), colour) for colour in _COLOURS if vision]
    # A cached prompt would hide the images from the token count.
    prompt = Prompt("preflight", f"Check {secrets.randbelow(9000) + 1000}.", (*images, question), _REPLY_TOKENS)
    reply = _send(client, prompt)
    if reply.capped and not strip_reasoning(reply.text):
        raise InputError(f"`model` {client.spec.name}: {NO_ROOM}")
    if vision and _ignores_images(client, prompt, reply):
        raise InputError(
            f"`model` {client.spec.name}: the server accepts images but does not read them. "
            "Use a vision model, or `track=captioned`"
        )


def _send(client: Client, prompt: Prompt) -> Reply:
    try:
        return client.send(Request(prompt, patient=False))
    except (InfrastructureError, ContextOverflow) as error:
        raise InputError(f"`model` {client.spec.name}: {error}") from None


def _ignores_images(client: Client, prompt: Prompt, reply: Reply) -> bool:
    """Whether images cost nothing on a server where words do. It asks again only if the first reply leaves doubt."""
    if not reply.counted or reply.prompt_tokens >= estimate_tokens(prompt):
        return False
    if all(colour in reply.text.lower() for colour in _COLOURS):
        return False
    text = replace(prompt, parts=prompt.parts[-1:])
    if abs(reply.prompt_tokens - _send(client, text).prompt_tokens) > _SEPARATOR_TOKENS:
        return False
    longer = replace(text, system="Ignore this sentence. " * 8 + text.system)
    return _send(client, longer).prompt_tokens > reply.prompt_tokens + _SEPARATOR_TOKENS
