"""A reply's type as the API is told it, and the reply's JSON as that type."""

from typing import Any, TypeVar

import msgspec
from msgspec import inspect

Reply = TypeVar("Reply")


def schema(reply: type) -> dict[str, Any]:
    """With its root inlined, as the API wants, and without docstrings, which cost tokens."""
    whole = msgspec.json.schema(reply)
    definitions = whole["$defs"]
    for definition in definitions.values():
        definition.pop("description", None)
    root: dict[str, Any] = definitions.pop(whole["$ref"].rpartition("/")[2])
    return root | {"$defs": definitions} if definitions else root


def strict(node: Any) -> Any:
    """A schema as OpenAI's strict mode wants it: every field required, and no other allowed."""
    if not isinstance(node, dict):
        return [strict(each) for each in node] if isinstance(node, list) else node
    found = {key: strict(value) for key, value in node.items() if key != "default"}
    if "enum" in found:
        found.setdefault("type", "string")
    if found.get("type") == "object":
        found |= {"required": [*found.get("properties", ())], "additionalProperties": False}
    return found


def object_in(text: str) -> str:
    """Where no schema is enforced, the JSON may stand in a code block."""
    return text[text.find("{") : text.rfind("}") + 1] or text


def error_in(body: object) -> str:
    """The message of an error's JSON. Providers nest it differently, or put it in a list."""
    if isinstance(body, list):
        return " ".join(map(error_in, body))
    if not isinstance(body, dict):
        return ""
    error = body.get("error")
    inner = error if isinstance(error, str) else error_in(error)
    return inner or str(body.get("message") or body.get("Message") or "")


def decode(text: str, reply: type[Reply]) -> Reply:
    """Raises `msgspec.DecodeError`."""
    return msgspec.convert(_as_spelled(msgspec.json.decode(text), inspect.type_info(reply)), reply)


def _as_spelled(value: Any, kind: inspect.Type) -> Any:
    """Structured output holds an enum to its values, but not to their letter case."""
    match kind, value:
        case inspect.LiteralType(choices), str():
            return next((c for c in choices if str(c).lower() == value.lower()), value)
        case inspect.StructType(fields=fields), dict():
            kinds = {field.encode_name: field.type for field in fields}
            return {k: _as_spelled(v, kinds[k]) for k, v in value.items() if k in kinds}
        case inspect.CollectionType(item_type=inner), list():
            return [_as_spelled(item, inner) for item in value]
        case inspect.UnionType(types), _:
            for each in types:
                value = _as_spelled(value, each)
    return value
