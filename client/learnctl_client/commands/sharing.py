"""`import` and `export`."""

import math
from itertools import groupby
from pathlib import Path
from typing import Literal

import click

from learnctl_client.approval import approval_options, with_approval
from learnctl_client.connection import ask
from learnctl_client.options import here, json_option, project_option, scoped
from learnctl_client.output import say, say_exactly, show_done, tell
from learnctl_learning.text import count
from learnctl_protocol.errors import Refusal, refusing
from learnctl_protocol.messages.common import Done, Scope
from learnctl_protocol.messages.instincts import Export, Import, Imported, Remark

_NAMED = 5


def _not_nan(_context: click.Context, _option: click.Parameter, value: float) -> float:
    if math.isnan(value):  # NaN passes any check of a range
        raise click.BadParameter("give a number from 0 to 1.")
    return value


_min_confidence = click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    callback=_not_nan,
    default=0.0,
    metavar="0..1",
    help="Leave out instincts below this.",
)


@click.command("import")
@click.argument("sources", metavar="SOURCE...", nargs=-1)
@click.option("--from-ecc", is_flag=True, help="A whole ECC store: SOURCE, or the usual one.")
@click.option(
    "--scope", "level", type=click.Choice(["project", "global"]), help="Default: project."
)
@project_option
@_min_confidence
@approval_options
@json_option
def import_(
    sources: tuple[str, ...],
    from_ecc: bool,
    level: str | None,
    project: str | None,
    min_confidence: float,
    **approval: bool,
) -> None:
    """Import instincts from files, folders or URLs, or from ECC.

    Their text is shown for your approval. An instinct replaces one with its id only if its
    confidence is higher. One import takes up to 2,000 instincts and 4 MiB, and 1 MiB a file.
    """
    from learnctl_client.sources import Sources, ecc_stores

    if not sources and not from_ecc:
        raise click.UsageError("Give a SOURCE, or --from-ecc.")
    if from_ecc and (level or project):
        raise click.UsageError("--from-ecc keeps each instinct in its own project and scope.")
    if project and level == "global":
        raise click.UsageError("Give --project or --scope global, not both.")
    read = Sources()
    for source in sources or map(str, ecc_stores()):
        read.add_ecc(Path(source)) if from_ecc else read.add(source)
    scope = Scope(here(), "global" if level == "global" else project)

    def send(dry: bool) -> Imported:
        reply = ask(Import(scope, read.entries, min_confidence, dry))
        reply.problems, reply.notes = read.problems + reply.problems, read.notes + reply.notes
        if not reply.imported and not reply.skipped:
            reasons = "\n".join(f"{each.source}: {each.reason}." for each in reply.problems)
            raise Refusal("There is no instinct to import.", reasons)
        return reply

    with_approval(
        send,
        lambda reply: _show(reply, in_full=reply.dry_run or approval["force"]),
        lambda plan: "Give these to your agent?" if plan.imported else "",
        **approval,
    )


@click.command()
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="Default: standard output.")
@click.option("--domain", help="Only this domain, such as testing.")
@click.option(
    "--scope",
    "level",
    type=click.Choice(["project", "global", "all"]),
    default="all",
    help="Default: all, which is the project's and the global ones.",
)
@_min_confidence
@scoped
@json_option
def export(
    scope: Scope,
    output: str | None,
    domain: str | None,
    level: Literal["project", "global", "all"],
    min_confidence: float,
    as_json: bool,
) -> None:
    """Write instincts in ECC's format, for a team to share.

    Secrets, quotes and evidence stay behind, and so does what is pending or was contradicted.
    """
    reply = ask(Export(scope, level, domain, min_confidence))
    if not reply.ids:
        raise Refusal("There is no such instinct to export.", "`learnctl instincts` lists them.")
    if output:
        with refusing("write", output):
            Path(output).write_text(reply.text, "utf-8")
    if as_json or output:
        tell(reply, as_json, f"Exported {count(len(reply.ids), 'instinct')} to {output}.")
    else:
        say_exactly(reply.text.rstrip("\n"))


def _show(reply: Imported, *, in_full: bool) -> None:
    if in_full:
        _show_arrivals(reply)
        _show_skipped(reply.skipped)
        for each in reply.notes:
            say(f"Note on {each.source}: {each.reason}.", "dim")
        for each in reply.problems:
            say(f"Not read: {each.source}: {each.reason}.", "yellow")
    verb = "Would import" if reply.dry_run else "Imported"
    done = f"{verb} {count(len(reply.imported), 'instinct')}."
    show_done(Done(done if reply.imported else "Nothing new to import.", reply.operation))


def _show_arrivals(reply: Imported) -> None:
    """Show each imported instinct in full, since that is what the person approves."""
    ordered = sorted(reply.imported, key=lambda each: (each.project_name, each.project))
    for (name, _), group in groupby(ordered, key=lambda each: (each.project_name, each.project)):
        say(f"Into {name}", "bold")
        for each in group:
            held = " · waits for review" if each.status == "pending" else ""
            say(f"  {each.id} · confidence {each.confidence:.2f}{held}", "dim")
            words = f"{each.trigger}: {each.action}" if each.trigger else each.action
            for line in filter(str.strip, words.split("\n")):
                say(f"    {line}")
            if each.replaces is not None:
                say(f"    Replaces: {each.replaces}", "yellow")


def _show_skipped(remarks: list[Remark]) -> None:
    for reason in dict.fromkeys(each.reason for each in remarks):
        names = [each.source for each in remarks if each.reason == reason]
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        say(f"Skipped {', '.join(names[:_NAMED])}{more}: {reason}.", "dim")
