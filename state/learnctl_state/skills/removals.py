"""Asking a person whether one addition to a skill should go."""

from learnctl_learning.text import fingerprint, fold
from learnctl_state.history.changes import Changes
from learnctl_state.proposals import proposals, submission
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.settings import Settings
from learnctl_state.skills.additions import Found
from learnctl_state.skills.intents import RemoveAddition


def offer(
    changes: Changes, settings: Settings, found: Found, actor: str, reason: str, said_in: str = ""
) -> None:
    """It waits at any autonomy. One that waits, expired or was decided on is not made again."""
    skill, project, file, added = found
    suggestion = Suggestion(
        intent=RemoveAddition(skill, file, added.section, said_in),
        kind="judgement",
        actor=actor,
        project=project,
        target=f"skill {skill}",
        title=f"Remove from {skill}: {added.title}",
        fingerprint=fingerprint("remove", actor, project, skill, fold(added.section)),
        reason=reason,
    )
    if not proposals.was_offered(changes.store, suggestion):
        submission.submit(changes, settings, suggestion)
