"""The few fields of a transcript record that matter. Everything else is skipped undecoded."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct

CONVERSATION = frozenset({"user", "assistant", "attachment"})


class WireBlock(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Raw = Raw()
    tool_use_id: str = ""
    content: Raw = Raw()
    is_error: bool | None = None


class WireMessage(Struct, gc=False):
    content: str | list[WireBlock] | None = None


class WireOrigin(Struct, gc=False):
    kind: str = "human"


class WireAttachment(Struct, rename="camel", gc=False):
    type: str = ""
    prompt: Raw = Raw()
    command_mode: str | None = None
    origin: WireOrigin | None = None
    is_meta: bool | None = None


class WireRecord(Struct, rename="camel", gc=False):
    type: str = ""
    uuid: str | None = None
    parent_uuid: str | None = None
    session_id: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    entrypoint: str | None = None
    message: WireMessage | None = None
    attachment: WireAttachment | None = None
    origin: WireOrigin | None = None
    prompt_source: str | None = None
    is_sidechain: bool | None = None
    agent_id: str | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    plan_content: Raw = Raw()
    attribution_skill: str | None = None
    tool_denial_kind: str | None = None
    user_feedback: str | None = None
    tool_use_result: Raw = Raw()
    version: str | None = None
    operation: str | None = None
    content: Raw = Raw()


class _WireType(Struct):
    type: str = ""


_record = msgspec.json.Decoder(WireRecord)
_ID = re.compile(rb'id"(?<!uuid")\s*:\s*"([^"]+)"')
_type = msgspec.json.Decoder(_WireType)
_content: msgspec.json.Decoder[str | list[WireBlock] | None] = msgspec.json.Decoder(
    str | list[WireBlock] | None
)


def records(line: bytes) -> Iterable[WireRecord]:
    """The records on a line, nearly always one. Raises ValueError where it is broken."""
    try:
        return [_record.decode(line)]
    except (ValueError, RecursionError):
        return map(_lenient, _objects(line))


def _objects(line: bytes) -> Iterator[bytes]:
    """Rewrite what Claude Code writes and msgspec refuses: lone surrogates, two objects a line."""
    text = line.decode(errors="replace").strip("\ufeff\0 \t\r\n")
    while text:
        try:
            value, end = json.JSONDecoder().raw_decode(text)
            yield json.dumps(value, ensure_ascii=False).encode(errors="replace")
        except RecursionError:
            raise ValueError("nested too deeply") from None
        text = text[end:].lstrip()


def _lenient(data: bytes) -> WireRecord:
    """Other record types are free to give our field names another shape."""
    kind = _type.decode(data).type
    return _record.decode(data) if kind in CONVERSATION else WireRecord(type=kind)


def call_ids(line: bytes) -> set[bytes]:
    """Those of the calls and results on a line, and maybe other ids, without decoding it."""
    return set(_ID.findall(line))


def text_of(content: Raw) -> str:
    """The text of a tool result or a queued prompt, which is a string or a list of blocks."""
    value = _content.decode(content) if content else None
    if isinstance(value, list):
        return "\n".join(block.text for block in value if block.type == "text")
    return value or ""


def object_of(raw: Raw) -> dict[str, Any]:
    value = msgspec.json.decode(raw) if raw else None
    return value if isinstance(value, dict) else {}
