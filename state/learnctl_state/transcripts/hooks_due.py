"""Since when each profile's prompts should have come with a hook, and whether any came since."""

from learnctl_state.store import Store
from learnctl_state.transcripts.tables import HOOKS_DUE_SINCE


def since(store: Store) -> dict[str, float]:
    return HOOKS_DUE_SINCE.get(store.db) or {}


def save(store: Store, times: dict[str, float]) -> None:
    if times != since(store):
        HOOKS_DUE_SINCE.put(store.db, times)


def has_prompts(store: Store, profile: str, after: float, least: int) -> bool:
    sql = (
        "SELECT 1 FROM sessions CROSS JOIN steps USING (project, session)"
        " WHERE profile = ?1 AND last_at > ?2 AND at > ?2 AND kind = 'prompt' LIMIT ?3"
    )
    return len(store.db.column(sql, profile, after, least)) == least
