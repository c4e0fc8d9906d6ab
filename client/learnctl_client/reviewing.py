"""What the review screen and the `review` subcommands share."""

from collections.abc import Iterator

from learnctl_client.connection import ask
from learnctl_client.editor import edited
from learnctl_client.output import moment
from learnctl_client.trying import COLOURS
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.review import (
    ProposalView,
    ReviewEdit,
    ReviewShow,
    ReviewText,
)

_SPEAKERS = {"user": "You", "agent": "The agent", "tool": "Outside text"}


def details(proposal: ProposalView) -> Iterator[tuple[str, str]]:
    """All but the diff, as lines with their styles. Warnings lead, as a pane shows only a few."""
    if proposal.problem:
        yield proposal.problem, "red"
    if proposal.doubt:
        yield f"Read with care. {proposal.doubt}", "yellow"
    yield proposal.title, "bold"
    about = (f"#{proposal.id}", proposal.item, proposal.project_name, f"by {proposal.actor}")
    yield " · ".join(filter(None, about)), "dim"
    if trial := proposal.trial:
        yield f"Trial: {trial.summary}", COLOURS.get(trial.verdict, "")
        yield from ((line, "dim") for line in (trial.tested, *trial.notes) if line)
    elif proposal.cases:
        yield f"This text has not been tried: `learnctl review try {proposal.id}`", "dim"
    elif proposal.kind == "skill" and proposal.actor == "scout":
        yield "This text is untested: no case could check it by what the agent does.", "dim"
    if proposal.to:
        yield f"Goes to: {proposal.to}", ""
    if proposal.adoptable:
        yield f"{proposal.adoptable} is your own skill: adopting changes the original too.", ""
    if proposal.reason:
        yield f"\n{proposal.reason}", ""
    for quote in proposal.evidence:
        yield f"\n{_SPEAKERS[quote.speaker]}, {moment(quote.at)}, {quote.session[:8]}", "dim"
        yield f"> {quote.quote}", ""
    for case in proposal.cases:
        yield f"\nCase {case}", "dim"


def flag(proposal: ProposalView) -> str:
    if proposal.trial:
        return f"({proposal.trial.verdict}) "
    return "(stale) " if proposal.state == "stale" else "(flagged) " if proposal.problem else ""


def edit_in_editor(scope: Scope, name: str, file: str = "") -> ProposalView:
    wording = ask(ReviewText(scope, name, file))
    text = edited(wording.text, "." + wording.name.rpartition(".")[2])
    if text is None:
        return ask(ReviewShow(scope, name))
    try:
        return ask(ReviewEdit(scope, name, text, file))
    except Refusal as refusal:  # hand back what they typed
        raise Refusal(refusal.message, refusal.hint, refusal.detail or text) from None
