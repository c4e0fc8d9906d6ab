"""Clearing out what may no longer be kept, so that it can be taken up again after a crash."""

from learnctl_learning.redaction import rules_version
from learnctl_state.catalogue import COPIES_REMAIN, REDACTED_BY
from learnctl_state.config import Config
from learnctl_state.forgetting import excluding, redacting, sweep
from learnctl_state.store import Store


def note_if_new(store: Store) -> None:
    """A store that is still empty has nothing to redact again."""
    if REDACTED_BY.get(store.db) is None and redacting.is_empty(store):
        REDACTED_BY.put(store.db, rules_version())


def is_due(store: Store, config: Config) -> bool:
    return REDACTED_BY.get(store.db) != rules_version() or excluding.is_due(store, config)


def clear_rows(store: Store, config: Config) -> None:
    remained = copies_remain(store)
    COPIES_REMAIN.put(store.db, True)
    purged = excluding.purge(store, config)
    if REDACTED_BY.get(store.db) != rules_version():
        redacting.redact_again(store)  # even if no row has a secret, one that was deleted may have
        REDACTED_BY.put(store.db, rules_version())
    elif not (purged or remained):
        COPIES_REMAIN.put(store.db, None)


def copies_remain(store: Store) -> bool:
    return bool(COPIES_REMAIN.get(store.db))


def clear_free_pages(store: Store) -> None:
    if sweep.compact(store):
        COPIES_REMAIN.put(store.db, None)
