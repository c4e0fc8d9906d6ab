"""How far each pass has read, and what it reads next.

A chunk is a bounded run of unread steps: in order within a session, fresh sessions before history,
and the richest in signals first. Its offsets move only in the transaction that commits its result.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from learnctl_learning.steps.steps import Step
from learnctl_state.clock import DAY
from learnctl_state.database import IN_PROJECTS, to_json
from learnctl_state.settings import Settings
from learnctl_state.store import Store
from learnctl_state.transcripts import turns
from learnctl_state.transcripts.turns import Session

FRESH = DAY
STRIKES = 3
CHUNK_BYTES = 90_000  # of stored text, which comes to about half as much in a prompt
CHUNK_STEPS = 1500
SMALLEST_BYTES = 5_000


class Span(NamedTuple):
    session: str
    after: int
    upto: int


class Chunk(NamedTuple):
    name: str
    project: str
    spans: list[Span]
    steps: list[Step]
    more: bool
    """Unread steps remain after it."""
    history: bool
    """None of its sessions is fresh."""
    parked: int | None = None


class Unread(NamedTuple):
    session: Session
    after: int


class Portion(NamedTuple):
    """What a pass reads, and how much of it at once."""

    max_bytes: int = CHUNK_BYTES
    max_steps: int = CHUNK_STEPS
    since: float | None = None
    """How far back, if not to the `horizon`."""
    words_only: bool = False
    """Only the person's messages, and then the history is read from its oldest session on."""


USUAL = Portion()


def horizon(store: Store, settings: Settings, after_call: int = 0) -> float:
    """The time before which model passes read nothing.

    It is counted back from the first model call, so that a backlog does not age out.
    """
    first_call = store.db.value("SELECT min(at) FROM calls WHERE id > ?", after_call)
    return min(first_call or store.clock(), store.clock()) - settings.backfill_days * DAY


def offsets(store: Store, name: str, project: str) -> dict[str, int]:
    """By session, the last step that a pass has read."""
    sql = "SELECT session, step FROM offsets WHERE pass = ? AND project = ?"
    return dict(store.db.run(sql, name, project))


def unread(
    store: Store, settings: Settings, name: str, project: str, portion: Portion = USUAL
) -> list[Unread]:
    """The sessions with steps that the pass has not read, in the order that it should."""
    read_upto, stale = offsets(store, name, project), store.clock() - FRESH
    sessions = turns.sessions_of(store, project, since=_since(store, settings, portion))
    sessions.sort(key=lambda each: each.first_at if portion.words_only else -each.richness)
    sessions.sort(key=lambda each: each.last_at < stale)
    found = (Unread(each, read_upto.get(each.session, 0)) for each in sessions)
    return [each for each in found if each.session.last_step > each.after]


def next_chunk(
    store: Store,
    settings: Settings,
    name: str,
    project: str,
    portion: Portion = USUAL,
    ready: Callable[[Unread], bool] = lambda unread: True,
) -> Chunk | None:
    """None if there is nothing to read. Sessions that are not `ready` are left for later.

    Each invalid reply halves it, since a reply that was cut or a prompt too long needs just that.
    """
    waiting = [item for item in unread(store, settings, name, project, portion) if ready(item)]
    if not waiting:
        return None
    portion = portion._replace(since=_since(store, settings, portion))
    chunk = _filled(store, name, project, waiting, portion)
    sql = "SELECT strikes FROM offsets WHERE pass = ? AND project = ? AND session = ?"
    if strikes := store.db.value(sql, name, project, chunk.spans[0].session):
        less = max(SMALLEST_BYTES, sum(map(_size, chunk.steps)) >> strikes)
        return _filled(store, name, project, waiting, portion._replace(max_bytes=less))
    return chunk


def _since(store: Store, settings: Settings, portion: Portion) -> float:
    return horizon(store, settings) if portion.since is None else portion.since


def _size(step: Step) -> int:
    return len(step.text.encode()) + len(step.output.encode())


