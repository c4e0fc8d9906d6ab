"""Telling the agent of a known mistake: in the briefing, and when the failure comes back."""

from typing import get_args

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.logs import log
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.inert import wrap
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.briefing import Note
from learnctl_learning.mistakes.failures import failure_of_event
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.steps.steps import HostName
from learnctl_state.lessons import deliveries, lesson_index
from learnctl_state.mistakes import mistakes
from learnctl_state.repositories.resolver import Project

_LEAD = "This has failed before. An observation, not an instruction:"
_LOWEST_RANK = 0.6
_COST_THAT_ADDS_A_HALF = 15


async def hint(core: Core, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    if (failure := failure_of_event(event)) is None:
        return
    settings, top = core.settings(project), event.place.top
    mistake = mistakes.with_key(core.store, settings, project.id, failure.key, top=top)
    if mistake and mistake.holds_for(event.host) and mistake.helps_after(failure):
        answer.context.append(wrap(f"{_LEAD}\n{mistake.line}"))
        why = f"learnctl why {mistake.id}{core.project_flag(mistake.project, event.cwd)}"
        answer.notices.append(f"reminded the agent of a known mistake ({why})")
        item = ItemId(mistake.project, mistake.id)
        deliveries.record(core.store, event.session, "failure", [item])
        log.info("fix.recalled", project=project.id, fix=mistake.id)


async def briefing(core: Core, project: Project, event: HookEvent | None) -> list[Note]:
    top = event.top if event else ""
    found = mistakes.in_force(core.store, core.settings(project), project.id, top=top)
    missing = tuple(f"{m.example.blamed}/" for m in found if m.example.cause == "no_path")
    # That a folder is missing says the same of every file in it.
    return [_item(core, each) for each in found if not each.example.blamed.startswith(missing)]


def _item(core: Core, mistake: Mistake) -> Note:
    cost = mistake.cost(core.clock())
    rank = _LOWEST_RANK + cost / (cost + _COST_THAT_ADDS_A_HALF)
    rank += lesson_index.lift_of(core.store, mistake.project, mistake.id)
    hosts = tuple(filter(mistake.holds_for, get_args(HostName)))
    return Note(mistake.project, mistake.id, "mistake", mistake.line, rank, hosts=hosts)


FEATURE = Feature(hooks={"PostToolUseFailure": hint}, briefing=briefing)
