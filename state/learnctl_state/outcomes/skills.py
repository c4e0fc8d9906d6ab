"""Whether a skill's last update brought more corrections."""

from typing import NamedTuple

from learnctl_learning.outcomes import verdicts
from learnctl_protocol.messages.outcomes import Count, Outcome
from learnctl_state.files import read_state
from learnctl_state.history import operations, snapshots
from learnctl_state.history.changes import FileChange
from learnctl_state.history.operations import Operation
from learnctl_state.skills import usage
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.provenance import Place
from learnctl_state.store import Store


class Update(NamedTuple):
    operation: Operation
    project: str
    """Where it applies."""
    files: list[FileChange]
    """Those of the operation's files that are this skill's."""
    outcome: Outcome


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
        if any(map(change.path.is_relative_to, (place.path, place.provenance, additions)))
    }
    main, base = files.get(place.main), files.get(place.base / "SKILL.md")
    copied = main and base and additions not in files and main.after == base.after
    if copied or (base and base.before) or any(read_state(p) != c.after for p, c in files.items()):
        return None
    where = skill.scope if main and (main.before or additions not in files) else project
    rows = usage.sessions(store, skill, where)
    before = verdicts.recurrence(corrected for at, corrected in rows if at < operation.at)
    after = verdicts.recurrence(corrected for at, corrected in rows if at >= operation.at)
    if not before.could_have:
        return None
    verdict, among = verdicts.of_skill(before, after), f"sessions that ran {skill.name}"
    outcome = Outcome(verdict, Count(*before), Count(*after), among)
    return Update(operation, where, list(files.values()), outcome)
