"""The end of a turn: picking up drafts, and in the inline mode asking the agent for them."""

from pathlib import Path

from learnctl_daemon.app import App
from learnctl_daemon.feature import Feature
from learnctl_daemon.logs import log
from learnctl_daemon.review import upkeep
from learnctl_learning.drafts import reflect
from learnctl_learning.hosts.claude_code.hooks import HookAnswer, HookEvent
from learnctl_state.clock import local_day
from learnctl_state.drafts import learnings_folder, reflections
from learnctl_state.projects.resolver import Project
from learnctl_state.runs import schedule
from learnctl_state.transcripts import turns


async def stop(app: App, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    settings = app.settings(project)
    can_write = not (event.continuing or event.in_subagent or event.planning)
    if settings.reflect == "inline" and can_write and not schedule.paused_until(app.store):
        await app.reader.read(event.transcript)
        if reflections.claim(app.store, settings, project.id, event.session):
            start = _start(app, project, event)
            learnings_folder.ignore_in_git(start)
            today = local_day(app.clock())
            folder = str(start / learnings_folder.FOLDER)
            answer.context.append(reflect.request(folder, today, event.session, project.name))
            log.info("reflection.asked", session=event.session, project=project.id)
            return
    await collect(app, project, event, answer)


async def collect(app: App, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    folders = [Path(event.cwd), upkeep.top_of(event.cwd), _start(app, project, event)]
    if await upkeep.pick_up(app, project, folders):
        await upkeep.fill(app, project.id)


def _start(app: App, project: Project, event: HookEvent) -> Path:
    """Where the session began. Above that, Claude Code would ask before it writes a file."""
    first = turns.of_session(app.store, project.id, event.session, limit=1)
    return Path(first[0].cwd if first and Path(first[0].cwd).is_dir() else event.cwd)


FEATURE = Feature(hooks={"Stop": stop, "SessionEnd": collect})