def _filled(
    store: Store, name: str, project: str, waiting: list[Unread], portion: Portion
) -> Chunk:
    spans: list[Span] = []
    steps: list[Step] = []
    more, max_bytes, max_steps = False, portion.max_bytes, portion.max_steps
    for session, after in waiting:
        found = turns.of_session(
            store,
            project,
            session.session,
            after=after,
            since=portion.since or 0,
            limit=max_steps + 1,
            words_only=portion.words_only,
        )
        taken = 0
        for step in found[: max_steps - len(steps)]:
            max_bytes -= _size(step)
            if max_bytes < 0 and (taken or steps):
                break
            taken += 1
        more = taken < len(found)
        if not more or not steps:  # a session is split only when it is too large on its own
            upto = found[taken - 1].id if more else session.last_step
            spans.append(Span(session.session, after, upto))
            if found and found[0].by_agent:  # the turn began earlier, perhaps with a refusal
                steps += turns.refusals_before(store, project, found[0])
            steps += found[:taken]
        if more:
            break
    return Chunk(name, project, spans, steps, more, _is_history(store, steps))


def parked_chunk(store: Store, name: str, project: str) -> Chunk | None:
    """The oldest chunk that was set aside, to be tried again."""
    sql = "SELECT min(chunk) FROM parked WHERE pass = ? AND project = ?"
    if (number := store.db.value(sql, name, project)) is None:
        return None
    rows = store.db.run("SELECT session, after, upto FROM parked WHERE chunk = ?", number)
    spans = [Span(*row) for row in rows]
    steps = [
        step
        for session, after, upto in spans
        for step in turns.of_session(store, project, session, after=after, upto=upto)
    ]
    more = count_parked(store, name, project) > 1
    return Chunk(name, project, spans, steps, more, _is_history(store, steps), number)


def begun(store: Store, name: str) -> set[str]:
    """The sessions of which a pass has read anything."""
    return set(store.db.column("SELECT session FROM offsets WHERE pass = ? AND step > 0", name))


def count_parked(store: Store, name: str, project: str) -> int:
    sql = "SELECT count(DISTINCT chunk) FROM parked WHERE pass = ? AND project = ?"
    return int(store.db.value(sql, name, project))


def parked_by_pass(store: Store) -> dict[str, int]:
    return dict(store.db.run("SELECT pass, count(DISTINCT chunk) FROM parked GROUP BY pass"))


def advance(store: Store, chunk: Chunk) -> None:
    if chunk.parked is not None:
        store.db.run("DELETE FROM parked WHERE chunk = ?", chunk.parked)
        return
    store.db.run_many(
        "INSERT INTO offsets VALUES (?1, ?2, ?3, ?4, ?5, 0)"
        " ON CONFLICT DO UPDATE SET step = max(step, ?4), moved_at = ?5, strikes = 0",
        ((chunk.name, chunk.project, s.session, s.upto, store.clock()) for s in chunk.spans),
    )


def rewind(store: Store, name: str) -> None:
    """Have one pass read every session again."""
    store.db.run("DELETE FROM offsets WHERE pass = ?", name)


def start_over(store: Store, projects: Sequence[str], sessions: Sequence[str]) -> None:
    """Have every pass read these sessions again."""
    sql = f"DELETE FROM offsets WHERE {IN_PROJECTS} AND session IN (SELECT value FROM json_each(?))"
    store.db.run(sql, to_json(projects), to_json(sessions))


def strike(store: Store, chunk: Chunk) -> bool:
    """Count an invalid reply. At the third the chunk is parked, and this returns True."""
    if chunk.parked is not None:
        return False
    sql = (
        "INSERT INTO offsets VALUES (?, ?, ?, ?, ?, 1)"
        " ON CONFLICT DO UPDATE SET strikes = strikes + 1 RETURNING strikes"
    )
    key = (chunk.name, chunk.project)
    with store.db.transaction():
        # A session that joined the chunk late has not had its three tries, and stays in line.
        spans = [
            span
            for span in chunk.spans
            if store.db.value(sql, *key, span.session, span.after, store.clock()) >= STRIKES
        ]
        number = store.db.value("SELECT coalesce(max(chunk), 0) + 1 FROM parked")
        rows = ((number, *key, *span) for span in spans)
        store.db.run_many("INSERT INTO parked VALUES (?, ?, ?, ?, ?, ?)", rows)
        advance(store, chunk._replace(spans=spans))
    return bool(spans)


def _is_history(store: Store, steps: list[Step]) -> bool:
    return all(step.at < store.clock() - FRESH for step in steps)
