"""Model clients: OpenAI-compatible servers and transformers. Importing this loads neither `openai` nor `torch`."""

from emem_agent.models.client import Client, Reply, Request
from emem_agent.models.messages import chat_messages, prompt_images
from emem_agent.models.metered import MeteredModel
from emem_agent.models.preflight import preflight
from emem_agent.models.processors import load_processor, sees_images
from emem_agent.models.providers import connect
from emem_agent.models.spec import ModelSpec
from emem_agent.models.usage import Usage, estimate_tokens

__all__ = [
    "Client",
    "MeteredModel",
    "ModelSpec",
    "Reply",
    "Request",
    "Usage",
    "chat_messages",
    "connect",
    "estimate_tokens",
    "load_processor",
    "preflight",
    "prompt_images",
    "sees_images",
]
