"""A project's fixes, as its sightings, approvals and refusals make them.

An approval is a file in the library, `fixes/<id>.md`, that holds the words approved. So it is
proposed, applied and undone like any other change, and outlives the database.
"""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from learnctl_learning.inert import inert_line
from learnctl_learning.mistakes.fixes import quoted
from learnctl_learning.mistakes.recall import Fix, judged
from learnctl_learning.text import clip
from learnctl_learning.transcripts.evidence import Evidence
from learnctl_protocol.messages.signals import FixView
from learnctl_state.database import to_json
from learnctl_state.history import operations
from learnctl_state.history.changes import Changes
from learnctl_state.projects.resolver import Project
from learnctl_state.review import submission
from learnctl_state.review.intent import Prepared
from learnctl_state.review.suggestion import Suggestion
from learnctl_state.settings import Settings
from learnctl_state.signals import sightings
from learnctl_state.store import Store

ACTOR = "signals"


class Recurrence(NamedTuple):
    """Sessions, each with the first time that it applies."""

    came_back: dict[str, float]
    could_have: dict[str, float]
    """Those that ran one of the fix's programs, whether or not it failed."""


def of(
    store: Store, settings: Settings, project: str, *, failure: str = "", sessions: int = 1
) -> list[Fix]:
    """All that were not ruled out, or only those for one failure or seen in so many sessions."""
    where = (
        "project = ?1 AND kind = 'fix' AND key IN (SELECT key FROM signals WHERE project = ?1"
        " AND kind = 'fix' AND key BETWEEN ?2 AND ?2 || '~'"
        " GROUP BY key HAVING count(DISTINCT session) >= ?3)"
    )
    fixes = judged(
        project,
        sightings.select(store, where, project, failure, sessions),
        partial(sightings.last_worked, store, project),
        now=store.clock(),
        approved=partial(_approved, store, project),
        strict=settings.autonomy == "strict",
    )
    return [fix for fix in fixes if not store.ruled_out.has("item", fix.fingerprint)]


def view(fix: Fix, project: Project) -> FixView:
    return FixView(
        id=fix.id,
        project=project.id,
        project_name=project.name,
        state=fix.state,
        sessions=fix.sessions,
        last_seen=fix.sightings[-1].at,
        error=fix.commands.error,
        failed=quoted(fix.commands.failed),
        worked=quoted(fix.commands.worked),
        sandbox_off=fix.commands.unguarded,
        risk=fix.key.risk,
    )


def approval_path(store: Store, project: str, fix_id: str) -> Path:
    return store.folder(project) / "fixes" / f"{fix_id}.md"


def propose(store: Store, settings: Settings, fix: Fix) -> None:
    """Put a waiting fix in the review queue, unless it is there."""
    path = approval_path(store, fix.project, fix.id)
    words = inert_line(fix.shown.summary)
    suggestion = Suggestion(
        intent=Prepared(editable=False),  # its approval holds for these very words
        kind="lesson",
        actor=ACTOR,
        project=fix.project,
        target=str(path),
        title=f"Recall a fix: {clip(words, 200)}",
        fingerprint=fix.fingerprint,
        reason="If you approve, the agent is told of these two commands when this error comes"
        f" back: {fix.commands.error}",
        evidence=[
            Evidence(s.summary, "agent", s.session, s.uuid, s.at) for s in fix.sightings[-3:]
        ],
        doubt=fix.key.risk and f"It {fix.key.risk}.",
    )
    changes = Changes(store)
    submission.submit(changes, settings, suggestion, lambda to: to.write(path, f"{words}\n"))
    operations.apply(changes, ACTOR, fix.project, suggestion.title)


def recurrence(store: Store, fix: Fix) -> Recurrence:
    failures = sightings.select(
        store, "project = ? AND kind = 'failure' AND key = ?", fix.project, fix.key.failure
    )
    came_back = {s.session: s.at for s in failures[::-1] if fix.key.program in ("", s.summary)}
    programs = [s.commands.program for s in fix.sightings if s.commands]
    ran = store.db.run(
        "SELECT session, min(at) FROM successes WHERE project = ?"
        " AND program IN (SELECT value FROM json_each(?)) GROUP BY session",
        *(fix.project, to_json(programs)),
    )
    return Recurrence(came_back, dict(ran) | came_back)


def forget(store: Store, fix: Fix) -> None:
    """Delete its sightings and its approval for good, and never deliver it again."""
    store.ruled_out.add("item", [fix.fingerprint])
    sightings.forget_matching(store, "project = ? AND key = ?", fix.project, str(fix.key))
    approval_path(store, fix.project, fix.id).unlink(missing_ok=True)


def _approved(store: Store, project: str, fix_id: str) -> str:
    try:
        return approval_path(store, project, fix_id).read_text("utf-8-sig", "replace").strip()
    except OSError:
        return ""
