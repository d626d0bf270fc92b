"""A stand-in for the model in a dry run. It sends nothing, and says the least that a schema allows."""

import json
from dataclasses import dataclass, field
from typing import Any

from emem_agent.models import ModelSpec, Reply, Request, estimate_tokens
from emem_agent.models.usage import text_tokens

_SCALARS = {"boolean": False, "null": None}


@dataclass(frozen=True)
class RehearsedCall:
    purpose: str
    prompt_tokens: int
    shortest_reply: int
    longest_reply: int


@dataclass(frozen=True)
class StandIn:
    """Implements `Client`."""

    spec: ModelSpec
    calls: list[RehearsedCall] = field(default_factory=list)

    def send(self, request: Request) -> Reply:
        # Not an action, and never the same twice, so that an agent has to take in every step and plan again.
        prompt, text = request.prompt, f"unknown {len(self.calls)}"
        if request.reply:
            schema = request.reply.model_json_schema()
            text = json.dumps(_least(schema, schema.get("$defs", {}), text))
        longest = prompt.max_tokens + self.spec.reasoning_tokens
        call = RehearsedCall(
            prompt.purpose, estimate_tokens(prompt, request.reply), min(text_tokens(text), longest), longest
        )
        self.calls.append(call)
        return Reply(text, call.prompt_tokens, call.shortest_reply)


def _least(schema: dict[str, Any], named: dict[str, Any], filler: str) -> Any:
    match schema:
        case {"$ref": reference}:
            return _least(named[reference.rpartition("/")[2]], named, filler)
        case {"const": value} | {"enum": [value, *_]}:
            return value
        case {"anyOf": options} | {"oneOf": options}:
            return _least(options[-1], named, filler)  # Where null is allowed, it comes last.
        case {"type": "object"}:
            return {name: _least(schema["properties"][name], named, filler) for name in schema.get("required", ())}
        case {"type": "array", "prefixItems": items}:
            return [_least(item, named, filler) for item in items]
        case {"type": "array"}:
            return [_least(schema.get("items", {}), named, filler) for _ in range(schema.get("minItems", 0))]
        case {"type": "integer" | "number"}:
            return schema.get("minimum", schema.get("maximum", schema.get("exclusiveMinimum", -1) + 1))
        case {"type": "string"}:
            return filler.ljust(schema.get("minLength", 0))[: schema.get("maxLength")]
    return _SCALARS.get(schema.get("type", "null"))
