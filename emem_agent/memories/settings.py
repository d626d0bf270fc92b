"""A memory's settings, read from the options that begin with `memory.`."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from emem_agent.contracts import Context
from emem_agent.errors import InputError
from emem_agent.plugins import suggest

PREFIX = "memory."


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def read(cls, context: Context | None) -> Self:
        options = context.options if context else {}
        given = {key.removeprefix(PREFIX): value for key, value in options.items() if key.startswith(PREFIX)}
        for key in sorted(given.keys() - cls.model_fields.keys()):
            close = suggest(key, list(cls.model_fields)).replace(" '", f" '{PREFIX}")
            known = ", ".join(PREFIX + name for name in cls.model_fields) or "no options"
            raise InputError(f"--option {PREFIX}{key} is unknown.{close} This memory takes {known}.")
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            key = str(first["loc"][0])
            raise InputError(f"--option {PREFIX}{key}={given[key]}: {first['msg']}") from error
