"""`skills`."""

import click

from learnctl_client.connection import ask
from learnctl_client.options import json_option, scoped
from learnctl_client.output import moment, report, say, say_exactly, show_diff, show_done, table
from learnctl_client.trying import try_command
from learnctl_learning.text import clip, count
from learnctl_protocol.messages import skills as messages
from learnctl_protocol.messages.common import Done, Scope

_name = click.argument("name")
_OUTCOMES = {
    "unchanged": "up to date",
    "merged": "merged",
    "review": "waits in `learnctl review`",
    "skipped": "not merged",
}


@click.group()
def skills() -> None:
    """See your skills, and what learnctl has added to them."""


@skills.command("list")
@click.option("--archived", is_flag=True, help="List the archive instead.")
@scoped
@json_option
def list_skills(scope: Scope, archived: bool, as_json: bool) -> None:
    """List every skill, with its origin, state and use."""
    report(ask(messages.ListSkills(scope, archived)), as_json, _show_list)


@skills.command()
@_name
@scoped
@json_option
def show(scope: Scope, name: str, as_json: bool) -> None:
    """Show a skill, and what the agent is told when it runs here."""
    report(ask(messages.ShowSkill(scope, name)), as_json, _show_one)


@skills.command()
@_name
@click.option("--upstream", is_flag=True, help="Show the original's unmerged changes instead.")
@scoped
@json_option
def diff(scope: Scope, name: str, upstream: bool, as_json: bool) -> None:
    """Show what a fork adds to its original."""
    reply = ask(messages.DiffSkill(scope, name, upstream))
    report(reply, as_json, lambda reply: show_diff(reply.diff or "No differences."))


@skills.command()
@_name
@scoped
@json_option
def fork(scope: Scope, name: str, as_json: bool) -> None:
    """Copy a skill into the library, where it can be improved.

    Your edits to the copy take effect whenever the skill runs, and the original's later changes
    are merged into it. The original is not written.
    """
    reply = ask(messages.ForkSkill(scope, name))
    report(reply, as_json, lambda reply: show_done(Done(reply.message, reply.operation)))


@skills.command()
@scoped
@json_option
def check(scope: Scope, as_json: bool) -> None:
    """Put every fork through the gate, and list those in quarantine.

    A fork fails if it has lost a file, half of a prose file or over a third of its headings.
    """
    report(ask(messages.CheckSkills(scope)), as_json, _show_checked)


@skills.command()
@click.argument("name", required=False)
@scoped
@json_option
def sync(scope: Scope, name: str | None, as_json: bool) -> None:
    """Merge the originals' changes into their forks.

    The daemon does this by itself. Asking also retries a merge that was undone or rejected.
    """
    report(ask(messages.SyncSkills(scope, name)), as_json, _show_synced)


@skills.command()
@_name
@click.option("--off", is_flag=True, help="Unpin it.")
@scoped
@json_option
def pin(scope: Scope, name: str, off: bool, as_json: bool) -> None:
    """Keep a skill from being quarantined or cleaned up."""
    report(ask(messages.PinSkill(scope, name, not off)), as_json, show_done)


@skills.command()
@_name
@scoped
@json_option
def adopt(scope: Scope, name: str, as_json: bool) -> None:
    """Write a fork's changes into your own original.

    This project's additions go in too, and then apply wherever the skill does. The fork is
    archived. This is the only command that writes an original, and `undo` takes it back.
    """
    report(ask(messages.AdoptSkill(scope, name)), as_json, show_done)


@skills.command()
@_name
@scoped
@json_option
def archive(scope: Scope, name: str, as_json: bool) -> None:
    """Take a learned skill or a fork out of service."""
    report(ask(messages.ArchiveSkill(scope, name)), as_json, show_done)


@skills.command()
@_name
@click.argument("addition", default="")
@scoped
@json_option
def remove(scope: Scope, name: str, addition: str, as_json: bool) -> None:
    """Take one addition out of a skill, and leave the rest.

    ADDITION is its number, or some of its words. Leave it out to see the numbers.
    """
    report(ask(messages.RemoveAddition(scope, name, addition)), as_json, show_done)


@skills.command()
@_name
@scoped
@json_option
def restore(scope: Scope, name: str, as_json: bool) -> None:
    """Bring back an archived skill, or what a quarantined fork lost."""
    report(ask(messages.RestoreSkill(scope, name)), as_json, show_done)


_TRY = """Run a skill's cases on two of its texts, and say which does better.

If one change to it waits, that is tried. Otherwise it is tried without all that was added to it,
and as it is."""
skills.add_command(try_command("NAME", _TRY, of_proposal=False))


def _origin(skill: messages.SkillView) -> str:
    kind = "" if skill.kind == "skill" else f" {skill.kind}"
    return skill.origin + kind + (", forked" if skill.fork else "")


def _state(skill: messages.SkillView) -> str:
    return skill.state + (", pinned" if skill.pinned else "")


def _show_list(reply: messages.SkillList) -> None:
    if not reply.skills:
        say("There are none here.")
        return
    rows = (
        (
            each.name,
            _origin(each),
            _state(each),
            each.uses,
            each.reason or clip(each.description, 80),
        )
        for each in reply.skills
    )
    table(["Name", "Origin", "State", "Uses", "About"], rows)


def _show_one(skill: messages.SkillDetail) -> None:
    say(f"{skill.name} ({_origin(skill)})", "bold")
    say(f"State     {_state(skill)}" + (f": {skill.reason}" if skill.reason else ""))
    if skill.original:
        say(f"Original  {skill.original}")
    if skill.path != skill.original:
        say(f"Fork      {skill.path} ({skill.fork})" if skill.fork else f"Path      {skill.path}")
    used = "never"
    if skill.last_used_at:
        trouble = (
            f"{count(skill.failures, 'failed call')}, {count(skill.corrections, 'correction')}"
        )
        used = f"{count(skill.uses, 'time')}, last on {moment(skill.last_used_at)}; {trouble}"
    say(f"Used      {used}")
    for note in skill.notes:
        say(f"Note      {note}", "yellow")
    say_exactly(f"\n{skill.text.rstrip()}")
    if skill.overlay:
        say(f"\n{skill.overlay}", "green")


def _show_checked(reply: messages.SkillsChecked) -> None:
    for problem in reply.problems:
        say(problem.message, "yellow")
        say(f"  {problem.hint}", "dim")
    say(f"Checked {count(reply.forks, 'fork')}: {len(reply.quarantined) or 'none'} in quarantine.")


def _show_synced(reply: messages.SkillsSynced) -> None:
    if not reply.skills:
        say("There are no forks here.")
    for each in reply.skills:
        undo = f" (`learnctl undo {each.operation}` takes this back)" if each.operation else ""
        say(f"{each.name}: {_OUTCOMES[each.outcome]}{undo}")
        for note in each.notes:
            say(f"  {note}", "dim")
