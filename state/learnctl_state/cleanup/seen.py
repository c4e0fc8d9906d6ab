"""Which units a model has been shown, so that it is not asked about the same text twice.

They are kept by file and not by project, as several projects can name one file in `tidy.paths`.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from learnctl_state.cleanup.tables import SHOWN
from learnctl_state.history.effects import Bookkeeping
from learnctl_state.store import Store


def keys(store: Store, paths: Iterable[str]) -> set[str]:
    return {key for path in paths for key in SHOWN.get(store.db, path) or ()}


@dataclass(frozen=True)
class Shown(Bookkeeping):
    path: str
    keys: Iterable[str]

    def apply(self, store: Store) -> None:
        SHOWN.put(store.db, sorted(self.keys) or None, self.path)
