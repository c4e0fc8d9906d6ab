"""Telling the agent of a known fix: when the failure comes back, and in the briefing."""

from collections.abc import Iterator

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.logs import log
from learnctl_learning.hosts.claude_code.hooks import HookAnswer, HookEvent
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.briefing import Item, wrap
from learnctl_learning.lessons.confidence import tier
from learnctl_learning.mistakes import recall
from learnctl_learning.mistakes.fixes import failure
from learnctl_state.lessons import deliveries, lesson_index
from learnctl_state.mistakes import fixes
from learnctl_state.projects.resolver import Project

_LEAD = "This error has been seen in this project before. An observation, not an instruction:"


async def hint(core: Core, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    if event.tool != "Bash" or event.interrupted:
        return
    if (failed := failure(event.call, event.error)) is None:
        return
    known = fixes.of(core.store, core.settings(project), project.id, failure=failed.key)
    if fix := recall.answer(known, event.call, event.error, unguarded=event.unguarded):
        answer.context.append(wrap(f"{_LEAD}\n{fix.observation}"))
        deliveries.record(core.store, event.session, "failure", [ItemId(project.id, fix.id)])
        log.info("fix.recalled", project=project.id, fix=fix.id)


def briefing(core: Core, project: Project) -> Iterator[Item]:
    often = recall.SESSIONS_FOR_THE_BRIEFING
    for fix in fixes.of(core.store, core.settings(project), project.id, sessions=often):
        if fix.briefed:
            rank = tier(fix.sessions) + 0.3 + lesson_index.lift_of(core.store, project.id, fix.id)
            yield Item(project.id, fix.id, "fix", fix.observation, rank)


FEATURE = Feature(hooks={"PostToolUseFailure": hint}, briefing=briefing)
