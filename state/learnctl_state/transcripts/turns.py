"""Stored steps, and the sessions that they belong to."""

import hashlib
from collections.abc import Sequence
from math import inf
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from learnctl_learning.steps.steps import SPOKEN, STORED_FIELDS, Step
from learnctl_state.database import IN_PROJECTS, having, to_json
from learnctl_state.store import Store

_COLUMNS = ", ".join(STORED_FIELDS)
_INSERT = (
    f"INSERT INTO steps (project, stored_at, {_COLUMNS}) VALUES (?, ?{', ?' * len(STORED_FIELDS)})"
)
_SPOKEN = f"kind IN {tuple(sorted(SPOKEN))}"
_CALLS = "kind = 'tool' AND project = coalesce(?, project)"
_SEE = "INSERT OR IGNORE INTO seen SELECT value FROM json_each(?) RETURNING key"
_SESSION = """
    INSERT INTO sessions
        (session, project, cwd, first_at, last_at, last_step, prompts, tool_calls, profile)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
    ON CONFLICT DO UPDATE SET
        cwd = ?3, first_at = min(first_at, ?4), last_at = max(last_at, ?5), last_step = ?6,
        prompts = prompts + ?7, tool_calls = tool_calls + ?8
"""
_JOIN = """
    UPDATE sessions SET
        first_at = min(sessions.first_at, old.first_at),
        last_at = max(sessions.last_at, old.last_at),
        last_step = max(sessions.last_step, old.last_step),
        prompts = sessions.prompts + old.prompts,
        tool_calls = sessions.tool_calls + old.tool_calls,
        richness = sessions.richness + old.richness
    FROM sessions AS old
    WHERE old.project = ?1 AND sessions.project = ?2 AND old.session = sessions.session
    RETURNING session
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
    profile: str

    def over_at(self, idle_seconds: float) -> float:
        """When it ended, or will count as idle. A session that was resumed has not ended."""
        ended = self.ended_at is not None and self.ended_at >= self.last_at
        return self.last_at if ended else self.last_at + idle_seconds


class Words(Struct):
    messages: int
    size: int
    """In bytes."""
    first_at: float


def unseen(store: Store, steps: Sequence[Step]) -> list[Step]:
    """The steps that no file has had before, in no order. Call it in the storing transaction."""
    first = {_key(step): step for step in reversed(steps)}
    new = set(store.db.column(_SEE, to_json([*first])))
    return [step for key, step in first.items() if key in new]


def add(store: Store, project: str, steps: Sequence[Step], profile: str) -> None:
    """Store steps of one session, and give each its id."""
    now = store.clock()
    last = store.db.value("SELECT seq FROM sqlite_sequence WHERE name = 'steps'") or 0
    for step_id, step in enumerate(steps, last + 1):
        step.id, step.at = step_id, step.at or now
    store.db.run_many(
        _INSERT, [(project, now, *astuple(step)[: len(STORED_FIELDS)]) for step in steps]
    )
    times = [step.at for step in steps]
    store.db.run(
        _SESSION,
        steps[0].session,
        project,
        steps[-1].cwd,
        min(times),
        max(times),
        steps[-1].id,
        sum(step.spoken for step in steps),
        sum(step.kind == "tool" for step in steps),
        profile,
    )


def still_stored(store: Store, project: str, steps: Sequence[Step]) -> list[Step]:
    """Those steps of one session, read a second time, that the store has. Each gets its id."""
    sql = (
        "SELECT uuid, part, id FROM steps WHERE project = ? AND session = ? AND kind = 'tool'"
        " AND uuid IN (SELECT value FROM json_each(?))"
    )
    rows = store.db.run(sql, project, steps[0].session, to_json([step.uuid for step in steps]))
    ids = {(uuid, part): step_id for uuid, part, step_id in rows}
    for step in steps:
        step.id = ids.get((step.uuid, step.part), 0)
    return [step for step in steps if step.id]


def latest_calls(store: Store, project: str, limit: int) -> list[Step]:
    return _select(store, "project = ? AND kind = 'tool' ORDER BY id DESC LIMIT ?", project, limit)


def _select(store: Store, where: str, *params: object) -> list[Step]:
    steps = [
        Step(*row) for row in store.db.run(f"SELECT {_COLUMNS} FROM steps WHERE {where}", *params)
    ]
    for step in steps:
        step.edited, step.unguarded = bool(step.edited), bool(step.unguarded)
    return steps


def of_session(
    store: Store,
    project: str,
    session: str,
    *,
    after: int = 0,
    upto: float = inf,
    since: float = -inf,
    limit: int = -1,
    words_only: bool = False,
) -> list[Step]:
    """`after` and `upto` are steps' ids, and `since` is a time."""
    where = "project = ? AND session = ? AND id > ? AND id <= ? AND at >= ?"
    if words_only:
        where += f" AND {_SPOKEN}"
    return _select(
        store, f"{where} ORDER BY id LIMIT ?", project, session, after, upto, since, limit
    )


