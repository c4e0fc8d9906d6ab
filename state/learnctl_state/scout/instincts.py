"""The instincts that can evolve, and how the model last grouped them."""

from msgspec import Struct

from learnctl_learning.lessons.confidence import strength
from learnctl_learning.scout import clusters
from learnctl_learning.scout.clusters import Cluster, Instinct
from learnctl_state.lessons import lessons
from learnctl_state.store import Store


class _Grouping(Struct):
    identity: str
    clusters: list[Cluster]


def evolvable(store: Store, project: str) -> list[Instinct]:
    """The best ranked of those that reach the agent, the surest first."""
    found = [
        Instinct(stored.lesson, stored.project, strength(stored.lesson, stored.standing))
        for stored in lessons.delivered_instincts(store, project, clusters.INSTINCTS_LIMIT)
    ]
    return sorted(found, key=lambda each: (-each.confidence, each.lesson.id))


def grouping(store: Store, project: str, instincts: list[Instinct]) -> list[Cluster] | None:
    """None unless the model has grouped just these."""
    kept = store.db.get(f"clusters {project}", _Grouping)
    return kept.clusters if kept and kept.identity == clusters.identity(instincts) else None


def keep(store: Store, project: str, instincts: list[Instinct], found: list[Cluster]) -> None:
    store.db.put(f"clusters {project}", _Grouping(clusters.identity(instincts), found))
