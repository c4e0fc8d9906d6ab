"""A rollout's lines, with only the fields that are used. Each kind of record has a few of them."""

import json
from typing import Any

import msgspec
from msgspec import Struct


class WireItem(Struct):
    type: str = ""
    id: str | None = None
    turn_id: str | None = None
    call_id: str | None = None
    cwd: str | None = None
    role: str | None = None
    name: str | None = None
    namespace: str | None = None
    message: Any = None
    content: Any = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None
    reason: Any = None
    command: Any = None
    aggregated_output: str | None = None
    exit_code: int | None = None
    changes: Any = None
    status: Any = None
    item: "WireItem | None" = None
    session_id: str | None = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    originator: str | None = None
    source: Any = None
    thread_source: Any = None
    git: Any = None


class WireLine(WireItem):
    """Before Codex 0.32 a line was the item itself, with no `payload` around it."""

    timestamp: str | None = None
    payload: WireItem | None = None


_LINE = msgspec.json.Decoder(WireLine)
_PROGRAMS = ("codex_exec", "codex_sdk", "Claude Code")


def read_line(line: bytes) -> WireLine:
    """Raises ValueError."""
    try:
        return _LINE.decode(line)
    except ValueError:  # `json` also takes a byte order mark and lone surrogates
        return msgspec.convert(loads(line.decode("utf-8-sig", "replace")), WireLine)


def loads(text: str) -> Any:
    """JSON without lone surrogates, which could not be stored. Raises ValueError."""
    found = json.loads(text, strict=False)
    return json.loads(json.dumps(found, ensure_ascii=False).encode(errors="replace"))


def text_of(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return text_of(content.get("text") or content.get("content"))
    return content if isinstance(content, str) else ""


def parent_of(meta: WireItem) -> str | None:
    """None unless the thread is a subagent's. Empty if it does not say whose."""
    if not (isinstance(meta.source, dict) and "subagent" in meta.source):
        return None
    kind = meta.source["subagent"]
    spawn = kind.get("thread_spawn") if isinstance(kind, dict) else None
    named = spawn.get("parent_thread_id") if isinstance(spawn, dict) else None
    root = meta.session_id if meta.session_id != meta.id else None
    return str(root or meta.parent_thread_id or named or "")


def is_automated(meta: WireItem) -> bool:
    """Whether a program wrote the prompts, as in `codex exec` or when another agent calls Codex."""
    return (
        meta.source in ("exec", "mcp")
        or (meta.originator or "").startswith(_PROGRAMS)
        or meta.thread_source in ("automation", "memory_consolidation")
    )
