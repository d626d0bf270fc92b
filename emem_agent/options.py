"""Reading `Context.options` into the typed settings of an agent or a memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from emem_agent.contracts import Context
from emem_agent.errors import InputError
from emem_agent.plugins import suggest
from emem_agent.prompts import load_templates

MEMORY_PREFIX = "memory."


class Options(BaseModel):
    """A subclass's fields are the options that its agent takes."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    prefix: ClassVar[str] = ""

    @classmethod
    def read(cls, options: Mapping[str, object], agent: str) -> Self:
        known = [cls.prefix + name for name in cls.model_fields]
        for key in options:
            if key not in known:
                takes = f"Its options are {', '.join(known)}." if known else "It takes none."
                raise InputError(f"`options` {key}: {agent} has no such option.{suggest(key, known)} {takes}")
        try:
            return cls.model_validate({key.removeprefix(cls.prefix): value for key, value in options.items()})
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"`options` {cls.prefix}{first['loc'][0]}={first['input']}: {first['msg']}") from error


class MemoryOptions(Options):
    """A memory's options are those that begin with `memory.`."""

    prefix = MEMORY_PREFIX

    @classmethod
    def of(cls, context: Context | None) -> Self:
        options = context.options if context else {}
        return cls.read({key: options[key] for key in options if key.startswith(cls.prefix)}, "this memory")


class PromptOptions(Options):
    """`prompts` is a folder whose templates replace the built-in ones of the same name."""

    prompts: Path | None = None

    @classmethod
    def read(cls, options: Mapping[str, object], agent: str) -> Self:
        settings = super().read(options, agent)
        if settings.prompts:
            load_templates(settings.prompts)
        return settings
