"""A server's key: read from the environment, sent in one header, and struck from whatever comes back."""

import base64
import html
import json
import os
import re
from urllib.parse import quote

from emem_agent.errors import InputError
from emem_agent.models.spec import ModelSpec

_HIDDEN = "[key]"
_SHORTEST_SECRET = 8  # Shorter keys are placeholders such as "EMPTY", and striking them would change replies.
_RUN = 12


class ApiKey:
    """Its `repr` shows nothing, so neither does a traceback that prints locals."""

    def __init__(self, spec: ModelSpec) -> None:
        self._value = os.environ.get(spec.key_variable, "").strip()
        self._basic = spec.auth == "basic"
        if not self._value and (spec.base_url is None or self._basic or spec.key_variable != "OPENAI_API_KEY"):
            other = ", or give `base_url` for a server that needs none" if spec.base_url is None else ""
            raise InputError(f"`model` {spec.name} needs a key: set {spec.key_variable}{other}")
        if not (self._value.isascii() and self._value.isprintable()):
            raise InputError(f"the key in {spec.key_variable} holds a line break or a character that is not ASCII")
        forms = {self._value, self._encoded(), self._value.partition(":")[2] if self._basic else ""} - {""}
        escaped = {escape(form) for form in forms for escape in (_json_escaped, html.escape, _url_escaped)}
        self._forms = sorted(forms | escaped, key=len, reverse=True)

    def header(self) -> dict[str, str]:
        return {"Authorization": f"Basic {self._encoded()}" if self._basic else f"Bearer {self._value or 'none'}"}

    def strike_from_reply(self, text: str) -> str:
        for form in self._forms if len(self._value) >= _SHORTEST_SECRET else ():
            text = text.replace(form, _HIDDEN) if len(form) >= _SHORTEST_SECRET else text
        return text

    def strike_from_error(self, text: str) -> str:
        """Also strikes short keys, and keys that the server has cut short or half masked."""
        text = self.strike_from_reply(text)
        for form in self._forms:
            text = re.sub(rf"(?<!\w){re.escape(form)}(?!\w)", _HIDDEN, text)
        runs = {self._value[start : start + _RUN] for start in range(len(self._value) - _RUN + 1)}
        return " ".join(_HIDDEN if "***" in word or any(run in word for run in runs) else word for word in text.split())

    def _encoded(self) -> str:
        return base64.b64encode(self._value.encode()).decode()


def _json_escaped(text: str) -> str:
    return json.dumps(text)[1:-1].replace("/", r"\/")


def _url_escaped(text: str) -> str:
    return quote(text, safe="")
