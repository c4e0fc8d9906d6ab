"""Telling the agent of a known mistake: in the briefing, and when the failure comes back."""

from typing import get_args

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.logs import log
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.briefing import Item, wrap
from learnctl_learning.mistakes import hints
from learnctl_learning.mistakes.attempts import attempt
from learnctl_learning.mistakes.failures import failure
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.transcripts.steps import HostName
from learnctl_state.lessons import deliveries, lesson_index
from learnctl_state.mistakes import fixes, stumbles
from learnctl_state.projects.resolver import GLOBAL, Project

_LEAD = "This has failed before. An observation, not an instruction:"
_COST_OF_THE_WORST = 30


async def hint(core: Core, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    if event.interrupted or not event.error:
        return
    place = event.place
    if (failed := failure(attempt(event.tool, event.call, place), event.error)) is None:
        return
    known = fixes.of(core.store, core.settings(project), project.id, top=place.top)
    known = [each for each in known if each.holds_for(event.host)]
    if event.name == "PostToolUse":
        told = deliveries.given(core.store, event.session)
        known = [m for m in known if _is_watched(core, m) and (m.project, m.id) not in told]
    if found := hints.answer(known, failed.stumble, unguarded=event.call.unguarded):
        mistake, line = found
        answer.context.append(wrap(f"{_LEAD}\n{line}"))
        deliveries.record(
            core.store, event.session, "failure", [ItemId(mistake.project, mistake.id)]
        )
        log.info("fix.recalled", project=project.id, fix=mistake.id)


async def briefing(core: Core, project: Project, event: HookEvent | None) -> list[Item]:
    top = event.top if event else ""
    known = fixes.of(core.store, core.settings(project), project.id, top=top)
    return [_item(core, mistake) for mistake in known if mistake.briefed]


def _item(core: Core, mistake: Mistake) -> Item:
    cost = mistake.cost(core.clock())
    rank = 0.6 + cost / (cost + _COST_OF_THE_WORST)
    rank += lesson_index.lift_of(core.store, mistake.project, mistake.id)
    hosts = tuple(filter(mistake.holds_for, get_args(HostName)))
    return Item(mistake.project, mistake.id, "fix", mistake.line, rank, hosts=hosts)


async def watch_pipes(core: Core) -> None:
    """Have Claude Code report the commands whose failure it has taken for a success."""
    core.store.host.watch_commands(await run_sync(_watched, core))


def _watched(core: Core) -> list[str]:
    return [
        each.shown.subject
        for project in map(core.projects.get, stumbles.projects_with_hidden(core.store))
        for each in fixes.of(core.store, core.settings(project), project.id)
        if _is_watched(core, each)
    ]


async def session_ended(core: Core, project: Project, event: HookEvent, _: HookAnswer) -> None:
    await watch_pipes(core)


def _is_watched(core: Core, mistake: Mistake) -> bool:
    """Only a command that has never worked on this machine is, so no ordinary call pays for it.

    One that is briefed need not be.
    """
    shown = mistake.shown
    if mistake.state != "known" or mistake.briefed or not (mistake.remedy and shown.hidden):
        return False
    return bool(shown.form) and not stumbles.worked(
        core.store, GLOBAL.id, shown.program, shown.form
    )


FEATURE = Feature(
    hooks={"PostToolUseFailure": hint, "PostToolUse": hint, "SessionEnd": session_ended},
    briefing=briefing,
    chores=[watch_pipes],
)
