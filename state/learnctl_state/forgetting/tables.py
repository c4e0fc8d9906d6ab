"""Forgetting in the database.

Tables and their columns are found from the schema, so a new table is covered as it is added. A row
is deleted if any of its text matches, or if its `session`, or its `project` and `item`, are the
target's. The exceptions are the rows that other promises depend on, which lose only their text.

A record is ruled out before its row is deleted, so after a crash nothing is read in again.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from learnctl_learning.forgetting.words import GONE
from learnctl_learning.hosts.lines import Carry
from learnctl_state.database import to_json
from learnctl_state.forgetting.target import Target
from learnctl_state.history import rows, snapshots
from learnctl_state.lessons import lesson_index, lessons
from learnctl_state.mistakes import fixes
from learnctl_state.skills import provenance
from learnctl_state.store import Store

Row = dict[str, Any]

_BATCH = 100
_SPARED = (
    *("calls", "seen"),  # no text; without them the budget and the reader would start afresh
    *("projects", "folders", "checkouts"),  # where things are
    *("lessons", "cues"),  # they follow the files
)
_LABELS = frozenset(
    {"project", "session", "uuid", "kind", "state", "speaker", "channel", "outcome", "pass"}
)
_NUMBER = re.compile(r"[-+.e\d]+")


class Sweep:
    def __init__(self, store: Store, target: Target, *, dry_run: bool) -> None:
        self.counts: Counter[str] = Counter()
        """The rows that matched, by table."""
        self._store, self._db, self._target, self._dry_run = store, store.db, target, dry_run
        self._words = target.words | target.quotes
        self._echoes = self._words | target.echoes
        self._operations: set[int] = set()
        self._proposals: set[int] = set()
        self._sessions: set[str] = set()
        self._uncited: set[tuple[str, str]] = set()

    def run(self, *, again: bool = False) -> Iterator[str]:
        """Yields the table's name after each batch, outside any transaction.

        `again` leaves out the steps, which are most of the work: no ruled-out one is ever added.
        """
        spared = (*_SPARED, "steps") if again else _SPARED
        rules = {
            "snapshots": self._snapshot,
            "steps": self._step,
            "evidence": self._quote,
            "operations": self._operation,
            "proposals": self._proposal,
            "schedule": self._attempt,
            "transcripts": self._transcript,
            "meta": self._single,
            "row_snapshots": self._row_snapshot,
        }
        sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        for table in dict.fromkeys([*rules, *self._db.column(sql)]):
            for keys, batch in self._batches(table) if table not in spared else ():
                rule = rules.get(table, self._other)
                changed = [(row, new) for row in batch if (new := rule(row)) != row]
                self.counts[table] += len(changed)
                if changed and not self._dry_run:
                    self._write(table, keys, changed)
                yield table
        if not self._dry_run:
            self._finish()

    def _batches(self, table: str) -> Iterator[tuple[list[str], list[Row]]]:
        sql = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
        keys = self._db.column(sql, table) or ["rowid"]
        order, where = ", ".join(keys), "1"
        last: list[object] = []
        limit = 5 if table == "snapshots" else _BATCH
        while True:
            sql = f"SELECT {order}, * FROM {table} WHERE {where} ORDER BY {order} LIMIT {limit}"
            cursor = self._db.run(sql, *last)
            names = [*keys, *(column[0] for column in cursor.description[len(keys) :])]
            if not (batch := [dict(zip(names, row, strict=True)) for row in cursor]):
                return
            where, last = (
                f"({order}) > ({', '.join('?' * len(keys))})",
                [batch[-1][k] for k in keys],
            )
            yield keys, batch

    def _write(self, table: str, keys: list[str], changed: list[tuple[Row, Row | None]]) -> None:
        self._store.ruled_out.add("record", {row["uuid"] for row, _ in changed if "uuid" in row})
        where = " AND ".join(f"{key} = ?" for key in keys)
        with self._db.transaction():
            for row, new in changed:
                key = [row[name] for name in keys]
                if new is None:
                    self._db.run(f"DELETE FROM {table} WHERE {where}", *key)
                for name, value in (new or {}).items():
                    if value != row[name]:
                        self._db.run(f"UPDATE {table} SET {name} = ? WHERE {where}", value, *key)

    def _finish(self) -> None:
        with self._db.transaction():
            if self._target.fix:
                fixes.forget(self._store, self._target.fix)
            self._db.run_many("DELETE FROM trails WHERE session = ?", zip(self._sessions))
            for number in self._proposals:
                snapshots.drop(self._store, "proposal", number)
            for project, item in self._uncited:
                lesson_index.rate(self._store, project, item)

    def _other(self, row: Row) -> Row | None:
        target = self._target
        if (
            (target.session and row.get("session") == target.session)
            or (row.get("project"), row.get("item")) in target.items
            or ("step" in row and row.get("uuid") in target.records)
        ):
            return None
        if target.session and "session" in row:  # another session may well mention this one
            return row
        return None if any(map(self._words.within, self._texts(row))) else row

    def _step(self, row: Row) -> Row | None:
        if row["uuid"] not in self._target.records and self._other(row):
            return row
        self._target.records.add(row["uuid"])
        self._sessions.add(row["session"])
        return None

    def _quote(self, row: Row) -> Row | None:
        if self._other(row):
            return row
        self._uncited.add((row["project"], row["item"]))
        return None

    def _snapshot(self, row: Row) -> Row | None:
        path = Path(row["path"])
        clean = self._target.keeps(path) or (path not in self._target.paths and self._other(row))
        if clean and not self._cites(path, row):
            return row
        if row["proposal"]:
            self._proposals.add(row["proposal"])
            return None
        self._operations.add(row["operation"])
        in_skill = provenance.FOLDERS & {*self._relative(row["path"]).split("/")}
        if not self._dry_run and (in_skill or not path.is_relative_to(self._store.library)):
            # Undoing the rest would leave half a skill, or move a line out and put it nowhere.
            snapshots.drop(self._store, "operation", row["operation"])
        return None

    def _cites(self, path: Path, row: Row) -> bool:
        """An id is made of the lesson's words, and other lessons' headers may have held it."""
        project = self._store.project_of(path)
        if project and self._target.items and lessons.filing(path):
            for data in filter(None, (row["before"], row["after"])):
                with suppress(ValueError):
                    if self._target.cited_by(project, lessons.parse(data, path)):
                        return True
        return False

    def _operation(self, row: Row) -> Row:
        """The row stays, for the sake of the other files that it changed."""
        hit = row["id"] in self._operations
        lines = msgspec.json.decode(row["report"])
        report = [] if hit else [line for line in lines if not self._echoes.within(line)]
        folders = msgspec.json.decode(row["folders"])
        return row | {
            "summary": GONE if hit or self._echoes.within(row["summary"]) else row["summary"],
            "report": to_json(report),
            "folders": to_json([f for f in folders if not self._echoes.within(self._relative(f))]),
        }

    def _proposal(self, row: Row) -> Row | None:
        """One that only quotes the target loses that quote."""
        target, suggestions = self._target, msgspec.json.decode(row["suggestions"])
        goes = row["id"] in self._proposals
        for each in suggestions:
            if cited := each.get("evidence"):
                each["evidence"] = [quote for quote in cited if self._other(quote)]
                goes |= bool(target.session and not each["evidence"])
            if against := each["intent"].get("against"):
                each["intent"]["against"] = [quote for quote in against if self._other(quote)]
            goes |= (row["project"], each["intent"].get("lesson")) in target.items
        new = row | {"suggestions": to_json(suggestions)}
        if any(project in (row["project"], "global") for project, _ in target.items):
            goes |= target.echoes.within(new["suggestions"])
        if not goes and self._other(new):
            return row if suggestions == msgspec.json.decode(row["suggestions"]) else new
        self._proposals.add(row["id"])
        return None

    def _row_snapshot(self, row: Row) -> Row | None:
        copies = filter(None, (rows.decode(row["before"]), rows.decode(row["after"])))
        return row if all(map(self._other, copies)) else None

    def _attempt(self, row: Row) -> Row:
        return row | {"detail": GONE} if self._echoes.within(row["detail"]) else row

    def _single(self, row: Row) -> Row | None:
        """A key's first word is learnctl's own, and a number, such as a pause's end, is no text."""
        value = "" if _NUMBER.fullmatch(row["value"]) else row["value"]
        if any(to_json(item) in value for _, item in self._target.items):
            return None  # such as a grouping of instincts, which is made again
        return row if self._other({"of": row["key"].partition(" ")[2], "value": value}) else None

    def _transcript(self, row: Row) -> Row:
        """The offset stays. Calls that still wait for their results may hold the words."""
        carry = msgspec.json.decode(row["carry"], type=Carry)
        whole = Path(row["path"]).stem == self._target.session
        calls = [
            call for call in carry.calls if not whole and not self._words.within(to_json(call))
        ]
        skill = "" if self._words.within(carry.skill) else carry.skill
        if (calls, skill) == (carry.calls, carry.skill):
            return row
        carry.calls, carry.skill = calls, skill
        return row | {"carry": msgspec.json.encode(carry)}

    def _texts(self, row: Row) -> Iterator[str | bytes]:
        for name, value in row.items():
            if value and isinstance(value, str | bytes) and name not in _LABELS:
                yield self._relative(value) if isinstance(value, str) else value

    def _relative(self, text: str) -> str:
        """Where the library lies is no part of what it holds."""
        return text.replace(str(self._store.library), "")


def compact(store: Store) -> bool:
    """Rebuild the file with no free pages, and empty the WAL. False if a reader prevented that."""
    store.db.run("VACUUM")
    return not store.db.value("PRAGMA wal_checkpoint(TRUNCATE)")
