"""Purging what is stored of excluded folders, and of profiles that are private or were removed.

Lessons stay, with the quotes that they cite.
"""

from itertools import product

from learnctl_state import catalogue
from learnctl_state.config import Config
from learnctl_state.history import operations
from learnctl_state.projects.projects import Projects
from learnctl_state.proposals import proposals
from learnctl_state.store import Store
from learnctl_state.transcripts import retention


def is_due(store: Store, config: Config) -> bool:
    """Whether `purge` may find anything. It only reads."""
    return bool(
        _projects(store, config) or _folders(store, config) or retention.of_withheld_profiles(store)
    )


def purge(store: Store, config: Config) -> bool:
    """Returns whether anything went."""
    before, projects = store.db.connection.total_changes, _projects(store, config)
    with store.db.transaction():
        sessions = set()
        for project, cwd in _folders(store, config):
            sessions.update(retention.purge_folder(store, catalogue.TABLES, project, cwd))
        for project, session in retention.of_withheld_profiles(store):
            retention.purge_session(store, catalogue.TABLES, project, session)
            sessions.add(session)
        proposals.purge(store, projects, sessions)
        operations.purge(store, projects, sessions)
        for key, project in product(catalogue.KEYS, projects):
            if key.holds_words and key.per == "project" and not key.rescued:
                key.put(store.db, None, project)
    return store.db.connection.total_changes != before


def _projects(store: Store, config: Config) -> list[str]:
    return [each.id for each in Projects(store).all() if config.excludes(each)]


def _folders(store: Store, config: Config) -> list[tuple[str, str]]:
    projects, stored = Projects(store), retention.folders(store)
    return [(each, cwd) for each, cwd in stored if config.excludes(projects.get(each), cwd)]
