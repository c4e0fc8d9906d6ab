"""What a session, or a subagent, is told as it starts, and the line that the person sees."""

from collections.abc import Iterator
from functools import partial

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature, Features
from learnctl_daemon.lessons.remember import catch_up
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.inert import visible
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.briefing import Briefing, Item, compose
from learnctl_learning.text import clip, count, one_line
from learnctl_state.clock import local_day
from learnctl_state.lessons import deliveries, lesson_index, lessons
from learnctl_state.lessons.said_elsewhere import SaidElsewhere
from learnctl_state.mistakes import disk
from learnctl_state.projects.resolver import Project

CANDIDATES = 200  # more than the largest budget has room for


async def briefing_for(
    others: Features,
    core: Core,
    project: Project,
    event: HookEvent | None = None,
    limit: int = CANDIDATES,
) -> Briefing:
    """Without an event, it has what is true of any agent."""
    store, cwd = core.store, event.cwd if event else ""
    top = disk.place_of(project, cwd, "").top if cwd else ""
    best = lessons.best(store, project.id, limit)
    elsewhere = SaidElsewhere(store.host.of(event), project.root, top)
    rivals = {each.item: rival for each in best if (rival := lessons.rival_of(store, each))}
    doubted = {rival.item for rival in rivals.values()}
    items, said = await others.briefing(project, event), {}
    for stored in best:
        lesson, standing, line = stored.lesson, stored.standing, stored.lesson.line
        if stored.item in rivals or stored.item in doubted:
            later = "; a later note may replace it" * (stored.item in doubted)
            line += f" (said on {local_day(standing.last_seen)}{later})"
        rank = standing.rank + lesson_index.lift_of(store, *stored.item)
        item = Item(
            stored.project, lesson.id, lesson.kind, line, rank, standing.narrow, standing.unasked
        )
        if home := elsewhere.home_of(lesson.text, lesson.trigger):
            said[item] = f"{home.name} says it"
        else:
            items.append(item)
    items = [item for item in items if event is None or item.holds_for(event.host)]
    briefing = compose(items, core.settings(project).delivery.briefing_characters)
    return briefing._replace(left_out=briefing.left_out | said)


async def brief(
    others: Features, core: Core, project: Project, event: HookEvent, answer: HookAnswer
) -> None:
    briefing = await briefing_for(others, core, project, event)
    if briefing.text:
        answer.context.append(briefing.text)
    if not event.in_subagent:  # which has its parent's session id, but not its context
        given = [ItemId(item.project, item.id) for item in briefing.included]
        deliveries.record(core.store, event.session, "briefing", given)


async def start(
    others: Features, core: Core, project: Project, event: HookEvent, answer: HookAnswer
) -> None:
    await catch_up(core)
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
