"""Which units a model has been shown, so that it is not asked about the same text twice.

They are kept by file and not by project, as several projects can name one file in `tidy.paths`.
"""

from collections.abc import Iterable

from learnctl_state.store import Store


def keys(store: Store, paths: Iterable[str]) -> set[str]:
    return {key for path in paths for key in store.db.get(f"cleaned {path}", list[str]) or ()}


def note(store: Store, path: str, seen: Iterable[str]) -> None:
    store.db.put(f"cleaned {path}", sorted(seen) or None)