def refusals_before(store: Store, project: str, step: Step) -> list[Step]:
    """The calls that were refused between the person's last message and a step."""
    earlier = "project = ?1 AND session = ?2 AND id < ?3"
    where = (
        f"{earlier} AND outcome IN ('rejected', 'denied') AND id > coalesce("
        f"(SELECT id FROM steps WHERE {earlier} AND {_SPOKEN} ORDER BY id DESC LIMIT 1), 0)"
    )
    return _select(store, f"{where} ORDER BY id", project, step.session, step.id)


def short_messages(
    store: Store, project: str, since: float, longest: int, limit: int
) -> list[Step]:
    """The person's latest messages of at most `longest` characters, the latest first."""
    where = f"project = ? AND at >= ? AND {_SPOKEN} AND length(text) <= ? ORDER BY at DESC LIMIT ?"
    return _select(store, where, project, since, longest, limit)


def measure_words(
    store: Store, projects: Sequence[str] | None, since: float = 0
) -> dict[str, Words]:
    """What the person typed, by project."""
    sql = (
        "SELECT project, count(*), sum(length(CAST(text || output AS BLOB))), min(at) FROM steps"
        f" WHERE {IN_PROJECTS} AND at >= ?2 AND {_SPOKEN} GROUP BY project"
    )
    rows = store.db.run(sql, to_json(projects), since)
    return {project: Words(*rest) for project, *rest in rows}


def before(store: Store, project: str, step: Step, limit: int) -> list[Step]:
    """The steps that led up to one, in order."""
    where = "project = ? AND session = ? AND id < ? ORDER BY id DESC LIMIT ?"
    return _select(store, where, project, step.session, step.id, limit)[::-1]


def get(store: Store, step_id: int) -> Step | None:
    return next(iter(_select(store, "id = ?", step_id)), None)


def of_record(store: Store, project: str, session: str, uuid: str) -> Step | None:
    where = "project = ? AND session = ? AND uuid = ? LIMIT 1"
    return next(iter(_select(store, where, project, session, uuid)), None)


def first_spoken(store: Store, project: str, session: str, since: float) -> Step | None:
    found = of_session(store, project, session, since=since, limit=1, words_only=True)
    return next(iter(found), None)


def latest_uses(store: Store, project: str, skills: Sequence[str], limit: int) -> list[Step]:
    """The steps that typed or called one of these skills, the latest first."""
    where = (
        "project = ? AND (kind = 'command' OR tool = 'Skill')"
        " AND skill IN (SELECT value FROM json_each(?)) ORDER BY id DESC LIMIT ?"
    )
    return _select(store, where, project, to_json(skills), limit)


def commands_under(store: Store, project: str, skills: Sequence[str], since: float) -> list[Step]:
    """The shell calls that worked while one of these skills ran, the oldest first."""
    where = (
        "project = ? AND tool = 'Bash' AND outcome = 'ok' AND at >= ?"
        " AND skill IN (SELECT value FROM json_each(?)) ORDER BY at, id"
    )
    return _select(store, where, project, since, to_json(skills))


def message_before(store: Store, project: str, step: Step) -> Step | None:
    where = f"project = ? AND session = ? AND id < ? AND {_SPOKEN} ORDER BY id DESC LIMIT 1"
    return next(iter(_select(store, where, project, step.session, step.id)), None)


def sifted(
    store: Store, projects: Sequence[str] | None, terms: Sequence[Sequence[str]]
) -> list[tuple[Any, ...]]:
    """Of each step that may have a term: its time, id and project, then 1 or 0 for each term."""
    tests, values = having(terms, "text", "output")
    sql = f"SELECT at, id, project, {', '.join(tests)} FROM steps WHERE {IN_PROJECTS}"
    return store.db.run(f"{sql} AND ({' OR '.join(tests)})", to_json(projects), *values).fetchall()


def last_of_session(store: Store, project: str, session: str, limit: int) -> list[Step]:
    where = "project = ? AND session = ? ORDER BY id DESC LIMIT ?"
    return _select(store, where, project, session, limit)[::-1]


def messages_of(store: Store, session: str) -> list[Step]:
    """All but the tool calls, in whichever project."""
    return _select(store, "session = ? AND kind != 'tool'", session)


