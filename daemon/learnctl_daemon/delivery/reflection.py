"""The end of a turn: picking up drafts, and in the inline mode asking the agent for them."""

from pathlib import Path

from learnctl_daemon import upkeep
from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.logs import log
from learnctl_learning import reflect
from learnctl_learning.hooks import HookAnswer, HookEvent
from learnctl_state import pickup, reflections, schedule
from learnctl_state.clock import local_day
from learnctl_state.resolver import Project


async def stop(app: App, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    settings = app.settings(project)
    may_ask = not (event.continuing or event.in_subagent or schedule.paused_until(app.store))
    if settings.reflect == "inline" and may_ask:
        await app.reader.read(event.transcript)
        if reflections.claim(app.store, settings, project.id, event.session):
            top = upkeep.top_of(event.cwd)
            pickup.ignore_in_git(top)
            today = local_day(app.clock())
            folder = str(top / pickup.FOLDER)
            answer.context.append(reflect.request(folder, today, event.session, project.name))
            log.info("reflection.asked", session=event.session, project=project.id)
            return
    await collect(app, project, event, answer)


async def collect(app: App, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    if await upkeep.pick_up(app, project, [Path(event.cwd), upkeep.top_of(event.cwd)]):
        await upkeep.fill(app, project.id)


FEATURE = Feature(hooks={"Stop": stop, "SessionEnd": collect})
