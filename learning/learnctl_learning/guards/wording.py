"""What the agent and the person read when a guard acts."""

from collections.abc import Sequence

from learnctl_learning.guards.decision import Entry, Verdict
from learnctl_learning.hosts.events import GUARD_MARK
from learnctl_learning.repositories.place import GLOBAL

_SHOWN = 5


def reason(verdict: Verdict) -> str:
    """For the agent, or for the person who is asked."""
    guards = [hit.entry.guard for hit in verdict.stopping]
    levels = {guard.level for guard in guards}
    if guards[0].finish:
        closing = "See to this before you finish. If it does not apply, say why in a sentence."
    elif levels == {"ask"}:
        closing = ""
    elif "block" in levels and all(guard.unless_after for guard in guards):
        closing = "The call did not run. Make it again once that has worked."
    elif "block" in levels:
        closing = "The user does not allow this call. Do not reach the same end in another way."
    elif "ask" in levels:
        closing = "The call did not run. If it is made again, the user will be asked."
    else:
        closing = (
            "The call did not run. Follow this if it applies."
            " If it does not, exactly the same call will go through."
        )
    said = dict.fromkeys(f"{guard.line} (on {guard.what})" for guard in guards[:_SHOWN])
    return "\n".join([f"{GUARD_MARK} " + "\n".join(said), closing]).strip()


def notice(entry: Entry, project: str, entries: Sequence[Entry]) -> str:
    """For the person: which guard acted, and the command that ends it if given in `project`."""
    did = "asks about a call" if entry.guard.level == "ask" else "stopped a call"
    if entry.guard.finish:
        did = "sent the agent back to work"
    command = "share --reject" if entry.shared else "guard remove"
    # A command takes the project's guard of an id before the global one.
    is_own_id = any((each.project, each.id) == (project, entry.id) for each in entries)
    taken_from = project if is_own_id else GLOBAL
    flag = "" if entry.project == taken_from else f" --project {entry.project}"
    return f"{entry.id} {did} (to end it: learnctl {command} {entry.id}{flag})"
