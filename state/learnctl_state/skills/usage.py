"""How often each skill ran, and what went wrong while it did."""

from collections.abc import Sequence

from msgspec import Struct

from learnctl_learning.signals.corrections import sounds_like_correction
from learnctl_learning.transcripts.steps import Step
from learnctl_state.database import to_json
from learnctl_state.skills.inventory import Skill
from learnctl_state.store import Store

_ADD = """
    INSERT INTO skill_usage VALUES (?1, ?2, ?3, ?4, ?5, ?6)
    ON CONFLICT DO UPDATE SET uses = uses + ?3, failures = failures + ?4,
        corrections = corrections + ?5, last_used_at = max(last_used_at, ?6)
"""
_SUM = """
    SELECT coalesce(sum(uses), 0), coalesce(sum(failures), 0), coalesce(sum(corrections), 0),
        nullif(max(last_used_at), 0)
    FROM skill_usage WHERE name IN (SELECT value FROM json_each(?1)) AND ?2 IN ('global', project)
"""


class Usage(Struct):
    uses: int
    failures: int
    """Tool calls that failed under it."""
    corrections: int
    last_used_at: float | None


def count(store: Store, project: str, steps: Sequence[Step]) -> None:
    for step in (step for step in steps if step.skill):
        used = step.kind == "command" or (step.tool, step.outcome) == ("Skill", "ok")
        failed = step.outcome == "error"
        corrected = step.kind == "feedback" or (
            step.spoken and not used and sounds_like_correction(step.text)
        )
        if used or failed or corrected:
            store.db.run(_ADD, project, step.skill, used, failed, corrected, step.at * used)


def of(store: Store, skill: Skill, skills: Sequence[Skill] = ()) -> Usage:
    """Over every project that has the skill. An alias counts unless one of `skills` is so named."""
    aliases = skill.aliases
    names = [skill.name, *(aliases and aliases - {other.name for other in skills})]
    return Usage(*store.db.run(_SUM, to_json(names), skill.scope).fetchall()[0])
