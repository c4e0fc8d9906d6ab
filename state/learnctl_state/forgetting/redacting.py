"""Redacting what is stored once more, by today's rules.

A secret is often known only by the command beside it, and what was drawn from that command holds it
alone. So it is also taken out of the rest of its row and, if it is no word, out of every row.
"""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from learnctl_learning.redaction import REDACTED, redact, secrets_in
from learnctl_learning.text import word_set
from learnctl_state import catalogue
from learnctl_state.files import LINK, read_state
from learnctl_state.forgetting import files, sweep
from learnctl_state.history import snapshots
from learnctl_state.listing import files_below
from learnctl_state.store import Store

_IDENTIFYING = word_set("id uuid session project item path cwd root start target folders")
_WRITTEN_BY_US = re.compile(r"/(?:facts|instincts|drafts|fixes)/")
_TOKEN_LIKE = re.compile(r"(?s)(?=.*\d)(?=.*[A-Za-z]).{12}")
_SHORTEST = 4


def is_empty(store: Store) -> bool:
    tables = (each for each in catalogue.TABLES if each.name != "meta")
    return not any(store.db.value(f"SELECT 1 FROM {each.name} LIMIT 1") for each in tables)


def redact_again(store: Store) -> None:
    """It reads every row, and so takes long."""
    found = {
        (table.name, key): secrets
        for table in catalogue.TABLES
        for key, row in sweep.keyed_rows(store, table)
        if (secrets := _secrets(row))
    }
    everywhere = _remover(
        {each for row in found.values() for each in row if _TOKEN_LIKE.match(each)}
    )
    files.write(store, _edits(store, everywhere))
    for table in (each for each in catalogue.TABLES if found or each.name == "snapshots"):
        updates = []
        for key, row in sweep.keyed_rows(store, table):
            if table.name == "snapshots":
                new = _snapshot(store, row, everywhere)
            elif own := found.get((table.name, key)):
                new = _mapped(_mapped(_mapped(row, redact), _remover(own)), everywhere)
            else:
                new = _mapped(row, everywhere)
            if new != row:
                updates.append((key, row, new))
        with store.db.transaction():
            for update in updates:
                sweep.update(store, table, *update)


def _secrets(row: dict[str, Any]) -> set[str]:
    found: set[str] = set()

    def note(text: str) -> str:
        found.update(secrets_in(text))
        return text

    _mapped(row, note)
    return found


def _remover(secrets: Collection[str]) -> Callable[[str], str]:
    longest_first = sorted((each for each in secrets if len(each) >= _SHORTEST), key=len)[::-1]
    either = "|".join(map(re.escape, longest_first))
    return partial(re.compile(either).sub, REDACTED) if either else str


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    """The value with `change` applied to each text, also inside stored JSON and MessagePack."""
    if isinstance(value, dict):
        return {k: v if k in _IDENTIFYING else _mapped(v, change) for k, v in value.items()}
    if isinstance(value, list):
        return [_mapped(each, change) for each in value]
    if isinstance(value, bytes):
        for codec in (msgspec.json, msgspec.msgpack):
            with suppress(ValueError, RecursionError):
                if isinstance(inner := codec.decode(value), dict | list):
                    new = _mapped(inner, change)
                    return value if new == inner else codec.encode(new)
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            if msgspec.json.encode(inner := msgspec.json.decode(value)).decode() == value:
                return msgspec.json.encode(_mapped(inner, change)).decode()
    return change(value) if isinstance(value, str) else value


def _snapshot(store: Store, row: dict[str, Any], known: Callable[[str], str]) -> dict[str, Any]:
    """A copy of someone else's file has to come back as it was, and loses only known secrets."""
    ours = _WRITTEN_BY_US.search(row["path"].removeprefix(str(store.library)))
    hide = (lambda text: known(redact(text))) if ours else known
    sides = (side for side in ("before", "after") if row[side] and row[f"{side}_mode"] != LINK)
    return row | {side: snapshots.masked(row[side], hide) for side in sides}


def _edits(store: Store, known: Callable[[str], str]) -> files.Edits:
    """The library files to rewrite. One that the person has edited is left as it is."""
    edits: files.Edits = {}
    for path in files_below(store.library):
        ours = _WRITTEN_BY_US.search(f"/{path.relative_to(store.library)}")
        if ours and (state := read_state(path)) and state.mode != LINK:
            hidden = known(redact(text := state.data.decode(errors="replace")))
            if hidden != text and state == snapshots.last_left(store, path):
                edits[path] = state._replace(data=hidden.encode())
    return edits
