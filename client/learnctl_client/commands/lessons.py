"""`lessons`."""

import os
from itertools import groupby

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import entry, report, say
from learnctl_client.reporting import wording
from learnctl_learning.text import clip, count, one_line
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.lessons import (
    Briefing,
    BriefingView,
    LessonList,
    Lessons,
    Told,
    ToldView,
)

_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID")


@click.command()
@click.option("--briefing", is_flag=True, help="Exactly what the next session will be told.")
@click.option("--told", is_flag=True, help="What this session, or else the latest, was told.")
@click.option("--archived", is_flag=True, help="Also archived and superseded lessons.")
@scoped
@json_option
def lessons(scope: Scope, briefing: bool, told: bool, archived: bool, as_json: bool) -> None:
    """List the lessons, with what you had to say most often first."""
    if (briefing or told) and scope.all:
        raise click.UsageError("A session is in one project: leave out --all.")
    if told:
        session = next(filter(None, map(os.environ.get, _SESSION_VARIABLES)), "")
        report(ask(Told(scope, session)), as_json, _show_told)
    elif briefing:
        report(ask(Briefing(scope)), as_json, _show_briefing)
    else:
        report(ask(Lessons(scope, archived)), as_json, _show)


def _show(reply: LessonList) -> None:
    if not (reply.lessons or reply.shared):
        say("No lessons here yet.")
        say("`learnctl remember TEXT` adds one. With a model, they are also learned.")
    ordered = sorted(reply.lessons, key=lambda e: (e.project_name, e.project, -e.said_in))
    for (name, _), group in groupby(ordered, key=lambda each: (each.project_name, each.project)):
        say(name, "bold")
        for each in group:
            verb, sessions = ("said", each.said_in) if each.said_in else ("seen", each.sightings)
            entry(
                wording.lesson(each.trigger, each.text),
                each.id,
                f"{verb} in {count(sessions, 'session')}",
                each.may_contradict and f"may contradict {each.may_contradict}",
                "told only when a prompt bears on it" if each.tentative else "",
                each.why_not and f"not told: {each.why_not}",
                warning=wording.not_working(each.said_again_in),
            )
    if reply.shared:
        say("Shared by the team", "bold")
    for row in reply.shared:
        entry(row.text, row.id, wording.noun(row.kind), row.project_name, row.why_not)


def _show_told(reply: ToldView) -> None:
    session = f"Session {reply.session[:8]}"
    if not reply.told:
        say(f"{session} has been told nothing." if reply.session else "No session was told yet.")
        return
    say(f"{session} was told:")
    for channel, lines in groupby(reply.told, key=lambda line: line.channel):
        say(wording.CHANNELS[channel], "bold")
        for line in lines:
            text = clip(one_line(line.text), 400) or "(It has been removed since.)"
            entry(text, line.id, line.kind)


def _show_briefing(reply: BriefingView) -> None:
    say(reply.text or reply.why_empty)
    say(f"\n{reply.characters:,} of {reply.budget:,} characters.", "dim")
    if reply.left_out:
        say(f"\nLeft out ({len(reply.left_out):,}):", "bold")
    for line in reply.left_out:
        entry(f"{line.id}: {line.text}", line.why)
