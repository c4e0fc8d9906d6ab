"""The instincts that can evolve, and how the model last grouped them."""

from msgspec import Struct

from learnctl_learning.confidence import THRESHOLD, strength
from learnctl_learning.scout import clusters
from learnctl_learning.scout.clusters import Cluster, Instinct
from learnctl_state import lessons
from learnctl_state.resolver import GLOBAL
from learnctl_state.store import Store


class _Grouping(Struct):
    identity: str
    clusters: list[Cluster]


def evolvable(store: Store, project: str) -> list[Instinct]:
    """Those that reach the agent, the surest first. A project's hides a global one with its id."""
    where = "project IN (?, ?) AND kind = 'instinct' AND status = 'active' ORDER BY project = ?"
    by_id = {s.lesson.id: s for s in lessons.select(store, where, project, GLOBAL.id, project)}
    found = [
        Instinct(stored.lesson, stored.project, confidence)
        for stored in by_id.values()
        if not stored.standing.why_not
        and (confidence := strength(stored.lesson, stored.standing)) >= THRESHOLD
    ]
    return sorted(found, key=lambda each: (-each.confidence, each.lesson.id))


def grouping(store: Store, project: str, instincts: list[Instinct]) -> list[Cluster] | None:
    """None unless the model has grouped just these."""
    kept = store.db.get(f"clusters {project}", _Grouping)
    return kept.clusters if kept and kept.identity == clusters.identity(instincts) else None


def keep(store: Store, project: str, instincts: list[Instinct], found: list[Cluster]) -> None:
    store.db.put(f"clusters {project}", _Grouping(clusters.identity(instincts), found))