def tool_calls(store: Store, project: str | None, after: int, limit: int) -> list[tuple[str, Step]]:
    """Each with its project."""
    sql = f"SELECT id, project FROM steps WHERE {_CALLS} AND id > ? ORDER BY id LIMIT ?"
    owners = dict(store.db.run(sql, project, after, limit))
    steps = _select(store, "id IN (SELECT value FROM json_each(?)) ORDER BY id", to_json([*owners]))
    return [(owners[step.id], step) for step in steps]


def before_last_calls(store: Store, project: str | None, number: int) -> int:
    """The step after which just so many tool calls follow, or 0."""
    sql = f"SELECT id FROM steps WHERE {_CALLS} ORDER BY id DESC LIMIT 1 OFFSET ?"
    return int(store.db.value(sql, project, number) or 0)


def has_any(store: Store, project: str) -> bool:
    return bool(store.db.value("SELECT 1 FROM steps WHERE project = ? LIMIT 1", project))


def count_calls(store: Store, project: str) -> int:
    sql = "SELECT count(*) FROM steps WHERE project = ? AND kind = 'tool'"
    return int(store.db.value(sql, project))


def projects(store: Store) -> list[str]:
    """The ids of the projects that have had a session."""
    return store.db.column("SELECT DISTINCT project FROM sessions")


def sessions_of(store: Store, project: str, *, since: float = 0) -> list[Session]:
    """A project's sessions that were active after `since`, the latest first."""
    return _sessions(store, "project = ? AND last_at >= ? ORDER BY last_at DESC", project, since)


def last_steps(store: Store, project: str) -> dict[str, int]:
    """The id of each session's last step."""
    return dict(store.db.run("SELECT session, last_step FROM sessions WHERE project = ?", project))


def beginnings(
    store: Store, projects: Sequence[str] | None, since: float, until: float
) -> list[tuple[str, str, float]]:
    """The project, id and first moment of each session that began between two times."""
    sql = f"SELECT project, session, first_at FROM sessions WHERE {IN_PROJECTS}"
    sql += " AND first_at BETWEEN ?2 AND ?3"
    return store.db.run(sql, to_json(projects), since, until).fetchall()


def active_periods(store: Store, project: str, seconds: float) -> list[int]:
    """The periods of that length, by number, in which a session was last active."""
    where = "" if project == "global" else "WHERE project = :project"
    sql = f"SELECT DISTINCT CAST(last_at / :seconds AS INTEGER) FROM sessions {where}"
    rows = store.db.connection.execute(sql, {"project": project, "seconds": seconds})
    return [period for (period,) in rows]


def active_since(store: Store, since: float) -> list[Session]:
    return _sessions(store, "last_at > ?", since)


def begun_since(store: Store, project: str, since: float) -> int:
    """How many sessions. For `global`, in any project."""
    sql = "SELECT count(*) FROM sessions WHERE ?1 IN ('global', project) AND first_at > ?2"
    return int(store.db.value(sql, project, since))


def with_stored_work(store: Store, project: str) -> set[str]:
    """The sessions in which the agent did something, and whose turns are not purged yet."""
    sql = (
        "SELECT session FROM sessions WHERE project = ? AND (tool_calls OR prompts > 1)"
        " AND EXISTS (SELECT 1 FROM steps WHERE id = last_step)"
    )
    return set(store.db.column(sql, project))


def folders_of(store: Store, project: str) -> list[str]:
    """Where its sessions last worked."""
    return store.db.column("SELECT DISTINCT cwd FROM sessions WHERE project = ?", project)


def _sessions(store: Store, where: str, *params: object) -> list[Session]:
    return store.db.rows(Session, f"SELECT * FROM sessions WHERE {where}", *params)


def last_active(store: Store, project: str) -> float:
    return float(
        store.db.value("SELECT max(last_at) FROM sessions WHERE project = ?", project) or 0
    )


def count_signals(store: Store, project: str, session: str, signals: int) -> None:
    sql = "UPDATE sessions SET richness = richness + ? WHERE project = ? AND session = ?"
    store.db.run(sql, signals, project, session)


def join_sessions(store: Store, source: str, target: str) -> list[str]:
    """Add to `target`'s sessions what they did in `source`. Returns those that were in both."""
    return store.db.column(_JOIN, source, target)


def end_session(store: Store, session: str) -> None:
    sql = "UPDATE sessions SET ended_at = max(last_at, ?) WHERE session = ?"
    store.db.run(sql, store.clock(), session)


def _key(step: Step) -> int:
    digest = hashlib.blake2b(f"{step.uuid} {step.part}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def session_ids(store: Store) -> set[str]:
    return set(store.db.column("SELECT session FROM sessions"))


def count_by_profile(store: Store) -> dict[str, int]:
    return dict(store.db.run("SELECT profile, count(DISTINCT session) FROM sessions GROUP BY 1"))
