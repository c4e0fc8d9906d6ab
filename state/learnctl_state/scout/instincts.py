"""The instincts that can evolve, and how the model last grouped them."""

from learnctl_learning.lessons.confidence import strength
from learnctl_learning.scout import clusters
from learnctl_learning.scout.clusters import Cluster, Instinct
from learnctl_state.lessons import lessons
from learnctl_state.scout.tables import GROUPING, Grouping
from learnctl_state.store import Store


def evolvable(store: Store, project: str) -> list[Instinct]:
    """The best ranked of those that reach the agent, the surest first."""
    found = [
        Instinct(stored.lesson, stored.project, strength(stored.lesson, stored.standing))
        for stored in lessons.delivered_instincts(store, project, clusters.INSTINCTS_LIMIT)
    ]
    return sorted(found, key=lambda each: (-each.confidence, each.lesson.id))


def grouping(store: Store, project: str, instincts: list[Instinct]) -> list[Cluster] | None:
    """The model's last grouping, if it was of exactly these instincts."""
    if len(instincts) < clusters.SKILL_SIZE:
        return []
    kept = GROUPING.get(store.db, project)
    return kept.clusters if kept and kept.identity == clusters.identity(instincts) else None


def keep(store: Store, project: str, instincts: list[Instinct], found: list[Cluster]) -> None:
    GROUPING.put(store.db, Grouping(clusters.identity(instincts), found), project)
