"""A store that was moved or copied: its history has to point at its own library."""

from pathlib import Path

from learnctl_state.database import Database, to_json

_WITH_PATHS = ("snapshots", "lessons", "unreadable")


def follow(db: Database, library: Path) -> None:
    """Without this, `undo` in a copy would write to the library that it was copied from."""
    before = db.get("library", str)
    if before == str(library):
        return
    with db.transaction(durable=True):
        if before is not None:
            _rewrite(db, f"{before}/", f"{library}/")
        db.put("library", str(library))


def _rewrite(db: Database, old: str, new: str) -> None:
    for table in _WITH_PATHS:
        db.run(
            f"UPDATE {table} SET path = ?2 || substr(path, length(?1) + 1)"
            " WHERE substr(path, 1, length(?1)) = ?1",
            *(old, new),
        )
    db.run("UPDATE proposals SET target = replace(target, ?, ?)", old, new)
    in_json = to_json(old)[1:-1], to_json(new)[1:-1]
    db.run("UPDATE proposals SET suggestions = replace(suggestions, ?, ?)", *in_json)
    db.run("UPDATE operations SET folders = replace(folders, ?, ?)", *in_json)
