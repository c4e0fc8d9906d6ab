"""The sessions that ran each skill, and whether its last update brought more corrections."""

from pathlib import Path
from typing import NamedTuple

from learnctl_learning.outcomes import verdicts
from learnctl_protocol.messages.outcomes import Count, Outcome
from learnctl_state.database import to_json
from learnctl_state.files import read_state
from learnctl_state.history import operations, snapshots
from learnctl_state.history.changes import FileChange
from learnctl_state.history.operations import Operation
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.provenance import Place
from learnctl_state.store import Store

_BATCH = 5000
_RUNS = """
    INSERT INTO skill_sessions
    SELECT skill, project, session, min(at), 0 FROM steps
    WHERE id > ? AND id <= ? AND skill != ''
        AND (kind = 'command' OR (tool = 'Skill' AND outcome = 'ok'))
    GROUP BY skill, project, session ON CONFLICT DO NOTHING
"""
_CORRECTED = """
    UPDATE skill_sessions SET corrected = 1 WHERE NOT corrected AND EXISTS (
        SELECT 1 FROM signals AS s WHERE s.project = skill_sessions.project
        AND s.kind = 'correction' AND s.session = skill_sessions.session
        AND s.skill = skill_sessions.skill)
"""


class Update(NamedTuple):
    operation: Operation
    project: str
    """Where it applies."""
    files: list[FileChange]
    """Those of the operation's files that are this skill's."""
    outcome: Outcome


def record_some(store: Store) -> bool:
    """Note the skills that ran in one batch of new steps, and say whether there are more."""
    db = store.db
    done, last = db.get("skills_counted_to", int) or 0, db.value("SELECT max(id) FROM steps") or 0
    if done < last:
        with db.transaction():
            db.run(_RUNS, done, done + _BATCH)
            db.put("skills_counted_to", min(done + _BATCH, last))
            if done + _BATCH >= last:
                db.run(_CORRECTED)
    return done + _BATCH < last


def last_update(store: Store, skill: Skill, project: str) -> Update | None:
    """The latest change to what a skill says in a project, if it still says just that.

    A merge with the original is no update of learnctl's, and a bare fork changes no word.
    """
    place, additions = skill.place, Place(store.folder(project), skill.name).additions
    changed = operations.touching(store, [place.main, additions])
    if not changed or changed[-1].undoes:
        return None
    operation = changed[-1]
    files = {
        change.path: change
        for change in snapshots.load(store, "operation", operation.id)
        if _is_within(change.path, place.path, place.provenance, additions)
    }
    main, base = files.get(place.main), files.get(place.base / "SKILL.md")
    copied = main and base and additions not in files and main.after == base.after
    if copied or (base and base.before) or any(read_state(p) != c.after for p, c in files.items()):
        return None
    where = skill.scope if main and (main.before or additions not in files) else project
    rows = store.db.run(
        "SELECT at, corrected FROM skill_sessions WHERE skill IN (SELECT value FROM json_each(?1))"
        " AND ?2 IN ('global', project) ORDER BY at",
        *(to_json([skill.name, *skill.aliases]), where),
    ).fetchall()
    before = verdicts.tally(bool(corrected) for at, corrected in rows if at < operation.at)
    after = verdicts.tally(bool(corrected) for at, corrected in rows if at >= operation.at)
    if not before.could_have:
        return None
    verdict, among = verdicts.of_skill(before, after), f"sessions that ran {skill.name}"
    outcome = Outcome(verdict, Count(*before), Count(*after), among)
    return Update(operation, where, list(files.values()), outcome)


def _is_within(path: Path, *places: Path) -> bool:
    return any(path.is_relative_to(place) for place in places)
