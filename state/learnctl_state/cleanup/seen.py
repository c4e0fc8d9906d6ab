"""Which units a model has been shown, so that it is not asked about the same text twice.

They are kept by file and not by project, as several projects can name one file in `tidy.paths`.
"""

from collections.abc import Iterable, Mapping

from learnctl_state.cleanup.tables import SHOWN
from learnctl_state.store import Store


def keys(store: Store, paths: Iterable[str]) -> set[str]:
    return {key for path in paths for key in SHOWN.get(store.db, path) or ()}


def keep(store: Store, keys_by_path: Mapping[str, Iterable[str]]) -> None:
    for path, shown in keys_by_path.items():
        SHOWN.put(store.db, sorted(shown) or None, path)
