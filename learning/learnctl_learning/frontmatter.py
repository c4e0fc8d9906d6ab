"""The YAML header of a Markdown file.

- Splitting loses nothing: `head + body` is the text, with its BOM and line endings.
- Reading never raises. Like Claude Code, it gives values such as `Use when: asked` a second
  chance in quotes and with spaces for tabs, and finds no fields in what is still not YAML.
- Setting a key rewrites that key's lines and no others.
- A written value stays one value on one line, whatever it holds.
"""

import json
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

_BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_ENTRY = re.compile(r"^([\w-]+):[ \t]+([^\r\n]*[^\s])", re.MULTILINE)
_NEEDS_QUOTES = re.compile(r"[{}\[\]*&#!|>%@`]|: |:$")
_BLOCK_SCALAR = re.compile(r"[|>][+\-\d]*")
_PLAIN = re.compile(r"[^\W\d_][\w ,./()'+=;、。・ー-]*(?<! )")
_KEYWORDS = frozenset({"true", "false", "null", "yes", "no", "on", "off", "y", "n"})


@dataclass(frozen=True)
class Document:
    head: str
    """The header with both `---` lines, and the BOM if there is one."""
    body: str

    @property
    def source(self) -> str:
        """The YAML between the `---` lines."""
        return "".join(lines(self.head)[1:-1])

    @property
    def fields(self) -> dict[str, Any]:
        return self._parsed or {}

    @property
    def broken(self) -> bool:
        """There is a header, and it cannot be read."""
        return self._parsed is None

    def text(self, key: str) -> str:
        """A field as text; empty if it is missing, a list or a mapping."""
        value = self.fields.get(key)
        if value is None or isinstance(value, list | dict):
            return ""
        # YAML, unlike JSON, leaves an escaped emoji as two surrogates.
        return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()

    @cached_property
    def _parsed(self) -> dict[str, Any] | None:
        if not self.source.strip():
            return {}
        found = _load(self.source)
        return (
            _load(_ENTRY.sub(_quoted, self.source.replace("\t", " "))) if found is None else found
        )


def lines(text: str) -> list[str]:
    """Lines with their endings. Unlike `str.splitlines`, it breaks only where Markdown does."""
    return _LINE.findall(text)


def newline(text: str) -> str:
    """The line ending that a file uses."""
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def split(text: str) -> Document:
    bom = _BOM if text.startswith(_BOM) else ""
    rest = text.removeprefix(bom)
    if rest.startswith("---") and (parts := lines(rest))[0].rstrip() == "---":
        for end, line in enumerate(parts[1:], 2):
            if line.rstrip() == "---":
                return Document(bom + "".join(parts[:end]), "".join(parts[end:]))
    return Document(bom, rest)


def compose(fields: Mapping[str, object], body: str) -> str:
    """A new file. Values are text, numbers, booleans, or lists and mappings of them."""
    header = "".join(f"{key}: {_dump(value)}\n" for key, value in fields.items())
    return f"---\n{header}---\n{body}"


def set_key(text: str, key: str, value: object) -> str:
    """The file with one top-level key set, or removed if `value` is None."""
    document, end = split(text), newline(text)
    entry = [] if value is None else [f"{key}: {_dump(value)}{end}"]
    if document.head in ("", _BOM):
        return f"{document.head}---{end}{entry[0]}---{end}{document.body}" if entry else text
    head = lines(document.head)
    opens = re.compile(rf"""(["']?){re.escape(key)}\1[ \t]*:(\s|$)""")
    start = stop = len(head) - 1
    for number, line in enumerate(head[1:-1], 1):
        if opens.match(line):
            start, stop = number, number + 1
        elif line.startswith((" ", "\t", "- ", "]", "}")) and line.strip():
            stop = number + 1 if start < number else stop
        elif line.strip() and start < number:
            break
    return "".join([*head[:start], *entry, *head[stop:], document.body])


def _load(source: str) -> dict[str, Any] | None:
    from ruamel.yaml import YAML

    reader = YAML(typ="safe", pure=True)
    reader.allow_duplicate_keys = True
    try:
        with warnings.catch_warnings(action="ignore"):
            found = reader.load(source)
    except Exception:  # Its constructors let through ValueError, KeyError, RecursionError and more.
        return None
    if found is None:
        return {}
    return {str(key): value for key, value in found.items()} if isinstance(found, dict) else None


def _quoted(entry: re.Match[str]) -> str:
    key, value = entry.groups()
    in_quotes = value[0] in "\"'" and value[-1] == value[0]
    if in_quotes or _BLOCK_SCALAR.fullmatch(value) or not _NEEDS_QUOTES.search(value):
        return entry[0]
    return f"{key}: {_dump(value)}"


def _dump(value: object) -> str:
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        plain = value.lower() not in _KEYWORDS and "---" not in value
        if plain:
            return value
    text = json.dumps(value, ensure_ascii=False)
    # Claude Code ends a header at `---` even in the middle of a line.
    text = text.replace("---", "--\\u002d")
    return "".join(char if char.isprintable() else _escape(ord(char)) for char in text)


def _escape(code: int) -> str:
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
