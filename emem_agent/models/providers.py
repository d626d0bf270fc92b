"""From a spec to the client of its provider, whose libraries are imported only then."""

from emem_agent.extras import require
from emem_agent.models.client import Client
from emem_agent.models.spec import ModelSpec


def connect(spec: ModelSpec) -> Client:
    """Reads the key or loads the weights, and sends nothing. Call it once a worker."""
    if spec.provider == "hf":
        require("hf", "An hf/ model", "torch", "transformers", "accelerate", "peft", "llguidance")
        from emem_agent.models.local import LocalClient

        return LocalClient(spec)
    from emem_agent.models.remote import RemoteClient

    return RemoteClient(spec)
