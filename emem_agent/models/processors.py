"""Loading a transformers processor that is proven to read images. Inference and training both load theirs here."""

from importlib.util import find_spec
from typing import Any

from emem_agent.errors import InputError


def require_extra(*modules: str) -> None:
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise InputError(f'hf/ models need {", ".join(missing)}: run pip install ".[hf]" in a clone of emem-bench')


def load_processor(source: str) -> Any:
    """The processor of a vision model, or the tokenizer of a text model."""
    raise NotImplementedError
