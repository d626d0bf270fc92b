"""Reading `--option KEY=VALUE` into an agent's typed settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from emem_agent.errors import InputError
from emem_agent.plugins import suggest
from emem_agent.prompts import load_templates


class Options(BaseModel):
    """A subclass's fields are the options that its agent takes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @classmethod
    def read(cls, options: Mapping[str, object], agent: str) -> Self:
        known = list(cls.model_fields)
        for key in options:
            if key not in known:
                takes = f"Its options are {', '.join(known)}." if known else "It takes none."
                raise InputError(f"--option {key}: {agent} has no such option.{suggest(key, known)} {takes}")
        try:
            return cls.model_validate(dict(options))
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"--option {first['loc'][0]}={first['input']}: {first['msg']}") from error


class PromptOptions(Options):
    """`prompts` is a folder whose templates replace the built-in ones of the same name."""

    prompts: Path | None = None

    @classmethod
    def read(cls, options: Mapping[str, object], agent: str) -> Self:
        settings = super().read(options, agent)
        if settings.prompts:
            load_templates(settings.prompts)
        return settings
