"""The chore that counts outcomes and acts on them. The briefing only reads the ranks it leaves."""

from collections.abc import AsyncIterator, Iterable, Sequence
from itertools import chain
from pathlib import Path

from anyio.to_thread import run_sync

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.item import Item
from learnctl_daemon.lessons.item import LessonItem
from learnctl_daemon.logs import log
from learnctl_daemon.mistakes.item import MistakeItem
from learnctl_daemon.pacing import paced
from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.outcomes.verdicts import LIFT
from learnctl_learning.steps.steps import Step
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.outcomes import Explanation, Outcome
from learnctl_state.lessons import lesson_index
from learnctl_state.lessons.lessons import Stored
from learnctl_state.mistakes import mistakes
from learnctl_state.outcomes import follow_ups, repeats, skills
from learnctl_state.outcomes.lessons import History, followed, keep_counted, of_lesson, of_mistake
from learnctl_state.outcomes.repeats import Repeated
from learnctl_state.outcomes.skills import Update
from learnctl_state.repositories.resolver import GLOBAL, Project
from learnctl_state.runs import schedule
from learnctl_state.skills import inventory, usage
from learnctl_state.skills.inventory import Skill
from learnctl_state.skills.provenance import places


async def follow_up(core: Core) -> None:
    follow_ups.note_rewordings(core.store)
    async for project in paced(core, [*core.projects.all(), GLOBAL]):
        if not repeats.are_counted(core.store, project.id):
            await count_repeats(core, project)
        if not (core.config.is_off(project) or schedule.paused_until(core.store)):
            with core.guard("outcomes.failed", project=project.id):
                await _act(core, project)


def on_steps(core: Core, project: Project, steps: Sequence[Step]) -> None:
    usage.count(core.store, project.id, steps)


def on_change(core: Core, paths: Sequence[Path]) -> None:
    follow_ups.note_rewordings(core.store)


async def count_repeats(core: Core, project: Project) -> list[Repeated]:
    found = await run_sync(repeats.find, core.store, core.settings(project), project.id)
    repeats.save(core.store, project.id, found)
    return found


async def history_of(core: Core, project: Project) -> History:
    return await run_sync(History, core.store, core.settings(project), project.id)


async def measured(
    core: Core, project: Project, *, keep: bool = False
) -> AsyncIterator[tuple[Stored | Mistake, Outcome]]:
    """The project's own lessons that are followed, and its mistakes that have repeated.

    With `keep`, the sessions that were counted are stored, so that they outlive their turns.
    """
    found = mistakes.own(core.store, core.settings(project), project.id)
    known = (each for each in found if each.sessions > 1 and each.line)
    items: Iterable[Stored | Mistake] = chain(followed(core.store, project.id), known)
    history = None
    async for item in paced(core, items):
        history = history or await history_of(core, project)
        if keep and not isinstance(item, Mistake):
            keep_counted(history, item)
        yield item, _outcome(history, item)


async def library_skills(core: Core, project: Project) -> list[tuple[Skill, Update | None]]:
    """The library's skills that are in force in a project, each with its last update."""
    if not any(any(places(core.store.folder(each.id))) for each in (GLOBAL, project)):
        return []
    return await run_sync(_with_updates, core, project)


def _with_updates(core: Core, project: Project) -> list[tuple[Skill, Update | None]]:
    return [
        (skill, skills.last_update(core.store, skill, project.id))
        for skill in inventory.inventory(core.store, project)
        if skill.in_library and skill.state == "active"
    ]


async def explain(core: Core, item: Item, explanation: Explanation) -> None:
    if isinstance(item, LessonItem | MistakeItem):
        history = await history_of(core, core.projects.get(item.id.project))
        explanation.outcome = _outcome(history, item.stored)
        if lesson_index.lift_of(core.store, *item.id):
            explanation.reasoning.append(
                "It ranks higher in the briefing, because it seems to help."
            )


def _outcome(history: History, item: Stored | Mistake) -> Outcome:
    return of_mistake(history, item) if isinstance(item, Mistake) else of_lesson(history, item)


async def _act(core: Core, project: Project) -> None:
    store, settings = core.store, core.settings(project)
    async for item, outcome in measured(core, project, keep=True):
        name = item.id if isinstance(item, Mistake) else item.lesson.id
        lift = LIFT if outcome.verdict == "helps" else 0
        if lift != lesson_index.lift_of(store, project.id, name):
            lesson_index.set_lift(store, project.id, name, lift)
        if not isinstance(item, Mistake):
            try:
                follow_ups.for_lesson(store, settings, item, outcome)
            except (Refusal, OSError) as error:  # such as a checkout that is gone
                log.info("outcomes.not_proposed", lesson=name, reason=str(error))
    if usage.any_ran(store, project.id):
        for skill, update in await library_skills(core, project):
            if update and not skill.pinned:
                follow_ups.for_skill(store, settings, skill.name, update)


FEATURE = Feature(chores=[follow_up], on_steps=on_steps, on_change=on_change, explains=explain)
