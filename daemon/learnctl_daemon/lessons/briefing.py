"""What a session, or a subagent, is told as it starts."""

from functools import lru_cache, partial

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature, Features
from learnctl_daemon.lessons import news
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.items import ItemId
from learnctl_learning.lessons.briefing import Briefing, Note, compose
from learnctl_learning.steps.steps import HostName
from learnctl_state.clock import local_day
from learnctl_state.hosts.said_elsewhere import SaidElsewhere
from learnctl_state.lessons import deliveries, lessons
from learnctl_state.repositories.resolver import Project

CANDIDATES = 200  # more than the largest budget has room for


async def briefing_for(
    others: Features,
    core: Core,
    project: Project,
    event: HookEvent | None = None,
    limit: int = CANDIDATES,
) -> Briefing:
    """Without an event, it has what is true of any agent."""
    store, top = core.store, event.top if event else ""
    best = dict(lessons.best(store, project.id, limit))
    for outer in await core.enclosing(top or project.root):
        hidden = {note.id for note in best if note.project == project.id}
        for note, stored in lessons.best(store, outer.id, limit):
            if note.project == outer.id and note.id not in hidden:
                best[note] = stored
    rivals = {s.item: rival for s in best.values() if (rival := lessons.rival_of(store, s))}
    doubted = {rival.item for rival in rivals.values()}
    for item, stored in list(best.items()):
        if stored.item in rivals or stored.item in doubted:
            later = "; a later note may replace it" if stored.item in doubted else ""
            dated = f"{item.line} (said on {local_day(stored.standing.last_seen)}{later})"
            best[item._replace(line=dated)] = best.pop(item)
    repeated = [item for item, stored in best.items() if stored.standing.needs_repeating]
    return _composed(
        (*await others.briefing(project, event), *repeated),
        tuple(
            (item, stored.lesson.text, stored.lesson.trigger)
            for item, stored in best.items()
            if not stored.standing.needs_repeating
        ),
        SaidElsewhere.read(store.host.of(event), project.root, top),
        event.host if event else None,
        core.settings(project).delivery.briefing_characters,
        store.host.of(event).context_bytes,
    )


@lru_cache(maxsize=4)
def _composed(
    others: tuple[Note, ...],
    best: tuple[tuple[Note, str, str], ...],
    elsewhere: SaidElsewhere,
    host: HostName | None,
    budget: int,
    most_bytes: int,
) -> Briefing:
    """Each of the `best` has its text and trigger, and is left out if a file says it.

    It is cached, as most sessions get the same.
    """
    rules = {item: rule for item, *rule in best}

    def said(item: Note) -> str:
        if host and not item.holds_for(host):
            return "it is about another agent"
        home = elsewhere.home_of(*rules[item]) if item in rules else None
        return f"{home.name} says it" if home else ""

    return compose([*others, *rules], budget, said, most_bytes)


async def brief(
    others: Features, core: Core, project: Project, event: HookEvent, answer: HookAnswer
) -> None:
    briefing = await briefing_for(others, core, project, event)
    if briefing.text:
        answer.context.append(briefing.text)
    if event.in_subagent:  # which has its parent's session id, but not its context
        return
    if event.source != "compact" and not event.automated:
        answer.notices += news.notices(others, core, project, briefing)
    given = [ItemId(item.project, item.id) for item in briefing.included]
    deliveries.record(core.store, event.session, "briefing", given)


def feature(others: Features) -> Feature:
    hook = partial(brief, others)
    return Feature(hooks={"SessionStart": hook, "SubagentStart": hook})
