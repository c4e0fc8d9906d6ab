"""Stored steps, and the sessions that they belong to."""

import hashlib
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import astuple

from learnctl_learning.transcripts.steps import Step
from learnctl_state.store import Store

_COLUMNS = ", ".join(Step.__struct_fields__)
_INSERT = (
    f"INSERT INTO steps (project, stored_at, {_COLUMNS})"
    f" VALUES (?, ?{', ?' * len(Step.__struct_fields__)})"
)
_SESSION = """
    INSERT INTO sessions (session, project, cwd, first_at, last_at, last_step, prompts, tool_calls)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
    ON CONFLICT DO UPDATE SET
        cwd = ?3, first_at = min(first_at, ?4), last_at = max(last_at, ?5), last_step = ?6,
        prompts = prompts + ?7, tool_calls = tool_calls + ?8
"""


class Session(Struct):
    session: str
    project: str
    cwd: str
    first_at: float
    last_at: float
    last_step: int
    prompts: int
    tool_calls: int
    richness: int
    ended_at: float | None

    def over_at(self, idle_seconds: float) -> float:
        """When it ended, or will count as idle. A session that was resumed has not ended."""
        ended = self.ended_at is not None and self.ended_at >= self.last_at
        return self.last_at if ended else self.last_at + idle_seconds


def unseen(store: Store, steps: Sequence[Step]) -> list[Step]:
    """The steps that were never offered before, by any file. Call it in the storing transaction."""
    run = store.db.connection.execute
    return [step for step in steps if run(_SEE, (_key(step),)).rowcount]


def add(store: Store, project: str, steps: Sequence[Step]) -> None:
    """Store steps of one session, and give each its id."""
    now = store.clock()
    last = store.db.value("SELECT seq FROM sqlite_sequence WHERE name = 'steps'") or 0
    for step_id, step in enumerate(steps, last + 1):
        step.id, step.at = step_id, step.at or now
    store.db.run_many(_INSERT, [(project, now, *astuple(step)) for step in steps])
    times = [step.at for step in steps]
    store.db.run(
        _SESSION,
        *(steps[0].session, project, steps[-1].cwd, min(times), max(times), steps[-1].id),
        sum(step.spoken for step in steps),
        sum(step.kind == "tool" for step in steps),
    )


def select(store: Store, where: str, *params: object) -> list[Step]:
    steps = [
        Step(*row) for row in store.db.run(f"SELECT {_COLUMNS} FROM steps WHERE {where}", *params)
    ]
    for step in steps:
        step.edited, step.unguarded = bool(step.edited), bool(step.unguarded)
    return steps


def of_session(
    store: Store, project: str, session: str, *, after: int = 0, limit: int = -1
) -> list[Step]:
    where = "project = ? AND session = ? AND id > ? ORDER BY id LIMIT ?"
    return select(store, where, project, session, after, limit)


def before(store: Store, project: str, step: Step, limit: int) -> list[Step]:
    """The steps that led up to one, in order."""
    where = "project = ? AND session = ? AND id < ? ORDER BY id DESC LIMIT ?"
    return select(store, where, project, step.session, step.id, limit)[::-1]


def sessions(store: Store, where: str, *params: object) -> list[Session]:
    return store.db.rows(Session, f"SELECT * FROM sessions WHERE {where}", *params)


def last_active(store: Store, project: str) -> float:
    return float(
        store.db.value("SELECT max(last_at) FROM sessions WHERE project = ?", project) or 0
    )


def enrich(store: Store, project: str, session: str, signals: int) -> None:
    sql = "UPDATE sessions SET richness = richness + ? WHERE project = ? AND session = ?"
    store.db.run(sql, signals, project, session)


def end_session(store: Store, session: str) -> None:
    sql = "UPDATE sessions SET ended_at = max(last_at, ?) WHERE session = ?"
    store.db.run(sql, store.clock(), session)


_SEE = "INSERT OR IGNORE INTO seen VALUES (?)"


def _key(step: Step) -> int:
    digest = hashlib.blake2b(f"{step.uuid} {step.part}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
