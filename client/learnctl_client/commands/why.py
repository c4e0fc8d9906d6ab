"""`why`."""

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import dotted, entry, moment, report, say
from learnctl_client.reporting import wording
from learnctl_learning.text import count, one_line
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.outcomes import Explanation, Why

_SPEAKERS = {"user": "you", "agent": "the agent", "tool": "tool output"}


@click.command()
@click.argument("item", metavar="ID")
@scoped
@json_option
def why(scope: Scope, item: str, as_json: bool) -> None:
    """Show where something came from, what changed it, and whether it helps.

    ID is that of a lesson, mistake, guard or skill, or some of its words.
    """
    report(ask(Why(scope, item)), as_json, _show)


def _show(reply: Explanation) -> None:
    say(reply.text, "bold")
    state = f"not in use: {reply.why_not}" if reply.why_not else "in use"
    say(dotted(reply.id, wording.noun(reply.kind), reply.project_name, state), "dim")
    if reply.path:
        say(reply.path, "dim")
    say("\nEvidence", "bold")
    for quote in reply.evidence:
        where = f"session {quote.session[:8]}" if quote.session else "a command"
        text = f"{'Against: ' if quote.against else ''}“{one_line(quote.quote)}”"
        entry(text, moment(quote.at), _SPEAKERS[quote.speaker], where, quote.branch)
    if not reply.evidence:
        say("  No quote is kept for it.")
    unrated = reply.confidence is None or reply.stated
    title = "Standing" if unrated else f"Confidence {reply.confidence:.2f}"
    _part(title, reply.reasoning)
    changes = [
        f"{moment(each.at)} by {each.actor}: {each.effect or each.summary} (operation"
        f" {each.operation}{f', undone by {each.undone_by}' if each.undone_by else ''})"
        for each in reply.changes
    ]
    if reply.edited_by_hand:
        changes.append(f"Its file was {'then edited' if changes else 'written'} outside learnctl.")
    _part("Changes", changes)
    if reply.kind == "skill":
        _part("Trials", [f"{moment(t.at)}, {t.compared}: {t.summary}" for t in reply.trials])
    if reply.kind in ("skill", "guard", "draft"):
        return
    deliveries = [
        f"{wording.CHANNELS[each.channel]}: {count(each.sessions, 'session')},"
        f" last on {moment(each.last_at)}"
        for each in reply.deliveries
    ]
    _part("Told to the agent", deliveries)
    if reply.kind.startswith("shared"):
        return
    counts = wording.counts(reply.outcome)
    lines = [f"The mistake came back in {counts}.", wording.OBSERVATION]
    _part(
        f"Outcome: {wording.VERDICTS[reply.outcome.verdict]}",
        lines if counts else ["No finished session has had a mistake that this is about."],
    )


def _part(title: str, lines: list[str]) -> None:
    say(f"\n{title}", "bold")
    for line in lines or ["None yet."]:
        say(f"  {one_line(line)}")
