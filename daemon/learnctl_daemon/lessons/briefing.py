"""What a session, or a subagent, is told as it starts, and the line that the person sees."""

from collections.abc import Iterator
from functools import partial

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature, Features
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.inert import visible
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.briefing import Briefing, compose
from learnctl_learning.text import clip, count, one_line
from learnctl_state.lessons import deliveries, lessons
from learnctl_state.projects.resolver import Project

CANDIDATES = 200  # more than the largest budget has room for


def briefing_for(others: Features, core: Core, project: Project, cwd: str = "") -> Briefing:
    items = lessons.best(core.store, project.id, CANDIDATES) + others.briefing(project, cwd)
    return compose(items, core.settings(project).delivery.briefing_characters)


async def brief(
    others: Features, core: Core, project: Project, event: HookEvent, answer: HookAnswer
) -> None:
    briefing = briefing_for(others, core, project, event.cwd)
    if briefing.text:
        answer.context.append(briefing.text)
    if not event.in_subagent:  # which has its parent's session id, but not its context
        given = [ItemId(item.project, item.id) for item in briefing.included]
        deliveries.record(core.store, event.session, "briefing", given)


async def start(
    others: Features, core: Core, project: Project, event: HookEvent, answer: HookAnswer
) -> None:
    await brief(others, core, project, event, answer)
    if event.source != "compact":
        answer.notices += (
            clip(one_line(visible(text)), 200) for text in _notices(others, core, project)
        )


def _notices(others: Features, core: Core, project: Project) -> Iterator[str]:
    learned, latest = lessons.count_learned(
        core.store, project.id, deliveries.announced(core.store, project.id)
    )
    if learned:
        deliveries.announce(core.store, project.id, latest)
        yield f"learned {count(learned, 'lesson')} (learnctl lessons)"
    yield from others.notices(project)
    if problems := others.problems():
        yield f"{problems[0].message} (learnctl status)"


def feature(others: Features) -> Feature:
    hooks = {"SessionStart": partial(start, others), "SubagentStart": partial(brief, others)}
    return Feature(hooks=hooks)
