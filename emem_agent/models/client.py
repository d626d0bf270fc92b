"""What a client is."""

from dataclasses import dataclass
from typing import Protocol

from pydantic import BaseModel

from emem_agent.contracts import Prompt
from emem_agent.models.spec import ModelSpec


@dataclass(frozen=True)
class Request:
    """A prompt and the type of its reply. A request that is not `patient` does not wait for a server to come up."""

    prompt: Prompt
    reply: type[BaseModel] | None = None
    patient: bool = True


@dataclass(frozen=True)
class Reply:
    """What a model said, with any inline reasoning.

    `capped` says that it ran out of reply tokens; `prompt_cut`, that the server read only part of the prompt.
    `counted` is false where the server gave no token counts, and they are estimates. `served_by` is the model's name
    as the server gave it, and `dropped` names the fields of the request that it had to do without.
    """

    text: str
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0
    capped: bool = False
    prompt_cut: bool = False
    counted: bool = True
    served_by: str = ""
    dropped: tuple[str, ...] = ()


class Client(Protocol):
    """A connection to one model, shared by a worker's threads."""

    @property
    def spec(self) -> ModelSpec: ...

    def send(self, request: Request) -> Reply:
        """May raise `ContextOverflow`, `InfrastructureError` or its subclasses, or `InputError` for a wrong model."""
