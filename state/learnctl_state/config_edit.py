"""Changing `config.toml`, with its comments, layout, line ends and permissions kept."""

import codecs
import fcntl
import os
import tomllib
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from learnctl_learning.text import decode
from learnctl_protocol.errors import Refusal, refusing
from learnctl_state import config
from learnctl_state.files import FileState, read_state, write_state

Key = tuple[str, ...]

_NAMED = ("projects", "skills", "prices")  # tables whose keys are names, in which case matters


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.target = Path(os.path.realpath(path))
        """The file itself, where the path is a link into someone's dotfiles."""
        self._data = config.read(path)
        config.parse_toml(self._data, path)
        text = decode(self._data).replace("\r\n", "\n")
        self._text = text if text[-1:] in ("", "\n") else f"{text}\n"

    def set(self, key: Key, *readings: object) -> None:
        """Set it to the first of these that it allows. An error elsewhere does not stop this."""
        was_valid = self.error() is None
        refusals = []
        for value in readings:
            text = _with(self._text, key, value)
            judged = text if was_valid else _dotted_line(key, value)
            if refusal := self._error_in(text) and self._error_in(judged):
                refusals.append(refusal)
            else:
                self._text = text
                return
        raise Refusal(refusals[0].message, "Nothing was changed.")

    def unset(self, key: Key) -> bool:
        """Whether it was set."""
        if lookup(document := tomlkit.parse(self._text), key) is None:
            return False
        table = _table(document, key[:-1])
        del table[_as_written(table, key)]
        if self.error() is None and (refusal := self._error_in(document.as_string())):
            raise Refusal(refusal.message, "Nothing was changed.")
        self._text = document.as_string()
        return True

    def project_names(self) -> list[str]:
        found = tomllib.loads(self._text).get("projects")
        return list(found) if isinstance(found, dict) else []

    def error(self) -> Refusal | None:
        return self._error_in(self._text)

    def state(self) -> FileState:
        data = self._text.encode()
        if b"\r\n" in self._data:
            data = data.replace(b"\n", b"\r\n")
        mark = codecs.BOM_UTF8 if self._data.startswith(codecs.BOM_UTF8) else b""
        return (read_state(self.target) or FileState(b"", 0o600))._replace(data=mark + data)

    def save(self) -> None:
        with refusing("write", self.target, "Nothing was changed."):
            write_state(self.target, self.state())

    def _error_in(self, text: str) -> Refusal | None:
        try:
            config.parse(os.fsencode(text), self._path)
        except Refusal as refusal:
            return refusal
        return None


@contextmanager
def editing(path: Path) -> Iterator[ConfigFile]:
    """The file as it is once nobody else is changing it. Its folder is the lock."""
    folder = Path(os.path.realpath(path)).parent
    with refusing("write", path, "Nothing was changed."):
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield ConfigFile(path)
    finally:
        os.close(descriptor)


def parse_key(text: str) -> Key:
    """A dotted key as TOML writes it, so that a part with dots in it is quoted."""
    try:
        found: object = tomllib.loads(f"{text} = 0")
    except (ValueError, RecursionError):
        found = None
    key: Key = ()
    while isinstance(found, dict) and len(found) == 1:
        ((part, found),) = found.items()
        key += (part if _is_name((*key, part)) else config.plain_key(part),)
    if not key or "=" in text.rpartition('"')[2] or found != 0:
        hint = "Keys look like limits.daily_usd. `learnctl config show` lists them."
        raise Refusal(f"{text[:100]} is no key.", hint)
    return key


def readings(text: str) -> list[object]:
    """What a value typed at the shell may mean: TOML, or else text whose quotes the shell took."""
    with suppress(ValueError):
        return [tomlkit.value(text.strip()), text]
    truth = {"true": True, "false": False}.get(text.strip().lower())
    return [text] if truth is None else [truth, text]


def lookup(table: Any, key: Key) -> Any:
    for depth in range(1, len(key) + 1):
        table = table.get(_as_written(table, key[:depth])) if isinstance(table, Mapping) else None
    return table


def _with(text: str, key: Key, value: object) -> str:
    """tomlkit can put a new table in the midst of dotted keys, which changes what they mean.

    So its result is read back. Where it is wrong, the setting becomes one more dotted key.
    """
    document, wanted = tomlkit.parse(text), tomllib.loads(text)
    line = _dotted_line(key, value)
    with suppress(ValueError, TOMLKitError):
        for root, new in ((wanted, lookup(tomllib.loads(line), key)), (document, value)):
            table = _table(root, key[:-1])
            table[_as_written(table, key)] = new
        if tomllib.loads(document.as_string()) == wanted:
            return document.as_string()
    return line + text


def _dotted_line(key: Key, value: object) -> str:
    return f"{tomlkit.key(key).as_string()} = {tomlkit.item(value).as_string()}\n"


def _table(table: Any, key: Key) -> Any:
    for depth in range(1, len(key) + 1):
        name = _as_written(table, key[:depth])
        if not isinstance(table.get(name), MutableMapping):
            inline = isinstance(table, tomlkit.items.InlineTable)
            table[name] = tomlkit.inline_table() if inline else tomlkit.table(depth < len(key))
        table = table[name]
    return table


def _is_name(key: Key) -> bool:
    return len(key) > 1 and key[-2] in _NAMED and not _is_name(key[:-1])


def _as_written(table: Mapping[str, object], key: Key) -> str:
    """The key's last part as the file spells it."""
    clean = str.strip if _is_name(key) else config.plain_key
    return next((name for name in table if clean(name) == key[-1]), key[-1])
