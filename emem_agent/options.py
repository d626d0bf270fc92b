"""Reading `Context.options` into the typed settings of an agent or a memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict

from emem_agent.contracts import Context
from emem_agent.prompts import load_templates
from emem_agent.settings import read_options

MEMORY_PREFIX = "memory."


class Options(BaseModel):
    """A subclass's fields are the options that its agent takes."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    prefix: ClassVar[str] = ""

    @classmethod
    def read(cls, options: Mapping[str, object], agent: str) -> Self:
        return read_options(cls, options, agent, cls.prefix)


class MemoryOptions(Options):
    """A memory's options are those that begin with `memory.`."""

    prefix = MEMORY_PREFIX

    @classmethod
    def of(cls, context: Context | None) -> Self:
        return cls.read(context.options if context else {}, "this memory")


class PromptOptions(Options):
    """`prompts` is a folder whose templates replace the built-in ones of the same name."""

    prompts: Path | None = None

    @classmethod
    def read(cls, options: Mapping[str, object], agent: str) -> Self:
        settings = super().read(options, agent)
        if settings.prompts:
            load_templates(settings.prompts)
        return settings
