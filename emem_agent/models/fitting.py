"""Fitting a JSON value to a reply's schema where it plainly means one thing. What does not fit is left for pydantic."""

from typing import Any

Schema = dict[str, Any]
_NULL = {"type": "null"}


def resolve(schema: Schema, root: Schema) -> Schema:
    """The schema behind a reference, or behind a union with null."""
    choices = [choice for choice in schema.get("anyOf", ()) if choice != _NULL]
    schema = choices[0] if len(choices) == 1 else schema
    return root["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def fit(value: Any, schema: Schema, root: Schema) -> Any:
    """`value` without its needless nulls and extra keys, and with its choices spelled as the schema spells them."""
    schema = resolve(schema, root)
    if isinstance(value, dict) and "properties" in schema:
        return _fit_object(value, schema, root)
    if isinstance(items := schema.get("items"), dict):
        # A lone free text is not made a list, since it may be prose or name several things.
        if isinstance(value, dict) or (isinstance(value, str) and "enum" in resolve(items, root)):
            value = [value]
        if isinstance(value, list):
            return [fit(item, items, root) for item in value if item is not None or _takes_null(items)] or value
    if isinstance(value, str):
        alike = [choice for choice in schema.get("enum", ()) if str(choice).lower() == value.strip().lower()]
        return alike[0] if len(alike) == 1 else value
    return value


def _fit_object(value: dict[str, Any], schema: Schema, root: Schema) -> dict[str, Any]:
    fields, required = schema["properties"], schema.get("required", ())
    known = {key: item for key, item in value.items() if key in fields}
    extra = {key: item for key, item in value.items() if key not in fields}
    if schema.get("additionalProperties") is False and _are_asides(extra, known, len(known) == len(fields)):
        extra = {}
    return extra | {
        key: fit(item, fields[key], root)
        for key, item in known.items()
        if item is not None or key in required or _takes_null(fields[key])
    }


def _are_asides(extra: dict[str, Any], known: dict[str, Any], whole: bool) -> bool:
    """Whether the extra keys stand beside the answer. If they may hold it, the object must not be read as empty."""
    # A number alone, such as a step's, labels an object and says nothing.
    content = [item for item in known.values() if not isinstance(item, int | float)]
    if any(content) or not any(extra.values()) or (whole and not content):
        return True
    return bool(content) and not any(item and isinstance(item, list | dict) for item in extra.values())


def _takes_null(schema: Schema) -> bool:
    return _NULL in schema.get("anyOf", ()) or not schema.keys() & {"type", "$ref", "anyOf", "oneOf", "enum"}
