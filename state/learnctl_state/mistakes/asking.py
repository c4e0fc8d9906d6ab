"""Bringing to review the wordings that a person must approve, and taking them out again."""

from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.repositories.place import GLOBAL
from learnctl_learning.text import clip
from learnctl_state.mistakes import decisions, mistakes
from learnctl_state.mistakes.intents import TellMistake
from learnctl_state.proposals import proposals, submission
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.settings import Settings
from learnctl_state.store import Store

ACTOR = "signals"
_TITLE = "Tell of a mistake: "


def propose(store: Store, settings: Settings, mistake: Mistake) -> None:
    """Put a mistake's question in the review queue, or bring its words there up to date."""
    if (question := mistake.question) is None:
        return
    suggestion = Suggestion(
        intent=TellMistake(mistake.id, question.text),
        kind="lesson",
        actor=ACTOR,
        project=mistake.project,
        target=str(decisions.path_of(store, mistake.project, mistake.id)),
        title=f"{_TITLE}{clip(question.text, 200)}",
        fingerprint=question.fingerprint,
        reason=f"If you approve, the agent is told these words. The error: {mistake.example.error}",
        evidence=mistakes.evidence(mistake)[-3:],
        doubt=f"It {question.doubt}." if question.doubt else "",
    )
    for each in proposals.open_for(store, mistake.project, suggestion.target):
        is_edited = not each.latest.title.startswith(_TITLE)  # an edit gives it a new title
        if each.latest.intent != suggestion.intent and not is_edited:
            # The new words get a new number, so that nobody approves words that they did not see.
            proposals.move(store, each, "merged")
    submission.submit_alone(store, settings, suggestion)


def withdraw_needless(store: Store, settings: Settings, project: str) -> None:
    """Take out of the queue the questions that no mistake has any more."""
    if project == GLOBAL:
        return  # the machine's may be over, or allowed, in one project and not in the next
    queued = proposals.queued(store, [project])
    if asked := [each for each in queued if isinstance(each.latest.intent, TellMistake)]:
        found = mistakes.listed(store, settings, project)
        needed = {each.question.fingerprint for each in found if each.question}
        for proposal in asked:
            if needed.isdisjoint(proposal.fingerprints):
                proposals.move(store, proposal, "withdrawn")
