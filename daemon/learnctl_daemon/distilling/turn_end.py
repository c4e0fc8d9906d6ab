"""The end of a turn: picking up drafts, and in the inline mode asking the agent for them."""

from functools import partial
from pathlib import Path

from learnctl_daemon.core import Core
from learnctl_daemon.feature import Feature
from learnctl_daemon.logs import log
from learnctl_daemon.review import upkeep
from learnctl_daemon.transcripts.reader import Reader
from learnctl_learning.distilling import reflect
from learnctl_learning.hosts.events import HookAnswer, HookEvent
from learnctl_state.clock import local_day
from learnctl_state.drafts import learnings_folder, reflections
from learnctl_state.repositories.resolver import Project
from learnctl_state.runs import schedule
from learnctl_state.transcripts import turns


async def stop(
    reader: Reader, core: Core, project: Project, event: HookEvent, answer: HookAnswer
) -> None:
    settings = core.settings(project)
    can_write = not (event.continuing or event.in_subagent or event.planning)
    if settings.reflect == "inline" and can_write and not schedule.paused_until(core.store):
        await reader.read(event.transcript)
        start = _start(core, project, event)
        folder = start / learnings_folder.FOLDER
        due = not folder.is_symlink() and reflections.claim(
            core.store, settings, project.id, event.session
        )
        if due:
            learnings_folder.ignore_in_git(start)
            today = local_day(core.clock())
            text = reflect.instructions(str(folder), today, event.session, project.name)
            file = learnings_folder.leave_instructions(start, event.session, text)
            answer.context.append(reflect.request(str(file)))
            log.info("reflection.asked", session=event.session, project=project.id)
            return
    await collect(core, project, event, answer)


async def collect(core: Core, project: Project, event: HookEvent, answer: HookAnswer) -> None:
    start = _start(core, project, event)
    learnings_folder.take_instructions(start, event.session)
    await upkeep.collect(core, project, event.cwd, start)


def _start(core: Core, project: Project, event: HookEvent) -> Path:
    """Where the session began. Above that, Claude Code would ask before it writes a file."""
    first = turns.of_session(core.store, project.id, event.session, limit=1)
    return Path(first[0].cwd if first and Path(first[0].cwd).is_dir() else event.cwd)


def feature(reader: Reader) -> Feature:
    return Feature(hooks={"Stop": partial(stop, reader), "SessionEnd": collect})
