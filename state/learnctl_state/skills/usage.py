"""How often each skill ran in each session, and what went wrong while it did.

The counts outlive the steps. The history of operations tells which version a session ran.
"""

from collections.abc import Sequence

from msgspec import Struct

from learnctl_learning.steps.steps import Step
from learnctl_protocol.messages.report import SkillRow
from learnctl_state.database import IN_PROJECTS, to_json
from learnctl_state.signals import sightings
from learnctl_state.skills.inventory import Skill
from learnctl_state.store import Store

_ADD = """
    INSERT INTO skill_uses VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?6, ?7)
    ON CONFLICT DO UPDATE SET at = coalesce(at, ?4), last_at = coalesce(?4, last_at),
        uses = uses + ?5, failures = failures + ?6, corrections = corrections + ?7
"""
_OF_SKILL = "skill IN (SELECT value FROM json_each(?1)) AND ?2 IN ('global', project)"


class Usage(Struct):
    uses: int
    failures: int
    """Tool calls that failed under it."""
    corrections: int
    last_used_at: float | None


def count(store: Store, project: str, steps: Sequence[Step]) -> None:
    """Count newly stored steps. Their signals have to be stored first."""
    for step in (step for step in steps if step.skill):
        used = step.kind == "command" or (step.tool, step.outcome) == ("Skill", "ok")
        failed = step.outcome == "error"
        if used or failed:
            at = step.at if used else None
            store.db.run(_ADD, step.skill, project, step.session, at, used, failed, 0)
    for signal in sightings.at_steps(store, [step.id for step in steps if step.spoken]):
        if signal.kind == "correction" and signal.skill:
            store.db.run(_ADD, signal.skill, project, signal.session, None, 0, 0, 1)


def of(store: Store, skill: Skill, skills: Sequence[Skill] = ()) -> Usage:
    """A skill's use in all projects. An alias counts unless one of `skills` has that name."""
    aliases = skill.aliases
    if aliases:
        aliases -= {other.name for other in skills}
    sql = (
        "SELECT coalesce(sum(uses), 0), coalesce(sum(failures), 0), coalesce(sum(corrections), 0),"
        f" max(last_at) FROM skill_uses WHERE {_OF_SKILL}"
    )
    return Usage(*store.db.run(sql, to_json([skill.name, *aliases]), skill.scope).fetchall()[0])


def sessions(store: Store, skill: Skill, project: str) -> list[tuple[float, bool]]:
    """When each session ran it, and whether the person corrected the agent. The oldest first."""
    sql = f"SELECT at, corrections FROM skill_uses WHERE {_OF_SKILL} AND at IS NOT NULL ORDER BY at"
    rows = store.db.run(sql, to_json([skill.name, *skill.aliases]), project)
    return [(at, corrections > 0) for at, corrections in rows]


def any_ran(store: Store, project: str) -> bool:
    return bool(store.db.value("SELECT 1 FROM skill_uses WHERE project = ? LIMIT 1", project))


def by_skill(store: Store, projects: Sequence[str] | None, since: float) -> list[SkillRow]:
    sql = (
        "SELECT skill AS name, count(*) AS sessions, sum(corrections > 0) AS corrected"
        f" FROM skill_uses WHERE {IN_PROJECTS} AND at >= ?2 GROUP BY skill"
    )
    return store.db.rows(SkillRow, sql, to_json(projects), since)
