"""`evolve`."""

import sys

import click

from learnctl_client.commands.run_now import show_runs
from learnctl_client.connection import ask
from learnctl_client.options import json_option, scope_flag, scoped
from learnctl_client.output import report, say
from learnctl_learning.text import count
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.evolve import CandidateView, Evolution, Evolve, Evolved
from learnctl_protocol.messages.runs import Runs


@click.command()
@click.option("--generate", is_flag=True, help="Write them, or improve the skills that you have.")
@click.option("--again", is_flag=True, help="With --generate: also those that were scouted before.")
@click.option("--dry-run", is_flag=True, help="With --generate: ask the model, change nothing.")
@click.option("--force", is_flag=True, help="Pass the cooldown and back-off.")
@scoped
@json_option
def evolve(
    scope: Scope, generate: bool, again: bool, dry_run: bool, force: bool, as_json: bool
) -> None:
    """Group instincts, and turn them into skills, commands and agents.

    Two or more instincts for one job make a skill; three or more with a mean confidence of 0.75,
    an agent too. A workflow instinct at 0.7 makes a command.

    Grouping is one model call, repeated only when the instincts change. What --generate writes
    waits in `learnctl review`, unless autonomy is "full". It exits 1 if it could not finish.
    """
    if (again or dry_run) and not generate:
        raise click.UsageError(f"{'--again' if again else '--dry-run'} needs --generate.")
    request = Evolve(scope, generate, again, force, dry_run)
    reply = ask(request)
    report(reply, as_json, lambda _: _show(reply, request))
    unfinished = ("failed", "skipped") if generate else ("failed",)
    if any(run.outcome in unfinished for each in reply.projects for run in each.runs):
        sys.exit(1)


def _show(reply: Evolved, request: Evolve) -> None:
    for number, each in enumerate(reply.projects):
        if number:
            say()
        _show_project(each, request)
    if request.dry_run:
        say("This was a dry run: nothing was changed.", "dim")


def _show_project(found: Evolution, request: Evolve) -> None:
    if not found.instincts:
        say(f"{found.project_name} has no instinct with a confidence of 0.5 or more.")
        return
    totals = count(found.instincts, "instinct"), count(len(found.candidates), "candidate")
    say(f"{found.project_name}: {', '.join(totals)}", "bold")
    if found.left_out:
        say(f"Left out {count(found.left_out, 'instinct')} of lower rank.")
    for candidate in found.candidates:
        _show_candidate(candidate)
    say()
    if runs := [run for run in found.runs if run.name == "evolve" or run.outcome != "done"]:
        show_runs(Runs(runs))
    if found.grouped_by == "wording":
        say("Without the model, these are grouped only by wording, and none can be generated.")
    elif any(line.startswith("For review") for run in runs for line in run.report):
        if not request.dry_run:
            say(f"`learnctl review{scope_flag()}` shows what waits.", "dim")
    elif not runs and any(not candidate.scouted for candidate in found.candidates):
        say(f"`learnctl evolve --generate{scope_flag()}` writes them.", "dim")
    elif not runs and found.candidates:
        again = f"learnctl evolve --generate --again{scope_flag()}"
        say(f"The scout has seen them all. `{again}` asks it anew.", "dim")


def _show_candidate(candidate: CandidateView) -> None:
    notes = [f"confidence {candidate.confidence:.2f}"]
    if candidate.scope == "global":
        notes.append("global")
    if candidate.scouted:
        notes.append("scouted")
    say(f"\n{candidate.kind.capitalize()}: {candidate.topic} ({', '.join(notes)})")
    for member in candidate.instincts:
        say(f"  {member.id}: {member.text}", "dim")
