"""The chore that counts outcomes and acts on them. The briefing only reads the ranks it leaves."""

from collections.abc import AsyncIterator, Iterable
from itertools import chain

from anyio.to_thread import run_sync

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.logs import log
from learnctl_daemon.pacing import finish, paced
from learnctl_learning.mistakes.recall import Fix
from learnctl_learning.outcomes.verdicts import LIFT
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.outcomes import Outcome
from learnctl_state.lessons import lesson_index
from learnctl_state.lessons.lessons import Stored
from learnctl_state.mistakes import fixes
from learnctl_state.outcomes import follow_ups, mistakes, skills
from learnctl_state.outcomes.lessons import History, followed, of_fix, of_lesson
from learnctl_state.outcomes.mistakes import Mistake
from learnctl_state.outcomes.skills import Update
from learnctl_state.projects.resolver import GLOBAL, Project
from learnctl_state.runs import schedule
from learnctl_state.skills import inventory
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.provenance import places


async def follow_up(app: App) -> None:
    await record_skills(app)
    for project in [*app.projects.all(), GLOBAL]:
        if not mistakes.are_counted(app.store, project.id):
            await count_mistakes(app, project)
        settings = app.settings(project)
        off = not settings.enabled or app.config.excludes(project)
        if not (off or schedule.paused_until(app.store)):
            with app.guard("outcomes.failed", project=project.id):
                await _act(app, project)
        await app.give_way()


async def record_skills(app: App) -> None:
    while skills.record_some(app.store):
        await app.give_way()


async def count_mistakes(app: App, project: Project) -> list[Mistake]:
    found: list[Mistake] = []
    await finish(app, mistakes.find(app.store, project.id, found))
    mistakes.save(app.store, project.id, found)
    return found


async def history_of(app: App, project: Project) -> History:
    history = History(app.store, app.settings(project), project.id)
    await finish(app, history.read())
    return history


async def measured(app: App, project: Project) -> AsyncIterator[tuple[Stored | Fix, Outcome]]:
    """The project's own lessons that are followed, and its known fixes."""
    found = fixes.of(app.store, app.settings(project), project.id)
    known = (fix for fix in found if fix.state == "known")
    items: Iterable[Stored | Fix] = chain(followed(app.store, project.id), known)
    history = None
    async for item in paced(app, items):
        history = history or await history_of(app, project)
        yield item, of_fix(history, item) if isinstance(item, Fix) else of_lesson(history, item)


async def library_skills(app: App, project: Project) -> list[tuple[Skill, Update | None]]:
    """The library's skills that are in force in a project, each with its last update."""
    if not any(any(places(app.store.folder(each.id))) for each in (GLOBAL, project)):
        return []
    found = []
    for skill in await run_sync(inventory.inventory, app.store, project):
        if skill.in_library and skill.state == "active":
            found.append((skill, skills.last_update(app.store, skill, project.id)))
            await app.give_way()
    return found


async def _act(app: App, project: Project) -> None:
    store, settings = app.store, app.settings(project)
    async for item, outcome in measured(app, project):
        name = item.id if isinstance(item, Fix) else item.lesson.id
        lift = LIFT if outcome.verdict == "helps" else 0
        if lift != lesson_index.lift_of(store, project.id, name):
            lesson_index.set_lift(store, project.id, name, lift)
        if not isinstance(item, Fix):
            try:
                follow_ups.for_lesson(store, settings, item, outcome)
            except (Refusal, OSError) as error:  # such as a checkout that is gone
                log.info("outcomes.not_proposed", lesson=name, reason=str(error))
    if store.db.value("SELECT 1 FROM skill_sessions WHERE project = ? LIMIT 1", project.id):
        for skill, update in await library_skills(app, project):
            if update and not skill.pinned:
                follow_ups.for_skill(store, settings, skill.name, update)


FEATURE = Feature(chores=[follow_up])
