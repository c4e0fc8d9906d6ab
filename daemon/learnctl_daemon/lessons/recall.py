"""Telling the agent of the lessons that match a prompt. Usually none does."""

from functools import partial

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature, Features
from learnctl_daemon.lessons import news
from learnctl_daemon.logs import log
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_learning.inert import wrap
from learnctl_learning.items import ItemId
from learnctl_learning.lessons import remembering
from learnctl_learning.lessons.briefing import Note
from learnctl_state.hosts.said_elsewhere import SaidElsewhere
from learnctl_state.lessons import deliveries, lessons, recall_index
from learnctl_state.repositories.resolver import GLOBAL, Project

_LEAD = (
    "Notes from the user's earlier sessions that may bear on this request. "
    "What the user says now comes first."
)


async def recall(
    others: Features, core: Core, project: Project, event: HookEvent, answer: HookAnswer
) -> None:
    limit = core.settings(project).delivery.recall_lessons
    if not (limit and event.words) or remembering.asked(event.words):
        return
    items = recall_index.matching(core.store, project.id, event.session, event.words, limit)
    for outer in await core.enclosing(event.top):
        more = recall_index.matching(core.store, outer.id, event.session, event.words, limit)
        items += [item for item in more if item.project == outer.id][: limit - len(items)]
    if items := [item for item in items if item.holds_for(event.host)]:
        elsewhere = SaidElsewhere.read(core.store.host.of(event), project.root, event.place.top)
        found = ((item, lessons.get(core.store, item.project, item.id)) for item in items)
        items = [
            item
            for item, s in found
            if s and (s.standing.unheeded or not elsewhere.home_of(s.lesson.text, s.lesson.trigger))
        ]
    answer.notices += (_notice(core, project, event, item, "forget") for item in items)
    if room := limit - len(items):
        shared = [n for n in await others.recalled(project, event) if n.holds_for(event.host)]
        del shared[room:]
        answer.notices += (_notice(core, project, event, each, "share --reject") for each in shared)
        items += shared
    if items:
        answer.context.append(wrap("\n- ".join([_LEAD, *(item.line for item in items)])))
        deliveries.record(
            core.store, event.session, "prompt", [ItemId(i.project, i.id) for i in items]
        )
        log.info("lessons.recalled", project=project.id, count=len(items))


def _notice(core: Core, project: Project, event: HookEvent, item: Note, command: str) -> str:
    """For the person: which lesson the agent was told, and the command that ends it."""
    name = ItemId(item.project, item.id).name
    flag = core.project_flag(item.project, event.cwd)
    if item.project == GLOBAL.id and lessons.get(core.store, project.id, name):
        flag = " --project global"  # or the command would take the project's lesson of that id
    return f"recalled {news.quoted(item.line)} (to end it: learnctl {command} {name}{flag})"


def feature(others: Features) -> Feature:
    return Feature(hooks={"UserPromptSubmit": partial(recall, others)})
