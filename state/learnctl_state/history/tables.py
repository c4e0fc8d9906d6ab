"""What is stored of operations, and what `forget` leaves of it to undo."""

from pathlib import Path

import msgspec

from learnctl_learning.text import clip
from learnctl_learning.words import GONE
from learnctl_state.database import Row, to_json
from learnctl_state.files import LINK
from learnctl_state.history import rows, snapshots
from learnctl_state.sieve import Sieve
from learnctl_state.store import SKILL_FOLDERS
from learnctl_state.tables import Declared, Key, Table


def _snapshot(sieve: Sieve, row: Row) -> Row | None:
    """An operation's copy of a file loses what the file does, so that the rest can be undone."""
    path = Path(row["path"])
    sides = {side: row[side] for side in ("before", "after") if row[side]}
    new = row | {side: _cleaned(sieve, path, data) for side, data in sides.items()}
    if path in sieve.target.paths or not (sieve.target.keeps(path) or sieve.row(new)):
        return _dropped(sieve, row)
    if new == row:
        return row
    if row["proposal"] or LINK in (row["before_mode"], row["after_mode"]):
        return _dropped(sieve, row)
    sieve.operations.add(row["operation"])
    return new


def _cleaned(sieve: Sieve, path: Path, data: bytes) -> bytes:
    if str(path).startswith(f"{sieve.store.library}/"):
        return sieve.clean_file(path, data)
    holds = sieve.words.within
    return snapshots.masked(data, lambda line: "" if holds(line) else line) if holds(data) else data


def _dropped(sieve: Sieve, row: Row) -> Row | None:
    if row["proposal"]:
        sieve.proposals.add(row["proposal"])
        return None
    sieve.operations.add(row["operation"])
    in_skill = SKILL_FOLDERS & {*sieve.relative(row["path"]).split("/")}
    if in_skill or not Path(row["path"]).is_relative_to(sieve.store.library):
        # Undoing the rest would leave half a skill, or move a line out and put it nowhere.
        sieve.final.add(row["operation"])
    return None


def _row_snapshot(sieve: Sieve, row: Row) -> Row | None:
    copies = [each for side in ("before", "after") if (each := rows.decode(row[side]))]
    of_record = any(
        each.get("uuid") in sieve.target.records for each in copies if "stored_at" in each
    )
    kept = row["operation"] not in sieve.final and not of_record and all(map(sieve.row, copies))
    return row if kept else None


def _operation(sieve: Sieve, row: Row) -> Row:
    """The row stays, and says what is left of it to undo."""
    hit = row["id"] in sieve.operations
    if not (hit or sieve.target.reaches(row["project"])):
        return row
    echoes = sieve.echoes.within
    report = (
        [] if hit else [line for line in msgspec.json.decode(row["report"]) if not echoes(line)]
    )
    folders = [f for f in msgspec.json.decode(row["folders"]) if not echoes(sieve.relative(f))]
    new = row | {"report": to_json(report), "folders": to_json(folders)}
    if hit or echoes(row["summary"]):
        paths = (
            [] if row["id"] in sieve.final else snapshots.paths(sieve.store, "operation", row["id"])
        )
        left = [GONE if echoes(name := Path(path).name) else name for path in paths]
        still = f"Partly forgotten. It also changed {', '.join(dict.fromkeys(left))}"
        new["summary"] = clip(still, 300) if left else GONE
    return new


TOLD_OF_CHANGES = Key("told_of_changes", int, per="project")
"""The last operation on the person's files that a session's start spoke of."""
STORED: Declared = [
    TOLD_OF_CHANGES,
    Table(
        "snapshots",
        forget=_snapshot,
        rescued=True,
        stamp="SELECT count(*) FROM snapshots",
        paths=["path"],
    ),
    Table("row_snapshots", forget=_row_snapshot, rescued=True),
    Table(
        "operations",
        forget=_operation,
        rescued=True,
        stamp="SELECT max(id) FROM operations",
        json_paths=["folders"],
    ),
]
