"""`lessons`."""

from itertools import groupby

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import report, say
from learnctl_client.reporting import wording
from learnctl_learning.text import clip, count, one_line
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.lessons import Briefing, BriefingView, LessonList, Lessons


@click.command()
@click.option("--briefing", is_flag=True, help="Exactly what the next session will be told.")
@click.option("--archived", is_flag=True, help="Also archived and superseded lessons.")
@scoped
@json_option
def lessons(scope: Scope, briefing: bool, archived: bool, as_json: bool) -> None:
    """List the facts and instincts that were learned."""
    if briefing and scope.all:
        raise click.UsageError("A briefing is for one project: leave out --all.")
    if briefing:
        report(ask(Briefing(scope)), as_json, _show_briefing)
    else:
        report(ask(Lessons(scope, archived)), as_json, _show)


def _show(reply: LessonList) -> None:
    if not (reply.lessons or reply.shared):
        say("No lessons here yet.")
        say("`learnctl remember TEXT` adds one. With a model backend, they are also learned.")
    ordered = sorted(reply.lessons, key=lambda each: (each.project_name, each.project))
    for (name, _), group in groupby(ordered, key=lambda each: (each.project_name, each.project)):
        say(name, "bold")
        for each in group:
            text = f"{each.trigger}: {each.text}" if each.trigger else each.text
            say(f"  {clip(one_line(text), 400)}")
            verb, sessions = ("said", each.said_in) if each.said_in else ("seen", each.sightings)
            notes = [each.id, each.kind, f"{verb} in {count(sessions, 'session')}"]
            if each.may_contradict:
                notes.append(f"may contradict {each.may_contradict}")
            if each.kind == "instinct" and not each.stated:
                notes.append(f"confidence {each.confidence:.2f}")
            if each.tentative:
                notes.append("tentative: recalled when it bears on a prompt")
            if each.why_not:
                notes.append(f"not delivered: {each.why_not}")
            say(f"    {' · '.join(notes)}", "dim")
            if each.said_again_in:
                say(f"    {wording.not_working(each.said_again_in)}", "yellow")
    if reply.shared:
        say("Shared by the team", "bold")
    for row in reply.shared:
        say(f"  {row.text}")
        say(
            f"    {' · '.join(filter(None, (row.id, row.kind, row.project_name, row.why_not)))}",
            "dim",
        )


def _show_briefing(reply: BriefingView) -> None:
    say(reply.text or reply.why_empty)
    say(f"\n{reply.characters:,} of {reply.budget:,} characters.", "dim")
    if reply.left_out:
        say(f"\nLeft out ({len(reply.left_out):,}):", "bold")
    for line in reply.left_out:
        say(f"  {line.id}: {line.text}")
        say(f"    {line.why}", "dim")
